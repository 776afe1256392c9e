import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { WORKERS_VARIABLE } from "../../../client/connection.ts";
import { REVIEWER_SERVER } from "../../../contract/reviewers.ts";
import { toml, tomlValue } from "../../../editing/toml.ts";
import type { Allow } from "../../choices.ts";
import type { ClientJob } from "../backend.ts";
import { geminiFolder } from "./gemini-sessions.ts";

/** The administrator's policy that Gemini CLI gets. It outranks whatever the user or the repository has allowed. */

/** Where this has a policy, Gemini CLI ignores one that is given on its command line. */
export const SYSTEM_POLICIES =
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

const usersPolicy = z.object({
  rule: z.array(
    z.looseObject({ toolName: z.union([z.string(), z.array(z.string())]), decision: z.string(), priority: z.number() }),
  ),
});

export function policiesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".toml")) : [];
}

function ownRules({ allow, kind, env }: ClientJob): object[] {
  const rules = [
    { toolName: DENIED[allow], decision: "deny" },
    { toolName: "activate_skill", decision: kind === "review" ? "deny" : "allow" },
    { toolName: "*", mcpName: "chorus", decision: "allow" },
    ...(env[WORKERS_VARIABLE] ? [{ toolName: "*", mcpName: REVIEWER_SERVER, decision: "deny" }] : []),
  ];
  const asking = allow === "edits" ? [{ toolName: WRITING, decision: "ask_user", priority: 0 }] : [];
  return [...rules.map((rule) => ({ ...rule, priority: 999 })), ...asking];
}

/** Gemini CLI too passes over a file that it cannot read. */
function rulesIn(path: string): z.infer<typeof usersPolicy>["rule"] {
  try {
    return usersPolicy.parse(toml(new TextDecoder().decode(readFileSync(path))).settings).rule;
  } catch {
    return [];
  }
}

/** Our rule that it must ask would outrank the user's refusals too. So theirs go above it, but allow nothing unasked. */
function rulesForWrites(path: string): object[] {
  return rulesIn(path).flatMap(({ toolName, decision, priority, ...rule }) => {
    const tools = WRITING.filter((tool) => [toolName].flat().some((name) => name === tool || name === "*"));
    if (tools.length === 0 || rule.mcpName) return [];
    const raised = { decision: decision === "allow" ? "ask_user" : decision, priority: Math.max(1, priority) };
    return { ...rule, toolName: tools, ...raised };
  });
}

/** By name. One faulty rule voids its whole file, so the user's rules never share a file with ours. */
export function policyFiles(job: ClientJob): Record<string, string> {
  const folder = join(geminiFolder(job.env), "policies");
  const ofUser = job.allow === "edits" ? policiesIn(folder).map((name) => rulesForWrites(join(folder, name))) : [];
  const policies = [ownRules(job), ...ofUser];
  return Object.fromEntries(policies.map((rules, index) => [`chorus-${index}.toml`, `rule = ${tomlValue(rules)}\n`]));
}
