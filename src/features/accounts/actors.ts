import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonObjectFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import type { Actor } from "../../core/caller.ts";
import { found, invalid } from "../../core/errors.ts";
import { type Context, operation } from "../../core/operation.ts";
import { effectivePermissions, type Permission } from "../../core/permissions.ts";
import { quoted } from "../../core/text.ts";
import { isoTime, sub } from "../../db/sql.ts";
import type { ActorType } from "../../db/vocabulary.ts";

export interface Assignee extends Actor {
  assignedAt: string;
  assignedBy: Actor | null;
}

/** The Actor that a uuid column names, under its present name. */
export function actorOf<Uuid extends string | null>(uuid: Expression<Uuid>): RawBuilder<Actor | Extract<Uuid, null>> {
  const actor = sub.selectFrom("actors as actor").select(["actor.type", "actor.uuid", "actor.name"]);
  return sql`${jsonObjectFrom(actor.where("actor.uuid", "=", sql<string>`${uuid}`))}`;
}

export function assigneeOf(table: "ideas" | "tasks"): RawBuilder<Assignee | null> {
  const assignee = sub
    .selectFrom("actors as assignee")
    .select(["assignee.type", "assignee.uuid", "assignee.name"])
    .select(isoTime(sql.ref<string>(`${table}.assignedAt`)).as("assignedAt"))
    .select(actorOf(sql.ref<string | null>(`${table}.assignedBy`)).as("assignedBy"))
    .where("assignee.uuid", "=", sql.ref<string>(`${table}.assigneeUuid`));
  return jsonObjectFrom(assignee);
}

export async function nameOf({ db }: Context, uuid: string): Promise<string> {
  return (await db.selectFrom("actors").select("name").where("uuid", "=", uuid).executeTakeFirstOrThrow()).name;
}

function members({ db }: Context) {
  return db
    .selectFrom("actors")
    .leftJoin("agents", "agents.uuid", "actors.uuid")
    .leftJoin("actors as owner", "owner.uuid", "actors.ownerUuid")
    .select(["actors.type", "actors.uuid", "actors.name", "agents.roles", "agents.permissions"])
    .where("actors.removedAt", "is", null)
    .where("owner.removedAt", "is", null);
}

function holds(
  { type, roles, permissions }: { type: ActorType; roles: string[] | null; permissions: string[] | null },
  needed: Permission,
): boolean {
  return type === "user" || effectivePermissions(roles ?? [], permissions ?? []).includes(needed);
}

/** The user or agent to hand work to. An agent must hold the permission that the work takes. */
export async function findAssignable(
  context: Context,
  type: ActorType,
  uuid: string,
  needed: Permission,
): Promise<Actor> {
  const row = await members(context).where("actors.uuid", "=", uuid).where("actors.type", "=", type).executeTakeFirst();
  const member = found(row, type === "user" ? "User" : "Agent");
  if (!holds(member, needed)) {
    throw invalid(`The agent ${quoted(member.name)} lacks ${needed}. Choose another, or ask its owner to grant that.`);
  }
  return { type, uuid, name: member.name };
}

export const listAssignees = operation({
  route: "GET /assignees",
  description: "The people, and the agents with the needed permission, that an idea or a task can be assigned to.",
  permission: "people",
  effect: "read",
  input: z.object({ for: z.enum(["idea", "task"]) }),
  async run(context, input) {
    const rows = await members(context).orderBy("actors.name").execute();
    const assignable = rows.filter((row) => holds(row, `${input.for}:write`));
    return { assignees: assignable.map(({ type, uuid, name }): Actor => ({ type, uuid, name })) };
  },
});

export const getMe = operation({
  route: "GET /auth/me",
  description:
    "The caller: a signed-in person, or the agent whose key was sent. A stream resumed at its lastEventId misses no later change.",
  permission: null,
  effect: "read",
  input: z.object({}),
  async run({ db, caller: { type, uuid, name, isAdmin, permissions } }) {
    const account = await db
      .selectFrom("companies")
      .leftJoin("users", (join) => join.on("users.uuid", "=", uuid))
      .select(["companies.name as workspaceName", "users.email", "users.hasBuiltInPassword"])
      .select((eb) => eb.selectFrom("event_counters").select("position").as("lastEventId"))
      .executeTakeFirstOrThrow();
    return {
      type,
      uuid,
      name,
      isAdmin,
      permissions,
      ...account,
      lastEventId: String(account.lastEventId ?? 0),
      hasBuiltInPassword: account.hasBuiltInPassword ?? false,
    };
  },
});
