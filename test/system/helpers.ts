import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import type { Person } from "../support/clients.ts";
import { type ChorusOptions, runChorus, type ServerProcess, startChorus } from "../support/server-process.ts";

/** A server that ends with the current test. */
export async function started(server: ChorusOptions | Promise<ServerProcess> = {}): Promise<ServerProcess> {
  const running = await (server instanceof Promise ? server : startChorus(server));
  onTestFinished(async () => void (await running.stop()));
  return running;
}

/** What a command says as it exits with 1, which is never a stack trace. */
export async function refusal(options: ChorusOptions): Promise<string> {
  const { code, output } = await runChorus(options);
  expect(code, output).toBe(1);
  expect(output).not.toMatch(/^\s+at /m);
  return output;
}

export async function projectNames(person: Person): Promise<string[]> {
  const names: string[] = [];
  for (let page = 1; ; page++) {
    const { rows, total } = await person.api.listProjects({ page, pageSize: 100 });
    names.push(...rows.map((project) => project.name));
    if (names.length >= total) return names;
  }
}

export async function createAgentKey({ api }: Person): Promise<string> {
  const { uuid } = await api.createAgent({ name: "builder", roles: ["developer_agent"] });
  return (await api.createApiKey({ agentUuid: uuid })).key;
}

export async function callTool(url: string, key: string, name: string, args = {}) {
  const client = new Client({ name: "system-test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", url), { requestInit }));
  return client.callTool({ name, arguments: args }).finally(() => client.close());
}
