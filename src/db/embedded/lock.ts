import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { addressFileOf, DataDirInUseError } from "./holder.ts";

/**
 * Takes the operating system's lock on a file in the directory, and returns the function that gives it up. The system
 * frees it when the process dies, however it dies, so no lock is ever stale and no process id is ever trusted.
 */
export function lockDataDir(dataDir: string): () => void {
  const lock = openSync(join(dataDir, "lock"), "a");
  // A file of its own, because Windows lets nobody else read a locked one.
  const holderFile = join(dataDir, "lock-holder");

  try {
    if (!tryLock(lock)) {
      const holder = existsSync(holderFile) ? ` (${readFileSync(holderFile, "utf8").trim()})` : "";
      throw new DataDirInUseError(
        `The data directory ${dataDir} is in use by another Chorus${holder}. ` +
          "Stop that one, or choose another directory with --data-dir.",
      );
    }
    rmSync(addressFileOf(dataDir), { force: true });
    writeFileSync(holderFile, `process ${process.pid} on ${hostname()}, since ${new Date().toISOString()}\n`);
  } catch (error) {
    closeSync(lock);
    throw error;
  }

  return () => {
    for (const file of [holderFile, addressFileOf(dataDir)]) rmSync(file, { force: true });
    closeSync(lock);
  };
}
