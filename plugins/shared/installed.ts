import { type Credentials, readConfig, type SavedAgent } from "../../src/client/config.ts";
import { type Connection, resolveConnection } from "../../src/client/connection.ts";
import { type InstalledAgent, installedAgent } from "../../src/client/plugin-folder.ts";
import { briefly } from "./chorus.ts";
import { roleIn, type Settings } from "./settings.ts";
import { startContext } from "./start.ts";
import { fill, WORDING } from "./wording.ts";

/**
 * The variables come first, and then the agent that the plugin was installed for. Under the daemon no saved key is
 * given out, here or by `reviewerOf`: with one, a worker could pass its own work.
 */
export function connect(folder: string, env: NodeJS.ProcessEnv = process.env): Connection & { saved?: SavedAgent } {
  if (roleIn(env) !== "lead" && !env.CHORUS_API_KEY?.trim())
    throw new Error("Under the daemon only CHORUS_API_KEY is used, and it is not set.");
  const { url, uuid } = installedAgent(folder);
  return resolveConnection(
    {},
    { ...env, CHORUS_URL: env.CHORUS_URL || url, CHORUS_AGENT_PROFILE: env.CHORUS_AGENT_PROFILE || uuid },
  );
}

/** The second agent, which is saved with the first. */
export function reviewerOf({ uuid }: InstalledAgent): Credentials | undefined {
  if (roleIn() !== "lead") return undefined;
  return readConfig().agents.find((agent) => agent.uuid === uuid)?.reviewer;
}

/** The start context of the plugin in `folder`. Never rejects. */
export async function greet(folder: string, settings: Settings): Promise<string> {
  let hint = "";
  const context = await startContext((tool) => {
    const { saved, ...connection } = connect(folder);
    if (saved && readConfig().agents.length > 1) hint = `\n${fill(WORDING.severalAgents, { uuid: saved.uuid })}`;
    return briefly(connection)(tool);
  }, settings);
  return context + hint;
}
