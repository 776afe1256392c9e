import { join } from "node:path";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS } from "../../plugins/shared/reviewers.ts";
import { type Edit, listing, unlisting } from "../editing/edits.ts";
import { yaml } from "../editing/yaml.ts";
import { planEnv, saveEnv } from "./env-file.ts";
import { planSettings, save } from "./files.ts";
import { KEY_VARIABLE, keyVariables, type McpEntries, pathIn, pointAt, REVIEWER_KEY_VARIABLE } from "./gateway.ts";
import type { Installer, Setup } from "./installer.ts";
import { copyPlugin } from "./plugin.ts";

interface Config {
  mcp_servers?: McpEntries;
  plugins?: { enabled?: string[]; disabled?: string[] };
}

function edits({ agent, reviewer }: Setup, { mcp_servers: servers, plugins }: Config): Edit[] {
  const second = ["mcp_servers", REVIEWER_SERVER];
  const reviewers: Edit[] = reviewer
    ? [
        ...pointAt(second, servers?.[REVIEWER_SERVER], reviewer.url, REVIEWER_KEY_VARIABLE),
        [[...second, "tools", "include"], REVIEWING_AND_DECIDING_TOOLS],
      ]
    : [[second, undefined]];
  return [
    ...pointAt(["mcp_servers", "chorus"], servers?.chorus, agent.url, KEY_VARIABLE),
    ...reviewers,
    ...listing(["plugins", "enabled"], plugins?.enabled, "chorus"),
    ...unlisting(["plugins", "disabled"], plugins?.disabled, "chorus"),
  ];
}

export const install: Installer = async (setup) => {
  const { agent, home, env } = setup;
  const root = pathIn(env.HERMES_HOME, home) ?? join(home, ".hermes");
  const plugin = join(root, "plugins/chorus");

  const config = await planSettings<Config>(join(root, "config.yaml"), yaml, (saved) => edits(setup, saved));
  const variables = await planEnv(join(root, ".env"), {
    CHORUS_URL: agent.url,
    ...keyVariables(setup),
    CHORUS_WAKES: { unlessSet: "true" },
  });

  await copyPlugin(setup, plugin);
  return {
    paths: [plugin, await saveEnv(variables), ...(await save(config))],
    notes: [
      "Restart Hermes. While its gateway runs, Chorus can wake the agent, with all the tools that Hermes gives it.",
      "This plugin has been tested against a stand-in for Hermes, not in Hermes itself.",
    ],
  };
};
