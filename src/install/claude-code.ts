import { join } from "node:path";
import { type Reviewer, readReviewers } from "../client/plugin-folder.ts";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS, REVIEWING_TOOLS } from "../contract/reviewers.ts";
import { type Edit, listing, unlisting } from "../editing/edits.ts";
import { json } from "../editing/json.ts";
import { type Plan, planSettings, planText, save, writeText } from "./files.ts";
import type { Installer, Machine } from "./installer.ts";
import { authorizationIn, copyPlugin, hookCommand } from "./plugin.ts";

interface State {
  mcpServers?: { chorus?: { headers?: object } };
}

interface Settings {
  permissions?: { allow?: string[] };
}

const REVIEWER_RULE = `mcp__${REVIEWER_SERVER}__*`;

function rootOf({ home, env }: Machine): string {
  return env.CLAUDE_CONFIG_DIR || join(home, ".claude");
}

/** Claude Code loads a plugin that lies among the skills, with no marketplace. */
export function pluginFolder(machine: Machine): string {
  return join(rootOf(machine), "skills/chorus");
}

function reviewerPath(machine: Machine, name: string): string {
  return join(rootOf(machine), "agents", `${name}.md`);
}

/** A file for `~/.claude/agents`. It is no part of the plugin, whose agents may not have a server of their own. */
function reviewerFile({ name, description, body }: Reviewer, ownServer: object | undefined): string {
  const chorusTools = ownServer
    ? REVIEWING_AND_DECIDING_TOOLS.map((tool) => `mcp__${REVIEWER_SERVER}__${tool}`)
    : REVIEWING_TOOLS.map((tool) => `mcp__chorus__${tool}`);
  // JSON is YAML.
  const frontMatter = [
    `name: ${name}`,
    `description: ${JSON.stringify(description)}`,
    `tools: ${["Read", "Grep", "Glob", ...chorusTools].join(", ")}`,
    ownServer && `mcpServers: ${JSON.stringify([{ [REVIEWER_SERVER]: ownServer }])}`,
  ];
  return `---\n${frontMatter.filter(Boolean).join("\n")}\n---\n\n${body}`;
}

function planRules(machine: Machine, editsOf: (path: string[], allowed: unknown) => Edit[]): Promise<Plan> {
  return planSettings<Settings>(join(rootOf(machine), "settings.json"), json, ({ permissions }) =>
    editsOf(["permissions", "allow"], permissions?.allow),
  );
}

export function planWithoutReviewer(machine: Machine): Promise<Plan[]> {
  return Promise.all([
    planRules(machine, (path, allowed) => unlisting(path, allowed, REVIEWER_RULE)),
    ...readReviewers(pluginFolder(machine)).map((each) =>
      planText(reviewerPath(machine, each.name), (saved) => saved && reviewerFile(each, undefined)),
    ),
  ]);
}

export const install: Installer = async (setup) => {
  const { agent, reviewer, bundle, home, env } = setup;
  const plugin = pluginFolder(setup);
  const headersHelper = `${hookCommand(plugin)} headers`;

  // Not the plugin's own entry: that one's helper is not shown CHORUS_API_KEY, and its tools get longer names.
  const entry = { type: "http", url: `\${CHORUS_URL:-${agent.url}}/api/mcp`, headersHelper };
  const state = await planSettings<State>(
    join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"),
    json,
    ({ mcpServers }) => [
      ...Object.entries(entry).map(([key, value]): Edit => [["mcpServers", "chorus", key], value]),
      ...authorizationIn(mcpServers?.chorus?.headers).map(
        (name): Edit => [["mcpServers", "chorus", "headers", name], undefined],
      ),
    ],
  );
  const rules = ["mcp__chorus__*", ...(reviewer ? [REVIEWER_RULE] : [])];
  const settings = await planRules(setup, (path, allowed) => rules.flatMap((rule) => listing(path, allowed, rule)));

  await copyPlugin(setup, plugin);
  const edited = await save(state, settings);
  const ownServer = reviewer && {
    type: "http",
    url: `${reviewer.url}/api/mcp`,
    headersHelper: `${headersHelper} reviewer`,
  };
  for (const each of readReviewers(bundle)) {
    await writeText(reviewerPath(setup, each.name), reviewerFile(each, ownServer));
  }
  const misread = env.CHORUS_URL && env.CHORUS_URL !== agent.url;
  return {
    paths: [plugin, join(rootOf(setup), "agents"), ...edited],
    notes: [
      "Chorus's tools are allowed without asking.",
      ...(misread ? [`Claude Code uses CHORUS_URL as it is typed. Unset it, or set it to ${agent.url} exactly.`] : []),
      "Restart Claude Code.",
    ],
  };
};
