// An agent on the Agent Client Protocol that reaches MCP servers only over standard input and output, and cannot
// resume. The last word in capitals in its prompt says how it misbehaves.
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const chorus = new Client({ name: "scripted", version: "1" });
let server;

console.log("Welcome to the agent!");
console.log('{"level":"info"}');

agent()
  .onRequest("initialize", () => ({ protocolVersion: 1 }))
  .onRequest("session/new", async ({ params }) => {
    if (process.env.SIGNED_OUT) throw RequestError.authRequired();
    [server] = params.mcpServers;
    const env = Object.fromEntries(server.env.map(({ name, value }) => [name, value]));
    await chorus.connect(new StdioClientTransport({ ...server, env }));
    await chorus.listTools();
    return { sessionId: `session-${process.pid}` };
  })
  .onNotification("session/cancel", () => {})
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    const update = (update) => client.notify("session/update", { sessionId, update });
    const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    const order = prompt[0].text.match(/STALL|EXIT|LIST/g).at(-1);
    if (order === "STALL") {
      await update({ sessionUpdate: "tool_call", toolCallId: "1", title: `pid ${process.pid}`, status: "in_progress" });
      await new Promise(() => {});
    }
    if (order === "EXIT") {
      await say("All is done.");
      console.error("The disk is full.");
      process.exit(0);
    }
    const key = process.env.CHORUS_API_KEY;
    // No message of the protocol looks like this.
    await update({ sessionUpdate: "tool_call", key });
    const { content } = await chorus.callTool({ name: "chorus_list_projects", arguments: {} });
    const isExposed = [...process.argv, ...server.args].join().includes(key);
    for (const part of [`Key ${key.slice(0, 9)}`, `${key.slice(9)}, exposed: ${isExposed}. `, content[0].text])
      await say(part);
    return { stopReason: "end_turn" };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));

process.stdin.on("end", () => process.exit());
