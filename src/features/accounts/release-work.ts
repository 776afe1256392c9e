import type { Context } from "../../core/operation.ts";
import { anyOf, now } from "../../db/sql.ts";
import { release } from "../ideas/lookup.ts";

/** Returns to the queue the ideas and tasks of actors who can no longer work on them. */
export async function releaseWorkOf(context: Context, actorUuids: string[]): Promise<void> {
  const { db } = context;
  const ideas = db.selectFrom("ideas").selectAll().where("assigneeUuid", "=", anyOf(actorUuids));
  for (const idea of await ideas.orderBy("uuid").forNoKeyUpdate().execute()) await release(context, idea);
  // Ending their leases and reservations now leaves the rest to the sweeper.
  await db
    .updateTable("tasks")
    .set((eb) => ({
      leaseEndsAt: eb.case().when("leaseEndsAt", "is not", null).then(now).end(),
      reservedUntil: eb.case().when("leaseEndsAt", "is", null).then(now).end(),
    }))
    .where("assigneeUuid", "=", anyOf(actorUuids))
    .where("status", "in", ["assigned", "in_progress"])
    .execute();
}
