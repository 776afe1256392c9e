import { sql } from "kysely";
import { distinct } from "../contract/collections.ts";
import { later } from "../db/sending.ts";
import { anyOf } from "../db/sql.ts";
import type { Db } from "../db/tables.ts";
import type { Caller } from "./caller.ts";
import { refusal } from "./errors.ts";
import { ring } from "./hosting.ts";
import type { Journal, LogEntry } from "./journal.ts";

/** What only a task's holder does. */
function isHoldersWork({ subject, action, value }: LogEntry): boolean {
  if (subject.type !== "task") return false;
  if (action === "assigned") return value?.attempt !== undefined;
  if (action === "comment_added") return value?.report !== undefined;
  return ["status_changed", "self_checked", "submitted", "lease_restored"].includes(action);
}

/**
 * Gives the attempts that a call worked under to the turn that it was made in, and refuses the call if that turn is
 * over. The turn's lock puts the call wholly before or wholly after its end. An unknown turn is ignored.
 */
export async function recordTurnWork(db: Db, { uuid: agentUuid, turnUuid }: Caller, journal: Journal): Promise<void> {
  if (!turnUuid) return;
  const tasks = distinct(journal.entries.filter(isHoldersWork).map(({ subject }) => subject.uuid));
  const releases = journal.entries.some(({ subject, action }) => subject.type === "task" && action === "released");
  if (tasks.length === 0 && !releases) return;

  const turn = await db
    .selectFrom("turns")
    .innerJoin("conversations", "conversations.uuid", "turns.conversationUuid")
    .select("status")
    .where("turns.uuid", "=", turnUuid)
    .where("agentUuid", "=", agentUuid)
    .forShare("turns")
    .executeTakeFirst();
  if (!turn) return;
  if (turn.status !== "running")
    throw refusal(
      "lease_lost",
      "The turn that you run in is over, and another may have taken its place. Stop working. Any report that you sent is saved as a late comment.",
    );

  const latestAttempts = db
    .selectFrom("attempts")
    .select((eb) => ["taskUuid", eb.fn.max("number").as("attempt"), sql`${turnUuid}::uuid`.as("turnUuid")])
    .where("taskUuid", "=", anyOf(tasks))
    .where("agentUuid", "=", agentUuid)
    .groupBy("taskUuid");
  await later(
    db,
    db
      .insertInto("turn_attempts")
      .columns(["taskUuid", "attempt", "turnUuid"])
      .expression(latestAttempts)
      .onConflict((existing) => existing.columns(["taskUuid", "attempt"]).doUpdateSet({ turnUuid })),
  );
  // The report renews a short lease in time, and its reply names a submission.
  await ring(db, { agentUuid, turnUuid });
}
