import { homedir } from "node:os";
import { readConfig } from "../client/config.ts";
import { findAgent } from "../client/connection.ts";
import { updateConfig } from "../client/save.ts";

/** `chorus agents list` */
export function listAgents(): void {
  const { agents } = readConfig();
  if (agents.length === 0) console.log("No agent is saved. Run chorus init, chorus login or chorus agents add.");
  const width = Math.max(...agents.map(({ name }) => name.length));
  for (const { name, uuid, url } of agents) console.log(`${name.padEnd(width)}  ${uuid}  ${url}`);
}

/** `chorus agents remove`. The clients come first, so that it can be run again if one of their files stops it. */
export async function removeAgent(nameOrUuid: string): Promise<void> {
  const agent = findAgent(readConfig().agents, nameOrUuid);
  const { name, uuid, reviewer } = agent;
  if (reviewer)
    await (await import("../install/install.ts")).removeReviewer(agent, { home: homedir(), env: process.env });
  await updateConfig((config) => {
    config.agents = config.agents.filter((saved) => saved.uuid !== uuid);
  });
  console.log(`Removed ${name} (${uuid}) from this machine. Its key works until you revoke it in Settings.`);
  if (reviewer) console.log(`Removed its reviewer, ${reviewer.name}, too. The same holds for that key.`);
}
