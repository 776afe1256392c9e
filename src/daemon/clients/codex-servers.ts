import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { type CodexConfig, codexHome } from "../../client/codex-config.ts";
import { messageOf } from "../../client/errors.ts";
import { toml } from "../../editing/toml.ts";
import type { ClientJob } from "./backend.ts";

/** Codex's sandbox does not confine MCP servers, and it can turn one off only by its name. */

function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...foldersAbove(dirname(folder)), folder];
}

function readConfig(path: string): CodexConfig {
  try {
    return toml(new TextDecoder().decode(readFileSync(path))).settings as CodexConfig;
  } catch (error) {
    throw new Error(`A review has to know the MCP servers in ${path}, but ${messageOf(error)}. Mend that file.`);
  }
}

/** Each configured server but Chorus's, turned off. Codex refuses an entry that has no way to reach its server. */
export function otherServersOff({ env, workplace, mcpUrl }: ClientJob): Record<string, object> {
  const ofProject = foldersAbove(workplace.cwd).map((folder) => join(folder, ".codex"));
  const servers = [...ofProject, "/etc/codex", codexHome({ env, home: homedir() })]
    .map((folder) => join(folder, "config.toml"))
    .filter(existsSync)
    .map(readConfig)
    .flatMap(({ mcp_servers }) => Object.entries(mcp_servers ?? {}))
    .filter(([name]) => name !== "chorus");
  return Object.fromEntries(
    servers.map(([name, { url }]) => [name, { enabled: false, ...(url ? { url: mcpUrl } : { command: "false" }) }]),
  );
}
