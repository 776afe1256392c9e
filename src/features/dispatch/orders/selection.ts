import { type Expression, type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { uuidsOf } from "../../../contract/collections.ts";
import { MAX_SELECTED } from "../../../contract/delivery.ts";
import type { TaskTally } from "../../../contract/events.ts";
import { RESOLVED } from "../../../contract/vocabulary.ts";
import { FOR_PROGRAMS, notFound } from "../../../core/errors.ts";
import { listOf, uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { anyOf, literals, sub } from "../../../db/sql.ts";
import type { Db } from "../../../db/tables.ts";
import { ordererOfTask } from "../../tasks/queued.ts";
import { inListOrder, taskScope, tasksIn } from "../../tasks/reading.ts";

/** A person's selection of a project's tasks, and the tasks that hang together with it. */

export const selectionInput = z.object({
  projectUuid: uuidOf("Project"),
  taskUuids: listOf(uuidOf("Task"), MAX_SELECTED).min(1),
});

export type Selection = z.output<typeof selectionInput>;

/** For a query over `tasks`. */
export const isUnfinished: RawBuilder<boolean> = sql`tasks.status not in ${literals(RESOLVED)}`;

/** A task that has been deleted or moved since it was selected is left out, unless that leaves none. */
export async function selectedIn(context: Context, { projectUuid, taskUuids }: Selection): Promise<string[]> {
  const { tasks } = await tasksIn(context, { projectUuid });
  const known = await tasks.select("uuid").where("uuid", "=", anyOf(taskUuids)).execute();
  if (known.length === 0) throw notFound("Task");
  if (known.length < new Set(taskUuids).size)
    context.warn(FOR_PROGRAMS, "Skipped those of taskUuids that name no task of this project.");
  return uuidsOf(known);
}

/**
 * A query over the unfinished ones of these tasks, and over the unfinished tasks that they wait for (`upstream`), or
 * that wait for them, directly or through others.
 */
export function tasksAlong(db: Db, direction: "upstream" | "downstream", start: Expression<boolean>) {
  const [from, to] =
    direction === "upstream" ? (["taskUuid", "dependsOnUuid"] as const) : (["dependsOnUuid", "taskUuid"] as const);
  const unfinished = sub.selectFrom("tasks").select("tasks.uuid").where(isUnfinished);
  return db
    .withRecursive("reached", () =>
      unfinished
        .where(start)
        .union(
          db
            .selectFrom(sql<{ uuid: string }>`reached`.as("reached"))
            .innerJoin("task_dependencies as edge", `edge.${from}`, "reached.uuid")
            .innerJoin("tasks", "tasks.uuid", `edge.${to}`)
            .select("tasks.uuid")
            .where(isUnfinished),
        ),
    )
    .selectFrom("reached")
    .innerJoin("tasks", "tasks.uuid", "reached.uuid");
}

export function isAmong(uuids: string[]): RawBuilder<boolean> {
  return sql`tasks.uuid = ${anyOf(uuids)}`;
}

const KEYS_KEPT = 100;

export async function tallyOf({ db }: Context, uuids: string[]): Promise<TaskTally> {
  const first = await db
    .selectFrom("tasks")
    .select("key")
    .where(isAmong(uuids))
    .orderBy("seq")
    .limit(KEYS_KEPT)
    .execute();
  return { tasks: uuids.length, keys: first.map(({ key }) => key) };
}

export const listSelectableTasks = operation({
  route: "GET /projects/:projectUuid/tasks/selectable",
  description:
    "The uuid and status of each unfinished task, and who has pressed Start Development on it, in the order of the list.",
  permission: "people",
  effect: "read",
  input: z.object(taskScope),
  async run(context, scope) {
    const { tasks } = await tasksIn(context, scope);
    const unfinished = inListOrder(tasks)
      .select(["uuid", "status", ordererOfTask.as("orderedBy")])
      .where(isUnfinished);
    return { tasks: await unfinished.limit(MAX_SELECTED).execute() };
  },
});
