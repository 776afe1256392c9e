import { type Expression, type RawBuilder, sql } from "kysely";
import type { Interruption } from "../../../contract/host-protocol.ts";
import type { ActivityAction, PauseReason } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { now, secondsFromNow, sub } from "../../../db/sql.ts";
import type { RowOf } from "../../../db/tables.ts";
import { proposalsOn } from "../../ideas/progress.ts";
import { runnableWakes } from "../conversations/waiting-wakes.ts";
import { tellOwner } from "../hosts/doorbell.ts";

const MAX_RERUNS = 3;
const LOOP_TURNS = 20;
const LOOP_SECONDS = 60 * 60;

export const PAUSE_EXPLANATION: Record<PauseReason, string> = {
  person: "You interrupted it, and more work has arrived since.",
  time_limit: "A turn reached the agent's time limit, and was stopped.",
  token_budget: "The agent has spent its daily budget. It goes on at midnight UTC, or when you raise the budget.",
  idea_budget: "The budget that was set for the idea is spent. Resume to allow the same amount again.",
  loop: `It took ${LOOP_TURNS} automatic turns within an hour, and no task or proposal changed status. It may be in a loop.`,
  reruns_exhausted: `A turn was lost with its host or its process, and so were its ${MAX_RERUNS} reruns.`,
  failed: "A turn failed.",
  no_verdict:
    "It was asked twice to review this, and posted no verdict. Resume to ask it again, or review it yourself.",
  code_review_failed:
    "The idea's whole change has failed its review as often as allowed. Resume to have more fixes planned.",
};

export function paused(pauseReason: PauseReason, pauseDetail: string | null = null) {
  return { pauseReason, pauseDetail, pausedAt: now };
}

export const UNPAUSED = { pauseReason: null, pauseDetail: null, pausedAt: null } as const;

/** The owner has stepped in: the conversation goes on, and its counts of reruns and looping turns restart. */
export function attend({ db }: Context, agentUuid: string, entityUuid: string | Expression<string>): Promise<void> {
  const conversation = db.updateTable("conversations").where((eb) => eb.and({ agentUuid, entityUuid }));
  return later(db, conversation.set({ ...UNPAUSED, reruns: 0, attendedAt: now, updatedAt: now }));
}

/** For a query over `conversations`. */
export function heldByBudget(agentUuid: string | Expression<string>): RawBuilder<boolean> {
  return sql`conversations."agentUuid" = ${agentUuid} and conversations."pauseReason" = 'token_budget'`;
}

/** For a query over `conversations`: it is neither running nor paused. */
export const isAtRest: RawBuilder<boolean> = sql`conversations."runningTurnUuid" is null and conversations."pauseReason" is null`;

/** An interruption by a person paused the conversation when it was asked for. */
export function pauseAfter(reason: Interruption | null, reruns: number): PauseReason | undefined {
  if (reason === "time_limit" || reason === "token_budget" || reason === "failed") return reason;
  return reruns > MAX_RERUNS ? "reruns_exhausted" : undefined;
}

/** Pauses what a spent budget holds up, so that the Inbox says so, and lets it go on once there is budget again. */
export async function applyBudget(context: Context, isSpent: boolean): Promise<void> {
  const { db, caller } = context;
  const conversations = db.updateTable("conversations");
  const { numUpdatedRows } = await (isSpent
    ? conversations
        .set(paused("token_budget"))
        .where("agentUuid", "=", caller.uuid)
        .where(isAtRest)
        .where(sub.exists(runnableWakes))
    : conversations.set(UNPAUSED).where(heldByBudget(caller.uuid))
  ).executeTakeFirstOrThrow();
  if (numUpdatedRows > 0n) tellOwner(context);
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

/** Pauses a conversation whose last twenty automatic turns fell within an hour, and moved none of its tasks or proposals. */
export async function pauseIfLooping(context: Context, conversation: RowOf<"conversations">): Promise<boolean> {
  const { db } = context;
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
  if (count < LOOP_TURNS) return false;
  await later(db, db.updateTable("conversations").set(paused("loop")).where("uuid", "=", uuid));
  tellOwner(context);
  return true;
}
