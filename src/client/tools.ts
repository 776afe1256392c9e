/** A tool answered with a failure. The message is the server's own, and says what to do next. */
export class ToolFailure extends Error {}

export interface Connection {
  /** The server's origin. */
  url: string;
  key: string;
  signal?: AbortSignal;
}

/** This revision needs no handshake and answers in plain JSON, so one POST is a whole call. */
const REVISION = "2026-07-28";

interface Reply {
  result?: { content: { text: string }[]; isError?: boolean };
  error?: string | { message: string };
}

/** Calls an MCP tool and returns its text. */
export async function callTool({ url, key, signal }: Connection, name: string, args: object = {}): Promise<string> {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const response = await fetch(new URL("/api/mcp", url), {
    method: "POST",
    signal,
    headers: {
      authorization: `Bearer ${key}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": REVISION,
      "mcp-method": "tools/call",
      "mcp-name": name,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args, _meta } }),
  });
  const { result, error } = (await response.json()) as Reply;
  if (!result)
    throw new Error(`Chorus answered ${response.status}: ${typeof error === "object" ? error.message : error}`);
  const text = result.content[0]?.text ?? "";
  if (result.isError) throw new ToolFailure(text);
  return text;
}
