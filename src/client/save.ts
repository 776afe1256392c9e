// Apart from reading, so that a hook does not load the libraries that write.
import { closeSync, rmSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { type Config, configPath, readConfig, type SavedAgent } from "./config.ts";
import { ClientError } from "./errors.ts";

const LOCK_WAIT_MS = 15_000;

/**
 * Replaces the file whole or not at all, readable by its owner alone. What `edit` leaves alone is kept, also what
 * another command saves at the same moment.
 */
export async function updateConfig(edit: (config: Config) => void, path = configPath()): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    // Where the lock has no build, as on Alpine, signing in must still work, so the file is replaced without it.
    const locks = await import("../file-lock.ts").catch(() => undefined);
    const lockPath = join(dirname(path), "config.lock");
    const lock = await locks?.lockFile(lockPath, AbortSignal.timeout(LOCK_WAIT_MS));
    try {
      const config = readConfig(path);
      edit(config);
      writeFileAtomic.sync(path, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o600 });
    } finally {
      rmSync(lockPath, { force: true });
      if (lock !== undefined) closeSync(lock);
    }
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ABORT_ERR") throw new ClientError(`Another chorus command is writing ${path}. Run this again.`);
    throw code ? new ClientError(`Cannot write ${path} (${code}).`, { cause }) : cause;
  }
}

/** Adds the agent, or renews the entry that has its uuid. */
export function saveAgent(agent: SavedAgent, path = configPath()): Promise<void> {
  return updateConfig(({ agents }) => {
    const saved = agents.find(({ uuid }) => uuid === agent.uuid);
    if (saved) Object.assign(saved, agent);
    else agents.push(agent);
  }, path);
}
