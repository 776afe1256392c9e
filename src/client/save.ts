// Apart from reading, so that a hook does not load the library that writes.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { type Config, configPath, readConfig, type SavedAgent } from "./config.ts";
import { ClientError } from "./errors.ts";

/** Replaces the file whole or not at all, readable by its owner alone. What `edit` leaves alone is kept. */
export function updateConfig(edit: (config: Config) => void, path = configPath()): void {
  const config = readConfig(path);
  edit(config);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o600 });
  } catch (cause) {
    throw new ClientError(`Cannot write ${path} (${(cause as NodeJS.ErrnoException).code}).`, { cause });
  }
}

/** Adds the agent, or renews the entry that has its uuid. */
export function saveAgent(agent: SavedAgent, path = configPath()): void {
  updateConfig(({ agents }) => {
    const saved = agents.find(({ uuid }) => uuid === agent.uuid);
    if (saved) Object.assign(saved, agent);
    else agents.push(agent);
  }, path);
}
