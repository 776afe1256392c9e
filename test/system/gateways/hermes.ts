import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { install } from "../../../src/install/hermes.ts";
import { watch } from "../../support/processes.ts";
import { pythonPath } from "../../support/programs.ts";
import {
  type Gateway,
  type GatewayOptions,
  outcomeOf,
  type Run,
  setupFor,
  type Tokens,
  withoutKey,
} from "./gateway.ts";

/** What is on PATH may be a version manager's script, which needs the environment that the stand-in goes without. */
const python = pythonPath && execFileSync(pythonPath, ["-c", "import sys; print(sys.executable)"]).toString().trim();

/** So many MCP calls in a row that fail make Hermes refuse the next ones by itself. */
const BREAKER_THRESHOLD = 3;
/** For a model of 64,000 tokens. A longer result is moved to a file. */
const RESULT_CHARACTERS = 38_400;

/** Drives hermes.py. `-S` hides every installed package, so the plugin has only the standard library. */
export async function hermes(options: GatewayOptions) {
  const setup = setupFor("hermes", options);
  await install(setup);
  const args = ["-B", "-S", join(import.meta.dirname, "hermes.py"), join(setup.home, ".hermes")];
  const standIn = watch(spawn(python, args, { cwd: setup.home, env: { PATH: "", ...options.env } }));
  let isEnding = false;
  onTestFinished(async () => {
    isEnding = true;
    await standIn.end("SIGKILL");
    expect(standIn.output()).not.toContain("Traceback");
  });

  const answers = new EventEmitter();
  const runs: Run[] = [];
  const aborted: string[] = [];
  const histories = new Map<string, { role: string; content: string; api_content?: string }[]>();
  const children = new Map<string, string>();
  let count = 0;
  let failuresInARow = 0;

  async function send(command: string, fields: object = {}) {
    const number = ++count;
    standIn.child.stdin.write(`${JSON.stringify({ number, command, ...fields })}\n`);
    const died = standIn.exited.then(() => [{ error: standIn.output() }]);
    const [{ result, error }] = await Promise.race([once(answers, `${number}`), died]);
    if (error) throw new Error(error);
    return result;
  }

  const hook = (name: string, session: string, fields: object = {}) =>
    send("hook", { name, session_id: session, task_id: session, ...fields });

  /** Ends the session's call, and begins one of this kind. Resolves to whether it was in one. */
  const occupy = (session_id: string, kind?: string) => send("occupy", { name: kind, session_id });

  async function callServer(execute: () => Promise<string>) {
    if (failuresInARow >= BREAKER_THRESHOLD) return { error: "Hermes has paused this server." };
    const outcome = await outcomeOf(execute);
    failuresInARow = outcome.error ? failuresInARow + 1 : 0;
    return outcome;
  }

  /** The context is injected once, and then stays in the history. */
  async function begin(session: string, content: string, fields: object) {
    const history = histories.get(session) ?? [];
    const known = { user_message: content, conversation_history: history, is_first_turn: history.length === 0 };
    const injected = await hook("pre_llm_call", session, { ...known, ...fields });
    await occupy(session, "llm_execution");
    histories.set(session, [...history, { role: "user", content, api_content: injected?.context }]);
    return (histories.get(session) ?? []).flatMap(({ api_content }) => api_content ?? []).join("\n");
  }

  const sessionOf = (chat: string) => `session-${chat}`;
  const chatOf = (session: string) => session.slice("session-".length);

  createInterface(standIn.child.stdout).on("line", async (line) => {
    const { number, event, chat, sender, text, ...answer } = JSON.parse(line);
    const session = sessionOf(chat);
    if (number) answers.emit(`${number}`, answer);
    if (event === "stopped") {
      aborted.push(session, ...[...children].flatMap(([child, parent]) => (parent === session ? [child] : [])));
    }
    if (event === "message") {
      await begin(session, text, { platform: "chorus", sender_id: sender }).catch((error) => {
        // A turn may be beginning just as the test ends.
        if (!isEnding) throw error;
      });
      if (!answers.emit(session)) runs.push({ session, prompt: text });
    }
  });

  async function reply(session: string, text: string) {
    if (session.startsWith(sessionOf(""))) await send("reply", { chat: chatOf(session), text });
  }

  async function endRun(session: string, tokens: Tokens | undefined) {
    await occupy(session);
    const usage = tokens && {
      input_tokens: tokens.input,
      cache_write_tokens: tokens.cacheWrite,
      cache_read_tokens: tokens.cacheRead,
      output_tokens: tokens.output,
    };
    await hook("post_api_request", session, { usage });
    await hook("on_session_end", session, { completed: true, failed: false, interrupted: false });
  }

  const gateway: Gateway = {
    tools: {
      reading: ["read_file", "search_files", "skill_view"],
      others: ["terminal", "execute_code", "write_file", "patch", "delegate_task", "skill_manage"],
      asksPerson: "clarify",
    },
    headers: withoutKey(
      parse(readFileSync(join(setup.home, ".hermes/config.yaml"), "utf8")).mcp_servers.chorus.headers,
    ),
    mcpName: (tool, server = "chorus") => `mcp__${server.replace("-", "_")}__${tool}`,
    open: randomUUID,
    // A scheduled job has a session of its own.
    prompt: (session, { scheduled } = {}) =>
      scheduled ? begin(randomUUID(), "Hello", { platform: "cron" }) : begin(session, "Hello", { platform: "cli" }),
    async spawn(parent, goal) {
      const session = randomUUID();
      children.set(session, parent);
      const ids = { parent_session_id: parent, child_session_id: session, child_subagent_id: `sa-${session}` };
      await send("hook", { name: "subagent_start", ...ids, child_goal: goal });
      return { session, context: await begin(session, goal, { platform: "subagent", parent_session_id: parent }) };
    },
    async call(session, tool_name, args = {}, execute = async () => "ok") {
      const directive = await hook("pre_tool_call", session, { tool_name, args });
      if (directive?.action === "block") throw new Error(directive.message);
      const isMcp = tool_name.startsWith("mcp_");
      const isRunning = await occupy(session, "tool_execution");
      const outcome = await (isMcp ? callServer(execute) : outcomeOf(execute));
      const finished = { tool_name, args, result: JSON.stringify(outcome), status: outcome.error ? "error" : "ok" };
      await occupy(session);
      const result = (await hook("transform_tool_result", session, finished)) ?? finished.result;
      if (isRunning) await occupy(session, "llm_execution");
      if (result.length > RESULT_CHARACTERS) return "The result is in a file.";
      return isMcp ? `<untrusted_tool_result>\n${result}\n</untrusted_tool_result>` : result;
    },
    start: async () => void expect(await send("start")).toBe(true),
    stop: () => send("stop"),
    runs,
    aborted,
    async answer(session, text, tokens) {
      await endRun(session, tokens);
      await reply(session, text);
    },
    /** Hermes then announces no end, and its gateway delivers an apology like any answer. */
    async fail(session, message) {
      await occupy(session);
      await hook("api_request_error", session, { status_code: null, error: { type: "APIError", message } });
      await reply(session, "Sorry, the request failed.");
    },
    async handBack(child, parent, tokens) {
      await endRun(child, tokens);
      await send("hook", { name: "subagent_stop", child_session_id: child, child_status: "completed" });
      if (!parent.startsWith(sessionOf(""))) return void (await begin(parent, "Built.", { platform: "cli" }));
      await Promise.all([once(answers, parent), send("deliver", { chat: chatOf(parent), text: "Built." })]);
    },
  };
  return { ...gateway, send, hook, folder: join(setup.home, ".hermes/plugins/chorus") };
}
