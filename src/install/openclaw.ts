import { join } from "node:path";
import { type Edit, listing, unlisting } from "../editing/edits.ts";
import { json5 } from "../editing/json.ts";
import { gatewayModule, type McpEntries, pathIn } from "./gateway.ts";

interface Config {
  mcp?: { servers?: McpEntries };
  plugins?: { enabled?: boolean; allow?: string[]; deny?: string[]; load?: { paths?: string[] } };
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

export const { install, pluginFolder, planWithoutReviewer } = gatewayModule<Config>({
  filesOf({ env, ...machine }) {
    const home = pathIn(env.OPENCLAW_HOME, machine.home) ?? machine.home;
    const root = pathIn(env.OPENCLAW_STATE_DIR, home) ?? join(home, ".openclaw");
    const config = pathIn(env.OPENCLAW_CONFIG_PATH, home) ?? join(root, "openclaw.json");
    return { plugin: join(root, "chorus-plugin"), config, variables: join(root, ".env") };
  },
  format: json5,
  mcp: {
    path: ["mcp", "servers"],
    entriesIn: (saved) => saved.mcp?.servers,
    extras: ({ codex }) => [
      [["transport"], "streamable-http"],
      // On its Codex runtime OpenClaw would otherwise ask a person before each tool that is marked destructive.
      [
        ["codex", "defaultToolsApprovalMode"],
        codex?.defaultToolsApprovalMode ?? codex?.default_tools_approval_mode ?? "approve",
      ],
    ],
    // Its least cap is 16,000 characters. Those include its notice and our reminder, and a CJK character counts as four.
    replyBytes: 10_000,
    toolFilter: "toolFilter",
  },
  enable(saved, { plugin, config }) {
    const notes = [
      "Restart OpenClaw's gateway. While it runs, Chorus can wake the agent, with all the tools that OpenClaw gives it.",
    ];
    if (saved.plugins?.enabled === false) notes.push(`Plugins are off. Set plugins.enabled to true in ${config}.`);
    if ([saved, saved.plugins].some((part) => Object.hasOwn(part ?? {}, "$include")))
      notes.push("If a file that you include sets plugins.allow, add chorus to that list.");
    return { edits: pluginEdits(plugin, saved), notes };
  },
});
