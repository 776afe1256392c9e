import { join } from "node:path";
import { TRIGGERS } from "../plugins/shared/reminders.ts";
import { DEFAULT_REVIEW_ROUNDS } from "../plugins/shared/settings.ts";
import { WORDING } from "../plugins/shared/wording.ts";
import { writeText } from "../src/install/files.ts";

export async function buildPlugins(outDir: string): Promise<void> {
  const wording = { ...WORDING, triggers: TRIGGERS, defaultReviewRounds: DEFAULT_REVIEW_ROUNDS };
  await writeText(join(outDir, "plugins/wording.json"), JSON.stringify(wording, null, 2));
}
