import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { hashPassword } from "../../src/features/accounts/secrets.ts";
import { createApp } from "../../src/server/app.ts";
import type { AppOptions } from "../../src/server/http/exchange.ts";
import { Refused, type Send } from "../support/clients.ts";
import { sharedDatabase } from "../support/database.ts";

export const ROOT = { email: "root@example.test", password: "the super admin's password" };

export const newEmail = (domain = "example.test") => `${randomUUID()}@${domain}`;

export async function superAdminAccount() {
  return { email: ROOT.email, passwordHash: await hashPassword(ROOT.password, { N: 2, r: 1, p: 1 }) };
}

/** One more replica on this worker's database. Its requests come from `peer`. */
export async function replica(options: Partial<AppOptions> = {}, peer?: string): Promise<Send> {
  const log = pino({ level: "error" });
  const app = createApp({
    database: await sharedDatabase(),
    log,
    publicUrl: undefined,
    webRoot: undefined,
    ...options,
  });
  const connection = { incoming: { socket: { remoteAddress: peer } } };
  return async (path, init) => app.request(`http://localhost${path}`, init, connection);
}

/** Keeps cookies as a browser would. */
export function withCookies(send: Send, cookie?: string): Send {
  const jar = new Map(cookie ? [[cookie.split("=")[0], cookie]] : []);
  return async (path, init) => {
    const response = await send(path, { ...init, headers: { cookie: [...jar.values()].join("; "), ...init?.headers } });
    for (const line of response.headers.getSetCookie()) jar.set(line.split("=")[0], line.split(";")[0]);
    return response;
  };
}

/** Calls any route under /api, and gives its `data` or throws `Refused`. */
export function visitor(send: Send, cookie?: string) {
  const request = withCookies(send, cookie);
  const call =
    (method: string) =>
    async (path: string, body?: object, headers: Record<string, string> = {}) => {
      const response = await request(`/api${path}`, { method, headers, body: body && JSON.stringify(body) });
      const { data, error } = await response.json();
      if (error) throw new Refused(error.message, { status: response.status, code: error.code });
      return data;
    };
  return { call, get: call("GET"), post: call("POST"), patch: call("PATCH"), delete: call("DELETE") };
}

export type Visitor = ReturnType<typeof visitor>;

export async function superAdminOf(send: Send) {
  const root = visitor(send);
  await root.post("/admin/login", ROOT);
  return root;
}
