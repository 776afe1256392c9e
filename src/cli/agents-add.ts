import { homedir } from "node:os";
import { configPath } from "../client/config.ts";
import { ClientError } from "../client/errors.ts";
import { listTools } from "../client/tools.ts";
import { CLIENT_NAMES } from "../install/clients.ts";
import { installFor } from "../install/install.ts";
import type { Identity } from "../install/installer.ts";
import { type AddFlags, chooseAgent, chooseClients, chooseReviewer } from "./agents-choose.ts";

/** Over MCP, as the client will, and with no check-in, which would mark notifications read. */
async function describeConnection(identity: Identity): Promise<string> {
  return `${identity.name}, with ${(await listTools(identity)).length} tools`;
}

/** `chorus agents add` */
export async function addAgent(flags: AddFlags): Promise<void> {
  const clients = await chooseClients(flags);
  const agent = await chooseAgent(flags);
  const reviewer = await chooseReviewer(flags, agent);
  console.log(`The key is in ${configPath()}.`);

  for (const client of clients) {
    const { paths, notes } = await installFor(client, { agent, reviewer, home: homedir(), env: process.env });
    console.log(
      ["", `Installed for ${CLIENT_NAMES[client]}:`, ...paths.map((path) => `  ${path}`), ...notes].join("\n"),
    );
  }

  console.log(`\nConnected to ${agent.url} as ${await describeConnection(agent)}.`);
  if (!reviewer) return;
  const connection = await describeConnection(reviewer).catch((error: Error) => {
    throw new ClientError(`The reviewers' key does not work; add --reviewer or --no-reviewer. ${error.message}`);
  });
  console.log(`The reviewers act as ${connection}.`);
}
