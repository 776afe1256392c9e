import { existsSync } from "node:fs";
import { join } from "node:path";
import type { JsonEdit } from "./edits.ts";
import { save, writeText } from "./files.ts";
import type { Installer } from "./installer.ts";
import { planJson } from "./json-file.ts";
import { authorizationIn, copyPlugin } from "./plugin.ts";

interface Config {
  mcp?: { chorus?: { url?: string; headers?: object } };
}

/** The plugin adds the MCP entry as OpenCode starts. One that was written by hand must name no other server or key. */
function reconcile(url: string, { mcp }: Config): JsonEdit[] {
  if (!mcp?.chorus?.url) return [];
  return [
    [["mcp", "chorus", "url"], `${url}/api/mcp`],
    ...authorizationIn(mcp.chorus.headers).map((name): JsonEdit => [["mcp", "chorus", "headers", name], undefined]),
  ];
}

export const install: Installer = async (setup) => {
  const { agent, home, env } = setup;
  const root = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
  const plugin = join(root, "chorus");
  const loader = join(root, "plugins/chorus.js");

  const files = ["opencode.json", "opencode.jsonc"].map((name) => join(root, name)).filter(existsSync);
  const plans = await Promise.all(files.map((file) => planJson<Config>(file, (saved) => reconcile(agent.url, saved))));

  await copyPlugin(setup, plugin);
  await save(...plans);
  await writeText(loader, 'export { ChorusPlugin } from "../chorus/plugin.mjs";\n');
  return { paths: [plugin, loader], notes: ["Restart OpenCode."] };
};
