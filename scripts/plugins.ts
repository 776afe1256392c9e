import { join } from "node:path";
import { CHORUS_TOOLS } from "../plugins/shared/hook-events.ts";
import { WORDING } from "../plugins/shared/wording.ts";
import { REVIEWERS_FILE } from "../src/client/plugin-folder.ts";
import { codeReviewRoundsIn } from "../src/contract/code-review.ts";
import { TRIGGERS } from "../src/contract/triggers.ts";
import { writeJson } from "../src/install/files.ts";
import { hookTable } from "../src/install/hook-table.ts";
import { VERSION } from "../src/version.ts";
import { bundlePluginScript } from "./plugin-script.ts";
import { skillsFor, writeSkills } from "./skills.ts";

const MANIFEST = { name: "chorus", version: VERSION, description: "Plan, build and verify software in Chorus." };

// CommonJS starts sooner, and a hook is a process for each event.
const HOOK = { entry: "plugins/shared/hook.ts", script: "hook.cjs", format: "cjs" } as const;

// biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in.
const CLAUDE_COMMAND = 'node "${CLAUDE_PLUGIN_ROOT}/hook.cjs"';

/** Only Claude Code's plugin carries its hooks. The installer adds Codex's to the user's own file. */
const CLAUDE_FILES = {
  ".claude-plugin/plugin.json": MANIFEST,
  "hooks/hooks.json": {
    hooks: hookTable(CLAUDE_COMMAND, { guarded: CHORUS_TOOLS, idleEvents: ["TeammateIdle", "TaskCompleted"] }),
  },
};

const PLUGINS = [
  { client: "claude-code", ...HOOK, files: CLAUDE_FILES },
  { client: "codex", ...HOOK, files: { ".codex-plugin/plugin.json": MANIFEST } },
  { client: "opencode", entry: "plugins/opencode/plugin.ts", script: "plugin.mjs", format: "esm", files: {} },
] as const;

/** Writes `plugins/<client>/`, each of which needs nothing beside it. */
export async function buildPlugins(outDir: string): Promise<void> {
  const wording = {
    ...WORDING,
    triggers: TRIGGERS,
    defaultReviewRounds: codeReviewRoundsIn({}),
  };
  await writeJson(join(outDir, "plugins/wording.json"), wording);

  for (const { client, entry, script, format, files } of PLUGINS) {
    const folder = join(outDir, "plugins", client);
    await bundlePluginScript(entry, join(folder, script), { format });
    await writeSkills(client, join(folder, "skills"));
    const reviewers = skillsFor(client).reviewers.map(({ name, description, body }) => ({ name, description, body }));
    for (const [path, content] of Object.entries({ ...files, [REVIEWERS_FILE]: reviewers })) {
      await writeJson(join(folder, path), content);
    }
  }
}
