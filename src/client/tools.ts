import { REPLY_BYTES_HEADER, WHOLE_REPLIES } from "../contract/replies.ts";
import type { Connection } from "./connection.ts";
import { Refusal, ToolFailure } from "./errors.ts";
import { exchange, notChorus } from "./http.ts";

export interface Tool {
  name: string;
  description: string;
  inputSchema: { properties?: Record<string, { type?: string }>; required?: string[] };
}

/** This revision needs no handshake and answers in plain JSON, so one POST is a whole call. */
const REVISION = "2026-07-28";

async function ask<Result>(
  connection: Connection,
  method: string,
  params: { name?: string; arguments?: object },
): Promise<Result> {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const { json } = await exchange({ ...connection, url: connection.relay ?? connection.url }, "/api/mcp", {
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": REVISION,
      "mcp-method": method,
      [REPLY_BYTES_HEADER]: WHOLE_REPLIES,
      ...(params.name && { "mcp-name": params.name }),
    },
    body: { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } },
  });
  const { result, error } = (json ?? {}) as { result?: Result; error?: { message?: string } };
  if (result) return result;
  throw error?.message ? new Refusal(error.message, 200) : notChorus(connection.url);
}

/** Calls an MCP tool and returns its whole text, however long. */
export async function callTool(connection: Connection, name: string, args: object = {}): Promise<string> {
  const { content, isError } = await ask<{ content: { text: string }[]; isError?: boolean }>(connection, "tools/call", {
    name,
    arguments: args,
  });
  const text = content[0]?.text ?? "";
  if (isError) throw new ToolFailure(text);
  return text;
}

/** For the tools that answer in JSON, which most do. */
export async function askTool<Result>(connection: Connection, name: string, args: object = {}): Promise<Result> {
  return JSON.parse(await callTool(connection, name, args));
}

/** The tools that this key may call. */
export async function listTools(connection: Connection): Promise<Tool[]> {
  return (await ask<{ tools: Tool[] }>(connection, "tools/list", {})).tools;
}
