import { CHORUS_TOOLS } from "../shared/hook-events.ts";
import { hookTable } from "../shared/hook-table.ts";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS, REVIEWING_TOOLS, type Reviewer } from "../shared/reviewers.ts";

// biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in.
const SCRIPT = 'node "${CLAUDE_PLUGIN_ROOT}/hook.cjs"';

export const HOOKS = {
  hooks: hookTable(SCRIPT, { guarded: CHORUS_TOOLS, idleEvents: ["TeammateIdle", "TaskCompleted"] }),
};

/** A file for `~/.claude/agents`. It is no part of the plugin, whose agents may not have a server of their own. */
export function reviewerFile({ name, description, body }: Reviewer, ownServer: object | undefined): string {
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
