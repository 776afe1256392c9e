import { join } from "node:path";
import { REFUSALS_AS_TEXT } from "../contract/refusals-as-text.ts";
import { listing, unlisting } from "../editing/edits.ts";
import { yaml } from "../editing/yaml.ts";
import { gatewayModule, type McpEntries, pathIn } from "./gateway.ts";
import type { Machine } from "./installer.ts";

interface Config {
  mcp_servers?: McpEntries;
  plugins?: { enabled?: string[]; disabled?: string[] };
}

function defaultRoot({ home, env }: Machine): string {
  if (process.platform !== "win32") return join(home, ".hermes");
  return join(pathIn(env.LOCALAPPDATA, home) ?? join(home, "AppData", "Local"), "hermes");
}

export const { install, pluginFolder, planWithoutReviewer } = gatewayModule<Config>({
  filesOf({ home, env }) {
    const root = pathIn(env.HERMES_HOME, home) ?? defaultRoot({ home, env });
    return { plugin: join(root, "plugins/chorus"), config: join(root, "config.yaml"), variables: join(root, ".env") };
  },
  format: yaml,
  mcp: {
    path: ["mcp_servers"],
    entriesIn: (saved) => saved.mcp_servers,
    extras: () => [[["headers", REFUSALS_AS_TEXT.header], REFUSALS_AS_TEXT.value]],
    // It moves a result to a file past 50,000 characters, or 38,400 for a model of 64,000 tokens.
    replyBytes: 36_000,
    toolFilter: "tools",
  },
  variables: ({ agent }, keys) => ({ CHORUS_URL: agent.url, ...keys, CHORUS_WAKES: { unlessSet: "true" } }),
  enable: ({ plugins }) => ({
    edits: [
      ...listing(["plugins", "enabled"], plugins?.enabled, "chorus"),
      ...unlisting(["plugins", "disabled"], plugins?.disabled, "chorus"),
    ],
    notes: [
      "Restart Hermes. While its gateway runs, Chorus can wake the agent, with all the tools that Hermes gives it.",
      "This plugin has been tested against a stand-in for Hermes, not in Hermes itself.",
    ],
  }),
});
