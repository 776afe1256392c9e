import { join } from "node:path";
import type { Credentials } from "../client/config.ts";
import { ClientError } from "../client/errors.ts";
import { installedAgent } from "../client/plugin-folder.ts";
import { CLIENT_NAMES, CLIENTS, type Client } from "../contract/client-names.ts";
import { StartupError } from "../startup-error.ts";
import { type Plan, save } from "./files.ts";
import type { ClientModule, Installed, Machine, Setup } from "./installer.ts";

const MODULES: Record<Client, () => Promise<ClientModule>> = {
  "claude-code": () => import("./claude-code.ts"),
  codex: () => import("./codex.ts"),
  opencode: () => import("./opencode.ts"),
  openclaw: () => import("./openclaw.ts"),
  hermes: () => import("./hermes.ts"),
};

/** `what` completes "Cannot". */
async function explaining<Result>(what: string, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    // Anything but a bad file or a refusal of the file system is our own fault, and keeps its stack.
    if (!(error instanceof StartupError || (error as NodeJS.ErrnoException).syscall)) throw error;
    throw new ClientError(`Cannot ${what}. ${(error as Error).message}`);
  }
}

export async function installFor(client: Client, setup: Omit<Setup, "bundle">): Promise<Installed> {
  const { install } = await MODULES[client]();
  const bundle = join(import.meta.dirname, "plugins", client);
  return explaining(`install for ${CLIENT_NAMES[client]}`, install({ ...setup, bundle }));
}

function ownerOf(plugin: string): string | undefined {
  try {
    return installedAgent(plugin).uuid;
  } catch {
    // No plugin of ours is there.
    return undefined;
  }
}

/** The clients whose plugin was last installed for this agent. */
export async function clientsOf({ uuid }: Credentials, machine: Machine): Promise<Client[]> {
  const folders = await Promise.all(CLIENTS.map(async (client) => (await MODULES[client]()).pluginFolder(machine)));
  return CLIENTS.filter((_, index) => ownerOf(folders[index] ?? "") === uuid);
}

/** Takes the reviewers' server and key out of the agent's clients. One file that cannot be read leaves all alone. */
export async function removeReviewer(agent: Credentials, machine: Machine): Promise<void> {
  const plans: Plan[] = [];
  for (const client of await clientsOf(agent, machine)) {
    const { planWithoutReviewer } = await MODULES[client]();
    plans.push(...(await explaining(`remove the reviewer from ${CLIENT_NAMES[client]}`, planWithoutReviewer(machine))));
  }
  await explaining("remove the reviewer", save(...plans));
}
