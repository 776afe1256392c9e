import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { codexHome } from "../../client/codex-config.ts";

/** A whole thread's totals. The input includes what was cached. */
export interface ThreadUsage {
  input_tokens: number;
  cached_input_tokens?: number;
  output_tokens: number;
}

/** Codex prints its tokens only for a turn that completes, but notes them in the thread's file after every request. */
export async function readThreadUsage(env: NodeJS.ProcessEnv, threadId: string): Promise<ThreadUsage | undefined> {
  const sessions = join(codexHome({ env, home: homedir() }), "sessions");
  const file = (await readdir(sessions, { recursive: true })).find((name) => name.endsWith(`-${threadId}.jsonl`));
  if (!file) return undefined;
  let usage: ThreadUsage | undefined;
  for await (const line of createInterface({ input: createReadStream(join(sessions, file)) })) {
    // A line that a kill has cut short does not end so.
    if (line.includes('"type":"token_usage_record"') && line.endsWith("}}}"))
      usage = JSON.parse(line).payload?.thread_token_usage ?? usage;
  }
  return usage;
}
