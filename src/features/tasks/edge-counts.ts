import { type Expression, sql } from "kysely";
import { uuidsOf } from "../../contract/collections.ts";
import { RESOLVED } from "../../contract/vocabulary.ts";
import { touch } from "../../core/events.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf, countOf, sub } from "../../db/sql.ts";
import { taskTarget } from "./locked-task.ts";
import { announceIfReady, READINESS, type Readiness } from "./ready.ts";

/** Each task stores how many tasks block it and wait for it, so that finding ready work is an index lookup. */

export function dependenciesOf(taskUuid: Expression<string>) {
  return sub
    .selectFrom("task_dependencies as edge")
    .innerJoin("tasks as other", "other.uuid", "edge.dependsOnUuid")
    .where("edge.taskUuid", "=", taskUuid);
}

export function dependentsOf(taskUuid: Expression<string>) {
  return sub
    .selectFrom("task_dependencies as edge")
    .innerJoin("tasks as other", "other.uuid", "edge.taskUuid")
    .where("edge.dependsOnUuid", "=", taskUuid);
}

export function unresolvedDependenciesOf(taskUuid: Expression<string>) {
  return dependenciesOf(taskUuid).where("other.status", "not in", RESOLVED);
}

/** Locks in one order, so that two callers with overlapping sets cannot deadlock. */
export function lockedTasks({ db }: Context) {
  return db
    .selectFrom("tasks")
    .select(["uuid", "key", "title", "status", "projectUuid", "blockerCount"])
    .orderBy("uuid")
    .forNoKeyUpdate();
}

/**
 * Counts afresh for tasks that the caller has locked. Of two racing changes, the later one
 * waits for that lock and then counts with both in view.
 */
export async function recountEdges(context: Context, lockedUuids: readonly string[]): Promise<Readiness[]> {
  if (lockedUuids.length === 0) return [];
  const recounted = await context.db
    .updateTable("tasks")
    .set((eb) => ({
      blockerCount: countOf(unresolvedDependenciesOf(eb.ref("tasks.uuid"))),
      dependentCount: countOf(eb.selectFrom("task_dependencies").whereRef("dependsOnUuid", "=", "tasks.uuid")),
    }))
    .where("uuid", "=", anyOf(lockedUuids))
    .returning(READINESS)
    .execute();
  for (const task of recounted) touch(context, taskTarget(task));
  return recounted;
}

/** Recounts tasks that `lockedTasks` returned, and returns those that have fewer blockers than they had. */
export async function recountLocked(
  context: Context,
  locked: readonly Pick<Readiness, "uuid" | "blockerCount">[],
): Promise<Readiness[]> {
  const before = new Map(locked.map(({ uuid, blockerCount }) => [uuid, blockerCount]));
  const recounted = await recountEdges(context, uuidsOf(locked));
  return recounted.filter(({ uuid, blockerCount }) => blockerCount < (before.get(uuid) ?? 0));
}

/** For a task that has become resolved, or is no longer. */
export async function recountDependentsOf(context: Context, blocker: Readiness): Promise<void> {
  const dependents = await lockedTasks(context)
    .where("uuid", "in", dependentsOf(sql.val(blocker.uuid)).select("other.uuid"))
    .execute();
  const freedBy = { status: blocker.status, proposalUuid: blocker.proposalUuid };
  announceIfReady(context, await recountLocked(context, dependents), { freedBy });
}
