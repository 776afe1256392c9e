import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { reviewerFile } from "../../plugins/codex/layout.ts";
import { hookTable } from "../../plugins/shared/hook-table.ts";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS, readReviewers } from "../../plugins/shared/reviewers.ts";
import type { JsonEdit } from "./edits.ts";
import { save, writeText } from "./files.ts";
import type { Installer } from "./installer.ts";
import { planJson } from "./json-file.ts";
import { authorizationIn, copyPlugin, hookCommand } from "./plugin.ts";
import { planToml } from "./toml-file.ts";

type Server = Record<string, unknown>;

interface Config {
  mcp_servers?: Record<string, Server>;
}

interface Hooks {
  hooks?: Record<string, { hooks?: { command?: string }[] }[]>;
}

/** Keeps what else the user set on the entry, but no other way to reach the server or to sign in. */
function pointAt(url: string, helper: string, server: Server = {}): Server {
  for (const key of ["command", "args", "env", "env_vars", "cwd", "bearer_token_env_var"]) delete server[key];
  for (const key of ["http_headers", "env_http_headers"]) {
    const headers = server[key] as Server | undefined;
    for (const name of authorizationIn(headers)) delete headers?.[name];
    if (headers && Object.keys(headers).length === 0) delete server[key];
  }
  server.url = `${url}/api/mcp`;
  server.http_headers_helper = helper;
  // An unattended Codex refuses the tools that it would have to ask about.
  server.default_tools_approval_mode ??= "approve";
  return server;
}

/** Ours keep their places, as Codex remembers by place which hooks the user trusts. */
function mergeHooks(command: string, { hooks = {} }: Hooks): JsonEdit[] {
  return Object.entries(hookTable(command)).flatMap(([event, groups]) => {
    const places = (hooks[event] ?? []).flatMap((group, place) =>
      group.hooks?.length === 1 && /chorus[\\/]hook\.cjs/.test(group.hooks[0]?.command ?? "") ? [place] : [],
    );
    return groups.map((group, index): JsonEdit => [["hooks", event, places[index] ?? -1], group]);
  });
}

export const install: Installer = async (setup) => {
  const { agent, reviewer, bundle, home, env } = setup;
  const root = env.CODEX_HOME || join(home, ".codex");
  // Among the skills, where the manifest gives them their prefix.
  const plugin = join(root, "skills/chorus");
  const command = hookCommand(plugin);
  // Codex shows variables only to a helper that is a program with no arguments.
  const helper = join(plugin, process.platform === "win32" ? "headers.cmd" : "headers");

  const tables = ["chorus", ...(reviewer ? [REVIEWER_SERVER] : [])].map((name) => `mcp_servers.${name}`);
  const config = await planToml<Config>(join(root, "config.toml"), tables, (settings) => {
    settings.mcp_servers ??= {};
    const servers = settings.mcp_servers;
    servers.chorus = pointAt(agent.url, helper, servers.chorus);
    servers.chorus.http_headers_helper_env_vars = ["CHORUS_URL", "CHORUS_API_KEY", "CHORUS_AGENT_PROFILE"];
    if (!reviewer) return void delete servers[REVIEWER_SERVER];
    servers[REVIEWER_SERVER] = pointAt(
      reviewer.url,
      `${command} headers reviewer if-guarded`,
      servers[REVIEWER_SERVER],
    );
    servers[REVIEWER_SERVER].enabled_tools = REVIEWING_AND_DECIDING_TOOLS;
  });
  const hooks = await planJson<Hooks>(join(root, "hooks.json"), (saved) => mergeHooks(command, saved));

  await copyPlugin(setup, plugin);
  const edited = await save(config, hooks);
  await writeFile(helper, `${process.platform === "win32" ? "@" : "#!/bin/sh\nexec "}${command} headers\n`, {
    mode: 0o755,
  });
  for (const each of readReviewers(bundle))
    await writeText(join(root, "agents", `${each.name}.toml`), reviewerFile(each));
  return {
    paths: [plugin, join(root, "agents"), ...edited],
    notes: [
      "Chorus's tools are allowed without asking.",
      "Restart Codex, type /hooks and trust Chorus's hooks. Until you do, Codex skips them without a word.",
      ...(reviewer
        ? ["The reviewers get their key once those hooks have run: have Codex check in, then restart it."]
        : []),
    ],
  };
};
