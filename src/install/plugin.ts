import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { AGENT_FILE, type InstalledAgent } from "../client/plugin-folder.ts";
import { StartupError } from "../startup-error.ts";
import { writeJson } from "./files.ts";
import type { Setup } from "./installer.ts";

/** Copies the built plugin in place of an older release's, and tells it whose it is. */
export async function copyPlugin({ bundle, agent: { url, uuid } }: Setup, folder: string): Promise<void> {
  if (existsSync(folder) && !existsSync(join(folder, AGENT_FILE))) {
    throw new StartupError(`${folder} holds something other than this plugin. Move it away, and run this again.`);
  }
  await rm(folder, { recursive: true, force: true });
  await cp(bundle, folder, { recursive: true });
  await writeJson(join(folder, AGENT_FILE), { url, uuid } satisfies InstalledAgent);
}

/** The shell command that runs the hook script in `folder`. */
export function hookCommand(folder: string): string {
  const script = join(folder, "hook.cjs");
  return process.platform === "win32" ? `node "${script}"` : `node '${script.replaceAll("'", "'\\''")}'`;
}

/** The names under which an entry's headers hold a key. An older one there would win over the saved one. */
export function authorizationIn(headers: unknown): string[] {
  return Object.keys(headers ?? {}).filter((name) => name.toLowerCase() === "authorization");
}
