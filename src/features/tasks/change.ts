import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { found } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf, insertRows, isoTime, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import type { Policy } from "../../db/vocabulary.ts";
import { type Target, targetOf } from "../targets.ts";
import { recountDependentsOf } from "./edge-counts.ts";
import { isResolved } from "./machine.ts";

export type Attempt = Omit<RowOf<"attempts">, "companyUuid" | "taskUuid">;

/** A task under its row lock, which also guards its attempts, check-ins, criteria and rounds. */
export interface LockedTask extends RowOf<"tasks"> {
  /** Oldest first. */
  attempts: Attempt[];
  /** When each session that is checked in did so. */
  checkins: Map<string, string>;
  readonly policy: Policy;
  /** The database's clock, which all replicas share. */
  readonly now: string;
}

export const attemptsOfTask = (taskUuid: string) =>
  sub
    .selectFrom("attempts")
    .select(["number", "agentUuid", "sessionUuid", "sessionLeft", "leaseSeconds", "outcome", "statusAtEnd"])
    .select((eb) => [isoTime(eb.ref("startedAt")).as("startedAt"), isoTime(eb.ref("endedAt")).as("endedAt")])
    .where("attempts.taskUuid", "=", taskUuid)
    .orderBy("number");

export function taskTarget(task: LockedTask): Target {
  return targetOf("task", task);
}

export function secondsAfterNow(task: LockedTask, seconds: number): string {
  return new Date(Date.parse(task.now) + seconds * 1000).toISOString();
}

/**
 * The one way to change a task. It locks the task, lets `change` edit it in memory, and then stores what differs.
 * So the rules read as plain assignments, and what follows from a new status cannot be forgotten.
 */
export async function changeTask<Result>(
  context: Context,
  uuid: string,
  change: (task: LockedTask) => Result | Promise<Result>,
): Promise<Result> {
  const task = await lockTask(context, uuid);
  const before = structuredClone(task);
  const result = await change(task);
  if (isResolved(task.status) && task.status !== before.status) task.checkins.clear();
  await saveTask(context, before, task);
  if (isResolved(task.status) !== isResolved(before.status) && task.dependentCount > 0)
    await recountDependentsOf(context, uuid);
  return result;
}

async function lockTask({ db }: Context, uuid: string): Promise<LockedTask> {
  const task = found(
    await db.selectFrom("tasks").selectAll().where("uuid", "=", uuid).forNoKeyUpdate().executeTakeFirst(),
    "Task",
  );
  // A statement that waited for a lock sees other tables as they were before the wait, hence a second one.
  const { checkins, ...related } = await db
    .selectFrom("projects")
    .select(["policy", sql<string>`clock_timestamp()`.as("now"), jsonArrayFrom(attemptsOfTask(uuid)).as("attempts")])
    .select((eb) =>
      jsonArrayFrom(
        eb
          .selectFrom("checkins")
          .select(["sessionUuid", "checkinAt"])
          .where("taskUuid", "=", uuid)
          .where("checkoutAt", "is", null),
      ).as("checkins"),
    )
    .where("uuid", "=", task.projectUuid)
    .executeTakeFirstOrThrow();
  return {
    ...task,
    ...related,
    checkins: new Map(checkins.map(({ sessionUuid, checkinAt }) => [sessionUuid, checkinAt])),
  };
}

async function saveTask(context: Context, before: LockedTask, task: LockedTask): Promise<void> {
  const { attempts, checkins, ...columns } = task;
  const changed = Object.entries(columns).filter(
    ([name, value]) => !isDeepStrictEqual(value, before[name as keyof LockedTask]),
  );
  // A renewed lease is no news.
  const isNews = changed.some(([name]) => name !== "leaseEndsAt");
  if (changed.length > 0) {
    await context.db
      .updateTable("tasks")
      .set({ ...Object.fromEntries(changed), updatedAt: isNews ? task.now : undefined })
      .where("uuid", "=", task.uuid)
      .execute();
  }
  const changedAttempts = attempts.filter((attempt, index) => !isDeepStrictEqual(attempt, before.attempts[index]));
  if (changedAttempts.length > 0) await saveAttempts(context, task.uuid, changedAttempts);
  const checkinsChanged = !isDeepStrictEqual(checkins, before.checkins);
  if (checkinsChanged) await saveCheckins(context, before, task);
  if (isNews || checkinsChanged) context.journal.changed(taskTarget(task));
}

async function saveAttempts({ db }: Context, taskUuid: string, attempts: Attempt[]): Promise<void> {
  await insertRows(
    db,
    "attempts",
    attempts.map((attempt) => ({ ...attempt, taskUuid })),
  )
    .onConflict((existing) =>
      existing.columns(["taskUuid", "number"]).doUpdateSet((eb) => ({
        sessionUuid: eb.ref("excluded.sessionUuid"),
        sessionLeft: eb.ref("excluded.sessionLeft"),
        leaseSeconds: eb.ref("excluded.leaseSeconds"),
        outcome: eb.ref("excluded.outcome"),
        statusAtEnd: eb.ref("excluded.statusAtEnd"),
        endedAt: eb.ref("excluded.endedAt"),
      })),
    )
    .execute();
}

async function saveCheckins(
  { db }: Context,
  before: LockedTask,
  { uuid: taskUuid, checkins, now }: LockedTask,
): Promise<void> {
  const left = [...before.checkins.keys()].filter((sessionUuid) => !checkins.has(sessionUuid));
  if (left.length > 0) {
    await db
      .updateTable("checkins")
      .set({ checkoutAt: now })
      .where("taskUuid", "=", taskUuid)
      .where("sessionUuid", "=", anyOf(left))
      .execute();
  }
  for (const [sessionUuid, checkinAt] of checkins) {
    if (before.checkins.get(sessionUuid) === checkinAt) continue;
    await db
      .insertInto("checkins")
      .values({ sessionUuid, taskUuid, checkinAt })
      .onConflict((existing) =>
        existing.columns(["sessionUuid", "taskUuid"]).doUpdateSet({ checkinAt, checkoutAt: null }),
      )
      .execute();
  }
}
