import { homedir } from "node:os";
import { join } from "node:path";
import { configPath } from "../client/config.ts";
import { ClientError } from "../client/errors.ts";
import { listTools } from "../client/tools.ts";
import { StartupError } from "../startup-error.ts";
import { type AddFlags, chooseAgent, chooseClients, chooseReviewer } from "./choose.ts";
import { CLIENT_NAMES, type Client } from "./clients.ts";
import type { Identity, Installed, Installer, Setup } from "./installer.ts";

const INSTALLERS: Record<Client, () => Promise<{ install: Installer }>> = {
  "claude-code": () => import("./claude-code.ts"),
  codex: () => import("./codex.ts"),
  opencode: () => import("./opencode.ts"),
  openclaw: () => import("./openclaw.ts"),
  hermes: () => import("./hermes.ts"),
};

async function installFor(client: Client, setup: Omit<Setup, "bundle">): Promise<Installed> {
  const { install } = await INSTALLERS[client]();
  try {
    return await install({ ...setup, bundle: join(import.meta.dirname, "plugins", client) });
  } catch (error) {
    // Anything but a bad file or a refusal of the file system is our own fault, and keeps its stack.
    if (!(error instanceof StartupError || (error as NodeJS.ErrnoException).syscall)) throw error;
    throw new ClientError(`Cannot install for ${CLIENT_NAMES[client]}. ${(error as Error).message}`);
  }
}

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
