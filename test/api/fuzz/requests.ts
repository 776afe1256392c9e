import { clip } from "../../../src/contract/text.ts";
import { type Operation, routeOf } from "../../../src/core/operation.ts";
import type { Send } from "../../support/clients.ts";
import { inUrl, jsonOf } from "./values.ts";

export type Args = Record<string, unknown>;
export type Request = [path: string, init: RequestInit];

/** Far beyond the slowest call on a loaded machine. It names the call, which the test's own limit could not. */
const HANG_MS = 60_000;

export const MCP_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

export function overMcp(tool: string, args: Args, headers: object): Request {
  const body = jsonOf({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: tool, arguments: args } });
  return ["/api/mcp", { method: "POST", headers: { ...MCP_HEADERS, ...headers }, body }];
}

export function overRest(route: Pick<Operation, "route">, args: Args, headers: object): Request {
  const { method, path } = routeOf(route);
  const filled = `/api${path.replace(/:(\w+)/g, (_, field) => inUrl(args[field]))}`;
  if (method !== "GET") return [filled, { method, headers: { ...headers }, body: jsonOf(args) }];
  const query = Object.entries(args).map(([field, value]) => `${field}=${inUrl(value)}`);
  return [`${filled}?${query.join("&")}`, { headers: { ...headers } }];
}

/** Short enough to read. The seed brings the whole of it back. */
export function labelOf([path, { method = "GET", body = "" }]: Request): string {
  return `${method} ${clip(path, 300)} ${clip(String(body).replace(/("[^"]{80})[^"]+/g, "$1..."), 900)}`;
}

/** Throws for a fault or a hang. Resolves to the refusal's text, or to undefined when the request was accepted. */
export async function refusalOf(send: Send, request: Request): Promise<string | undefined> {
  let timer: NodeJS.Timeout;
  const hang = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`No answer to ${labelOf(request)}`)), HANG_MS);
  });
  const answer = send(...request).then(async (response) => {
    const isEndless = !request[1].method && response.headers.get("content-type") === "text/event-stream";
    return {
      status: response.status,
      text: isEndless ? await response.body.cancel().then(() => "") : await response.text(),
    };
  });
  const { status, text } = await Promise.race([answer, hang]).finally(() => clearTimeout(timer));

  if (status >= 500 || text.includes('"error":{"code":-32603'))
    throw new Error(`A fault, ${status} ${clip(text, 200)}, for ${labelOf(request)}`);
  return status >= 400 || text.includes('"isError":true') || text.includes('"error":{"code":-') ? text : undefined;
}
