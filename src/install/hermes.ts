import { join } from "node:path";
import { listing, unlisting } from "../editing/edits.ts";
import { yaml } from "../editing/yaml.ts";
import { gatewayModule, type McpEntries, pathIn } from "./gateway.ts";

interface Config {
  mcp_servers?: McpEntries;
  plugins?: { enabled?: string[]; disabled?: string[] };
}

export const { install, pluginFolder, planWithoutReviewer } = gatewayModule<Config>({
  filesOf({ home, env }) {
    const root = pathIn(env.HERMES_HOME, home) ?? join(home, ".hermes");
    return { plugin: join(root, "plugins/chorus"), config: join(root, "config.yaml"), variables: join(root, ".env") };
  },
  format: yaml,
  mcp: { path: ["mcp_servers"], entriesIn: (saved) => saved.mcp_servers, toolFilter: "tools" },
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
