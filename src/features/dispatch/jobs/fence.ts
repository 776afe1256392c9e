import { sql } from "kysely";
import { distinct } from "../../../contract/collections.ts";
import type { ChorusEvent, EventType } from "../../../contract/events.ts";
import { conflict, FOR_PROGRAMS, refusal } from "../../../core/errors.ts";
import type { Context } from "../../../core/operation.ts";
import type { Subscriber } from "../../../core/transaction.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { ring } from "../hosts/doorbell.ts";

/** Ties a worker's calls to the turn that they are made in, and fences off a turn that is over. */

/** The attempts that belong to turns. */
export const turnAttempts = sub
  .selectFrom("turn_attempts")
  .innerJoin("attempts", (join) =>
    join
      .onRef("attempts.taskUuid", "=", "turn_attempts.taskUuid")
      .onRef("attempts.number", "=", "turn_attempts.attempt"),
  );

/** The tasks that a conversation's turns have worked on last, and that its agent still has to finish. */
export function tasksHeldIn({ uuid, agentUuid }: { uuid: string; agentUuid: string }) {
  return turnAttempts
    .innerJoin("tasks", "tasks.uuid", "attempts.taskUuid")
    .where("turnUuid", "in", sub.selectFrom("turns").select("uuid").where("conversationUuid", "=", uuid))
    .where("tasks.assigneeUuid", "=", agentUuid)
    .where("tasks.status", "in", ["assigned", "in_progress"])
    .where((eb) => eb("outcome", "is", null).or("outcome", "=", "handed_over"))
    .where("attempts.number", "=", (eb) =>
      eb
        .selectFrom("attempts as every")
        .select(sql<number>`max(every.number)`.as("last"))
        .whereRef("every.taskUuid", "=", "tasks.uuid"),
    );
}

/** Gives the calling agent's latest attempts on these tasks to a turn. */
export function giveAttemptsTo({ db, caller }: Context, turnUuid: string, taskUuids: string[]): Promise<void> {
  const latestAttempts = db
    .selectFrom("attempts")
    .select((eb) => ["taskUuid", eb.fn.max("number").as("attempt"), sql`${turnUuid}::uuid`.as("turnUuid")])
    .where("taskUuid", "=", anyOf(taskUuids))
    .where("agentUuid", "=", caller.uuid)
    .groupBy("taskUuid");
  const given = db
    .insertInto("turn_attempts")
    .columns(["taskUuid", "attempt", "turnUuid"])
    .expression(latestAttempts)
    .onConflict((existing) => existing.columns(["taskUuid", "attempt"]).doUpdateSet({ turnUuid }));
  return later(db, given);
}

/** Whether only a task's holder causes the event. A new event of a task does not compile until it is here. */
const IS_HOLDERS_WORK: Partial<Record<EventType, boolean>> & Record<Extract<EventType, `task.${string}`>, boolean> = {
  "task.claimed": true,
  "task.status_changed": true,
  "task.self_checked": true,
  "task.submitted": true,
  "task.released": true,
  "task.lease_restored": true,
  "task.asked": true,
  "task.answered": false,
  "task.edited": false,
  "task.assigned": false,
  "task.forced": false,
  "task.change_attached": false,
  "task.criteria_marked": false,
  "task.checked": false,
  "task.verified": false,
  "task.merged": false,
  "task.reopened": false,
  "task.closed": false,
  "task.lease_lapsed": false,
  "task.reservation_ended": false,
  "task.escalated": false,
  "task.resumed": false,
  "task.ready": false,
};

function isHoldersWork(event: ChorusEvent): event is Extract<ChorusEvent, { subject: unknown }> {
  return event.type === "comment.added" ? event.report?.report !== undefined : IS_HOLDERS_WORK[event.type] === true;
}

function isSubmission(event: ChorusEvent): boolean {
  return event.type === "task.submitted" || (event.type === "task.status_changed" && event.to === "to_verify");
}

const shareTurn = prepared((db, { turnUuid, agentUuid }: Slots<{ turnUuid: string; agentUuid: string }>) =>
  db
    .selectFrom("turns")
    .innerJoin("conversations", "conversations.uuid", "turns.conversationUuid")
    .select(["status", "kind", sql<boolean>`job is not null`.as("hasWorkers")])
    .where("turns.uuid", "=", turnUuid)
    .where("agentUuid", "=", agentUuid)
    .forShare("turns"),
);

/** The turn's lock puts a call wholly before or wholly after the turn's end. An unknown turn is ignored. */
export const fence: Subscriber = {
  async begin({ db, caller: { uuid: agentUuid, turnUuid } }) {
    if (turnUuid) await shareTurn.later(db, { turnUuid, agentUuid });
  },

  async handle(context, events) {
    const { uuid: agentUuid, turnUuid } = context.caller;
    const work = events.filter(isHoldersWork);
    const turn = turnUuid && work.length > 0 && (await shareTurn.first(context.db, { turnUuid, agentUuid }));
    if (!turn) return;
    if (turn.status !== "running")
      throw refusal(
        "lease_lost",
        FOR_PROGRAMS,
        "The turn that you run in is over, and another may have taken its place. Stop working. Any report that you sent is saved as a late comment.",
      );
    if (turn.kind === "conversation" && turn.hasWorkers && work.some(isSubmission))
      throw conflict(
        FOR_PROGRAMS,
        "Under the daemon a conversation submits no task. End your turn: a worker then builds the task that you have claimed, in a worktree of its own.",
      );
    const kept = work.filter(({ type }) => type !== "task.released");
    await giveAttemptsTo(context, turnUuid, distinct(kept.map(({ subject }) => subject.uuid)));
    // The report renews a short lease in time, and its reply names a submission.
    await ring(context.db, { agentUuid, turnUuid });
  },
};
