import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Database } from "../database.ts";
import { reasonOf } from "../errors.ts";
import { backUpToday } from "./automatic.ts";
import { removeAbandonedRequests } from "./requests.ts";

/** The first check comes this long after the start, which a backup should not slow. */
const CHECK_EVERY_MS = 60_000;
/** Requests wait during each attempt, so a full disk is not tried again at once. */
const RETRY_AFTER_MS = 3_600_000;

export function startDailyBackups(
  { db }: Database,
  dataDir: string,
  parentLog: Logger,
  checkEveryMs: number = CHECK_EVERY_MS,
): { stop(): Promise<void> } {
  const log = parentLog.child({ module: "backup" });
  const stopping = new AbortController();
  const { signal } = stopping;

  async function keepChecking(): Promise<void> {
    for (let delay = checkEveryMs; !signal.aborted; ) {
      try {
        await sleep(delay, undefined, { signal, ref: false });
        await removeAbandonedRequests(dataDir);
        await backUpToday(db, dataDir, log, signal);
        delay = checkEveryMs;
      } catch (error) {
        if (!signal.aborted)
          log.error({ reason: reasonOf(error) }, "The daily backup failed. It is tried again in an hour.");
        delay = RETRY_AFTER_MS;
      }
    }
  }
  const stopped = keepChecking();

  return {
    stop() {
      stopping.abort();
      return stopped;
    },
  };
}
