// The operating system's lock on a file. It lasts until the last process that has the descriptor closes it or dies,
// however it dies, so no lock is ever stale and no process id is ever trusted. This file does not load on musl.
import { closeSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";

// Pinned in package.json: from 1.6 it crashes Node 20 on load. It has no types.
const { tryLock } = createRequire(import.meta.url)("fs-native-extensions") as { tryLock(fd: number): boolean };

const POLL_MS = 50;

/** Returns the descriptor that holds the lock, or undefined if another one does. Creates the file if need be. */
export function tryLockFile(path: string): number | undefined {
  const lock = openSync(path, "a");
  return tryLock(lock) ? lock : void closeSync(lock);
}

/** Waits for the lock. Rejects if `signal` is aborted first. */
export async function lockFile(path: string, signal: AbortSignal): Promise<number> {
  let lock = tryLockFile(path);
  while (lock === undefined) lock = await sleep(POLL_MS, path, { signal }).then(tryLockFile);
  return lock;
}
