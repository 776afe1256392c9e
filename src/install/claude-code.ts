import { join } from "node:path";
import { reviewerFile } from "../../plugins/claude-code/layout.ts";
import { REVIEWER_SERVER, readReviewers } from "../../plugins/shared/reviewers.ts";
import { type Edit, listing } from "../editing/edits.ts";
import { json } from "../editing/json.ts";
import { planSettings, save, writeText } from "./files.ts";
import type { Installer } from "./installer.ts";
import { authorizationIn, copyPlugin, hookCommand } from "./plugin.ts";

interface State {
  mcpServers?: { chorus?: { headers?: object } };
}

interface Settings {
  permissions?: { allow?: string[] };
}

export const install: Installer = async (setup) => {
  const { agent, reviewer, bundle, home, env } = setup;
  const root = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
  // Claude Code loads a plugin that lies among the skills, with no marketplace.
  const plugin = join(root, "skills/chorus");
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
  const rules = ["mcp__chorus__*", ...(reviewer ? [`mcp__${REVIEWER_SERVER}__*`] : [])];
  const settings = await planSettings<Settings>(join(root, "settings.json"), json, ({ permissions }) =>
    rules.flatMap((rule) => listing(["permissions", "allow"], permissions?.allow, rule)),
  );

  await copyPlugin(setup, plugin);
  const edited = await save(state, settings);
  const ownServer = reviewer && {
    type: "http",
    url: `${reviewer.url}/api/mcp`,
    headersHelper: `${headersHelper} reviewer`,
  };
  for (const each of readReviewers(bundle)) {
    await writeText(join(root, "agents", `${each.name}.md`), reviewerFile(each, ownServer));
  }
  const misread = env.CHORUS_URL && env.CHORUS_URL !== agent.url;
  return {
    paths: [plugin, join(root, "agents"), ...edited],
    notes: [
      "Chorus's tools are allowed without asking.",
      ...(misread ? [`Claude Code uses CHORUS_URL as it is typed. Unset it, or set it to ${agent.url} exactly.`] : []),
      "Restart Claude Code.",
    ],
  };
};
