import type { Usage } from "../../contract/host-protocol.ts";
import { type Cause, causeOf, type Failure } from "../../host/failure.ts";
import { bareToolName, type ClientJob, type Content, growthOf, NO_USAGE, textOf, totalOf } from "./backend.ts";
import type { EventListener, Reader } from "./json-lines.ts";

/** What Claude Code prints. The full types are in `sdk.d.ts` of `@anthropic-ai/claude-agent-sdk`. */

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
  costUSD?: number;
  /** With "unknown", it has guessed the price. */
  costBasis?: string;
}

interface Result {
  type: "result";
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  api_error_status?: number | null;
  terminal_reason?: string;
  permission_denials?: { tool_name: string }[];
  /** Over all the session's runs. */
  total_cost_usd?: number;
  modelUsage?: Record<string, ModelUsage>;
  /** Not in the public types, so a release may drop it. */
  model_usage_since_last_result?: Record<string, ModelUsage>;
}

interface RateLimit {
  status: string;
  /** In seconds since 1970. */
  resetsAt?: number;
  isUsingOverage?: boolean;
  overageStatus?: string;
}

interface Retry {
  subtype: "api_retry";
  retry_delay_ms: number;
  error_status: number | null;
  error: string;
  usage_limit?: { resets_at: number };
}

type SystemEvent =
  | { subtype: "init"; session_id: string; mcp_servers?: { name: string; status: string }[] }
  | { subtype: "background_tasks_changed"; tasks: BackgroundTask[] }
  | Retry;

interface BackgroundTask {
  task_type: string;
  ambient?: boolean;
}

export type Event =
  | ({ type: "system" } & SystemEvent)
  | { type: "assistant"; message: { id: string; content: Block[]; usage?: MessageUsage }; error?: string }
  | { type: "user"; message: { content: string | Block[] } }
  | { type: "rate_limit_event"; rate_limit_info: RateLimit }
  | Result;

/** A longer wait is left to the server, which shows it and can give the work to another host. */
const LONGEST_RETRY_MS = 90_000;
/** A command in the background may be a test run whose end wakes the agent, or a server that never ends. */
const COMMAND_PATIENCE_MS = 5 * 60_000;
/** How long it may take to wake the agent when the last thing in the background has ended. */
const WAKING_MS = 30_000;

/** By a result's `terminal_reason` or `subtype`, or a message's `error`. */
const CAUSES: Record<string, Cause | undefined> = {
  prompt_too_long: "overflow",
  blocking_limit: "overflow",
  rapid_refill_breaker: "overflow",
  error_max_budget_usd: "budget",
  billing_error: "account",
  authentication_failed: "account",
};

/** By `terminal_reason`. Claude Code reports success for these, although the model had more to do. */
const STOPPED_MIDWAY: Record<string, string | undefined> = {
  hook_stopped: "A hook in its settings stopped it before it had finished.",
  tool_deferred: "A hook in its settings put off a tool call, so it stopped before it had finished.",
};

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

function isRejection({ status, isUsingOverage, overageStatus }: RateLimit): boolean {
  return status === "rejected" && !isUsingOverage && !overageStatus?.startsWith("allowed");
}

/** Undefined where nothing goes on after a result. */
function patienceFor(background: BackgroundTask[]): number | undefined {
  if (background.some(({ task_type }) => task_type !== "local_bash")) return Number.POSITIVE_INFINITY;
  return background.length > 0 ? COMMAND_PATIENCE_MS : undefined;
}

/** Messages give a running estimate. Each result replaces it with an exact figure that includes subagents. */
class Meter {
  readonly #estimates = new Map<string, Usage>();
  #exact = NO_USAGE;
  #costUsd: number | undefined;
  /** The sum of what its results have called new. */
  #newUsd: number | undefined;
  #ofSession: Pick<Usage, "costUsd"> | undefined;

  constructor(
    private readonly listener: EventListener,
    /** What the session had used before this run. */
    private readonly earlier: Usage,
  ) {}

  estimate(id: string, usage: MessageUsage): void {
    this.#estimates.set(id, fromMessage(usage));
    this.#report();
  }

  settle({ total_cost_usd: total, modelUsage = {}, model_usage_since_last_result: increment }: Result): void {
    const models = Object.values(increment ?? {});
    if (models.length > 0) this.#exact = totalOf([this.#exact, ...models.map(fromModel)]);
    else if (this.#estimates.size > 0) this.#exact = this.#deduce(totalOf(Object.values(modelUsage).map(fromModel)));
    this.#estimates.clear();
    for (const { costUSD } of models) if (costUSD !== undefined) this.#newUsd = (this.#newUsd ?? 0) + costUSD;
    // The result of a crash has a total of 0.
    if (total) {
      const earlierUsd = this.earlier.costUsd;
      // The difference includes what a run spent that never printed its result. But a kill can set the total back.
      const grown = earlierUsd === undefined ? (this.#newUsd ?? total) : total - earlierUsd;
      const isGuess = Object.values(modelUsage).some(({ costBasis }) => costBasis === "unknown");
      const cost = Math.max(grown, this.#newUsd ?? 0);
      this.#costUsd = isGuess || cost === 0 ? undefined : cost;
      this.#ofSession = { costUsd: total };
    }
    this.#report();
  }

  /** This run's share of the session's totals. Where those are missing, or a kill has set them back, the estimate. */
  #deduce(ofSession: Usage): Usage {
    const estimate = totalOf([this.#exact, ...this.#estimates.values()]);
    const share = growthOf(ofSession, this.earlier);
    if (share.inputTokens + share.cachedTokens >= estimate.inputTokens + estimate.cachedTokens) return share;
    this.listener.uncounted("Claude Code gave no exact count, so its tokens are an estimate.");
    return estimate;
  }

  #report(): void {
    const tokens = totalOf([this.#exact, ...this.#estimates.values()]);
    this.listener.usage({ ...tokens, ...(this.#costUsd && { costUsd: this.#costUsd }) }, this.#ofSession);
  }
}

export function readClaudeCode({ resume }: Pick<ClientJob, "resume">, listener: EventListener): Reader<Event> {
  const tools = new Map<string, string>();
  const meter = new Meter(listener, resume?.usage ?? NO_USAGE);
  let rejection: RateLimit | undefined;
  let apiError = "";
  let background: BackgroundTask[] = [];
  /** From a good result until something in the background wakes the agent again. */
  let isResting = false;

  function readBlock(block: Block): void {
    if (block.type === "text") listener.output({ type: "text", text: block.text });
    if (block.type === "tool_use") {
      tools.set(block.id, bareToolName(block.name));
      listener.output({ type: "tool_call", tool: tools.get(block.id), text: JSON.stringify(block.input) });
    }
    if (block.type === "tool_result")
      listener.output({ type: "tool_result", tool: tools.get(block.tool_use_id), text: textOf(block.content) });
  }

  function readRetry({ error, error_status: status, retry_delay_ms: delay, usage_limit }: Retry): void {
    const words = `The model's provider answered ${status ?? "nothing"} (${error}).`;
    listener.output({ type: "notice", text: `${words} Claude Code tries again in ${Math.ceil(delay / 1000)} s.` });
    if (causeOf({ words }) !== "limit") return;
    const retryAt = usage_limit ? usage_limit.resets_at * 1000 : Date.now() + delay;
    if (retryAt - Date.now() > LONGEST_RETRY_MS) listener.giveUp({ words, retryAt });
    else listener.limited(true);
  }

  function readSystem(event: SystemEvent): void {
    if (event.subtype === "api_retry") readRetry(event);
    if (event.subtype === "background_tasks_changed") {
      background = event.tasks.filter(({ ambient }) => !ambient);
      if (isResting) listener.concluded(undefined, patienceFor(background) ?? WAKING_MS);
    }
    if (event.subtype === "init") {
      isResting = false;
      listener.goesOn();
      listener.session(event.session_id);
      const status = event.mcp_servers?.find(({ name }) => name === "chorus")?.status;
      if (status !== "connected" && status !== "pending") listener.disconnected();
    }
  }

  function failureOf({ result, errors, subtype, terminal_reason = "", api_error_status }: Result): Failure {
    const words = result || errors?.join("\n") || subtype;
    const status = api_error_status ?? undefined;
    const cause = CAUSES[terminal_reason] ?? CAUSES[subtype];
    if (cause || !rejection || (status ?? 429) !== 429) return { words, status, cause: cause ?? CAUSES[apiError] };
    return { words, status: 429, retryAt: rejection.resetsAt && rejection.resetsAt * 1000 };
  }

  function readResult(result: Result): void {
    meter.settle(result);
    const denied = new Set(result.permission_denials?.map(({ tool_name }) => tool_name));
    if (denied.size > 0)
      listener.output({ type: "notice", text: `Not allowed on this machine: calls of ${[...denied].join(", ")}.` });
    const midway = STOPPED_MIDWAY[result.terminal_reason ?? ""];
    const failure = result.is_error ? failureOf(result) : midway ? { words: midway } : undefined;
    isResting = !failure;
    listener.concluded(failure, isResting ? patienceFor(background) : undefined);
  }

  return {
    event(event) {
      switch (event.type) {
        case "system":
          return readSystem(event);
        case "rate_limit_event":
          rejection = isRejection(event.rate_limit_info) ? event.rate_limit_info : undefined;
          return listener.limited(rejection !== undefined);
        case "assistant": {
          const { id, content, usage } = event.message;
          apiError = event.error ?? "";
          // Claude Code words a failed request as a message, which the result then repeats.
          if (apiError) return listener.output({ type: "notice", text: textOf(content as Content) });
          listener.goesOn();
          listener.limited(false);
          content.forEach(readBlock);
          return usage && meter.estimate(id, usage);
        }
        case "user":
          if (Array.isArray(event.message.content))
            event.message.content.filter(({ type }) => type === "tool_result").forEach(readBlock);
          return;
        case "result":
          return readResult(event);
      }
    },
  };
}
