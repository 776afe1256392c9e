import { type CallToolResult, createMcpHandler, Server } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { cloneRawRequest } from "hono/request";
import type { Logger } from "pino";
import { RUN_CHECKS_TOOL } from "../../contract/delivery.ts";
import { REFUSALS_AS_TEXT } from "../../contract/refusals-as-text.ts";
import { clip } from "../../contract/text.ts";
import { ChorusError, conflict, FOR_PROGRAMS } from "../../core/errors.ts";
import { runOperation } from "../../core/runner.ts";
import type { Scope } from "../../core/transaction.ts";
import { presenceAnnouncer } from "../../features/streams/presence.ts";
import { VERSION } from "../../version.ts";
import { agentOf, scopeOf } from "../auth/callers.ts";
import { type AppOptions, type Env, MCP_PATH, type Metrics } from "../http/exchange.ts";
import { requireOwnOrigin } from "../http/guards.ts";
import { toolsListedForJob } from "./job-tools.ts";
import { TOOLS, toolsListedFor, toolText } from "./tools.ts";

const INSTRUCTIONS = `Chorus tracks software work from idea to verified task. Call chorus_checkin first.
To build: chorus_claim_next_task returns a task with all its context; do the work, then chorus_finish_task with evidence for each criterion. Send the claim's attempt number with every write, and stop if told lease_lost.
To review: chorus_get_task_context, then chorus_review_task.
To plan: chorus_claim_idea, chorus_pm_start_elaboration, chorus_pm_create_proposal, chorus_pm_submit_proposal.
A key such as SHOP-42 works in place of a task's or an idea's uuid, and SHOP in place of its project's.
No tool waits for a person: ask in a comment or an elaboration round, and end your turn.
If your prompt says that you only plan and answer, leave building and reviewing to Chorus.`;

const JOB_INSTRUCTIONS = "Chorus has started you for one job. Your prompt says which tool ends it.";

const ALLOW = { Allow: "POST, OPTIONS" };

/** One HTTP request, as the server that the SDK makes for it sees it. */
interface Exchange {
  scope: Scope;
  log: Logger;
  metrics: Metrics | undefined;
  workerOnly: boolean;
  refusalsAsText: boolean;
  announcePresence: ReturnType<typeof presenceAnnouncer>;
  /** Set when a call met a fault, which is answered as an HTTP error and not as a tool result. */
  fault?: unknown;
}

function refusalFor({ refusalsAsText }: Exchange, { message }: ChorusError): CallToolResult {
  if (refusalsAsText) return { content: [{ type: "text", text: REFUSALS_AS_TEXT.prefix + message }] };
  return { content: [{ type: "text", text: message }], isError: true };
}

async function callTool(exchange: Exchange, name: string, args: Record<string, unknown>): Promise<CallToolResult> {
  const startedAt = performance.now();
  const logCall = (outcome: string): void => {
    const ms = performance.now() - startedAt;
    const agentUuid = exchange.scope.caller.uuid;
    exchange.log.info({ tool: clip(name, 64), agentUuid, outcome, ms: Math.round(ms) }, "Tool call");
    exchange.metrics?.toolCalled(TOOLS.has(name) ? name : "unknown", outcome, ms / 1000);
  };
  try {
    const operation = TOOLS.get(name)?.operation;
    if (name === RUN_CHECKS_TOOL)
      throw conflict(
        FOR_PROGRAMS,
        "The daemon runs the checks, for a worker that calls this on the MCP server which the daemon gave it.",
      );
    if (!operation)
      throw new ChorusError(
        "NOT_FOUND",
        FOR_PROGRAMS,
        `Tool not found: ${clip(name, 64)}. tools/list has those that you may call.`,
      );
    const outcome = await runOperation(exchange.scope, operation, args);
    const text = toolText(operation, outcome);
    logCall("ok");
    exchange.announcePresence(exchange.scope, name, outcome.input);
    return { content: [{ type: "text", text }] };
  } catch (error) {
    logCall(error instanceof ChorusError ? error.code : "fault");
    if (error instanceof ChorusError) return refusalFor(exchange, error);
    exchange.fault = error;
    throw error;
  }
}

function serverFor(exchange: Exchange): Server {
  const { caller } = exchange.scope;
  const server = new Server(
    { name: "chorus", version: VERSION },
    { capabilities: { tools: {} }, instructions: caller.job ? JOB_INSTRUCTIONS : INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: caller.job ? toolsListedForJob(caller.job) : toolsListedFor(caller, exchange.workerOnly),
  }));
  server.setRequestHandler("tools/call", ({ params }) => callTool(exchange, params.name, params.arguments ?? {}));
  return server;
}

export function mcpRoutes(options: AppOptions): Hono<Env> {
  const handler = createMcpHandler(({ authInfo }) => serverFor(authInfo?.extra?.exchange as Exchange), {
    onerror: (error) =>
      options.log.debug({ module: "mcp", reason: clip(error.message, 200) }, "Refused an MCP message"),
  });

  const announcePresence = presenceAnnouncer(options.log);

  return new Hono<Env>()
    .post(MCP_PATH, async (c) => {
      requireOwnOrigin(c, options.publicUrl);
      const caller = await agentOf(c, options);
      const exchange: Exchange = {
        scope: await scopeOf(c, options, caller),
        log: c.var.log,
        metrics: options.metrics,
        announcePresence,
        workerOnly: (c.req.header("x-chorus-tools") ?? c.req.query("tools"))?.trim().toLowerCase() === "worker",
        refusalsAsText: c.req.header(REFUSALS_AS_TEXT.header)?.trim().toLowerCase() === REFUSALS_AS_TEXT.value,
      };
      const authInfo = { token: "", clientId: caller.uuid, scopes: [], extra: { exchange } };
      // Left to read the body, the SDK copies the request and its stream. So it gets that job only to word a refusal.
      const parsedBody: unknown = await c.req.json().catch(() => undefined);
      const request = parsedBody === undefined ? await cloneRawRequest(c.req) : c.req.raw;
      const response = await handler.fetch(request, { authInfo, parsedBody });
      // A 2025 reply is a stream whose status goes out before the tool has run. Reading it first lets a fault be a 500.
      const isPending = response.headers.get("content-type")?.startsWith("text/event-stream");
      const reply =
        isPending && c.req.header("mcp-method") !== "subscriptions/listen"
          ? new Response(await response.text(), response)
          : response;
      if (exchange.fault) throw exchange.fault;
      return reply;
    })
    .options(MCP_PATH, (c) => c.body(null, 204, ALLOW))
    .all(MCP_PATH, (c) =>
      c.json({ error: "This MCP endpoint is stateless. Send every message as a POST." }, 405, ALLOW),
    );
}
