// An MCP server on standard input and output, for an agent that cannot reach one over HTTP. It passes each message on
// to the relay whose URL is its argument.
import { createInterface } from "node:readline";
import { createParser } from "eventsource-parser";
import { messageOf } from "../../../client/errors.ts";

const INTERNAL_ERROR = -32603;
const [url = ""] = process.argv.slice(2);

function answer(json: string): void {
  if (json.trim()) console.log(JSON.stringify(JSON.parse(json)));
}

async function pass(line: string): Promise<void> {
  let id: unknown = null;
  try {
    id = JSON.parse(line).id;
    const headers = {
      accept: "application/json, text/event-stream",
      authorization: `Bearer ${process.env.CHORUS_API_KEY}`,
      "content-type": "application/json",
    };
    const response = await fetch(url, { method: "POST", headers, body: line });
    const body = await response.text();
    if (!response.ok) throw new Error(`Chorus answered ${response.status}: ${body}`);
    if (response.headers.get("content-type")?.includes("json")) answer(body);
    else createParser({ onEvent: ({ data }) => answer(data) }).feed(body);
  } catch (error) {
    const failure = { code: INTERNAL_ERROR, message: messageOf(error) };
    // A notification has no id, and gets no answer.
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, error: failure }));
  }
}

createInterface({ input: process.stdin }).on("line", (line) => line.trim() && pass(line));
