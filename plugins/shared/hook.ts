/**
 * The script that Claude Code and Codex run.
 *
 *   hook.cjs             answers the event on standard input
 *   hook.cjs heartbeat   renews the leases of the subagent that the event is about
 *   hook.cjs headers     prints the header for the MCP entry, so that no file of the client holds a key
 */
import { existsSync, writeFile } from "node:fs";
import { join } from "node:path";
import { installedAgent } from "../../src/client/plugin-folder.ts";
import { handle, heartbeat, type Payload } from "./hook-events.ts";
import { connect, reviewerOf } from "./installed.ts";
import { roleIn } from "./settings.ts";

const [mode, role, condition] = process.argv.slice(2);

/** There once the guard has run. Codex skips hooks that are not trusted, and any agent could then use that key. */
const GUARD_RAN = join(__dirname, "guard-ran");

function headers(): object {
  if (condition === "if-guarded" && !existsSync(GUARD_RAN)) return {};
  const installed = installedAgent(__dirname);
  const connection = role === "reviewer" ? reviewerOf(installed) : connect(__dirname);
  // Claude Code names the entry's address. Codex's is the installed one, whatever CHORUS_URL says.
  const target = new URL(process.env.CLAUDE_CODE_MCP_SERVER_URL ?? installed.url).origin;
  return connection?.url === target ? { Authorization: `Bearer ${connection.key}` } : {};
}

async function answer(): Promise<object | undefined> {
  if (mode === "headers") return headers();
  const payload = JSON.parse((await process.stdin.setEncoding("utf8").toArray()).join("")) as Payload;
  if (roleIn() === "job") return undefined;
  if (!mode && payload.hook_event_name === "PreToolUse" && !existsSync(GUARD_RAN)) writeFile(GUARD_RAN, "", () => {});
  const output = await (mode === "heartbeat" ? heartbeat : handle)(payload, __dirname);
  return output && { hookSpecificOutput: { hookEventName: payload.hook_event_name, ...output } };
}

answer().then(
  (output) => output && console.log(JSON.stringify(output)),
  (error: Error) => {
    console.error(`chorus: ${error.message}`);
    // A hook that fails would stop a tool, or show an error at every step.
    if (mode === "headers") process.exitCode = 1;
  },
);
