import { WORKERS_VARIABLE } from "../../client/connection.ts";
import type { Usage } from "../../contract/host-protocol.ts";
import { REVIEWER_SERVER } from "../../contract/reviewers.ts";
import type { Allow } from "../choices.ts";
import { type Backend, bareToolName, type Content, NO_USAGE, PROTECTED_NAMES, textOf, totalOf } from "./backend.ts";
import { jsonLinesBackend } from "./json-lines.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: Content };

interface MessageUsage {
  input_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_read_input_tokens?: number;
  output_tokens?: number;
}

interface ModelUsage {
  inputTokens?: number;
  cacheCreationInputTokens?: number;
  cacheReadInputTokens?: number;
  outputTokens?: number;
}

type Event =
  | { type: "system"; subtype: string; session_id: string; mcp_servers?: { name: string; status: string }[] }
  | { type: "assistant"; message: { id: string; content: Block[]; usage?: MessageUsage } }
  | { type: "user"; message: { content: string | Block[] } }
  | {
      type: "result";
      subtype: string;
      is_error: boolean;
      result?: string;
      errors?: string[];
      permission_denials?: { tool_name: string }[];
      model_usage_since_last_result?: Record<string, ModelUsage>;
    };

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

function fromMessage(usage: MessageUsage): Usage {
  return {
    inputTokens: (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
    cachedTokens: usage.cache_read_input_tokens ?? 0,
    outputTokens: usage.output_tokens ?? 0,
  };
}

function fromModel(usage: ModelUsage): Usage {
  return {
    inputTokens: (usage.inputTokens ?? 0) + (usage.cacheCreationInputTokens ?? 0),
    cachedTokens: usage.cacheReadInputTokens ?? 0,
    outputTokens: usage.outputTokens ?? 0,
  };
}

export const claudeCode: Backend = jsonLinesBackend<Event>({
  title: "Claude Code",
  program: "claude",
  pathVariable: "CHORUS_CLAUDE_PATH",

  command({ kind, allow, mcpUrl, resume, env }) {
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
      isJob ? ["--settings", JSON.stringify(WITHOUT_PLUGIN)] : [],
      ["--permission-mode", "dontAsk"],
      ["--allowedTools", "mcp__chorus__*", "Skill", ...allowed],
      denied.length > 0 ? ["--disallowedTools", ...denied] : [],
      tools ? ["--tools", tools] : [],
      resume ? ["--resume", resume.sessionId] : [],
    ];
    return { args: args.flat() };
  },

  talk({ prompt }, listener, stdin) {
    stdin.end(prompt);
    const tools = new Map<string, string>();
    /** Messages give a running estimate. Each result replaces it with an exact figure that includes subagents. */
    const estimates = new Map<string, Usage>();
    let exact = NO_USAGE;

    function readBlock(block: Block): void {
      if (block.type === "text") listener.output({ type: "text", text: block.text });
      if (block.type === "tool_use") {
        tools.set(block.id, bareToolName(block.name));
        listener.output({ type: "tool_call", tool: tools.get(block.id), text: JSON.stringify(block.input) });
      }
      if (block.type === "tool_result")
        listener.output({ type: "tool_result", tool: tools.get(block.tool_use_id), text: textOf(block.content) });
    }

    return (event) => {
      if (event.type === "system" && event.subtype === "init") {
        listener.session(event.session_id);
        const status = event.mcp_servers?.find(({ name }) => name === "chorus")?.status;
        if (status !== "connected" && status !== "pending") listener.disconnected();
      }
      if (event.type === "assistant") {
        event.message.content.forEach(readBlock);
        if (event.message.usage) estimates.set(event.message.id, fromMessage(event.message.usage));
        listener.usage(totalOf([exact, ...estimates.values()]));
      }
      if (event.type === "user" && Array.isArray(event.message.content))
        event.message.content.filter(({ type }) => type === "tool_result").forEach(readBlock);
      if (event.type === "result") {
        const increment = event.model_usage_since_last_result;
        exact = totalOf([exact, ...(increment ? Object.values(increment).map(fromModel) : estimates.values())]);
        estimates.clear();
        listener.usage(exact);
        const denied = new Set(event.permission_denials?.map(({ tool_name }) => tool_name));
        if (denied.size > 0)
          listener.output({ type: "notice", text: `Not allowed on this machine: calls of ${[...denied].join(", ")}.` });
        listener.concluded(event.is_error ? event.result || event.errors?.join("\n") || event.subtype : undefined);
      }
    };
  },
});
