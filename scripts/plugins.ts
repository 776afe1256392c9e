import { join, resolve } from "node:path";
import { HOOKS } from "../plugins/claude-code/layout.ts";
import { TRIGGERS } from "../plugins/shared/reminders.ts";
import { REVIEWERS_FILE } from "../plugins/shared/reviewers.ts";
import { DEFAULT_REVIEW_ROUNDS } from "../plugins/shared/settings.ts";
import { WORDING } from "../plugins/shared/wording.ts";
import { writeJson } from "../src/install/files.ts";
import { VERSION } from "../src/version.ts";
import { skillsFor, writeSkills } from "./skills.ts";

const MANIFEST = { name: "chorus", version: VERSION, description: "Plan, build and verify software in Chorus." };

// CommonJS starts sooner, and a hook is a process for each event.
const HOOK = { entry: "plugins/shared/hook.ts", script: "hook.cjs", format: "cjs" } as const;

const PLUGINS = [
  { client: "claude-code", ...HOOK, files: { ".claude-plugin/plugin.json": MANIFEST, "hooks/hooks.json": HOOKS } },
  { client: "codex", ...HOOK, files: { ".codex-plugin/plugin.json": MANIFEST } },
  { client: "opencode", entry: "plugins/opencode/plugin.ts", script: "plugin.mjs", format: "esm", files: {} },
] as const;

/** Writes `plugins/<client>/`, each of which needs nothing beside it. */
export async function buildPlugins(outDir: string): Promise<void> {
  const wording = { ...WORDING, triggers: TRIGGERS, defaultReviewRounds: DEFAULT_REVIEW_ROUNDS };
  await writeJson(join(outDir, "plugins/wording.json"), wording);

  const esbuild = await import("esbuild");
  for (const { client, entry, script, format, files } of PLUGINS) {
    const folder = join(outDir, "plugins", client);
    await esbuild.build({
      absWorkingDir: resolve(import.meta.dirname, ".."),
      entryPoints: [entry],
      outfile: join(folder, script),
      bundle: true,
      platform: "node",
      format,
      target: "node20.19",
    });
    await writeSkills(client, join(folder, "skills"));
    const reviewers = skillsFor(client).reviewers.map(({ name, description, body }) => ({ name, description, body }));
    for (const [path, content] of Object.entries({ ...files, [REVIEWERS_FILE]: reviewers })) {
      await writeJson(join(folder, path), content);
    }
  }
}
