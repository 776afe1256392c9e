import { join } from "node:path";
import type { Connection } from "../../src/client/connection.ts";
import { installedAgent, readReviewers } from "../../src/client/plugin-folder.ts";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS, REVIEWING_TOOLS } from "../../src/contract/reviewers.ts";
import { connect, reviewerOf } from "../shared/installed.ts";
import { roleIn } from "../shared/settings.ts";

interface Server {
  url?: string;
  headers?: Record<string, string>;
}

/** The part of OpenCode's configuration that the plugin adds to, in memory. */
export interface Config {
  mcp?: Record<string, Server>;
  skills?: { paths?: string[] };
  agent?: Record<string, { permission?: object; [setting: string]: unknown }>;
  permission?: Record<string, unknown>;
}

/** What the user configured wins. A repository can name any address there, so a key goes only to its own. */
function serverFor({ url, key }: Connection, configured: Server = {}): object {
  const endpoint = `${url}/api/mcp`;
  if (configured.url && configured.url !== endpoint) return configured;
  const headers = { Authorization: `Bearer ${key}`, ...configured.headers };
  return { type: "remote", url: endpoint, oauth: false, ...configured, headers };
}

export function configure(config: Config, folder: string): void {
  config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), join(folder, "skills")] };
  // The daemon has set the server, and runs the reviews.
  if (roleIn() !== "lead") return;
  config.mcp = { ...config.mcp, chorus: serverFor(connect(folder), config.mcp?.chorus) };

  const reviewer = reviewerOf(installedAgent(folder));
  if (reviewer) {
    config.mcp[REVIEWER_SERVER] = serverFor(reviewer, config.mcp[REVIEWER_SERVER]);
    // The last rule that matches wins, and an agent's own come after these.
    config.permission = { ...config.permission, [`${REVIEWER_SERVER}_*`]: "deny" };
  }

  const chorusTools = reviewer
    ? REVIEWING_AND_DECIDING_TOOLS.map((tool) => `${REVIEWER_SERVER}_${tool}`)
    : REVIEWING_TOOLS.map((tool) => `chorus_${tool}`);
  // Denied one by one, so that the user's limits on what may be read still hold.
  const permission = {
    ...Object.fromEntries(["edit", "bash", "task", "webfetch", "*_*"].map((tool) => [tool, "deny"])),
    ...Object.fromEntries(chorusTools.map((tool) => [tool, "allow"])),
  };
  config.agent ??= {};
  for (const { name, description, body } of readReviewers(folder)) {
    // OpenCode gives every entry of the user's a set of permissions, if only an empty one.
    const { permission: own, ...settings } = config.agent[name] ?? {};
    config.agent[name] = {
      mode: "subagent",
      description,
      prompt: body,
      ...settings,
      permission: { ...permission, ...own },
    };
  }
}
