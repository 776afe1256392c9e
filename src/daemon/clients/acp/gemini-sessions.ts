import { readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Usage } from "../../../contract/host-protocol.ts";
import { totalOf } from "../backend.ts";
import type { AgentRun } from "./agent.ts";

/** What only Gemini CLI's saved sessions show. */

/** Just below what its models can write in one reply, 65,536 tokens with their thoughts. */
const FULL_REPLY_TOKENS = 65_000;

interface SavedMessage {
  id: string;
  timestamp: string;
  /** The input includes what was cached, and the output leaves out the thoughts. */
  tokens?: { input: number; output: number; cached?: number; thoughts?: number } | null;
}

export function geminiFolder(env: NodeJS.ProcessEnv): string {
  return join(env.GEMINI_CLI_HOME || homedir(), ".gemini");
}

/** The files are under a name that Gemini CLI chooses for each folder, and end with the start of the session's id. */
async function filesOf({ env, sessionId }: AgentRun): Promise<string[]> {
  const root = join(geminiFolder(env), "tmp");
  const files: string[] = [];
  for (const project of await readdir(root)) {
    const folder = join(root, project, "chats");
    const names = await readdir(folder).catch(() => []);
    files.push(
      ...names.filter((name) => name.endsWith(`-${sessionId.slice(0, 8)}.jsonl`)).map((name) => join(folder, name)),
    );
  }
  if (files.length === 0) throw new Error(`Gemini CLI has not saved the session under ${root}.`);
  return files;
}

/** What each request of the run has used, in order. */
async function readRequests(run: AgentRun): Promise<Usage[]> {
  // A message is saved again whenever it changes.
  const byMessage = new Map<string, Usage>();
  for (const file of await filesOf(run)) {
    // What follows the last line break is still being written.
    for (const line of (await readFile(file, "utf8")).split("\n").slice(0, -1)) {
      if (!line.includes('"tokens":{')) continue;
      const { id, timestamp, tokens }: SavedMessage = JSON.parse(line);
      if (!tokens || Date.parse(timestamp) < run.startedAt) continue;
      const { input, output, cached = 0, thoughts = 0 } = tokens;
      byMessage.set(id, { inputTokens: input - cached, cachedTokens: cached, outputTokens: output + thoughts });
    }
  }
  return [...byMessage.values()];
}

/** Gemini CLI reports tokens only with a turn that ends well, but saves them after each request. */
export async function readGeminiUsage(run: AgentRun): Promise<Usage> {
  return totalOf(await readRequests(run));
}

/** It neither reports nor saves why a reply ended, so the reply's length has to tell. */
export async function readGeminiCutOff(run: AgentRun): Promise<boolean> {
  const { outputTokens = 0 } = (await readRequests(run)).at(-1) ?? {};
  return outputTokens >= FULL_REPLY_TOKENS;
}
