import { sql } from "kysely";
import type { Logger } from "pino";
import { ChorusError } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { write } from "../../core/transaction.ts";
import { type Chore, startChore } from "../../db/chore.ts";
import type { Database } from "../../db/database.ts";
import { now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { openAttemptOf } from "./attempts.ts";
import { changeTask, type LockedTask, taskTarget } from "./change.ts";
import { returnToQueue } from "./moves.ts";

const INTERVAL_MS = 1000;
const GRACE_SECONDS = 60;
/** A longer pause between two sweeps means that the database was away or the machine asleep. */
const OUTAGE_MS = 15_000;

/**
 * Returns to the queue each task whose lease or reservation has ended. Every replica does this, with no leader:
 * each task is judged again under its lock, so of two sweeps, or of a sweep and a renewal, one wins.
 */
export async function sweepLeases(db: Db): Promise<void> {
  const overdue = await db
    .selectFrom("tasks")
    .innerJoin("actors", "actors.uuid", "tasks.assigneeUuid")
    .select([
      "tasks.uuid as taskUuid",
      "actors.type",
      "actors.uuid",
      "actors.name",
      "actors.companyUuid",
      "actors.ownerUuid",
    ])
    .where((eb) => eb("leaseEndsAt", "<=", now).or("reservedUntil", "<=", now))
    .execute();

  const failures: unknown[] = [];
  for (const { taskUuid, ...holder } of overdue) {
    // The audit trail names the holder as the actor of its own lapse.
    const caller = { ...holder, permissions: [], isAdmin: false };
    await write({ db, caller }, (context) => changeTask(context, taskUuid, (task) => expire(context, task))).catch(
      (error) => {
        if (!(error instanceof ChorusError && error.code === "NOT_FOUND")) failures.push(error);
      },
    );
  }
  if (failures.length > 0) throw new AggregateError(failures, "Some overdue tasks could not be returned to the queue.");
}

function expire(context: Context, task: LockedTask): void {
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
      unprompted: true,
    });
  } else journal.log(subject, "reservation_ended");
  returnToQueue(context, task, "lapsed");
}

/** A worker could not renew its lease while no server answered, so it gets a minute to be heard. */
async function grantGrace(db: Db): Promise<void> {
  await db
    .updateTable("tasks")
    .set({ leaseEndsAt: secondsFromNow(GRACE_SECONDS) })
    .where("leaseEndsAt", "<=", now)
    .execute();
}

export function startLeaseSweeper({ db }: Database, log: Logger): Chore {
  let lastSweptAt = 0;
  return startChore("sweep leases", INTERVAL_MS, log, async () => {
    // A wait for the connection, as behind a backup, is an outage too.
    await sql`select 1`.execute(db);
    if (Date.now() - lastSweptAt > OUTAGE_MS) await grantGrace(db);
    await sweepLeases(db).catch((error) => {
      // One task that cannot be swept must not read as an outage, which would keep every other lease alive.
      if (!(error instanceof AggregateError)) throw error;
      log.error({ module: "sweeper", err: error }, error.message);
    });
    lastSweptAt = Date.now();
  });
}
