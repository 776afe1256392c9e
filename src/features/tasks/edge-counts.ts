import { type Expression, sql } from "kysely";
import { uuidsOf } from "../../core/collections.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf, countOf, sub } from "../../db/sql.ts";
import { RESOLVED } from "../../db/vocabulary.ts";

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
  return db.selectFrom("tasks").select(["uuid", "title", "status", "projectUuid"]).orderBy("uuid").forNoKeyUpdate();
}

/**
 * Counts afresh for tasks that the caller has locked. Of two racing changes, the later one
 * waits for that lock and then counts with both in view.
 */
export async function recountEdges({ db, journal }: Context, lockedUuids: readonly string[]): Promise<void> {
  if (lockedUuids.length === 0) return;
  const recounted = await db
    .updateTable("tasks")
    .set((eb) => ({
      blockerCount: countOf(unresolvedDependenciesOf(eb.ref("tasks.uuid"))),
      dependentCount: countOf(eb.selectFrom("task_dependencies").whereRef("dependsOnUuid", "=", "tasks.uuid")),
    }))
    .where("uuid", "=", anyOf(lockedUuids))
    .returning(["uuid", "projectUuid"])
    .execute();
  for (const task of recounted) journal.changed({ type: "task", ...task });
}

export async function recountDependentsOf(context: Context, taskUuid: string): Promise<void> {
  const dependents = await lockedTasks(context)
    .where("uuid", "in", dependentsOf(sql.val(taskUuid)).select("other.uuid"))
    .execute();
  await recountEdges(context, uuidsOf(dependents));
}
