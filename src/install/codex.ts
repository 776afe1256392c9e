import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type CodexConfig, codexHome, hindrancesIn, WHOLE_REPLY_TOKENS } from "../client/codex-config.ts";
import { WORKERS_VARIABLE } from "../client/connection.ts";
import { type Reviewer, readReviewers } from "../client/plugin-folder.ts";
import { REVIEWER_SERVER, REVIEWER_SHELL_RULE, REVIEWING_AND_DECIDING_TOOLS } from "../contract/reviewers.ts";
import type { Edit } from "../editing/edits.ts";
import { json } from "../editing/json.ts";
import { toml } from "../editing/toml.ts";
import { type Plan, planSettings, save, writeText } from "./files.ts";
import { hookTable } from "./hook-table.ts";
import type { Installer, Machine } from "./installer.ts";
import { authorizationIn, copyPlugin, hookCommand } from "./plugin.ts";

const HELPER_VARIABLES = ["CHORUS_URL", "CHORUS_API_KEY", "CHORUS_AGENT_PROFILE", WORKERS_VARIABLE];
const REVIEWER_ENTRY = ["mcp_servers", REVIEWER_SERVER];
const NO_REVIEWER: Edit[] = [[REVIEWER_ENTRY, undefined]];

interface Hooks {
  hooks?: Record<string, ({ hooks?: ({ command?: string } | null)[] } | null)[]>;
}

/** Keeps what else the user set on the entry, but no other way to reach the server or to sign in. */
function pointAt(name: string, url: string, helper: string, { mcp_servers: servers }: CodexConfig): Edit[] {
  const server = servers?.[name] ?? {};
  const set = (value: unknown, ...keys: string[]): Edit => [["mcp_servers", name, ...keys], value];
  const oldKeys = ["http_headers", "env_http_headers"].flatMap((table) => {
    const names = authorizationIn(server[table]);
    const holdsNoMore = names.length > 0 && names.length === Object.keys(server[table] ?? {}).length;
    return holdsNoMore ? [set(undefined, table)] : names.map((header) => set(undefined, table, header));
  });
  return [
    set(`${url}/api/mcp`, "url"),
    set(helper, "http_headers_helper"),
    // An unattended Codex refuses the tools that it would have to ask about.
    set(server.default_tools_approval_mode ?? "approve", "default_tools_approval_mode"),
    ...["command", "args", "env", "env_vars", "cwd", "bearer_token_env_var"].map((key) => set(undefined, key)),
    ...oldKeys,
  ];
}

/** Ours keep their places, as Codex remembers by place which hooks the user trusts. */
function mergeHooks(command: string, { hooks }: Hooks): Edit[] {
  return Object.entries(hookTable(command)).flatMap(([event, groups]) => {
    const saved = hooks?.[event];
    const places = (Array.isArray(saved) ? saved : []).flatMap((group, place) =>
      group?.hooks?.length === 1 && /chorus[\\/]hook\.cjs/.test(group.hooks[0]?.command ?? "") ? [place] : [],
    );
    return groups.map((group, index): Edit => [["hooks", event, places[index] ?? -1], group]);
  });
}

/** A file for `~/.codex/agents`. These JSON strings are TOML strings too. */
function reviewerFile({ name, description, body }: Reviewer): string {
  const role = {
    name,
    description,
    sandbox_mode: "read-only",
    developer_instructions: `${body}\n${REVIEWER_SHELL_RULE}`,
  };
  return Object.entries(role)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("");
}

/** Among the skills, where the manifest gives them their prefix. */
export function pluginFolder(machine: Machine): string {
  return join(codexHome(machine), "skills/chorus");
}

function planConfig(machine: Machine, editsOf: (saved: CodexConfig) => Edit[]): Promise<Plan> {
  return planSettings(join(codexHome(machine), "config.toml"), toml, editsOf);
}

export async function planWithoutReviewer(machine: Machine): Promise<Plan[]> {
  return [await planConfig(machine, () => NO_REVIEWER)];
}

export const install: Installer = async (setup) => {
  const { agent, reviewer, bundle } = setup;
  const root = codexHome(setup);
  const plugin = pluginFolder(setup);
  const command = hookCommand(plugin);
  // Codex shows variables only to a helper that is a program with no arguments.
  const helper = join(plugin, process.platform === "win32" ? "headers.cmd" : "headers");

  const config = await planConfig(setup, (saved) => {
    const reviewers: Edit[] = reviewer
      ? [
          ...pointAt(REVIEWER_SERVER, reviewer.url, `${command} headers reviewer if-guarded`, saved),
          [[...REVIEWER_ENTRY, "enabled_tools"], REVIEWING_AND_DECIDING_TOOLS],
        ]
      : NO_REVIEWER;
    return [
      [["tool_output_token_limit"], saved.tool_output_token_limit ?? WHOLE_REPLY_TOKENS],
      ...pointAt("chorus", agent.url, helper, saved),
      [["mcp_servers", "chorus", "http_headers_helper_env_vars"], HELPER_VARIABLES],
      ...reviewers,
    ];
  });
  const hooks = await planSettings<Hooks>(join(root, "hooks.json"), json, (saved) => mergeHooks(command, saved));

  await copyPlugin(setup, plugin);
  const edited = await save(config, hooks);
  await writeFile(helper, `${process.platform === "win32" ? "@" : "#!/bin/sh\nexec "}${command} headers\n`, {
    mode: 0o755,
  });
  for (const each of readReviewers(bundle))
    await writeText(join(root, "agents", `${each.name}.toml`), reviewerFile(each));
  const hindrances = hindrancesIn(config.file, toml(config.text.replace(/^\uFEFF/, "")).settings as CodexConfig);
  return {
    paths: [plugin, join(root, "agents"), ...edited],
    notes: [
      ...(hindrances.length > 0
        ? hindrances.map(({ text, remedy }) => `${text} ${remedy}`)
        : ["Chorus's tools are allowed without asking."]),
      "Restart Codex, type /hooks and trust Chorus's hooks. Until you do, Codex skips them without a word.",
      ...(reviewer ? ["The reviewers get their key only once those hooks are trusted."] : []),
    ],
  };
};
