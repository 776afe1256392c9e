import { splitKeys } from "../contract/key-pair.ts";
import { readConfig, type SavedAgent, savedCloneOf } from "./config.ts";
import { ClientError } from "./errors.ts";
import type { Endpoint } from "./http.ts";

export interface Connection extends Endpoint {
  key: string;
  /** Inside a daemon's turn, the origin that takes this key's MCP calls. */
  relay?: string;
}

/** The daemon sets it beside CHORUS_URL and CHORUS_API_KEY, and it holds for those two alone. */
export const RELAY_VARIABLE = "CHORUS_DAEMON_RELAY";

/** The daemon sets it for every client that it starts in a repository, where Chorus itself builds and reviews. */
export const WORKERS_VARIABLE = "CHORUS_DAEMON_BUILDS";

export interface ConnectionFlags {
  url?: string;
  apiKey?: string;
  agent?: string;
}

/** The origin of what a person pasted, which may be the MCP endpoint or a page of the app. */
export function parseUrl(text: string): string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  // The text is not quoted: it may be a key in the wrong place.
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new ClientError(
      "The URL must start with http:// or https:// and hold no password, as in http://localhost:8637.",
    );
  return url.origin;
}

export function parseKey(text: string): string {
  const key = text.trim();
  if (splitKeys(key).reviewerKey?.startsWith("cho_"))
    throw new ClientError(
      "That is two keys where one is wanted. Give the pair only to chorus agents add or chorus login, as the API key. They save both, and other commands then need neither.",
    );
  if (!/^[\w-]+$/.test(key))
    throw new ClientError("That is not an API key. A key is one word that starts with cho_; make one in Settings.");
  return key;
}

function describe(agents: SavedAgent[]): string {
  return agents.map(({ name, uuid, url }) => `\n  ${name} (${uuid}) at ${url}`).join("");
}

/** The one agent among `agents` with this uuid, or this name in any letter case. */
export function findAgent(agents: SavedAgent[], nameOrUuid: string): SavedAgent {
  const wanted = nameOrUuid.trim().toLowerCase();
  const [agent, ...others] = agents.filter(({ name, uuid }) =>
    [name.toLowerCase(), uuid.toLowerCase()].includes(wanted),
  );
  if (!agent)
    throw new ClientError(
      `No saved agent has that name or uuid. ${agents.length ? `These are saved:${describe(agents)}` : "Run chorus login to save one."}`,
    );
  if (others.length)
    throw new ClientError(`Several saved agents have that name. Give the uuid of one:${describe([agent, ...others])}`);
  return agent;
}

/** Without a URL, a key goes where it was saved, or to the only server that is saved. */
export function savedUrl(agents: SavedAgent[], key?: string): string | undefined {
  const urls = new Set(agents.map(({ url }) => parseUrl(url)));
  const holder = agents.find((agent) => agent.key === key);
  if (holder) return parseUrl(holder.url);
  return urls.size === 1 ? [...urls][0] : undefined;
}

function chooseSaved(agents: SavedAgent[], url?: string, nameOrUuid?: string, usualUuid?: string): SavedAgent {
  if (!agents.length)
    throw new ClientError(
      "No API key was given and no agent is saved. Run chorus init or chorus login, or give --url and --api-key (CHORUS_URL, CHORUS_API_KEY).",
    );
  const here = agents.filter((agent) => !url || parseUrl(agent.url) === url);
  const [only, ...others] = here;
  if (!only)
    throw new ClientError(
      `No agent is saved for ${url}, and a saved key goes to its own server alone. Run chorus login for it, or give --api-key. These are saved:${describe(agents)}`,
    );
  if (nameOrUuid) return findAgent(here, nameOrUuid);
  const usual = here.find(({ uuid }) => uuid === usualUuid);
  if (usual) return usual;
  if (others.length)
    throw new ClientError(
      `Several agents are saved. Choose one with --agent or CHORUS_AGENT_PROFILE:${describe(here)}`,
    );
  return only;
}

/**
 * Flags come first, then variables, then the saved agent; so `--agent` sets aside CHORUS_URL and CHORUS_API_KEY.
 * `saved` is the entry that the key came from, if it came from one. The file is read only when it is needed.
 * Of several saved agents, the default is the one that `chorus init` chose for `folder`.
 */
export function resolveConnection(
  flags: ConnectionFlags & { folder?: string } = {},
  env: NodeJS.ProcessEnv = process.env,
  path?: string,
): Connection & { saved?: SavedAgent } {
  const variables = flags.agent ? {} : env;
  const urlText = flags.url || variables.CHORUS_URL?.trim();
  const keyText = flags.apiKey || variables.CHORUS_API_KEY?.trim();
  const nameOrUuid = flags.agent || env.CHORUS_AGENT_PROFILE?.trim();
  const givenUrl = urlText ? parseUrl(urlText) : undefined;

  if (!keyText) {
    if (env[WORKERS_VARIABLE])
      throw new ClientError(
        "The daemon started this session with a key of its own, so no saved key is used. Leave out --agent, and keep CHORUS_API_KEY as it was.",
      );
    const config = readConfig(path);
    const clone = flags.folder ? savedCloneOf(config, flags.folder) : undefined;
    const saved = chooseSaved(config.agents, givenUrl, nameOrUuid, clone?.agentUuid);
    return { url: parseUrl(saved.url), key: parseKey(saved.key), saved };
  }
  const key = parseKey(keyText);
  const relay = env[RELAY_VARIABLE];
  if (relay && givenUrl && givenUrl === env.CHORUS_URL && key === env.CHORUS_API_KEY)
    return { url: givenUrl, key, relay };
  if (givenUrl) return { url: givenUrl, key };
  const { agents } = readConfig(path);
  const url = savedUrl(flags.agent ? [findAgent(agents, flags.agent)] : agents, key);
  if (!url) throw new ClientError("The server's URL is missing. Give --url, or set CHORUS_URL.");
  return { url, key };
}
