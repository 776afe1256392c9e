import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Edit } from "../editing/edits.ts";
import { json } from "../editing/json.ts";
import { type Plan, planSettings, save, writeText } from "./files.ts";
import type { Installer, Machine } from "./installer.ts";
import { authorizationIn, copyPlugin } from "./plugin.ts";

interface Config {
  mcp?: { chorus?: { url?: string; headers?: object } };
}

/** The plugin adds the MCP entry as OpenCode starts. One that was written by hand must name no other server or key. */
function reconcile(url: string, { mcp }: Config): Edit[] {
  if (!mcp?.chorus?.url) return [];
  return [
    [["mcp", "chorus", "url"], `${url}/api/mcp`],
    ...authorizationIn(mcp.chorus.headers).map((name): Edit => [["mcp", "chorus", "headers", name], undefined]),
  ];
}

function rootOf({ home, env }: Machine): string {
  return join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
}

export function pluginFolder(machine: Machine): string {
  return join(rootOf(machine), "chorus");
}

/** No file names the reviewer: the plugin looks for one in `~/.chorus/config.json` as OpenCode starts. */
export async function planWithoutReviewer(): Promise<Plan[]> {
  return [];
}

export const install: Installer = async (setup) => {
  const { agent } = setup;
  const root = rootOf(setup);
  const plugin = pluginFolder(setup);
  const loader = join(root, "plugins/chorus.js");

  const files = ["opencode.json", "opencode.jsonc"].map((name) => join(root, name)).filter(existsSync);
  const plans = await Promise.all(
    files.map((file) => planSettings<Config>(file, json, (saved) => reconcile(agent.url, saved))),
  );

  await copyPlugin(setup, plugin);
  await save(...plans);
  await writeText(loader, 'export { ChorusPlugin } from "../chorus/plugin.mjs";\n');
  return { paths: [plugin, loader], notes: ["Restart OpenCode."] };
};
