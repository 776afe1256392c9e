import type { Context } from "../../core/operation.ts";
import { HOLDER, type Overdue, type Sweep } from "../../core/sweeping.ts";
import { now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { endAttempt, openAttemptOf } from "./attempts.ts";
import { changeTask } from "./change.ts";
import { type LockedTask, taskTarget } from "./locked-task.ts";
import { returnToQueue } from "./moves.ts";
import { announceIfReady } from "./ready.ts";

const GRACE_SECONDS = 60;

async function findOverdue(db: Db): Promise<Overdue[]> {
  const tasks = await db
    .selectFrom("tasks")
    .innerJoin("actors", "actors.uuid", "tasks.assigneeUuid")
    .select(["tasks.uuid as taskUuid", ...HOLDER])
    .where((eb) => eb("leaseEndsAt", "<=", now).or("reservedUntil", "<=", now))
    .execute();
  return tasks.map(({ taskUuid, ...holder }) => ({
    holder,
    judge: (context) => changeTask(context, taskUuid, (task) => expire(context, task)),
  }));
}

async function expire(context: Context, task: LockedTask): Promise<void> {
  const { caller, emit } = context;
  const deadline = task.leaseEndsAt ?? task.reservedUntil;
  if (!deadline || deadline > task.now || task.assigneeUuid !== caller.uuid) return;

  // Its worker has asked and gone, as it should.
  if (task.needsHuman === "question") return endAttempt(context, task, "handed_over");

  const subject = taskTarget(task);
  const attempt = openAttemptOf(task);
  emit(
    attempt
      ? { type: "task.lease_lapsed", subject, attempt: attempt.number }
      : { type: "task.reservation_ended", subject },
  );
  returnToQueue(context, task, "lapsed");
  if (!attempt) announceIfReady(context, [task]);
}

async function grantGrace(db: Db): Promise<void> {
  await db
    .updateTable("tasks")
    .set({ leaseEndsAt: secondsFromNow(GRACE_SECONDS) })
    .where("leaseEndsAt", "<=", now)
    .execute();
}

/** Returns to the queue each task whose lease or reservation has ended. */
export const leaseSweep: Sweep = { name: "sweep leases", intervalMs: 1000, findOverdue, grantGrace };
