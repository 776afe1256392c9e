import { homedir } from "node:os";
import { type Credentials, configPath, readConfig } from "../client/config.ts";
import { ClientError } from "../client/errors.ts";
import { saveAgent } from "../client/save.ts";
import { listTools } from "../client/tools.ts";
import { CLIENT_NAMES } from "../contract/client-names.ts";
import { clientsOf, installFor, removeReviewer } from "../install/install.ts";
import { type AddFlags, chooseAgent, chooseClients, chooseReviewer } from "./agents-choose.ts";

/** Over MCP, as the client will, and with no check-in, which would mark notifications read. */
async function describeConnection(credentials: Credentials): Promise<string> {
  return `${credentials.name}, with ${(await listTools(credentials)).length} tools`;
}

/** `chorus agents add` */
export async function addAgent(flags: AddFlags): Promise<void> {
  const machine = { home: homedir(), env: process.env };
  const clients = await chooseClients(flags);
  const checked = await chooseAgent(flags);
  const { agent } = checked;
  const former = readConfig().agents.find(({ uuid }) => uuid === agent.uuid)?.reviewer;
  const reviewer = await chooseReviewer(flags, checked, former);

  if (former && !reviewer) await removeReviewer(agent, machine);
  await saveAgent({ ...agent, reviewer });
  console.log(`The ${reviewer ? "keys are" : "key is"} in ${configPath()}.`);
  if (former && !reviewer) console.log("Forgot the reviewers' key, in every other client of this agent too.");

  for (const client of clients) {
    const { paths, notes } = await installFor(client, { agent, reviewer, ...machine });
    console.log(
      ["", `Installed for ${CLIENT_NAMES[client]}:`, ...paths.map((path) => `  ${path}`), ...notes].join("\n"),
    );
  }

  console.log();
  if (!reviewer) {
    console.log(
      `${agent.name} has no reviewer here, so by default its tasks wait in the Inbox for you. To change that, choose "Add a reviewer" in its menu in Settings.`,
    );
  } else if (reviewer.key !== former?.key) {
    const others = (await clientsOf(agent, machine)).filter((client) => !clients.includes(client));
    if (others.length > 0)
      console.log(`To give this agent's other clients the reviewer, run this again with --agents ${others.join()}.`);
  }

  console.log(`Connected to ${agent.url} as ${await describeConnection(agent)}.`);
  if (!reviewer) return;
  const connection = await describeConnection(reviewer).catch((error: Error) => {
    throw new ClientError(`The reviewers' key does not work; add --reviewer or --no-reviewer. ${error.message}`);
  });
  console.log(`The reviewers act as ${connection}.`);
}
