import { readConfig } from "../client/config.ts";
import { findAgent } from "../client/connection.ts";
import { updateConfig } from "../client/save.ts";

/** `chorus agents list` */
export function listAgents(): void {
  const { agents } = readConfig();
  if (agents.length === 0) console.log("No agent is saved. Run chorus login, or chorus agents add.");
  const width = Math.max(...agents.map(({ name }) => name.length));
  for (const { name, uuid, url } of agents) console.log(`${name.padEnd(width)}  ${uuid}  ${url}`);
}

/** `chorus agents remove` */
export async function removeAgent(nameOrUuid: string): Promise<void> {
  const { name, uuid } = findAgent(readConfig().agents, nameOrUuid);
  await updateConfig((config) => {
    config.agents = config.agents.filter((agent) => agent.uuid !== uuid);
  });
  console.log(`Removed ${name} (${uuid}) from this machine. Its key works until you revoke it in Settings.`);
}
