import { type Expression, sql } from "kysely";
import { uuidsOf } from "../../core/collections.ts";
import type { Context } from "../../core/operation.ts";
import { developersOf } from "../../core/wakes.ts";
import { anyOf, countOf, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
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

type Recounted = Pick<RowOf<"tasks">, "uuid" | "status" | "assigneeUuid" | "blockerCount">;

/**
 * Counts afresh for tasks that the caller has locked. Of two racing changes, the later one
 * waits for that lock and then counts with both in view.
 */
export async function recountEdges({ db, journal }: Context, lockedUuids: readonly string[]): Promise<Recounted[]> {
  if (lockedUuids.length === 0) return [];
  const recounted = await db
    .updateTable("tasks")
    .set((eb) => ({
      blockerCount: countOf(unresolvedDependenciesOf(eb.ref("tasks.uuid"))),
      dependentCount: countOf(eb.selectFrom("task_dependencies").whereRef("dependsOnUuid", "=", "tasks.uuid")),
    }))
    .where("uuid", "=", anyOf(lockedUuids))
    .returning(["uuid", "projectUuid", "status", "assigneeUuid", "blockerCount"])
    .execute();
  for (const task of recounted) journal.changed({ type: "task", ...task });
  return recounted;
}

/** For a task that has become resolved, or is no longer. Wakes whoever waited for it. */
export async function recountDependentsOf(
  context: Context,
  blocker: Pick<Recounted, "uuid" | "status">,
): Promise<void> {
  const dependents = await lockedTasks(context)
    .where("uuid", "in", dependentsOf(sql.val(blocker.uuid)).select("other.uuid"))
    .execute();
  const freed = (await recountEdges(context, uuidsOf(dependents))).filter(({ blockerCount }) => blockerCount === 0);

  const wake = (uuid: string, to: (string | null)[]): void =>
    context.journal.wake({ action: "task_unblocked", subject: { type: "task", uuid }, to });
  for (const { uuid, status, assigneeUuid } of freed) if (status === "assigned") wake(uuid, [assigneeUuid]);
  // A verification wakes the idea's developer by itself.
  const open = blocker.status === "closed" && freed.find(({ status }) => status === "open");
  if (open) wake(open.uuid, await developersOf(context.db, open.uuid));
}
