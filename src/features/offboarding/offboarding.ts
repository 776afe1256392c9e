import { sql } from "kysely";
import { z } from "zod";
import { conflict } from "../../core/errors.ts";
import { touch } from "../../core/events.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { anyOf, now } from "../../db/sql.ts";
import { agentChanged, requireOwnAgent } from "../accounts/agents.ts";
import { endAccess, readMember } from "../accounts/members.ts";
import { dropInvitationsOf, requireAdmin } from "../accounts/membership.ts";
import { release } from "../ideas/lookup.ts";
import { mayEnd, requireMayEnd } from "../tasks/work-under-way.ts";

/** Returns to the queue the ideas and tasks of actors who can no longer work on them. */
async function releaseWorkOf(context: Context, actorUuids: string[], agreed: string[] | undefined): Promise<void> {
  const { db } = context;
  const ideas = db.selectFrom("ideas").selectAll().where("assigneeUuid", "=", anyOf(actorUuids));
  for (const idea of await ideas.orderBy("uuid").forNoKeyUpdate().execute()) await release(context, idea);
  await requireMayEnd(context, sql`tasks."assigneeUuid" = ${anyOf(actorUuids)} and "leaseEndsAt" is not null`, agreed);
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

export const deleteAgent = operation({
  route: "DELETE /agents/:agentUuid",
  description:
    "Remove your agent. Its keys stop working, its ideas and tasks return to the queue, and its history stays.",
  permission: "people",
  effect: "destroy",
  input: z.object({ agentUuid: uuidOf("Agent"), mayEnd }),
  async run(context, { agentUuid: uuid, mayEnd }) {
    await requireOwnAgent(context, uuid);
    await context.db.updateTable("actors").set({ removedAt: now }).where("uuid", "=", uuid).execute();
    await releaseWorkOf(context, [uuid], mayEnd);
    context.emit({ type: "agent.access_revoked", agentUuid: uuid });
    agentChanged(context, uuid, "deleted");
    return { uuid };
  },
});

export const disableMember = operation({
  route: "POST /members/:userUuid/disable",
  description:
    "For the company's admin. Ends the member's sessions, revokes their agents' keys, deletes their webhooks, and returns their and their agents' work to the queue. Their history stays.",
  permission: "people",
  effect: "destroy",
  input: z.object({ userUuid: uuidOf("User"), mayEnd }),
  async run(context, { userUuid: uuid, mayEnd }) {
    requireAdmin(context);
    await lockStructure(context);
    const member = await readMember(context, uuid);
    if (uuid === context.caller.uuid)
      throw conflict({ id: "disabling_oneself" }, "You cannot disable yourself. Ask another admin.");
    if (member.isDefault)
      throw conflict(
        { id: "disabling_default_user" },
        "The default user is the operator's way in, and cannot be disabled. Reset the password instead.",
      );
    if (member.disabledAt) return member;

    await context.db.updateTable("actors").set({ removedAt: now }).where("uuid", "=", uuid).execute();
    await dropInvitationsOf(context.db, member);
    await context.db.deleteFrom("webhooks").where("userUuid", "=", uuid).execute();
    await releaseWorkOf(context, [uuid, ...(await endAccess(context, uuid))], mayEnd);
    const orders = context.db.deleteFrom("build_orders").where("orderedBy", "=", uuid).returning("projectUuid");
    for (const { projectUuid } of await orders.execute())
      touch(context, { type: "project", uuid: projectUuid, projectUuid });
    return readMember(context, uuid);
  },
});
