import { sql } from "kysely";
import type { Context } from "../../core/operation.ts";
import { preparedFor, type Slots } from "../../db/prepared.ts";
import { literals } from "../../db/sql.ts";
import { isByProposal, type TaskQuery, type TaskScope, tasksOfScope, unblocked } from "./reading.ts";

/** Picks and locks in one statement. A task that another caller has locked is skipped, never waited for. */
const next = preparedFor(
  (db, slots: Slots<Required<TaskScope> & { agentUuid: string; ownerUuid: string | null }>, byProposal: boolean) =>
    unblocked(tasksOfScope(db, slots, byProposal))
      .select("uuid")
      .where("status", "in", literals(["open", "assigned", "in_progress"]))
      .where("leaseEndsAt", "is", null)
      .where("needsHuman", "is", null)
      .where(sql<boolean>`${slots.agentUuid} <> all("loweredBy")`)
      // What its owner has started is in a person's hands, and is left alone.
      .where((eb) =>
        eb.or([
          eb("status", "=", "open"),
          eb("assigneeUuid", "=", slots.agentUuid),
          eb("status", "=", "assigned").and("assigneeUuid", "=", slots.ownerUuid),
        ]),
      )
      .orderBy(sql`status = 'open'`)
      .orderBy(sql`status = 'open' and ${slots.agentUuid} = any("releasedBy")`)
      .orderBy("priorityRank", "desc")
      .orderBy("dependentCount", "desc")
      .orderBy("seq")
      .limit(sql.lit(1))
      .forNoKeyUpdate()
      .skipLocked(),
);

/** Locks the task that the calling agent should take, if one is ready. */
export async function lockNextTask({ db, caller }: Context, scope: TaskScope): Promise<string | undefined> {
  const values = { proposalUuids: [], ...scope, agentUuid: caller.uuid, ownerUuid: caller.ownerUuid };
  return (await next(isByProposal(scope)).first(db, values))?.uuid;
}

export interface NoTask {
  task: null;
  reason: "all_done" | "all_closed" | "waiting_for_review" | "waiting_for_workers" | "needs_human";
  counts: Record<"finished" | "closed" | "needsHuman" | "toVerify" | "blocked" | "inProgress", number>;
}

export async function whyNoTask(tasks: TaskQuery): Promise<NoTask> {
  const rows = await tasks
    .select([
      sql<keyof NoTask["counts"]>`case
        when status = 'done' then 'finished'
        when status = 'closed' then 'closed'
        when "needsHuman" is not null then 'needsHuman'
        when status = 'to_verify' then 'toVerify'
        when "blockerCount" > 0 and status <> 'in_progress' then 'blocked'
        else 'inProgress' end`.as("state"),
      sql<number>`count(*)`.as("count"),
    ])
    .groupBy("state")
    .execute();
  const counts = { finished: 0, closed: 0, needsHuman: 0, toVerify: 0, blocked: 0, inProgress: 0 };
  for (const { state, count } of rows) counts[state] = count;

  if (counts.toVerify > 0) return { task: null, reason: "waiting_for_review", counts };
  if (counts.inProgress === 0 && counts.needsHuman > 0) return { task: null, reason: "needs_human", counts };
  if (counts.inProgress + counts.blocked > 0) return { task: null, reason: "waiting_for_workers", counts };
  return { task: null, reason: counts.closed > 0 && counts.finished === 0 ? "all_closed" : "all_done", counts };
}
