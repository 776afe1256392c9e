import { type Expression, type RawBuilder, sql } from "kysely";
import type { PauseReason } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { now, sub } from "../../../db/sql.ts";
import { runnableWakes } from "../conversations/waiting-wakes.ts";
import { alertAgent, tellOwner } from "../hosts/doorbell.ts";
import { spentBudgetOver } from "./budgets.ts";

export const MAX_RERUNS = 3;
export const LOOP_TURNS = 20;

export const PAUSE_EXPLANATION: Record<PauseReason, string> = {
  person: "You interrupted it, and more work has arrived since.",
  time_limit: "A turn reached the agent's time limit, and was stopped.",
  token_budget: "The agent has spent its daily budget. It goes on at midnight UTC, or when you raise the budget.",
  idea_budget:
    "The budget that was set with Start Development or Yolo is spent. Resume to allow the same amount again.",
  loop: `Agents took ${LOOP_TURNS} turns, each caused by an earlier one, and finished no approved task. They may be in a loop.`,
  reruns_exhausted: `A turn was lost with its host or its process, and so were its ${MAX_RERUNS} reruns.`,
  failed: "A turn failed.",
  no_verdict:
    "It was asked twice to review this, and posted no verdict. Resume to ask it again, or review it yourself.",
  code_review_failed:
    "The idea's whole change has failed its review as often as allowed. Resume to have more fixes planned.",
};

export interface Pause {
  reason: PauseReason;
  /** The host's own words. */
  detail?: string | null;
  /** What it has in common with other pauses, such as the idea whose budget is spent. */
  cause?: string | null;
}

export function paused({ reason, detail = null, cause = null }: Pause) {
  return { pauseReason: reason, pauseDetail: detail, pauseCause: cause, pausedAt: now };
}

export const UNPAUSED = { pauseReason: null, pauseDetail: null, pauseCause: null, pausedAt: null } as const;

/** For a query over `conversations`: the same text for all that one cause has paused. */
export const causeOfPause: RawBuilder<string | null> = sql`conversations."pauseReason" || '/' || case
  when conversations."pauseReason" = 'token_budget' then conversations."agentUuid"::text
  else coalesce(conversations."pauseCause", conversations.uuid::text) end`;

/** For a query over `conversations`: its agent has failed elsewhere for the same cause, so the work is not to blame. */
export const isAgentsFault: RawBuilder<boolean> = sql`(conversations."pauseReason" = 'failed' and exists ${sub
  .selectFrom("conversations as alike")
  .where("alike.agentUuid", "=", sql.ref<string>("conversations.agentUuid"))
  .where("alike.uuid", "!=", sql.ref<string>("conversations.uuid"))
  .where("alike.pauseReason", "=", sql.lit("failed"))
  .where("alike.pauseCause", "=", sql.ref<string>("conversations.pauseCause"))})`;

export function pause(context: Context, conversationUuid: string, why: Pause): Promise<void> {
  const { db } = context;
  tellOwner(context);
  return later(db, db.updateTable("conversations").set(paused(why)).where("uuid", "=", conversationUuid));
}

/** The owner has stepped in: the conversation goes on, and its counts of reruns and looping turns restart. */
export function attend({ db }: Context, agentUuid: string, entityUuid: string | Expression<string>): Promise<void> {
  const conversation = db.updateTable("conversations").where((eb) => eb.and({ agentUuid, entityUuid }));
  return later(db, conversation.set({ ...UNPAUSED, reruns: 0, continuations: 0, attendedAt: now, updatedAt: now }));
}

/** For a query over `conversations`. */
export function heldByBudget(agentUuid: string | Expression<string>): RawBuilder<boolean> {
  return sql`conversations."agentUuid" = ${agentUuid} and conversations."pauseReason" = 'token_budget'`;
}

/** For a query over `conversations`: it is neither running nor paused. */
export const isAtRest: RawBuilder<boolean> = sql`conversations."runningTurnUuid" is null and conversations."pauseReason" is null`;

/** Pauses what a spent budget holds up, so that the Inbox says so, and lets it go on once there is budget again. */
export async function applyBudget(context: Context, isSpent: boolean): Promise<void> {
  const { db, caller } = context;
  const conversations = db.updateTable("conversations");
  const { numUpdatedRows } = await (isSpent
    ? conversations
        .set(paused({ reason: "token_budget" }))
        .where("agentUuid", "=", caller.uuid)
        .where(isAtRest)
        .where(sub.exists(runnableWakes))
    : conversations.set(UNPAUSED).where(heldByBudget(caller.uuid))
  ).executeTakeFirstOrThrow();
  if (numUpdatedRows > 0n) tellOwner(context);
}

/** Undefined unless the budget of the press that asked for this work is spent. */
export async function pauseForBudget({ db }: Context, entityUuid: string): Promise<Pause | undefined> {
  const spent = db.selectNoFrom(spentBudgetOver(sql`${entityUuid}::uuid`).as("cause"));
  const { cause } = await spent.executeTakeFirstOrThrow();
  return cause ? { reason: "idea_budget", cause } : undefined;
}

/** Lets every agent go on that the budget of an idea or of a build order has paused. */
export function liftBudget(context: Context, subjectUuid: string): Promise<void> {
  return liftPauses(context, sql`"pauseReason" = 'idea_budget' and "pauseCause" = ${subjectUuid}`);
}

/** `which` is for a query over `conversations`. */
export async function liftPauses(context: Context, which: Expression<boolean>): Promise<void> {
  const lifted = await context.db
    .updateTable("conversations")
    .set(UNPAUSED)
    .where(which)
    .returning((eb) => [
      "agentUuid as uuid",
      eb.selectFrom("actors").select("ownerUuid").whereRef("actors.uuid", "=", "agentUuid").as("ownerUuid"),
    ])
    .execute();
  for (const agent of new Map(lifted.map((one) => [one.uuid, one])).values()) await alertAgent(context, agent);
}
