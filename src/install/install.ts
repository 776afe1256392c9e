import { join } from "node:path";
import { ClientError } from "../client/errors.ts";
import { StartupError } from "../startup-error.ts";
import { CLIENT_NAMES, type Client } from "./clients.ts";
import type { Installed, Installer, Setup } from "./installer.ts";

const INSTALLERS: Record<Client, () => Promise<{ install: Installer }>> = {
  "claude-code": () => import("./claude-code.ts"),
  codex: () => import("./codex.ts"),
  opencode: () => import("./opencode.ts"),
  openclaw: () => import("./openclaw.ts"),
  hermes: () => import("./hermes.ts"),
};

export async function installFor(client: Client, setup: Omit<Setup, "bundle">): Promise<Installed> {
  const { install } = await INSTALLERS[client]();
  try {
    return await install({ ...setup, bundle: join(import.meta.dirname, "plugins", client) });
  } catch (error) {
    // Anything but a bad file or a refusal of the file system is our own fault, and keeps its stack.
    if (!(error instanceof StartupError || (error as NodeJS.ErrnoException).syscall)) throw error;
    throw new ClientError(`Cannot install for ${CLIENT_NAMES[client]}. ${(error as Error).message}`);
  }
}
