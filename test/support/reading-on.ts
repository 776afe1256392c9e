import { expect } from "vitest";
import { DEFAULT_REPLY_BYTES, parseCall, REPLY_BYTES_HEADER } from "../../src/contract/replies.ts";
import { codePointLength } from "../../src/contract/text.ts";
import type { Send } from "./clients.ts";

const CUT = /^(\d+) more (?:characters|items|fields) of (\S+|this reply)$/;
const CUT_WORDS = /^(.*)\n\[Omitted: [^.]*\. Call (.*)\]$/s;

/** Where an operation's own omissions belong, by their wording. */
const LISTS: [RegExp, string][] = [
  [/comments of this page|on later pages/, "comments"],
  [/drafts of documents/, "documentDrafts"],
  [/drafts of tasks/, "taskDrafts"],
  [/tasks of dependedBy/, "dependedBy"],
];

function append(opening, rest) {
  if (typeof opening === "string") return opening + rest;
  return Array.isArray(opening) ? [...opening, ...rest] : { ...opening, ...rest };
}

/**
 * A model that makes every call which a reply names, and joins the parts. It holds each response, as it crosses the
 * wire, to the limit, and each named call to what `tools/list` offers it.
 */
export async function readerOf(send: Send, key: string, headers: Record<string, string> = {}) {
  const limit =
    headers[REPLY_BYTES_HEADER] === "all" ? Infinity : Number(headers[REPLY_BYTES_HEADER] ?? DEFAULT_REPLY_BYTES);
  const made: string[] = [];

  async function post(method: string, params: object) {
    const response = await send("/api/mcp", {
      method: "POST",
      headers: {
        authorization: `Bearer ${key}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const body = await response.text();
    expect(response.status, body.slice(0, 200)).toBe(200);
    const data = body.split("\n").find((line) => line.startsWith("data: "));
    return { bytes: Buffer.byteLength(body), ...JSON.parse(data?.slice(6) ?? body).result };
  }

  const { tools } = await post("tools/list", {});

  /** One reply: JSON, or words. */
  async function first(name: string, args: object = {}, { refused = false } = {}) {
    made.push(name);
    const { bytes, content, isError = false } = await post("tools/call", { name, arguments: args });
    const [{ text }] = content;
    expect(isError, `${name}: ${text.slice(0, 300)}`).toBe(refused);
    expect(bytes, name).toBeLessThanOrEqual(limit);
    return text.startsWith("{") ? JSON.parse(text) : text;
  }

  function listed(call: string): [string, object] {
    const { tool, args } = parseCall(call) ?? expect.unreachable(`Not an exact call: ${call}`);
    const offered = tools.find(({ name }) => name === tool) ?? expect.unreachable(`Not listed: ${call}`);
    expect(Object.keys(offered.inputSchema.properties), call).toEqual(expect.arrayContaining(Object.keys(args)));
    return [tool, args];
  }

  const follow = async (call: string) => join(await first(...listed(call)));

  /** What it cannot place, as the omissions of a task's context, stays in `omitted`. */
  async function join(reply) {
    if (typeof reply === "string") {
      const [, opening, call] = CUT_WORDS.exec(reply) ?? [];
      return call ? opening + (await follow(call)).rest : reply;
    }
    const { omitted = [], ...fields } = reply;
    const root = { whole: fields };
    const unplaced = [];
    for (const { what, call } of omitted) {
      const [, count, place] = CUT.exec(what) ?? [];
      const list = LISTS.find(([words]) => words.test(what))?.[1];
      if (place === "omitted") omitted.push(...(await follow(call)).rest);
      else if (place) {
        const path = ["whole", ...(place === "this reply" ? [] : place.split("."))];
        const [holder, last] = [path.slice(0, -1).reduce((value, step) => value[step], root), path.at(-1)];
        const next = await follow(call);
        const rest = next.rest ?? next[last];
        expect(typeof rest === "string" ? codePointLength(rest) : Object.keys(rest).length, what).toBe(Number(count));
        holder[last] = append(holder[last], rest);
      } else if (list) root.whole[list].push(...(await follow(call))[list]);
      else if (what.startsWith("the report")) root.whole.reports.push(await follow(call));
      else unplaced.push({ what, call });
    }
    return unplaced.length > 0 ? { ...root.whole, omitted: unplaced } : root.whole;
  }

  return {
    first,
    follow,
    join,
    /** The tools that it has called. */
    made,
    whole: async (...call: Parameters<typeof first>) => join(await first(...call)),
  };
}

export type Reader = Awaited<ReturnType<typeof readerOf>>;

/** Numbered lines, so that no part can stand in for another, in every script and with all that JSON escapes. */
export function awkwardText(length: number, label = "line"): string {
  const line = (number: number) =>
    `${label} ${number} 重试机制 😀👩‍👩‍👧 "quoted" back\\slash \u0001\tand some plain words\r\n`;
  const lines = Array.from({ length: Math.ceil(length / 50) }, (_, number) => line(number));
  return Array.from(lines.join(""))
    .slice(0, length - 1)
    .join("")
    .concat("!");
}
