import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { ClientError } from "./errors.ts";

/** An agent, with a key that its server has accepted. */
export interface Credentials {
  name: string;
  uuid: string;
  /** The only origin that `key` is ever sent to. */
  url: string;
  key: string;
}

export interface SavedAgent extends Credentials {
  /** As whom its reviewers act. It has no entry of its own, which would make "the only saved agent" ambiguous. */
  reviewer?: Credentials;
  [other: string]: unknown;
}

/** What `chorus init` chose for a repository on this machine. */
export interface SavedClone {
  /** The real path of its top. */
  folder: string;
  agentUuid: string;
  client: string;
  /** What starts the client `acp`. */
  acpCommand?: string;
}

export interface Config {
  agents: SavedAgent[];
  clones?: SavedClone[];
  [other: string]: unknown;
}

export function configPath(): string {
  return join(homedir(), ".chorus", "config.json");
}

function isSavedAgent(agent: Partial<SavedAgent> | null): boolean {
  return [agent?.name, agent?.uuid, agent?.url, agent?.key].every((field) => typeof field === "string");
}

function isSavedClone(clone: Partial<SavedClone> | null): boolean {
  return [clone?.folder, clone?.agentUuid, clone?.client].every((field) => typeof field === "string");
}

/** The innermost one that holds `folder`, which is a real path. */
export function savedCloneOf({ clones = [] }: Config, folder: string): SavedClone | undefined {
  const holding = clones.filter((clone) => (folder + sep).startsWith(clone.folder + sep));
  return holding.sort((a, b) => b.folder.length - a.folder.length)[0];
}

/** A missing or empty file is an empty configuration. A damaged one is an error, so that nothing overwrites it. */
export function readConfig(path = configPath()): Config {
  const damaged = (how: string): ClientError =>
    new ClientError(`${path} ${how}. Mend it, or remove it and run chorus login.`);
  let text: string;
  let config: Partial<Config>;
  try {
    text = new TextDecoder().decode(readFileSync(path)).trim() || "{}";
    config = JSON.parse(text);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return { agents: [] };
    // The parser's own message quotes the file, which holds keys.
    throw damaged(code ? `cannot be read (${code})` : "is not valid JSON");
  }
  if (!text.startsWith("{")) throw damaged("is not a JSON object");
  const agents = config.agents ?? [];
  if (!Array.isArray(agents) || !agents.every(isSavedAgent))
    throw damaged('needs "agents" to be a list, each with a name, uuid, url and key');
  const { clones = [] } = config;
  if (!Array.isArray(clones) || !clones.every(isSavedClone))
    throw damaged('needs "clones" to be a list, each with a folder, agentUuid and client');
  return { ...config, agents };
}
