import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import type { Usage } from "../../contract/host-protocol.ts";

export interface Spending {
  tokens: { input: number; output: number; reasoning?: number; cache?: { read: number; write: number } };
  /** 0 for a model whose price OpenCode does not know. */
  cost?: number;
}

export function usageOf({ tokens, cost }: Spending): Usage {
  const { input, output, reasoning = 0, cache = { read: 0, write: 0 } } = tokens;
  const usage = { inputTokens: input + cache.write, cachedTokens: cache.read, outputTokens: output + reasoning };
  return { ...usage, costUsd: cost || undefined };
}

const SUMS = ["cost", "tokens.input", "tokens.output", "tokens.reasoning", "tokens.cache.read", "tokens.cache.write"]
  .map((path) => `total(data ->> '$.${path}') as ${path.split(".").at(-1)}`)
  .join(", ");

/** OpenCode does not print every step, but stores them all. This adds up those since `startedAt`, in these sessions. */
export async function readStoredUsage(
  { program, env, startedAt }: { program: string; env: NodeJS.ProcessEnv; startedAt: number },
  sessionIds: Iterable<string>,
  of: "subagents" | "all",
): Promise<Usage> {
  // The command takes no parameters, and no quote survives in hexadecimal.
  const ids = Array.from(sessionIds, (id) => `cast(x'${Buffer.from(id).toString("hex")}' as text)`);
  const query = `select ${SUMS} from part join session on session.id = session_id
    where session_id in (${ids}) ${of === "subagents" ? "and parent_id is not null" : ""}
      and part.time_created >= ${startedAt} and data ->> 'type' = 'step-finish'`;
  // It runs with no plugins and outside the worktree, so nothing that an agent wrote is loaded.
  const options = { env, cwd: dirname(program), timeout: 20_000 };
  const { stdout } = await promisify(execFile)(program, ["db", "--pure", "--format", "json", query], options);
  const [{ cost, read, write, ...tokens }] = JSON.parse(stdout);
  return usageOf({ cost, tokens: { ...tokens, cache: { read, write } } });
}
