import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import type { Usage } from "../../contract/host-protocol.ts";
import { totalOf } from "./backend.ts";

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

interface StoredRun {
  program: string;
  env: NodeJS.ProcessEnv;
  startedAt: number;
}

/** Selects from the steps that have ended in these sessions since the run began. `rest` continues the `where` clause. */
async function selectSteps<Row>(
  { program, env, startedAt }: StoredRun,
  sessionIds: Iterable<string>,
  { columns, rest }: { columns: string; rest: string },
): Promise<Row[]> {
  // The command takes no parameters, and no quote survives in hexadecimal.
  const ids = Array.from(sessionIds, (id) => `cast(x'${Buffer.from(id).toString("hex")}' as text)`);
  const query = `select ${columns} from part join session on session.id = session_id
    where session_id in (${ids}) and part.time_created >= ${startedAt} and data ->> 'type' = 'step-finish' ${rest}`;
  // It runs with no plugins and outside the worktree, so nothing that an agent wrote is loaded.
  const options = { env, cwd: dirname(program), timeout: 20_000 };
  const { stdout } = await promisify(execFile)(program, ["db", "--pure", "--format", "json", query], options);
  return JSON.parse(stdout);
}

/** OpenCode does not print every step, but stores them all. This adds them up. */
export async function readStoredUsage(
  run: StoredRun,
  sessionIds: Iterable<string>,
  of: "subagents" | "all",
): Promise<Usage> {
  const rest = of === "subagents" ? "and parent_id is not null" : "";
  type Sums = Record<"cost" | "input" | "output" | "reasoning" | "read" | "write", number>;
  const rows = await selectSteps<Sums>(run, sessionIds, { columns: SUMS, rest });
  return totalOf(
    rows.map(({ cost, read, write, ...tokens }) => usageOf({ cost, tokens: { ...tokens, cache: { read, write } } })),
  );
}

/** Why the model ended its last reply. */
export async function readLastReason(run: StoredRun, sessionId: string): Promise<string | undefined> {
  const last = { columns: "data ->> '$.reason' as reason", rest: "order by part.time_created desc limit 1" };
  return (await selectSteps<{ reason: string }>(run, [sessionId], last))[0]?.reason;
}
