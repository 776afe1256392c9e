import { readConfig, type SavedAgent } from "../client/config.ts";
import { type ConnectionFlags, parseKey, parseUrl, resolveConnection } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { whoAmI } from "../client/identity.ts";
import { updateConfig } from "../client/save.ts";
import { CLIENT_NAMES, CLIENTS, type Client } from "../install/clients.ts";
import type { Identity } from "../install/installer.ts";
import { ask } from "./ask.ts";
import { logIn } from "./login.ts";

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

/** The agent, with its key checked and saved. */
export async function chooseAgent(flags: AddFlags): Promise<Identity> {
  const saved = await savedChoice(flags);
  return logIn(saved ? { url: saved.url, apiKey: saved.key } : flags);
}

async function newReviewer({ url, uuid: ownUuid }: Identity, givenKey: string | undefined): Promise<Identity> {
  const key = parseKey(
    givenKey ||
      (await ask("Set CHORUS_REVIEWER_API_KEY.", ({ password }) =>
        password({ message: "The reviewers' API key", mask: true }),
      )),
  );
  const { name, uuid, permissions } = await whoAmI({ url, key }).catch((error: Error) => {
    throw new ClientError(`The reviewers' key does not work. ${error.message}`);
  });
  if (uuid === ownUuid) {
    throw new ClientError("The reviewers' key must be another agent's. Create a second agent in Settings.");
  }
  if (!permissions.includes("task:admin")) {
    throw new ClientError(`${name} cannot verify tasks. Give it the permission task:admin in Settings.`);
  }
  return { name, uuid, url, key };
}

/** It is saved on the agent's own entry, so that a second key does not make "the only saved agent" ambiguous. */
export async function chooseReviewer(flags: AddFlags, agent: Identity): Promise<Identity | undefined> {
  const givenKey = process.env.CHORUS_REVIEWER_API_KEY?.trim();
  const entryIn = (agents: SavedAgent[]): Partial<SavedAgent> => agents.find(({ uuid }) => uuid === agent.uuid) ?? {};
  const saved = entryIn(readConfig().agents).reviewer as Identity | undefined;

  let reviewer = saved && { ...saved, url: agent.url };
  if (flags.reviewer === false) reviewer = undefined;
  else if (flags.reviewer || givenKey) reviewer = await newReviewer(agent, givenKey);
  await updateConfig(({ agents }) => {
    entryIn(agents).reviewer = reviewer;
  });
  if (saved && !reviewer) console.log("Forgot the reviewers' key. Run this for every other client of this agent, too.");
  return reviewer;
}
