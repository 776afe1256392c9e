import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { sql } from "kysely";
import { expect, onTestFinished } from "vitest";
import { createApp } from "../../src/server/app.ts";
import { TOOLS } from "../../src/server/mcp/tools.ts";
import { agentClient } from "../support/clients.ts";
import { sharedDatabase, silentLog } from "../support/database.ts";
import { test } from "../support/world.ts";

const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };
const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };

function signature({ type, enum: values, items, properties, required = [], default: fallback }): string {
  const fields = Object.entries(properties ?? {}).map(
    ([name, field]) => `${name}${required.includes(name) ? "" : "?"}: ${signature(field)}`,
  );
  const shape = properties ? `{${fields.join(", ")}}` : items ? `${signature(items)}[]` : (values?.join("|") ?? type);
  return fallback === undefined ? shape : `${shape} = ${JSON.stringify(fallback)}`;
}

test("the tools that agents rely on keep their names, permissions and parameters", async () => {
  const lines = [...TOOLS.values()].map(({ definition: { name, inputSchema, annotations }, listedWith }) => {
    const { readOnlyHint, destructiveHint, idempotentHint } = annotations;
    const effect = `${readOnlyHint ? "reads" : destructiveHint ? "destructive" : "adds"}${idempotentHint ? ", idempotent" : ""}`;
    return `${name} (${listedWith ?? "always listed"}, ${effect}) ${signature(inputSchema)}\n`;
  });
  await expect(lines.sort().join("")).toMatchFileSnapshot("tool-surface.txt");
});

const READS = /_(get(?!_notifications)|list|search)(_|$)|validate_proposal|read_more/;
const ONLY_ADDS =
  /_(create|add|claim|checkin|ask|heartbeat)(_|$)|notification|reopen_session|submit_proposal|(start|validate)_elaboration/;

test("every tool has a name, a schema and annotations that all clients accept", async ({ world }) => {
  const { tools } = await (await world.agent("admin")).rpc("tools/list");
  function expectPlain(schema, label: string, aboutTool: string) {
    const { type, items, properties = {}, enum: _, description, default: fallback, required, ...other } = schema;
    expect(other, label).toEqual({});
    // Codex strips the keyword. Nothing, no, and the first page go without saying.
    if (!["", "false", "0", "1"].includes(`${fallback ?? ""}`))
      expect(`${description} ${aboutTool}`, label).toMatch(new RegExp(`default[^.]* ${fallback}|unless .* false`, "i"));
    expect(["object", "array", "string", "number", "boolean"], label).toContain(type);
    if (type === "array") expectPlain(items, `${label}[]`, aboutTool);
    for (const [name, field] of Object.entries(properties)) expectPlain(field, `${label}.${name}`, aboutTool);
  }

  expect(tools).toHaveLength(TOOLS.size);
  for (const { name, description, inputSchema, annotations } of tools) {
    expect(name).toMatch(/^[a-z0-9_]{1,37}$/);
    expect(description.length, name).toBeLessThan(400);
    expect(inputSchema.type).toBe("object");
    expectPlain(inputSchema, name, description);
    expect(annotations, name).toMatchObject({
      readOnlyHint: READS.test(name),
      destructiveHint: !READS.test(name) && !ONLY_ADDS.test(name),
      openWorldHint: false,
    });
    for (const named of JSON.stringify([description, inputSchema]).match(/chorus_\w+/g) ?? [])
      expect([...TOOLS.keys()], name).toContain(named);
  }
});

test("a tool that needs a permission is listed only for those who hold it", async ({ world }) => {
  const listed = async (rights) => (await (await world.agent(rights)).rpc("tools/list")).tools.map(({ name }) => name);
  const [always, withAdmin] = [await listed([]), await listed(["proposal:admin"])];

  expect(always).toEqual(expect.arrayContaining(["chorus_checkin", "chorus_get_task", "chorus_create_tasks"]));
  expect(withAdmin.filter((name) => !always.includes(name)).sort()).toEqual([
    "chorus_admin_approve_proposal",
    "chorus_admin_close_proposal",
  ]);
});

test("the endpoint is stateless, and answers each probe as clients expect", async ({ world }) => {
  const authorization = `Bearer ${(await world.agent()).key}`;
  const post = (message, headers = {}) =>
    world.send("/api/mcp", {
      method: "POST",
      headers: { ...HEADERS, authorization, ...headers },
      body: typeof message === "string" ? message : JSON.stringify(message),
    });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };

  const initialized = await post({ ...LIST, method: "initialize", params });
  expect(initialized.headers.has("mcp-session-id")).toBe(false);
  expect(await initialized.text()).toContain("chorus_checkin");

  const probes = {
    "a session id": [200, await post(LIST, { "mcp-session-id": "stale" })],
    "a notification": [202, await post({ jsonrpc: "2.0", method: "notifications/initialized" })],
    "a cancellation": [
      202,
      await post({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } }),
    ],
    "no JSON-RPC": [400, await post({ hello: true })],
    "broken JSON": [400, await post('{"jsonrpc":')],
    "a BOM": [200, await post(`\uFEFF${JSON.stringify(LIST)}`)],
    "a form": [415, await post("a=1", { "content-type": "application/x-www-form-urlencoded" })],
    "the wrong Accept": [406, await post(LIST, { accept: "text/html" })],
    OPTIONS: [204, await world.send("/api/mcp", { method: "OPTIONS" })],
  };
  for (const [name, [status, response]] of Object.entries(probes)) expect(response.status, name).toBe(status);

  const refusals = {
    GET: [405, await world.send("/api/mcp")],
    DELETE: [405, await world.send("/api/mcp", { method: "DELETE" })],
    "no key": [401, await post(LIST, { authorization: "" })],
    "an unknown key": [401, await post(LIST, { authorization: "Bearer cho_unknown" })],
    "a person's cookie": [401, await post(LIST, { authorization: "", cookie: world.lead.cookie })],
    "another site's page": [403, await post(LIST, { origin: "https://elsewhere.test" })],
    "an unknown group": [404, await post(LIST, { "x-chorus-project-group": crypto.randomUUID() })],
    "over 4 MiB": [413, await post({ ...LIST, padding: "x".repeat(4 * 1024 * 1024) })],
  };
  for (const [name, [status, response]] of Object.entries(refusals)) {
    expect([response.status, await response.json()], name).toEqual([status, { error: expect.any(String) }]);
  }

  for (const path of [
    "/.well-known/oauth-protected-resource/api/mcp",
    "/.well-known/openid-configuration",
    "/register",
  ]) {
    const response = await world.send(path, { method: path === "/register" ? "POST" : "GET" });
    expect([response.status, response.headers.get("content-type")], path).toEqual([404, "application/json"]);
  }
});

const INFO = { name: "test", version: "1" };
const SDKS = {
  "v1 client": [() => new ClientV1(INFO), TransportV1, "2025"],
  "v2 client in the 2025 style": [() => new Client(INFO), StreamableHTTPClientTransport, "2025"],
  "v2 client in the 2026 style": [
    () => new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    StreamableHTTPClientTransport,
    "2026",
  ],
};

test.for(Object.keys(SDKS))("the official %s lists tools, calls them and reads refusals", async (sdk, { world }) => {
  const [newClient, Transport, year] = SDKS[sdk];
  const agent = await world.agent();
  const client = newClient();
  let spoken = "";
  await client.connect(
    new Transport(new URL("http://localhost/api/mcp"), {
      requestInit: { headers: { authorization: `Bearer ${agent.key}` } },
      fetch(_, init) {
        spoken = new Headers(init.headers).get("mcp-protocol-version") ?? spoken;
        return world.send("/api/mcp", init);
      },
    }),
  );

  expect(client.getInstructions()).toContain("chorus_claim_next_task");
  expect((await client.listTools()).tools).toContainEqual(expect.objectContaining({ name: "chorus_claim_task" }));
  const { content, structuredContent } = await client.callTool({ name: "chorus_checkin" });
  expect([content.length, structuredContent, JSON.parse(content[0].text).agent.uuid]).toEqual([
    1,
    undefined,
    agent.uuid,
  ]);
  for (const [name, words] of [
    ["chorus_get_task", "Task not found"],
    ["chorus_nothing", "Tool not found"],
  ]) {
    expect(await client.callTool({ name, arguments: { taskUuid: "x" } })).toMatchObject({
      isError: true,
      content: [{ type: "text", text: expect.stringContaining(words) }],
    });
  }
  expect(spoken.slice(0, 4)).toBe(year);
  await client.close();
});

test.for([
  [500, "INTERNAL_ERROR", "internal_error"],
  [503, "DATABASE_ERROR", "admin_shutdown"],
])(
  "a fault in mid-call is an HTTP %i %s and no tool result, and undoes the call",
  async ([status, code, sqlState], { world }) => {
    const database = await sharedDatabase();
    // Fails the call's last statement, which stores its events.
    const fault = `
      create function fault() returns trigger language plpgsql as $$ begin raise ${sqlState} using message = 'a stored secret'; end $$;
      create trigger fault before insert on events for each row
        when (new.payload->>'projectUuid' = '${world.projectUuid}') execute function fault()`;
    await sql.raw(fault).execute(database.db);
    onTestFinished(() => sql`drop function fault cascade`.execute(database.db));
    const app = createApp({ database, log: silentLog, publicUrl: undefined, webRoot: undefined });
    const replies: Response[] = [];
    const pm = agentClient(
      async (path, init) => {
        const response = await app.request(`http://localhost${path}`, init);
        replies.push(response.clone());
        return response;
      },
      await world.agent("pm"),
    );
    const idea = { projectUuid: world.projectUuid, title: "Idea" };

    await expect(pm.call("chorus_pm_create_idea", idea)).rejects.toMatchObject({ status });
    await expect(pm.api.createIdea(idea)).rejects.toMatchObject({ status, code });

    for (const reply of replies) {
      expect(await reply.text()).not.toContain("secret");
      expect(reply.headers.has("retry-after")).toBe(status === 503);
    }
    expect((await world.lead.api.listIdeas({ projectUuid: world.projectUuid })).total).toBe(0);
  },
);

test("a client may ask for refusals as text, which then say so in their first words", async ({ world }) => {
  const [agent, taskUuid] = [await world.agent(), await world.task()];
  const call = (name: string, headers = {}) => agent.rpc("tools/call", { name, arguments: { taskUuid } }, headers);
  const asText = { "X-Chorus-Refusals": "text" };

  const { content, isError } = await call("chorus_release_task");

  expect(isError).toBe(true);
  expect(await call("chorus_release_task", asText)).toEqual({
    content: [{ type: "text", text: `Chorus refused this call. ${content[0].text}` }],
  });
  expect(await call("chorus_get_task", asText)).toEqual(await call("chorus_get_task"));
});
