// The least that a tool call can cost: Chorus's HTTP and MCP libraries and its database engine, and none of its logic.
// It checks no key, validates nothing, logs nothing and builds no SQL.
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { CompiledQuery } from "kysely";
import { pino } from "pino";
import { untilSignal } from "../src/cli/signals.ts";
import { openDatabase } from "../src/db/database.ts";
import { readConfig } from "../src/server/config/config.ts";
import { listen } from "../src/server/http/listen.ts";

const ROWS = 1000;

const STATEMENTS: Record<string, string> = {
  read: "select * from floor where id = $1",
  write: "update floor set writes = writes + 1 where id = $1",
};

const { db, close } = await openDatabase(readConfig({}, process.env, false).database, pino({ level: "silent" }));
await db.executeQuery(
  CompiledQuery.raw(`
    create table floor (id integer primary key, writes integer not null default 0);
    insert into floor select generate_series(0, ${ROWS});
    analyze floor`),
);

let calls = 0;
const handler = createMcpHandler(() => {
  const server = new Server({ name: "floor", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", async ({ params }) => {
    await db.executeQuery(CompiledQuery.raw(String(STATEMENTS[params.name]), [calls++ % ROWS]));
    return { content: [{ type: "text", text: "{}" }] };
  });
  return server;
});

const app = new Hono().post("/api/mcp", async (c) => handler.fetch(c.req.raw, { parsedBody: await c.req.json() }));
const http = await listen(getRequestListener(app.fetch), "127.0.0.1", 0);
console.error(`Listening 127.0.0.1:${http.port}`);
await untilSignal();
await http.close();
await close();
