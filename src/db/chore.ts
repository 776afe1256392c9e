import type { Logger } from "pino";

export interface Chore {
  /** Waits for the round under way. */
  stop(): Promise<void>;
}

/** Does `work` now and then at each interval, never twice at once. A round that fails is logged, and the next one runs. */
export function startChore(name: string, intervalMs: number, log: Logger, work: () => Promise<unknown>): Chore {
  let round: Promise<unknown> | undefined;
  function tick(): void {
    round ??= work()
      .catch((err) => log.warn({ module: "chores", err }, `Could not ${name}; trying again.`))
      .finally(() => {
        round = undefined;
      });
  }

  tick();
  const timer = setInterval(tick, intervalMs).unref();
  return {
    async stop() {
      clearInterval(timer);
      await round;
    },
  };
}
