import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { codexHome } from "../../client/codex-config.ts";
import type { Usage } from "../../contract/host-protocol.ts";
import { totalOf } from "./backend.ts";

/** The input includes what was cached. */
export interface Tokens {
  input_tokens: number;
  cached_input_tokens?: number;
  output_tokens: number;
}

/** One request. A subagent has a thread of its own, in the session of the thread that the daemon started. */
interface UsageRecord {
  timestamp: string;
  payload: { thread_id: string; session_id: string; usage: Tokens; thread_token_usage: Tokens };
}

export function usageOf({
  input_tokens: input,
  cached_input_tokens: cached = 0,
  output_tokens: output,
}: Tokens): Usage {
  return { inputTokens: input - cached, cachedTokens: cached, outputTokens: output };
}

async function* recordsIn(file: string): AsyncGenerator<UsageRecord> {
  const input = createReadStream(file);
  try {
    for await (const line of createInterface({ input })) {
      // A line that a kill has cut short does not end so.
      if (line.includes('"type":"token_usage_record"') && line.endsWith("}}}")) yield JSON.parse(line);
    }
  } finally {
    // Otherwise the rest of the file is read after the loop has been left.
    input.destroy();
  }
}

/**
 * Codex prints its tokens only for a turn that completes, and never a subagent's. But it notes every request in the
 * file of its thread. `thread` is the total over all runs, and `subagents` is what those have used since `startedAt`.
 */
export async function readNotedUsage(
  env: NodeJS.ProcessEnv,
  threadId: string,
  startedAt: number,
): Promise<{ thread: Usage | undefined; subagents: Usage }> {
  const sessions = join(codexHome({ env, home: homedir() }), "sessions");
  let thread: Usage | undefined;
  const requests: Usage[] = [];
  for (const name of await readdir(sessions, { recursive: true })) {
    // Ids grow with time, so no older thread is a subagent of this one.
    const id = /([0-9a-f-]{36})\.jsonl$/.exec(name)?.[1];
    const file = join(sessions, name);
    if (!id || id < threadId || (await stat(file)).mtimeMs < startedAt) continue;
    for await (const { timestamp, payload } of recordsIn(file)) {
      if (payload.session_id !== threadId) break;
      // A subagent's file may begin with a copy of its parent's.
      if (payload.thread_id !== id) continue;
      if (id === threadId) thread = usageOf(payload.thread_token_usage);
      else if (Date.parse(timestamp) >= startedAt) requests.push(usageOf(payload.usage));
    }
  }
  return { thread, subagents: totalOf(requests) };
}
