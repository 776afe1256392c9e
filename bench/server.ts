import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { z } from "zod";
import { routeOf } from "../src/core/operation.ts";
import { CATALOGUE, type Operations } from "../src/server/catalogue.ts";
import { watch } from "../test/support/processes.ts";

/** Runs an operation over REST. Only for writes, whose input is the body. */
export type Write = <Name extends keyof Operations>(
  name: Name,
  input: z.input<Operations[Name]["input"]>,
) => Promise<Awaited<ReturnType<Operations[Name]["run"]>>>;

export interface Server {
  url: string;
  /** The default user's, as `name=value`. */
  cookie: string;
  asPerson: Write;
  newAgent(name: string): Promise<Write>;
  stop(): Promise<void>;
}

const ROUTES = new Map(CATALOGUE.map(([name, operation]) => [name, routeOf(operation)]));

function writer(url: string, credentials: Record<string, string>): Write {
  return async (name, input) => {
    const { method, path = "" } = ROUTES.get(name) ?? {};
    const body: Record<string, unknown> = { ...input };
    const filled = path.replace(/:(\w+)/g, (_, field: string) => {
      const value = String(body[field]);
      delete body[field];
      return value;
    });
    const headers = { "content-type": "application/json", ...credentials };
    const response = await fetch(`${url}/api${filled}`, { method, headers, body: JSON.stringify(body) });
    const { data, error } = (await response.json()) as { data: never; error?: { message: string } };
    if (error) throw new Error(`${name}: ${error.message}`);
    return data;
  };
}

/** The built server, on the embedded database in a scratch folder. */
export async function startServer(dist: string): Promise<Server> {
  const home = await mkdtemp(join(tmpdir(), "chorus-bench-"));
  const env = { HOME: home, PORT: "0", CHORUS_DATA_DIR: join(home, "data"), LOG_LEVEL: "warn" };
  const chorus = watch(spawn(process.execPath, [resolve(dist, "chorus.js")], { cwd: home, env }));
  const [, port] = await chorus.printed(/^ *Listening +\S+:(\d+)$/m);
  const url = `http://127.0.0.1:${port}`;
  const login = await fetch(`${url}/api/auth/default-login`, {
    method: "POST",
    body: JSON.stringify({ email: "admin@chorus.local", password: "chorus" }),
  });
  const [cookie = ""] = String(login.headers.get("set-cookie")).split(";");
  const asPerson = writer(url, { cookie });
  return {
    url,
    cookie,
    asPerson,
    async newAgent(name) {
      const agent = await asPerson("createAgent", { name, roles: ["developer_agent"] });
      const { key } = await asPerson("createApiKey", { agentUuid: agent.uuid });
      return writer(url, { authorization: `Bearer ${key}` });
    },
    async stop() {
      await chorus.end("SIGTERM");
      await rm(home, { recursive: true });
    },
  };
}
