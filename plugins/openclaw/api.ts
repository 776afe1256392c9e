/** As much of OpenClaw's plugin API as this plugin uses. OpenClaw is too large to depend on for its types. */

export interface Content {
  type: string;
  text?: string;
}

export interface ToolResult {
  content?: Content[];
}

export interface Message {
  role: string;
  content: string | Content[];
  /** The cost is 0 for a model whose price OpenClaw does not know. */
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number; cost?: { total?: number } };
}

interface HookContext {
  sessionKey?: string;
  /** Changes under the same key when the user starts afresh. */
  sessionId?: string;
  trigger?: string;
  requesterSessionKey?: string;
}

export interface ToolCall {
  toolName: string;
  toolKind?: string;
  toolCallId?: string;
  params: Record<string, unknown>;
}

type Hook<Event, Result = void> = (event: Event, context: HookContext) => Result;

interface Hooks {
  before_prompt_build: Hook<{ prompt: string }, Promise<{ appendSystemContext?: string }>>;
  before_agent_run: Hook<unknown, { outcome: "pass" } | { outcome: "block"; reason: string; message: string }>;
  before_tool_call: Hook<ToolCall, { block: true; blockReason: string } | undefined>;
  after_tool_call: Hook<ToolCall & { result?: ToolResult; error?: string }>;
  before_message_write: Hook<{ message: Message }>;
  subagent_spawned: Hook<{ childSessionKey: string }>;
}

export interface FinishedToolCall {
  toolName: string;
  toolCallId: string;
  args: Record<string, unknown>;
  result: ToolResult;
  isError?: boolean;
}

export interface AgentEvent {
  runId: string;
  sessionKey?: string;
  stream: string;
  data: {
    phase?: string;
    name?: string;
    args?: unknown;
    result?: ToolResult;
    error?: string;
    yielded?: boolean;
    stopReason?: string;
  };
}

export interface RunState {
  /** With no `endedAt`, "timeout" only says that the wait is over. */
  status: "ok" | "error" | "timeout" | "pending";
  endedAt?: number;
  error?: string;
  stopReason?: string;
}

/** OpenClaw's record of a subagent's run. */
export interface TaskRun {
  id: string;
  status: string;
  /** Of its result, to the session that started it. */
  deliveryStatus: string;
  createdAt: number;
}

type BySession<Calls> = { bindSession(session: { sessionKey: string }): Calls };

interface McpServer {
  url?: string;
  headers?: Record<string, string>;
}

export interface Service {
  id: string;
  start(context: { workspaceDir?: string; stateDir: string }): void;
  stop(): Promise<void>;
}

export interface PluginApi {
  /** `openclaw.json`, with its variables filled in. */
  config: { mcp?: { servers?: Record<string, McpServer> } };
  pluginConfig?: { wakes?: boolean; agentId?: string; capacity?: number };
  logger: Record<"info" | "warn" | "error", (message: string) => void>;
  on<Name extends keyof Hooks>(name: Name, hook: Hooks[Name]): void;
  registerAgentToolResultMiddleware(
    middleware: Hook<FinishedToolCall, Promise<{ result: ToolResult } | undefined>>,
    options: { runtimes: string[] },
  ): void;
  registerService(service: Service): void;
  runtime: {
    events: { onAgentEvent(listener: (event: AgentEvent) => void): () => void };
    subagent: {
      run(run: {
        sessionKey: string;
        message: string;
        deliver: boolean;
        idempotencyKey: string;
      }): Promise<{ runId: string; sessionKey?: string }>;
      waitForRun(wait: { runId: string; timeoutMs: number }): Promise<RunState>;
    };
    tasks: {
      runs: BySession<{ cancel(task: { taskId: string; cfg: unknown }): Promise<unknown> }>;
      async: { runs: BySession<{ list(): Promise<TaskRun[]> }> };
    };
  };
}

export function textOf(content: string | Content[] = []): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "text" && text ? [text] : [])).join("\n");
}
