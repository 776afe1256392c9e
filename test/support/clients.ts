import { routeOf } from "../../src/core/operation.ts";
import { CATALOGUE } from "../../src/server/catalogue.ts";

/** Sends a request to a server, in this process or another. */
export type Send = (path: string, init?: RequestInit) => Promise<Response>;

/** A call that the server refused: `rejects.toThrow(/text/)` reads its words, `rejects.toMatchObject({ code })` the rest. */
export class Refused extends Error {
  constructor(message: string, fields: { status?: number; code?: string; reason?: object; details?: unknown } = {}) {
    super(message);
    Object.assign(this, fields);
  }
}

/** Calls each operation by its name over REST. A list comes back as `{rows, page, pageSize, total}`. */
function restApi(send: Send, credentials: Record<string, string>) {
  const calls = CATALOGUE.map(([name, operation]) => {
    const { method, path } = routeOf(operation);
    async function call(args: Record<string, unknown> = {}, headers: Record<string, string> = {}) {
      const rest = { ...args };
      const filled = path.replace(/:(\w+)/g, (_, field) => {
        delete rest[field];
        return encodeURIComponent(String(args[field]));
      });
      const inQuery = Object.entries(rest).flatMap(([field, value]) =>
        value === undefined ? [] : [[field, String(value)]],
      );
      const response = await send(
        method === "GET" ? `/api${filled}?${new URLSearchParams(inQuery)}` : `/api${filled}`,
        {
          method,
          headers: { "content-type": "application/json", ...credentials, ...headers },
          body: method === "GET" ? undefined : JSON.stringify(rest),
        },
      );
      const { success, data, meta, error } = await response.json();
      if (success) return meta ? { rows: data, ...meta } : data;
      const { code, reason, details } = error;
      throw new Refused(error.message, { status: response.status, code, reason, details });
    }
    return [name, call] as const;
  });
  return Object.fromEntries(calls);
}

export async function personClient(send: Send, email: string, password: string) {
  const response = await send("/api/auth/default-login", { method: "POST", body: JSON.stringify({ email, password }) });
  const { data, error } = await response.json();
  if (error) throw new Refused(error.message, { status: response.status, code: error.code });
  const cookie = response.headers.getSetCookie()[0].split(";")[0];
  return { uuid: data.uuid as string, name: data.name as string, email, cookie, api: restApi(send, { cookie }) };
}

/** Sends to a running server, as a page of its own would. */
export function sendTo(url: string): Send {
  return (path, init = {}) => fetch(url + path, { ...init, headers: { origin: url, ...init.headers } });
}

/** The first user of a server that a test starts. With the built-in password, no key could be made there. */
export const LOGIN = { email: "admin@chorus.local", password: "the first user's password" };

/** Signs in to a running server, by default as its first user. */
export function signIn(url: string, { email = LOGIN.email, password = LOGIN.password } = {}): Promise<Person> {
  return personClient(sendTo(url), email, password);
}

export function agentClient(send: Send, identity: { uuid: string; name: string; key: string }) {
  const authorization = `Bearer ${identity.key}`;

  /** One JSON-RPC request in the 2025 style, with no handshake. */
  async function rpc(method: string, params: object = {}, headers: Record<string, string> = {}) {
    const response = await send("/api/mcp", {
      method: "POST",
      headers: {
        authorization,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const body = await response.text();
    if (!response.ok) throw new Refused(`HTTP ${response.status}: ${body}`, { status: response.status });
    const { result, error } = JSON.parse(
      body
        .split("\n")
        .find((line) => line.startsWith("data: "))
        ?.slice(6) ?? body,
    );
    if (error) throw new Error(`JSON-RPC error: ${error.message}`);
    return result;
  }

  /** Calls a tool and returns its text. A tool failure is thrown as `Refused`. */
  async function text(name: string, args: object = {}, headers: Record<string, string> = {}): Promise<string> {
    const { content, isError } = await rpc("tools/call", { name, arguments: args }, headers);
    if (isError) throw new Refused(content[0].text);
    return content[0].text;
  }

  return {
    ...identity,
    rpc,
    text,
    /** Calls a tool that answers in JSON. */
    call: async (name: string, args: object = {}, headers: Record<string, string> = {}) =>
      JSON.parse(await text(name, args, headers)),
    api: restApi(send, { authorization }),
  };
}

export type Agent = ReturnType<typeof agentClient>;
export type Person = Awaited<ReturnType<typeof personClient>>;
