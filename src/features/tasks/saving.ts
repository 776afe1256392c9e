import { isDeepStrictEqual } from "node:util";
import { prepared, preparedFor, type Slots } from "../../db/prepared.ts";
import { anyOf, insertRecords, json, type Records } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import type { Attempt, LockedTask } from "./locked-task.ts";

const updateColumns = preparedFor((db, task: Slots<LockedTask>, columns: (keyof LockedTask)[]) =>
  db
    .updateTable("tasks")
    .set(Object.fromEntries(columns.map((name) => [name, task[name]])))
    .where("uuid", "=", task.uuid),
);

const CHANGING = ["sessionUuid", "sessionLeft", "leaseSeconds", "outcome", "statusAtEnd", "endedAt"] as const;

const upsertAttempts = prepared((db, { rows }: Slots<{ rows: Records<Attempt & { taskUuid: string }> }>) =>
  insertRecords(db, "attempts", ["taskUuid", "number", "agentUuid", "startedAt", ...CHANGING], rows).onConflict(
    (existing) =>
      existing
        .columns(["taskUuid", "number"])
        .doUpdateSet((eb) => Object.fromEntries(CHANGING.map((name) => [name, eb.ref(`excluded.${name}`)]))),
  ),
);

const checkOut = prepared((db, { taskUuid, left, now }: Slots<{ taskUuid: string; left: string[]; now: string }>) =>
  db
    .updateTable("checkins")
    .set({ checkoutAt: now })
    .where("taskUuid", "=", taskUuid)
    .where("sessionUuid", "=", anyOf(left)),
);

const checkIn = prepared(
  (db, { sessionUuid, taskUuid, checkinAt }: Slots<Record<"sessionUuid" | "taskUuid" | "checkinAt", string>>) =>
    db
      .insertInto("checkins")
      .values({ sessionUuid, taskUuid, checkinAt })
      .onConflict((existing) =>
        existing.columns(["sessionUuid", "taskUuid"]).doUpdateSet({ checkinAt, checkoutAt: null }),
      ),
);

/** Stores what differs, and returns whether it is news, which a renewed lease is not. */
export async function saveTask(db: Db, before: LockedTask, task: LockedTask): Promise<boolean> {
  const { attempts, checkins, ...row } = task;
  const taskUuid = task.uuid;

  const columns = (Object.keys(row) as (keyof typeof row)[]).filter(
    (name) => !isDeepStrictEqual(row[name], before[name]),
  );
  const isNews = columns.some((name) => name !== "leaseEndsAt");
  if (isNews) columns.push("updatedAt");
  if (columns.length > 0) await updateColumns(columns).later(db, { ...task, updatedAt: task.now });

  const changed = attempts.filter((attempt, index) => !isDeepStrictEqual(attempt, before.attempts[index]));
  if (changed.length > 0) await upsertAttempts.later(db, { rows: json(changed.map((one) => ({ ...one, taskUuid }))) });

  const left = [...before.checkins.keys()].filter((sessionUuid) => !checkins.has(sessionUuid));
  if (left.length > 0) await checkOut.later(db, { taskUuid, left, now: task.now });
  const arrived = [...checkins].filter(([sessionUuid, checkinAt]) => before.checkins.get(sessionUuid) !== checkinAt);
  for (const [sessionUuid, checkinAt] of arrived) await checkIn.later(db, { sessionUuid, taskUuid, checkinAt });

  return isNews || left.length + arrived.length > 0;
}
