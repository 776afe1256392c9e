import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import type { Person } from "../support/rest.ts";
import { type ChorusOptions, type ServerProcess, startChorus } from "../support/server-process.ts";

/** A server that ends with the current test. */
export async function started(server: ChorusOptions | Promise<ServerProcess> = {}): Promise<ServerProcess> {
  const running = await (server instanceof Promise ? server : startChorus(server));
  onTestFinished(async () => void (await running.stop()));
  return running;
}

export async function projectNames(person: Person): Promise<string[]> {
  const names: string[] = [];
  for (let page = 1; ; page++) {
    const { data, meta } = await person.request("GET", `/projects?pageSize=100&page=${page}`);
    names.push(...data.map((project) => project.name));
    if (names.length >= meta.total) return names;
  }
}

export async function callTool(url: string, key: string, name: string, args = {}) {
  const client = new Client({ name: "system-test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", url), { requestInit }));
  return client.callTool({ name, arguments: args }).finally(() => client.close());
}
