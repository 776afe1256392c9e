import type { Logger } from "pino";
import type { Context } from "../../core/operation.ts";
import { HOLDER, type Overdue, type Sweep, startSweeper } from "../../core/sweeping.ts";
import type { Chore } from "../../db/chore.ts";
import type { Database } from "../../db/database.ts";
import { now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { ideasBuiltBy } from "../ideas/building.ts";
import { openAttemptOf } from "./attempts.ts";
import { changeTask, type LockedTask, taskTarget } from "./change.ts";
import { returnToQueue } from "./moves.ts";
import { wakeForReady } from "./ready.ts";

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
  const { caller, journal } = context;
  const deadline = task.leaseEndsAt ?? task.reservedUntil;
  if (!deadline || deadline > task.now || task.assigneeUuid !== caller.uuid) return;

  const subject = taskTarget(task);
  const attempt = openAttemptOf(task);
  if (attempt) {
    journal.log(subject, "lease_lapsed", { attempt: attempt.number });
    journal.notify({
      kind: "task_lease_lapsed",
      subject,
      to: [task.createdBy],
      toOwnersOf: [caller.uuid],
      wakes: (await ideasBuiltBy(context, task.proposalUuid)).map((idea) => idea.assigneeUuid),
      unprompted: true,
    });
  } else journal.log(subject, "reservation_ended");
  returnToQueue(context, task, "lapsed");
  if (!attempt) await wakeForReady(context, [task]);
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

export function startLeaseSweeper({ db }: Database, log: Logger): Chore {
  return startSweeper(db, log, leaseSweep);
}
