import { hostname } from "node:os";
import { type Credentials, readConfig, type SavedAgent, savedCloneOf } from "../../client/config.ts";
import { findAgent, parseKey, parseUrl, savedUrl } from "../../client/connection.ts";
import { ClientError } from "../../client/errors.ts";
import { holderOf } from "../../client/identity.ts";
import { saveAgent, updateConfig } from "../../client/save.ts";
import type { SetupRole } from "../../contract/setup.ts";
import { askForApproval } from "../../init/approval.ts";
import type { Checkout } from "../../init/site.ts";
import { DEFAULT_PORT } from "../../server/config/defaults.ts";
import { ask } from "../ask.ts";
import { checkAgent, checkReviewer } from "../check-keys.ts";
import type { InitFlags } from "./flags.ts";

async function chooseUrl({ yes }: InitFlags, agents: SavedAgent[]): Promise<string> {
  const usual = `http://localhost:${DEFAULT_PORT}`;
  const known = savedUrl(agents) ?? (yes && agents.length === 0 ? usual : undefined);
  if (known) return known;
  if (yes) throw new ClientError("Agents of several servers are saved. Give --url.");
  return parseUrl(await ask("Give --url.", ({ input }) => input({ message: "Chorus URL", default: usual })));
}

/** The server, and the agent that is saved for it, if any. */
async function chooseSaved(flags: InitFlags, root: string): Promise<{ url: string; saved?: SavedAgent }> {
  const config = readConfig();
  const urlText = flags.url || (!flags.agent && process.env.CHORUS_URL?.trim());
  const given = urlText ? parseUrl(urlText) : undefined;
  const at = (url: string | undefined): SavedAgent[] =>
    config.agents.filter((agent) => !url || parseUrl(agent.url) === url);
  const named = flags.agent || process.env.CHORUS_AGENT_PROFILE?.trim();
  const former = savedCloneOf(config, root)?.agentUuid;
  const settled = named ? findAgent(at(given), named) : at(given).find(({ uuid }) => uuid === former);
  if (settled) return { url: parseUrl(settled.url), saved: settled };

  const url = given ?? (await chooseUrl(flags, config.agents));
  const candidates = at(url);
  if (candidates.length <= 1) return { url, saved: candidates[0] };
  const several = "Several agents are saved. Choose one with --agent.";
  if (flags.yes) throw new ClientError(several);
  const choices = candidates.map((agent) => ({ name: agent.name, value: agent }));
  return { url, saved: await ask(several, ({ select }) => select({ message: "Agent", choices })) };
}

/** Checks the keys, and saves none unless all work. Without a reviewer's key, the saved one stays. */
async function adopt(connection: { url?: string; apiKey?: string }, reviewerKey?: string): Promise<SavedAgent> {
  const checked = await checkAgent(connection);
  const key = checked.reviewerKey ?? reviewerKey;
  const reviewer: Credentials | undefined = key ? await checkReviewer(checked, key) : undefined;
  await saveAgent({ ...checked.agent, ...(reviewer && { reviewer }) });
  return findAgent(readConfig().agents, checked.agent.uuid);
}

/** Resolves to a saved agent whose key works. It asks for an approval only for the keys that this machine lacks. */
export async function signIn(flags: InitFlags, { clone, identity }: Checkout): Promise<SavedAgent> {
  const givenReviewerKey = process.env.CHORUS_REVIEWER_API_KEY?.trim() || undefined;
  if (process.env.CHORUS_API_KEY?.trim() && !flags.agent) return adopt({ url: flags.url }, givenReviewerKey);

  const { root } = clone.repository;
  const { url, saved } = await chooseSaved(flags, root);
  const ifWorking = async (key?: string): Promise<string | undefined> =>
    key && (await holderOf({ url, key: parseKey(key) })) ? key : undefined;
  const keys: Partial<Record<SetupRole, string>> = {
    builder: await ifWorking(saved?.key),
    reviewer: givenReviewerKey ?? (await ifWorking(saved?.reviewer?.key)),
  };
  const wanted: SetupRole[] = flags.reviewer ? ["builder", "reviewer"] : ["builder"];
  const roles = wanted.filter((role) => !keys[role]);
  if (roles.length > 0) {
    const request = { machine: hostname(), directory: root, remote: identity.remote, roles };
    for (const { role, key } of await askForApproval(url, request, flags.browser)) keys[role] = key;
  }

  if (saved?.reviewer && !keys.reviewer) await saveAgent({ ...saved, reviewer: undefined });
  const agent = await adopt({ url, apiKey: keys.builder }, keys.reviewer);
  // Its key is dead, and its entry would make "the only saved agent" ambiguous.
  if (saved && saved.uuid !== agent.uuid) {
    await updateConfig((config) => {
      config.agents = config.agents.filter(({ uuid }) => uuid !== saved.uuid);
    });
  }
  return agent;
}
