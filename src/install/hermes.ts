import { join } from "node:path";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS } from "../contract/reviewers.ts";
import { type Edit, listing, unlisting } from "../editing/edits.ts";
import { yaml } from "../editing/yaml.ts";
import { planEnv, saveEnv } from "./env-file.ts";
import { type Plan, planSettings, save } from "./files.ts";
import {
  type GatewayFiles,
  KEY_VARIABLE,
  keyVariables,
  type McpEntries,
  pathIn,
  planReviewerRemoval,
  pointAt,
  REVIEWER_KEY_VARIABLE,
} from "./gateway.ts";
import type { Installer, Machine, Setup } from "./installer.ts";
import { copyPlugin } from "./plugin.ts";

interface Config {
  mcp_servers?: McpEntries;
  plugins?: { enabled?: string[]; disabled?: string[] };
}

const REVIEWER_ENTRY = ["mcp_servers", REVIEWER_SERVER];
const NO_REVIEWER: Edit[] = [[REVIEWER_ENTRY, undefined]];

function edits({ agent, reviewer }: Setup, { mcp_servers: servers, plugins }: Config): Edit[] {
  const reviewers: Edit[] = reviewer
    ? [
        ...pointAt(REVIEWER_ENTRY, servers?.[REVIEWER_SERVER], reviewer.url, REVIEWER_KEY_VARIABLE),
        [[...REVIEWER_ENTRY, "tools", "include"], REVIEWING_AND_DECIDING_TOOLS],
      ]
    : NO_REVIEWER;
  return [
    ...pointAt(["mcp_servers", "chorus"], servers?.chorus, agent.url, KEY_VARIABLE),
    ...reviewers,
    ...listing(["plugins", "enabled"], plugins?.enabled, "chorus"),
    ...unlisting(["plugins", "disabled"], plugins?.disabled, "chorus"),
  ];
}

function filesOf({ home, env }: Machine): GatewayFiles {
  const root = pathIn(env.HERMES_HOME, home) ?? join(home, ".hermes");
  return { plugin: join(root, "plugins/chorus"), config: join(root, "config.yaml"), variables: join(root, ".env") };
}

export function pluginFolder(machine: Machine): string {
  return filesOf(machine).plugin;
}

export function planWithoutReviewer(machine: Machine): Promise<Plan[]> {
  return planReviewerRemoval(filesOf(machine), yaml, NO_REVIEWER);
}

export const install: Installer = async (setup) => {
  const { plugin, ...files } = filesOf(setup);

  const config = await planSettings<Config>(files.config, yaml, (saved) => edits(setup, saved));
  const variables = await planEnv(files.variables, {
    CHORUS_URL: setup.agent.url,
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
