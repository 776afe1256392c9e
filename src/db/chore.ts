import type { Logger } from "pino";

export interface Chore {
  /** Waits for the round under way. */
  stop(): Promise<void>;
}

/** Does `work` now and then at each interval, never twice at once. A round that fails is logged, and the next one runs. */
export function startChore(name: string, intervalMs: number, log: Logger, work: () => Promise<unknown>): Chore {
  const warn = (err: unknown): void => log.warn({ module: "chores", err }, `Could not ${name}; trying again.`);
  return repeat(intervalMs, () => work().catch(warn), { startNow: true });
}

/** The timing of a chore, for `work` that handles its own failures. */
export function repeat(intervalMs: number, work: () => Promise<unknown>, { startNow = false } = {}): Chore {
  let round: Promise<unknown> | undefined;
  function tick(): void {
    round ??= work().finally(() => {
      round = undefined;
    });
  }

  if (startNow) tick();
  const timer = setInterval(tick, intervalMs).unref();
  return {
    async stop() {
      clearInterval(timer);
      await round;
    },
  };
}
