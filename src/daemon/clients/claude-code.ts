import { WORKERS_VARIABLE } from "../../client/connection.ts";
import { REVIEWER_SERVER } from "../../contract/reviewers.ts";
import type { Allow } from "../choices.ts";
import { type Backend, PROTECTED_NAMES } from "./backend.ts";
import { type Event, readClaudeCode } from "./claude-code-events.ts";
import { jsonLinesBackend } from "./json-lines.ts";

/** An `Edit` rule with a path covers every tool that writes files. `//` starts at the root of the file system. */
const PROTECTION = PROTECTED_NAMES.flatMap((name) => [`Edit(//**/${name})`, `Edit(//**/${name}/**)`]);

/** Naming the tools leaves out those that need no permission and reach further: schedules, the user's other sessions. */
const REVIEWING = "Read,Glob,Grep";
const READING = `${REVIEWING},Agent,Skill,ToolSearch`;
const EDITING = "Edit,Write,NotebookEdit,Bash,PowerShell,TaskStop,WebFetch,WebSearch";

/** Nobody can be asked, so whatever neither these rules nor the user's allow is denied. A denial beats both. */
const RULES: Record<Allow, { allowed: string[]; denied: string[]; tools?: string }> = {
  chorus: { allowed: [], denied: [], tools: READING },
  edits: { allowed: ["Edit(./**)"], denied: PROTECTION, tools: `${READING},${EDITING}` },
  // Not bypassPermissions, which Claude Code refuses to root, as in most containers.
  all: {
    allowed: ["Bash", "PowerShell", "Read", "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch"],
    denied: [],
  },
};

/** The installer's reviewers, and the server that has their key. */
const REVIEWERS = [
  `mcp__${REVIEWER_SERVER}__*`,
  ...["task", "proposal", "code"].map((subject) => `Agent(chorus-${subject}-reviewer)`),
];

/** A job's prompt says all that it needs, so it is spared the list of skills, and a process for each hook. */
const WITHOUT_PLUGIN = { enabledPlugins: { "chorus@skills-dir": false } };

/**
 * By default it abandons background subagents after ten minutes, and reports success. The time limit bounds them.
 * This is a setting, because the user's settings would win over a variable.
 */
const WAITING_FOR_SUBAGENTS = { env: { CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS: "0" } };

export const claudeCode: Backend = jsonLinesBackend<Event>({
  title: "Claude Code",
  program: "claude",
  pathVariable: "CHORUS_CLAUDE_PATH",

  command({ kind, allow, mcpUrl, resume, budgetUsd, model, env }) {
    const rules = RULES[allow];
    const isJob = kind !== "conversation";
    const tools = kind === "review" ? REVIEWING : rules.tools;
    const [allowed, denied] = env[WORKERS_VARIABLE]
      ? [rules.allowed, [...rules.denied, ...REVIEWERS]]
      : [[...rules.allowed, ...REVIEWERS], rules.denied];
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in, so the key is on no command line.
    const headers = { Authorization: "Bearer ${CHORUS_API_KEY}" };
    const chorus = { type: "http", url: mcpUrl, headers, ...(isJob && { alwaysLoad: true }) };
    const args = [
      ["-p", "--output-format", "stream-json", "--verbose"],
      ["--mcp-config", JSON.stringify({ mcpServers: { chorus } })],
      kind === "review" ? ["--strict-mcp-config"] : [],
      ["--settings", JSON.stringify({ ...WAITING_FOR_SUBAGENTS, ...(isJob && WITHOUT_PLUGIN) })],
      ["--permission-mode", "dontAsk"],
      ["--allowedTools", "mcp__chorus__*", "Skill", ...allowed],
      denied.length > 0 ? ["--disallowedTools", ...denied] : [],
      tools ? ["--tools", tools] : [],
      model ? ["--model", model] : [],
      resume ? ["--resume", resume.sessionId] : [],
      // It counts this run alone, also in a resumed session.
      budgetUsd === undefined ? [] : ["--max-budget-usd", String(budgetUsd)],
    ];
    // After an interrupt it prints what it has cost. After SIGTERM it prints nothing.
    return { args: args.flat(), interrupts: true };
  },

  talk(job, listener, { stdin }) {
    stdin.end(job.prompt);
    return readClaudeCode(job, listener);
  },
});
