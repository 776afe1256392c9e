import { z } from "zod";
import { uuidsOf } from "../../../contract/collections.ts";
import { MAX_SELECTED } from "../../../contract/delivery.ts";
import type { TaskTally } from "../../../contract/events.ts";
import { FOR_PROGRAMS, notFound } from "../../../core/errors.ts";
import { listOf, uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { ordererOfTask } from "../../tasks/queued.ts";
import { inListOrder, taskScope, tasksIn } from "../../tasks/reading.ts";
import { isAmong, isUnfinished } from "../../tasks/task-graph.ts";

/** A person's selection of a project's tasks. */

export const selectionInput = z.object({
  projectUuid: uuidOf("Project"),
  taskUuids: listOf(uuidOf("Task"), MAX_SELECTED).min(1),
});

export type Selection = z.output<typeof selectionInput>;

/** A task that has been deleted or moved since it was selected is left out, unless that leaves none. */
export async function selectedIn(context: Context, { projectUuid, taskUuids }: Selection): Promise<string[]> {
  const { tasks } = await tasksIn(context, { projectUuid });
  const known = await tasks.select("uuid").where(isAmong(taskUuids)).execute();
  if (known.length === 0) throw notFound("Task");
  if (known.length < new Set(taskUuids).size)
    context.warn(FOR_PROGRAMS, "Skipped those of taskUuids that name no task of this project.");
  return uuidsOf(known);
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
