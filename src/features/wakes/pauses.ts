import { type Expression, type RawBuilder, sql } from "kysely";
import type { ActivityAction, PauseReason } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { now, secondsFromNow, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import { proposalsOn } from "../ideas/progress.ts";

export const MAX_RERUNS = 3;
const LOOP_TURNS = 20;
const LOOP_SECONDS = 60 * 60;

export const PAUSE_EXPLANATION: Record<PauseReason, string> = {
  person: "You interrupted it, and more work has arrived since.",
  time_limit: "A turn reached the agent's time limit, and was stopped.",
  token_budget: "The agent has spent its daily token budget. It goes on at midnight UTC, or when you raise the budget.",
  loop: `It took ${LOOP_TURNS} automatic turns within an hour, and no task or proposal changed status. It may be in a loop.`,
  reruns_exhausted: `A turn was lost with its host or its process, and so were its ${MAX_RERUNS} reruns.`,
  failed: "A turn failed.",
};

export function paused(pauseReason: PauseReason, pauseDetail: string | null = null) {
  return { pauseReason, pauseDetail, pausedAt: now };
}

export const UNPAUSED = { pauseReason: null, pauseDetail: null, pausedAt: null } as const;

/** The owner has stepped in: the conversation goes on, and its counts of reruns and looping turns restart. */
export function attend({ db }: Context, agentUuid: string, entityUuid: string): Promise<void> {
  return later(
    db,
    db
      .updateTable("conversations")
      .set({ ...UNPAUSED, reruns: 0, attendedAt: now, updatedAt: now })
      .where((eb) => eb.and({ agentUuid, entityUuid })),
  );
}

/** For a query over `conversations`. */
export function heldByBudget(agentUuid: string | Expression<string>): RawBuilder<boolean> {
  return sql`conversations."agentUuid" = ${agentUuid} and conversations."pauseReason" = 'token_budget'`;
}

/** Being assigned is not among them: two agents could hand a task to and fro for ever. */
const STATUS_CHANGES: ActivityAction[] = [
  "status_changed",
  "submitted",
  "verified",
  "reopened",
  "released",
  "lease_lapsed",
  "closed",
  "approved",
  "rejected_to_draft",
  "revoked",
];

/** Whether the conversation's last twenty automatic turns fell within an hour, and moved none of its tasks or proposals. */
export async function isLooping({ db }: Context, conversation: RowOf<"conversations">): Promise<boolean> {
  const { uuid, entityUuid, turnCount, attendedAt } = conversation;
  if (turnCount < LOOP_TURNS) return false;
  const proposals = proposalsOn(sql.val(entityUuid)).select("proposals.uuid");
  const tasks = sub
    .selectFrom("tasks")
    .select("tasks.uuid")
    .where((eb) => eb("proposalUuid", "in", proposals).or("proposalUuid", "=", entityUuid));
  const lastProgress = sub
    .selectFrom("activities")
    .select((eb) => eb.fn.max("createdAt").as("at"))
    .where("targetUuid", "=", sql<string>`any(array${proposals} || array${tasks} || ${entityUuid}::uuid)`)
    .where("targetType", "in", ["task", "proposal"])
    .where("action", "in", STATUS_CHANGES);
  const { count } = await db
    .selectFrom("turns")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where((eb) => eb.and({ conversationUuid: uuid, automatic: true }))
    .where("startedAt", ">", sql<string>`greatest(${secondsFromNow(-LOOP_SECONDS)}, ${attendedAt}, ${lastProgress})`)
    .executeTakeFirstOrThrow();
  return count >= LOOP_TURNS;
}
