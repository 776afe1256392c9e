// Apart from reading, so that a hook does not load the libraries that write.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";
import { type Config, configPath, readConfig, type SavedAgent } from "./config.ts";
import { ClientError } from "./errors.ts";

/** Not the system's lock, whose module has no build for Alpine. The tries outlast the lock of a killed command. */
const LOCKING = { realpath: false, stale: 10_000, retries: { retries: 300, minTimeout: 50, factor: 1 } };

/**
 * Replaces the file whole or not at all, readable by its owner alone. What `edit` leaves alone is kept, also what
 * another command saves at the same moment.
 */
export async function updateConfig(edit: (config: Config) => void, path = configPath()): Promise<void> {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const unlock = await lock(path, LOCKING);
    try {
      const config = readConfig(path);
      edit(config);
      writeFileAtomic.sync(path, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o600 });
    } finally {
      await unlock();
    }
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ELOCKED") throw new ClientError(`Another chorus command is writing ${path}. Run this again.`);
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
