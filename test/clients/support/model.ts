import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type Answer, type Call, DIALECTS, type Message, type OfferedTool } from "./dialects.ts";

/** One request of a client to its model. */
export interface Seen {
  /** The script that it belongs to. */
  marker: string | undefined;
  /** All the text that the model was shown, the system prompt included. */
  text: string;
  /** The results of this script's calls so far. */
  results: string[];
  tools: string[];
  body: unknown;
}

/** `tool` is one of the client's own tools, or one of Chorus's by its bare name. */
export interface ToolCall {
  tool: string;
  args?: object;
  /** The MCP server, where there are two. */
  server?: string;
  /** Call it even if the client does not offer it, as a model might. */
  insist?: boolean;
}

/** An HTTP error in place of an answer. Every API has its details under `error`. */
export class Refusal {
  constructor(
    readonly status: number,
    readonly error: { type: string; message: string; [more: string]: unknown },
    readonly headers: Record<string, string | number> = {},
  ) {}
}

export const BAD_REQUEST = new Refusal(400, {
  type: "invalid_request_error",
  message: "messages.3: this is not valid",
});
export const TOO_LONG = new Refusal(400, {
  type: "invalid_request_error",
  code: "context_length_exceeded",
  message: "Your input exceeds the context window of this model.",
});

/** A text that ends at the model's limit of output tokens. */
export const CUT_OFF = "And the next thing to do is";

/** Text ends the turn. Several calls are made at once. */
export type Reply = string | ToolCall | ToolCall[] | Refusal;
export type Step = Reply | ((seen: Seen) => Reply | Promise<Reply>);

const MODEL_IN_PATH = /(?<=\/models\/)[^:]+/;

function resolveCall(toolCall: ToolCall, offered: OfferedTool[], id: string): Call {
  const { tool, args = {}, server = "chorus", insist } = toolCall;
  const wanted = new RegExp(`^${tool}$|(^|_)${server}_+${tool}$`);
  const isMcp = tool.startsWith("chorus_");
  const match = offered.find(({ name, namespace }) => wanted.test(isMcp && namespace ? `${namespace}_${name}` : name));
  if (match) return { id, name: match.name, namespace: match.namespace, args };

  // Codex's code mode names no MCP tool, and takes JavaScript that calls one.
  const exec = offered.find(({ name }) => name === "exec");
  if (!exec && insist) {
    const prefix = offered.some(({ name }) => name.startsWith("mcp__")) ? `mcp__${server}__` : `${server}_`;
    return { id, name: isMcp ? prefix + tool : tool, args };
  }
  if (!exec) throw new Error(`The client offers no ${tool}, only: ${offered.map(({ name }) => name).join(", ")}`);
  const call = `await tools.${isMcp ? `mcp__${server}__` : ""}${tool}(${JSON.stringify(args)})`;
  return { id, name: "exec", namespace: exec.namespace, args: `const r = ${call}; text(r.content?.[0].text ?? r);` };
}

/**
 * A model that follows scripts. The latest prompt that holds a script's marker chooses the script, and the calls
 * answered since that prompt choose the step. So parents, subagents and resumed turns stay apart.
 */
export async function startModel() {
  const scripts = new Map<string, Step[]>();
  const requests: Seen[] = [];
  const failures: unknown[] = [];
  let serial = 0;

  const markerIn = ({ kind, text }: Message) =>
    kind === "prompt" ? [...scripts.keys()].findLast((marker) => text.includes(marker)) : undefined;

  async function answer(body: unknown, messages: Message[], tools: OfferedTool[]): Promise<Answer | Refusal> {
    // A request for a title.
    if (tools.length === 0) return "Scripted";

    const start = messages.findLastIndex(markerIn);
    const marker = messages[start] && markerIn(messages[start]);
    const results = messages.slice(start + 1).filter(({ kind }) => kind === "result");
    const seen = {
      marker,
      text: messages.map(({ text }) => text).join("\n"),
      results: results.map(({ text }) => text),
      tools: tools.map(({ name, namespace }) => (namespace ? `${namespace}.${name}` : name)),
      body,
    };
    requests.push(seen);

    // Some clients strip an id of all but letters and digits.
    const index = Math.max(-1, ...results.map(({ callId }) => Number(/step(\d+)n/.exec(callId ?? "")?.[1] ?? -1))) + 1;
    const step = scripts.get(marker ?? "")?.[index] ?? "Done.";
    const reply = typeof step === "function" ? await step(seen) : step;
    if (typeof reply === "string" || reply instanceof Refusal) return reply;
    return [reply].flat().map((call) => resolveCall(call, tools, `callstep${index}n${++serial}`));
  }

  const server = createServer(async (request, response) => {
    const path = request.url?.split("?")[0] ?? "";
    const dialect = request.method === "POST" && DIALECTS[path.replace(MODEL_IN_PATH, "*")];
    if (!dialect) return void response.writeHead(404).end();
    const body = { model: MODEL_IN_PATH.exec(path)?.[0], ...((await json(request)) as object) };
    const { messages, tools } = dialect.read(body);
    const reply = await answer(body, messages, tools).catch((error) => {
      failures.push(error);
      return `The script failed: ${error}`;
    });
    if (reply instanceof Refusal) {
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return void response.end(JSON.stringify({ type: "error", error: reply.error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.events(reply, `reply${++serial}`, body.model, reply === CUT_OFF)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Every request that offered tools. */
    requests,
    /** What the scripts threw. */
    failures,
    /** Past its last step a script says "Done.". Of two markers in one prompt, the one added later wins. */
    script: (marker: string, steps: Step[]) => void scripts.set(marker, steps),
    requestsOf: (marker: string) => requests.filter((seen) => seen.marker === marker),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export type Model = Awaited<ReturnType<typeof startModel>>;

/** The JSON of a tool's result, without the text that a client or a plugin put around it. */
export function jsonIn(result: string) {
  const parsed = JSON.parse(/[[{].*[\]}]/.exec(result)?.[0] ?? result);
  return Array.isArray(parsed) ? JSON.parse(parsed[0].text) : parsed;
}

/** A worker's short path, in the session that a plugin told it of, if one did. */
export function claimAndFinish(projectUuid: string, beforeFinishing?: () => Promise<unknown>): Step[] {
  const sessionIn = ({ text }: Seen) => /Your Chorus session: ([\w-]{36})/.exec(text)?.[1];
  return [
    (seen) => ({ tool: "chorus_claim_next_task", args: { projectUuid, sessionUuid: sessionIn(seen) } }),
    async (seen) => {
      const { task } = jsonIn(seen.results.findLast((result) => result.includes("acceptanceCriteriaItems")));
      await beforeFinishing?.();
      const criteria = task.acceptanceCriteriaItems.map(({ uuid }) => ({
        uuid,
        devStatus: "passed",
        devEvidence: "The test passes.",
      }));
      const held = { taskUuid: task.uuid, attempt: task.attempt.number, sessionUuid: sessionIn(seen) };
      return { tool: "chorus_finish_task", args: { ...held, report: "Built and tested.", criteria } };
    },
  ];
}
