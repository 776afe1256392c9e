// Apart from reading, so that a hook does not load the libraries that write.
import { mkdirSync, rmSync, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { type Config, configPath, readConfig, type SavedAgent, type SavedClone } from "./config.ts";
import { ClientError } from "./errors.ts";

const ABANDONED_MS = 10_000;
const POLL_MS = 50;

/**
 * Whoever creates `folder` runs `write`. Not the system's lock, which has no build for Alpine. A write takes
 * milliseconds, so an old folder is that of a command that was killed.
 */
async function inTurn(folder: string, write: () => void): Promise<void> {
  const release = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    mkdirSync(folder);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const held = statSync(folder, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > ABANDONED_MS) release();
    return sleep(POLL_MS).then(() => inTurn(folder, write));
  }
  try {
    write();
  } finally {
    release();
  }
}

/**
 * Replaces the file whole or not at all, readable by its owner alone. What `edit` leaves alone is kept, also what
 * another command saves at the same moment.
 */
export async function updateConfig(edit: (config: Config) => void, path = configPath()): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await inTurn(`${path}.lock`, () => {
      const config = readConfig(path);
      edit(config);
      writeFileAtomic.sync(path, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o600 });
    });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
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

export function saveClone(clone: SavedClone): Promise<void> {
  return updateConfig((config) => {
    config.clones = [...(config.clones ?? []).filter(({ folder }) => folder !== clone.folder), clone];
  });
}
