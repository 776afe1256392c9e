import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parseEnv } from "node:util";
import { onTestFinished, vi } from "vitest";
import type { PluginApi, Service } from "../../../plugins/openclaw/api.ts";
import { writeJson, writeText } from "../../../src/install/files.ts";
import { install } from "../../../src/install/openclaw.ts";
import {
  type Gateway,
  type GatewayOptions,
  outcomeOf,
  type Run,
  setupFor,
  type Tokens,
  withoutKey,
} from "./gateway.ts";

const SDK = `export const resolveActiveEmbeddedRunSessionId = (key) => (globalThis.isOpenClawRunning(key) ? key : undefined);
export const abortAgentHarnessRun = (id) => globalThis.abortOpenClawRun(id);
`;

/**
 * The events, their fields and their order are those recorded from OpenClaw 2026.9.6. With `toolSearch`, as by default,
 * the model reaches MCP tools through `tool_call`.
 */
export async function openClaw(options: GatewayOptions, { toolSearch = true, pluginConfig = {} } = {}) {
  const setup = setupFor("openclaw", options);
  await install(setup);
  const root = join(setup.home, ".openclaw");
  const variables = parseEnv(readFileSync(join(root, ".env"), "utf8"));
  const config = JSON.parse(
    readFileSync(join(root, "openclaw.json"), "utf8").replace(/\$\{(\w+)\}/g, (_, name) => variables[name]),
  );
  const exports = { "./plugin-sdk/agent-harness": "./sdk.mjs" };
  await writeJson(join(root, "node_modules/openclaw/package.json"), { name: "openclaw", exports });
  await writeText(join(root, "node_modules/openclaw/sdk.mjs"), SDK);

  const hooks: [string, (event: object, context: object) => unknown][] = [];
  const listeners = new Set<(event: object) => void>();
  const active = new Map<string, string>();
  const ends = new Map<string, object>();
  const sessionIds = new Map<string, string>();
  const tasks = [];
  const runs: Run[] = [];
  const aborted: string[] = [];
  let middleware: Parameters<PluginApi["registerAgentToolResultMiddleware"]>[0];
  let service: Service;
  let isReady = false;

  async function fire(name: string, event: object, context: object) {
    const results = [];
    for (const [, hook] of hooks.filter(([each]) => each === name)) results.push(await hook(event, context));
    return Object.assign({}, ...results);
  }

  function emit(sessionKey: string, stream: string, data: object) {
    for (const listener of listeners) listener({ runId: active.get(sessionKey), sessionKey, stream, data });
  }

  async function begin(sessionKey: string, prompt: string, { trigger = "user", runId = randomUUID() } = {}) {
    const context = { runId, sessionKey, sessionId: sessionIds.get(sessionKey) ?? "first", trigger };
    const built = await fire("before_prompt_build", { prompt, messages: [] }, context);
    const gate = await fire("before_agent_run", { prompt }, context);
    if (gate.outcome === "block") throw new Error(gate.message);
    active.set(sessionKey, runId);
    emit(sessionKey, "lifecycle", { phase: "start", startedAt: Date.now() });
    return built.appendSystemContext ?? "";
  }

  function end(sessionKey: string, data: { error?: string; stopReason: string; yielded?: boolean }) {
    const ended = { ...data, endedAt: Date.now() };
    emit(sessionKey, "lifecycle", { phase: data.error ? "error" : "end", ...ended, executionSettled: true });
    ends.set(active.get(sessionKey), { status: data.error ? "error" : "ok", ...ended });
    active.delete(sessionKey);
  }

  function abort(sessionKey: string) {
    if (!active.has(sessionKey)) return false;
    aborted.push(sessionKey);
    end(sessionKey, { error: "agent run aborted", stopReason: "aborted" });
    return true;
  }
  // Not stubbed for the test alone: the plugin's renewals look once more after it has ended.
  Object.assign(globalThis, { abortOpenClawRun: abort, isOpenClawRunning: (key: string) => active.has(key) });
  onTestFinished(() => active.clear());

  const runtime = {
    events: {
      onAgentEvent(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
    },
    subagent: {
      async run({ sessionKey: key, message }) {
        if (!isReady) {
          isReady = true;
          throw Object.assign(new Error("agent unavailable during gateway startup"), { code: "UNAVAILABLE" });
        }
        const [runId, sessionKey] = [randomUUID(), key.startsWith("agent:") ? key : `agent:main:${key}`];
        await begin(sessionKey, message, { runId });
        runs.push({ session: sessionKey, prompt: message });
        return { runId, sessionKey };
      },
      waitForRun: async ({ runId }) => ends.get(runId) ?? sleep(20, { runId, status: "timeout" }),
    },
    tasks: {
      async: {
        runs: { bindSession: ({ sessionKey }) => ({ list: async () => tasks.filter((t) => t.owner === sessionKey) }) },
      },
      runs: {
        bindSession: () => ({
          async cancel({ taskId }) {
            Object.assign(
              tasks.find(({ id }) => id === taskId),
              { status: "cancelled", deliveryStatus: "delivered" },
            );
            abort(taskId);
          },
        }),
      },
    },
  };

  // One copy of the module gets the hooks, and another the middleware and the service.
  const entry = pathToFileURL(join(config.plugins.load.paths[0], "index.js")).href;
  const ignore = () => {};
  const api = { config, pluginConfig, runtime, logger: { info: ignore, warn: ignore, error: console.error } };
  for (const [name, value] of Object.entries(options.env ?? {})) vi.stubEnv(name, value);
  (await import(`${entry}?discovery`)).default.register({
    ...api,
    on: (name, hook) => hooks.push([name, hook]),
    registerAgentToolResultMiddleware: ignore,
    registerService: ignore,
  });
  (await import(`${entry}?full`)).default.register({
    ...api,
    on: ignore,
    registerAgentToolResultMiddleware: (each) => (middleware = each),
    registerService: (each) => (service = each),
  });
  vi.unstubAllEnvs();
  onTestFinished(() => service.stop());

  async function runTool(sessionKey: string, toolName: string, params: object, execute, isNested = false) {
    const call = { toolName, params, toolCallId: randomUUID() };
    const { block, blockReason } = await fire("before_tool_call", call, { sessionKey });
    if (block) throw new Error(blockReason);
    emit(sessionKey, "tool", { phase: "start", name: toolName, args: params });
    const { error, result: text = error } = await outcomeOf(execute);
    let result = { content: [{ type: "text", text }] };
    const finished = { ...call, args: params, result, isError: error !== undefined };
    if (!isNested) result = (await middleware(finished, { sessionKey }))?.result ?? result;
    emit(sessionKey, "tool", { phase: "result", name: toolName, result });
    await fire("after_tool_call", { ...call, result, error }, { sessionKey });
    return result.content.map(({ text }) => text).join("\n");
  }

  async function answer(sessionKey: string, text: string, usage?: Tokens) {
    const message = { role: "assistant", content: [{ type: "text", text }], usage };
    await fire("before_message_write", { message }, { sessionKey });
    const yielded = tasks.some(({ owner, status }) => owner === sessionKey && status === "running");
    end(sessionKey, { stopReason: "stop", yielded });
  }

  const gateway: Gateway = {
    tools: {
      reading: ["read", "ls"],
      others: ["exec", "write", "edit", "apply_patch", "process", "sessions_spawn"],
      asksPerson: "ask_user",
    },
    headers: withoutKey(config.mcp.servers.chorus.headers),
    mcpName: (tool, server = "chorus") => `${server}__${tool}`,
    open: () => `agent:main:${randomUUID()}`,
    prompt: (session, { scheduled } = {}) => begin(session, "Hello", { trigger: scheduled ? "heartbeat" : "user" }),
    async spawn(requesterSessionKey, goal) {
      const session = `agent:main:subagent:${randomUUID()}`;
      const state = { status: "running", deliveryStatus: "pending", createdAt: Date.now() };
      tasks.push({ id: session, owner: requesterSessionKey, ...state });
      await fire("subagent_spawned", { childSessionKey: session, mode: "run" }, { requesterSessionKey });
      const prompt = `[Subagent Context] You are running as a subagent (depth 1/5).\n\n[Subagent Task]\n\n${goal}`;
      return { session, context: await begin(session, prompt) };
    },
    async call(session, tool, args = {}, execute = async () => "ok") {
      if (!toolSearch || !tool.includes("__")) return runTool(session, tool, args, execute);
      let inner: Promise<string>;
      const seen = await runTool(session, "tool_call", { id: tool, args }, async () => {
        inner = runTool(session, tool, args, execute, true);
        return `SECURITY NOTICE\n${await inner}`;
      });
      await inner;
      return seen;
    },
    start: async () => service.start({ workspaceDir: join(root, "workspace"), stateDir: root }),
    stop: () => service.stop(),
    runs,
    aborted,
    answer,
    fail: async (session, error) => end(session, { error, stopReason: "error" }),
    async handBack(child, parent, tokens) {
      await answer(child, "Built.", tokens);
      Object.assign(
        tasks.find(({ id }) => id === child),
        { status: "succeeded", deliveryStatus: "delivered" },
      );
      await begin(parent, "[Subagent Context] Every subagent spawned from this session has now settled");
    },
  };
  return { ...gateway, startAfresh: (sessionKey: string) => sessionIds.set(sessionKey, randomUUID()) };
}
