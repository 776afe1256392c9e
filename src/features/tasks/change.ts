import { sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { found } from "../../core/errors.ts";
import { touch } from "../../core/events.ts";
import type { Context } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { isoTime, sub } from "../../db/sql.ts";
import { recountDependentsOf } from "./edge-counts.ts";
import { type LockedTask, taskTarget } from "./locked-task.ts";
import { isResolved } from "./machine.ts";
import { saveTask } from "./saving.ts";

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
  const before = copyOf(task);
  const result = await change(task);
  if (isResolved(task.status) && task.status !== before.status) task.checkins.clear();
  if (await saveTask(context.db, before, task)) touch(context, taskTarget(task));
  if (isResolved(task.status) !== isResolved(before.status) && task.dependentCount > 0)
    await recountDependentsOf(context, task);
  return result;
}

function copyOf(task: LockedTask): LockedTask {
  const attempts = task.attempts.map((attempt) => ({ ...attempt }));
  return { ...task, attempts, checkins: new Map(task.checkins), releasedBy: [...task.releasedBy] };
}

const lock = prepared((db, { uuid }: Slots<{ uuid: string }>) =>
  db.selectFrom("tasks").select("uuid").where("uuid", "=", uuid).forNoKeyUpdate(),
);

const attemptsOfTask = sub
  .selectFrom("attempts")
  .select(["number", "agentUuid", "sessionUuid", "sessionLeft", "leaseSeconds", "outcome", "statusAtEnd"])
  .select((eb) => [isoTime(eb.ref("startedAt")).as("startedAt"), isoTime(eb.ref("endedAt")).as("endedAt")])
  .where("attempts.taskUuid", "=", sql.ref<string>("tasks.uuid"))
  .orderBy("number");

const checkinsOfTask = sub
  .selectFrom("checkins")
  .select(["sessionUuid", "checkinAt"])
  .where("checkins.taskUuid", "=", sql.ref<string>("tasks.uuid"))
  .where("checkoutAt", "is", null);

const readLocked = prepared((db, { uuid }: Slots<{ uuid: string }>) =>
  db
    .selectFrom("tasks")
    .innerJoin("projects", "projects.uuid", "tasks.projectUuid")
    .selectAll("tasks")
    .select(["policy", "repositoryUuid", sql<string>`clock_timestamp()`.as("now")])
    .select([jsonArrayFrom(attemptsOfTask).as("attempts"), jsonArrayFrom(checkinsOfTask).as("checkins")])
    .where("tasks.uuid", "=", uuid),
);

async function lockTask({ db }: Context, uuid: string): Promise<LockedTask> {
  // A statement that waited for a lock sees other tables as they were before the wait, hence a second one.
  await lock.later(db, { uuid });
  const { checkins, ...task } = found(await readLocked.first(db, { uuid }), "Task");
  return { ...task, checkins: new Map(checkins.map(({ sessionUuid, checkinAt }) => [sessionUuid, checkinAt])) };
}
