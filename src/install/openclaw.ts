import { join } from "node:path";
import { REVIEWER_SERVER, REVIEWING_AND_DECIDING_TOOLS } from "../contract/reviewers.ts";
import { type Edit, listing, unlisting } from "../editing/edits.ts";
import { json5 } from "../editing/json.ts";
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
  mcp?: { servers?: McpEntries };
  plugins?: { enabled?: boolean; allow?: string[]; deny?: string[]; load?: { paths?: string[] } };
}

const REVIEWER_ENTRY = ["mcp", "servers", REVIEWER_SERVER];
const NO_REVIEWER: Edit[] = [[REVIEWER_ENTRY, undefined]];

function serverEdits({ agent, reviewer }: Setup, { mcp }: Config): Edit[] {
  const server = (name: string, url: string, variable: string): Edit[] => [
    ...pointAt(["mcp", "servers", name], mcp?.servers?.[name], url, variable),
    [["mcp", "servers", name, "transport"], "streamable-http"],
  ];
  const reviewers: Edit[] = reviewer
    ? [
        ...server(REVIEWER_SERVER, reviewer.url, REVIEWER_KEY_VARIABLE),
        [[...REVIEWER_ENTRY, "toolFilter", "include"], REVIEWING_AND_DECIDING_TOOLS],
      ]
    : NO_REVIEWER;
  return [...server("chorus", agent.url, KEY_VARIABLE), ...reviewers];
}

function pluginEdits(folder: string, { plugins }: Config): Edit[] {
  return [
    ...listing(["plugins", "load", "paths"], plugins?.load?.paths, folder),
    // An empty list allows every plugin, so a first entry would shut out the user's others.
    ...(plugins?.allow?.length ? listing(["plugins", "allow"], plugins.allow, "chorus") : []),
    ...unlisting(["plugins", "deny"], plugins?.deny, "chorus"),
    [["plugins", "entries", "chorus", "enabled"], true],
    [["plugins", "entries", "chorus", "hooks", "allowConversationAccess"], true],
  ];
}

function filesOf({ env, ...machine }: Machine): GatewayFiles {
  const home = pathIn(env.OPENCLAW_HOME, machine.home) ?? machine.home;
  const root = pathIn(env.OPENCLAW_STATE_DIR, home) ?? join(home, ".openclaw");
  const config = pathIn(env.OPENCLAW_CONFIG_PATH, home) ?? join(root, "openclaw.json");
  return { plugin: join(root, "chorus-plugin"), config, variables: join(root, ".env") };
}

export function pluginFolder(machine: Machine): string {
  return filesOf(machine).plugin;
}

export function planWithoutReviewer(machine: Machine): Promise<Plan[]> {
  return planReviewerRemoval(filesOf(machine), json5, NO_REVIEWER);
}

export const install: Installer = async (setup) => {
  const { plugin, config: file, variables: envFile } = filesOf(setup);
  const notes = [
    "Restart OpenClaw's gateway. While it runs, Chorus can wake the agent, with all the tools that OpenClaw gives it.",
  ];

  const config = await planSettings<Config>(file, json5, (saved) => {
    if (saved.plugins?.enabled === false) notes.push(`Plugins are off. Set plugins.enabled to true in ${file}.`);
    if ([saved, saved.plugins].some((part) => Object.hasOwn(part ?? {}, "$include")))
      notes.push("If a file that you include sets plugins.allow, add chorus to that list.");
    return [...serverEdits(setup, saved), ...pluginEdits(plugin, saved)];
  });
  const variables = await planEnv(envFile, keyVariables(setup));

  // A running gateway reloads its settings as they change, so all that they name is there first.
  await copyPlugin(setup, plugin);
  return { paths: [plugin, await saveEnv(variables), ...(await save(config))], notes };
};
