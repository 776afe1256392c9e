import { copyFile, readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { GUARD_WORDING, REVIEWER_MARKER } from "../plugins/openclaw/guard.ts";
import { MANIFEST } from "../plugins/openclaw/manifest.ts";
import {
  CUT_MARGIN,
  HEARTBEAT_SECONDS,
  MAX_ERROR_TEXT,
  MAX_OUTPUT_TEXT,
  UNHEARD_SECONDS,
} from "../src/contract/host-protocol.ts";
import { RENEWALS_PER_LEASE, WORKING_TOOLS } from "../src/contract/leases.ts";
import { REFUSALS_AS_TEXT } from "../src/contract/refusals-as-text.ts";
import { REPLY_BYTES_HEADER, WHOLE_REPLIES } from "../src/contract/replies.ts";
import { REVIEWING_AND_DECIDING_TOOLS, REVIEWING_TOOLS } from "../src/contract/reviewers.ts";
import { ACCOUNT_STATUSES, FAILURE_WORDS, LIMIT_STATUSES, UNIT_SECONDS } from "../src/host/failure.ts";
import { FRESH_SESSIONS } from "../src/host/fresh-sessions.ts";
import { writeJson, writeText } from "../src/install/files.ts";
import { VERSION } from "../src/version.ts";
import { bundlePluginScript } from "./plugin-script.ts";
import { writeSkills } from "./skills.ts";

const ROOT = resolve(import.meta.dirname, "..");
const ABOUT = { version: VERSION, description: "Plan, build and verify software in Chorus." };

async function buildOpenClaw(folder: string): Promise<void> {
  await bundlePluginScript("plugins/openclaw/plugin.ts", join(folder, "index.js"), {
    format: "esm",
    external: ["openclaw"],
  });
  const extensions = ["./index.js"];
  await writeJson(join(folder, "package.json"), { name: "chorus", ...ABOUT, type: "module", openclaw: { extensions } });
  await writeJson(join(folder, "openclaw.plugin.json"), { ...MANIFEST, ...ABOUT });
  await writeSkills("openclaw", join(folder, "skills"));
}

/** Python cannot import our modules, so their words, lists and limits reach it as `rules.json`. */
async function buildHermes(folder: string, wordingFile: string): Promise<void> {
  await writeJson(join(folder, "rules.json"), {
    ...JSON.parse(await readFile(wordingFile, "utf8")),
    ...GUARD_WORDING,
    reviewerMarker: REVIEWER_MARKER.source,
    reviewingTools: REVIEWING_TOOLS,
    reviewingAndDecidingTools: REVIEWING_AND_DECIDING_TOOLS,
    workingTools: WORKING_TOOLS,
    renewalsPerLease: RENEWALS_PER_LEASE,
    refusalPrefix: REFUSALS_AS_TEXT.prefix,
    wholeReplies: { [REPLY_BYTES_HEADER]: WHOLE_REPLIES },
    heartbeatSeconds: HEARTBEAT_SECONDS,
    unheardSeconds: UNHEARD_SECONDS,
    outputTextSent: MAX_OUTPUT_TEXT + CUT_MARGIN,
    errorTextSent: MAX_ERROR_TEXT + CUT_MARGIN,
    failureWords: Object.fromEntries(Object.entries(FAILURE_WORDS).map(([name, { source }]) => [name, source])),
    unitSeconds: UNIT_SECONDS,
    limitStatuses: LIMIT_STATUSES,
    accountStatuses: ACCOUNT_STATUSES,
    freshSessions: FRESH_SESSIONS,
  });
  const source = join(ROOT, "plugins/hermes");
  for (const name of await readdir(source)) {
    if (name.endsWith(".py")) await copyFile(join(source, name), join(folder, name));
  }
  const manifest = await readFile(join(source, "plugin.yaml"), "utf8");
  await writeText(join(folder, "plugin.yaml"), manifest + stringify(ABOUT));
  await writeSkills("hermes", join(folder, "skills"));
}

/** Writes `plugins/openclaw/` and `plugins/hermes/`, after `buildPlugins`. Each needs nothing beside it. */
export async function buildGatewayPlugins(outDir: string): Promise<void> {
  await buildOpenClaw(join(outDir, "plugins/openclaw"));
  await buildHermes(join(outDir, "plugins/hermes"), join(outDir, "plugins/wording.json"));
}
