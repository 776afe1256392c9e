import { type Credentials, readConfig, type SavedAgent } from "../client/config.ts";
import { type ConnectionFlags, parseUrl, resolveConnection } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { CLIENT_NAMES, CLIENTS, type Client } from "../contract/client-names.ts";
import { ask } from "./ask.ts";
import { type Checked, checkAgent, checkReviewer } from "./check-keys.ts";

export interface AddFlags extends ConnectionFlags {
  agents?: string;
  /** Undefined keeps the reviewer that is saved, if any. */
  reviewer?: boolean;
}

export async function chooseClients({ agents }: AddFlags): Promise<Client[]> {
  const hint = `Give --agents with one or more of ${CLIENTS.join(", ")}.`;
  if (agents === undefined) {
    const choices = CLIENTS.map((value) => ({ value, name: CLIENT_NAMES[value] }));
    return ask(hint, ({ checkbox }) => checkbox({ message: "Install the plugin for", choices, required: true }));
  }
  const named = agents.toLowerCase().match(/[^\s,]+/g) ?? [];
  // What was typed is not quoted: it may be a key in the wrong place.
  if (named.length === 0 || !named.every((name) => Object.hasOwn(CLIENT_NAMES, name))) {
    throw new ClientError(`There is no plugin for that client. ${hint}`);
  }
  return [...new Set(named as Client[])];
}

/** Unless flags or variables decide, a person at a terminal picks a saved agent or a new key. */
async function savedChoice(flags: AddFlags): Promise<SavedAgent | undefined> {
  const { CHORUS_URL, CHORUS_API_KEY, CHORUS_AGENT_PROFILE } = process.env;
  const { agents } = readConfig();
  if (flags.agent || flags.apiKey || CHORUS_API_KEY || CHORUS_AGENT_PROFILE || !process.stdin.isTTY) {
    const hasKey = flags.apiKey || (CHORUS_API_KEY && !flags.agent);
    return hasKey || (agents.length === 0 && !flags.agent) ? undefined : resolveConnection(flags).saved;
  }
  const url = flags.url || CHORUS_URL;
  const saved = agents.filter((agent) => !url || agent.url === parseUrl(url));
  if (saved.length === 0) return undefined;
  const choices = [
    { name: "Paste a key", value: undefined },
    ...saved.map((agent) => ({ name: `${agent.name} at ${agent.url}`, value: agent })),
  ];
  return ask("", ({ select }) => select<SavedAgent | undefined>({ message: "Agent", choices }));
}

export async function chooseAgent(flags: AddFlags): Promise<Checked> {
  const saved = await savedChoice(flags);
  return checkAgent(saved ? { url: saved.url, apiKey: saved.key } : flags);
}

/** `--no-reviewer` comes first, then the paste, the variable, the prompt of `--reviewer`, and the one that is saved. */
export async function chooseReviewer(
  { reviewer: isWanted }: AddFlags,
  checked: Checked,
  saved: Credentials | undefined,
): Promise<Credentials | undefined> {
  if (isWanted === false) return undefined;
  const given = checked.reviewerKey ?? (process.env.CHORUS_REVIEWER_API_KEY?.trim() || undefined);
  if (given === undefined && !isWanted) return saved && { ...saved, url: checked.agent.url };
  const key =
    given ??
    (await ask("Set CHORUS_REVIEWER_API_KEY.", ({ password }) =>
      password({ message: "The reviewers' API key", mask: true }),
    ));
  return checkReviewer(checked, key);
}
