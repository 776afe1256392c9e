// Stands in for Claude Code, Codex or OpenCode, whichever its arguments are meant for. It finds the MCP server as that
// client would, keeps sessions in its home, and prints that client's events. The test is its model: each request to
// STAND_IN_CONTROL carries the last result and is answered with the next step.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const { env, pid, ppid } = process;
const args = process.argv.slice(2);
const after = (flag) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined);
const print = (event) => console.log(JSON.stringify(event));

// OpenCode is asked for its settings before each run.
if (args[0] === "debug") {
  print({});
  process.exit();
}

/** Each step costs 100 tokens read afresh, 40 from a cache and 10 written. */
const claudeUsage = (steps, costUSD) => ({
  model: { inputTokens: 100 * steps, cacheReadInputTokens: 40 * steps, outputTokens: 10 * steps, costUSD },
});

const NO_TOKENS = { input: 0, output: 0 };

const CLIENTS = {
  "-p": () => {
    const { url, headers } = JSON.parse(after("--mcp-config")).mcpServers.chorus;
    const usage = { input_tokens: 100, cache_read_input_tokens: 40, output_tokens: 1 };
    const say = (block) => print({ type: "assistant", message: { id: `msg_${steps}`, content: [block], usage } });
    const resetsAt = (seconds) => Math.ceil(Date.now() / 1000 + seconds);
    return {
      url,
      authorization: headers.Authorization.replace(/\$\{(\w+)\}/, (_, name) => env[name]),
      resume: after("--resume"),
      start(isConnected) {
        const mcp_servers = [{ name: "chorus", status: isConnected ? "connected" : "failed" }];
        print({ type: "system", subtype: "init", session_id: session, mcp_servers });
      },
      say: (text) => say({ type: "text", text }),
      used(tool, input, text) {
        say({ type: "tool_use", id: `use_${steps}`, name: `mcp__chorus__${tool}`, input });
        const content = [{ type: "tool_result", tool_use_id: `use_${steps}`, content: [{ type: "text", text }] }];
        print({ type: "user", message: { content } });
      },
      reject(seconds) {
        print({ type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: resetsAt(seconds) } });
        const text = "You've hit your 5-hour limit";
        print({ type: "assistant", message: { content: [{ type: "text", text }] }, error: "rate_limit" });
        return text;
      },
      spent() {
        if (usd - before.usd < Number(after("--max-budget-usd") ?? Number.POSITIVE_INFINITY)) return;
        client.end("Reached maximum budget", "error_max_budget_usd");
        process.exit(1);
      },
      end(error, subtype = "success") {
        const totals = {
          total_cost_usd: usd,
          modelUsage: claudeUsage(steps, usd),
          model_usage_since_last_result: claudeUsage(steps - before.steps, usd - before.usd),
        };
        print({ type: "result", subtype, is_error: Boolean(error), result: error ?? "", ...totals });
      },
    };
  },

  exec: () => {
    const setting = (name) =>
      JSON.parse(args.find((arg) => arg.startsWith(`mcp_servers.chorus.${name}=`)).split("=")[1]);
    return {
      url: setting("url"),
      authorization: `Bearer ${env[setting("bearer_token_env_var")]}`,
      resume: args[1] === "resume" ? args.at(-2) : undefined,
      start(isConnected) {
        if (!isConnected && setting("required")) quit("required MCP servers failed to initialize: chorus");
        print({ type: "thread.started", thread_id: session });
      },
      say: (text) => print({ type: "item.completed", item: { id: `item_${steps}`, type: "agent_message", text } }),
      used(tool, input, text) {
        const item = { id: `item_${steps}`, type: "mcp_tool_call", server: "chorus", tool, arguments: input };
        print({ type: "item.started", item });
        print({ type: "item.completed", item: { ...item, result: { content: [{ type: "text", text }] } } });
      },
      reject: (seconds) => `Rate limit reached. Please try again in ${seconds}s.`,
      end(message) {
        const usage = { input_tokens: 140 * steps, cached_input_tokens: 40 * steps, output_tokens: 10 * steps };
        print(message ? { type: "turn.failed", error: { message } } : { type: "turn.completed", usage });
      },
    };
  },

  run: () => {
    const { url, headers } = JSON.parse(env.OPENCODE_CONFIG_CONTENT).mcp.chorus;
    function step(type, part) {
      print({ type, sessionID: session, part });
      const tokens = { input: 100, output: 10, reasoning: 0, cache: { read: 40, write: 0 } };
      print({ type: "step_finish", sessionID: session, part: { tokens } });
    }
    return {
      url,
      authorization: headers.Authorization.replace(/\{env:(\w+)\}/, (_, name) => env[name]),
      resume: after("-s"),
      start: () => print({ type: "step_start", sessionID: session, part: {} }),
      say: (text) => step("text", { text }),
      used: (tool, input, output) => step("tool_use", { tool: `chorus_${tool}`, state: { input, output } }),
      reject: (seconds) => `Too Many Requests. Retry after ${seconds} seconds.`,
      spent: (cost) => print({ type: "step_finish", sessionID: session, part: { tokens: NO_TOKENS, cost } }),
      end(message) {
        if (message) print({ type: "error", sessionID: session, error: { data: { message } } });
        else print({ type: "step_finish", sessionID: session, part: { reason: "stop", tokens: NO_TOKENS, cost: 0 } });
      },
    };
  },
};

function quit(message) {
  console.error(message);
  process.exit(1);
}

async function post(url, headers, body) {
  const [response] = await once(request(url, { method: "POST", headers }).end(JSON.stringify(body)), "response");
  return { status: response.statusCode, body: await text(response) };
}

async function rpc(method, params, id = 1) {
  const accept = "application/json, text/event-stream";
  const headers = { authorization: client.authorization, accept, "content-type": "application/json" };
  const { status, body } = await post(client.url, headers, { jsonrpc: "2.0", id: id ?? undefined, method, params });
  if (status === 202) return {};
  if (status !== 200) return { isError: true, content: [{ text: `HTTP ${status}: ${body}` }] };
  return JSON.parse(/^data: (.*)$/m.exec(body)?.[1] ?? body).result;
}

async function connect() {
  const clientInfo = { name: "stand-in", version: "1" };
  const replies = [
    await rpc("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo }),
    await rpc("notifications/initialized", {}, null),
    await rpc("tools/list", {}),
  ];
  return !replies.some(({ isError }) => isError);
}

const STEPS = {
  async call({ tool, input }) {
    const { content, isError } = await rpc("tools/call", { name: tool, arguments: input });
    steps++;
    client.used(tool, input, content[0].text);
    return { text: content[0].text, isError };
  },
  say({ text }) {
    steps++;
    client.say(text);
  },
  /** Starts a grandchild that leaves its group, its session and its parent. If `deaf`, it and this ignore SIGTERM. */
  async runAway({ deaf }) {
    if (deaf) for (const signal of ["SIGINT", "SIGTERM"]) process.removeAllListeners(signal).on(signal, () => {});
    const runaway = `${deaf ? "process.on('SIGTERM', () => {});" : ""} setTimeout(() => {}, 120000); console.log(process.pid)`;
    const options = "{ detached: true, stdio: 'inherit' }";
    const middle = `require('child_process').spawn(process.execPath, ['-e', process.argv[1]], ${options}).unref()`;
    const child = spawn(process.execPath, ["-e", middle, runaway], { stdio: ["ignore", "pipe", "ignore"] });
    const [[line]] = await Promise.all([once(child.stdout, "data"), once(child, "exit")]);
    return Number(line);
  },
  spend({ amount }) {
    usd += amount;
    save();
    client.spent?.(amount);
  },
  reject: ({ seconds }) => client.reject(seconds),
  limit: ({ seconds }) => STEPS.end({ error: client.reject(seconds) }),
  spoil() {
    isSpoilt = true;
    save();
  },
  end({ error, stays }) {
    save();
    client.end(error);
    if (!stays) process.exit(error ? 1 : 0);
    process.removeAllListeners("SIGINT");
    return new Promise(() => setInterval(() => {}, 60_000));
  },
};

const save = () => writeFileSync(sessionFile, JSON.stringify({ steps, usd, isSpoilt }));

const client = CLIENTS[args[0]]();
const session = client.resume ?? randomUUID();
const sessionFile = join(env.HOME, `session-${session}`);
if (!client.resume) writeFileSync(sessionFile, JSON.stringify({ steps: 0, usd: 0 }));
if (!existsSync(sessionFile)) {
  // As Claude Code does, it hangs up on a connection that it has begun.
  const headers = { authorization: client.authorization };
  await once(request(client.url, { method: "POST", headers }).end("{}"), "finish");
  quit(`No conversation found with session ID: ${session}`);
}
const before = JSON.parse(readFileSync(sessionFile, "utf8"));
let { steps, usd, isSpoilt } = before;
// Claude Code prints its result when it is interrupted.
if (args[0] === "-p") process.on("SIGINT", () => STEPS.end({ error: "Interrupted" }));

const prompt = await text(process.stdin);
client.start(!env.STAND_IN_WITHOUT_MCP && (await connect()));
if (isSpoilt) STEPS.end({ error: "API Error: 400 messages.3: a tool_use block has no tool_result" });
let result = { pid, ppid, args, env, prompt, session, sessionFile, cwd: process.cwd() };
for (;;) {
  const { step, ...input } = JSON.parse((await post(env.STAND_IN_CONTROL, {}, { pid, result })).body);
  result = await STEPS[step](input);
}
