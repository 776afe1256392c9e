import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { WORKERS_VARIABLE } from "../../../client/connection.ts";
import { REVIEWER_SERVER } from "../../../contract/reviewers.ts";
import { tomlValue } from "../../../editing/toml.ts";
import type { Allow } from "../../choices.ts";
import type { ClientJob } from "../backend.ts";
import type { AcpAgent } from "./agent.ts";
import { readGeminiUsage } from "./gemini-usage.ts";

const POLICY_FILE = "chorus.toml";

/** Where this has a policy, Gemini CLI ignores one that is given on its command line. */
const SYSTEM_POLICIES =
  { darwin: "/Library/Application Support/GeminiCli/policies", win32: "C:\\ProgramData\\gemini-cli\\policies" }[
    process.platform as string
  ] ?? "/etc/gemini-cli/policies";

const WRITING = ["write_file", "replace"];
const WEB = ["web_fetch", "google_web_search"];
/** A subagent's requests never reach the daemon, nor do its tokens. A plan would wait for a person's approval. */
const UNATTENDABLE = ["invoke_agent", "enter_plan_mode", "exit_plan_mode"];

const DENIED: Record<Allow, string[]> = {
  chorus: [...UNATTENDABLE, ...WEB, ...WRITING, "run_shell_command"],
  edits: [...UNATTENDABLE, ...WEB],
  all: UNATTENDABLE,
};

/** These stand for whichever model Gemini CLI thinks best. */
const ALIAS = /^(auto|pro$|flash$|flash-lite$)/;
const answerMeta = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });

/** An administrator's policy, which outranks whatever the user or the repository has allowed. */
function policyOf({ allow, kind, env }: ClientJob): string {
  const rules = [
    { toolName: DENIED[allow], decision: "deny" },
    { toolName: "activate_skill", decision: kind === "review" ? "deny" : "allow" },
    { toolName: "*", mcpName: "chorus", decision: "allow" },
    ...(allow === "edits" ? [{ toolName: WRITING, decision: "ask_user" }] : []),
    ...(env[WORKERS_VARIABLE] ? [{ toolName: "*", mcpName: REVIEWER_SERVER, decision: "deny" }] : []),
  ];
  return `rule = ${tomlValue(rules.map((rule) => ({ ...rule, priority: 999 })))}\n`;
}

export const GEMINI: AcpAgent = {
  title: "Gemini CLI",
  program: "gemini",
  pathVariable: "CHORUS_GEMINI_PATH",
  signIn: "Run gemini and sign in, or set GEMINI_API_KEY.",
  obeysEnvFile: true,

  caveats() {
    if (!existsSync(SYSTEM_POLICIES) || !readdirSync(SYSTEM_POLICIES).some((name) => name.endsWith(".toml"))) return [];
    return [
      `Gemini CLI ignores Chorus's rules, since ${SYSTEM_POLICIES} has its own. --allow and a review's limits hold only for what it asks permission to do.`,
    ];
  },

  files: (job) => ({ [POLICY_FILE]: policyOf(job) }),

  command: ({ kind, model }, folder) => ({
    args: [
      ["--acp", "--approval-mode", "default", "--admin-policy", join(folder, POLICY_FILE)],
      kind === "review" ? ["--allowed-mcp-server-names", "chorus", "--extensions", "none"] : [],
      model ? [`--model=${model}`] : [],
    ].flat(),
    // It connects to no MCP server in a folder that it does not trust. Without a browser, a lapsed sign-in fails.
    env: { GEMINI_CLI_TRUST_WORKSPACE: "true", NO_BROWSER: "true" },
  }),

  takesModelAtStart: true,
  substitutesFor(model, meta) {
    const used = answerMeta.safeParse(meta).data?.quota.model_usage.map((usage) => usage.model) ?? [];
    return ALIAS.test(model) ? [] : used.filter((name) => !name.startsWith(model));
  },
  overflowsAtMaxTokens: true,
  retrying: /^\[Retry \d+\/\d+\] /,
  readUsage: readGeminiUsage,
};
