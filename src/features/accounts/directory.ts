import { z } from "zod";
import { effectivePermissions, type Permission } from "../../contract/permissions.ts";
import { quoted } from "../../contract/text.ts";
import type { Actor, ActorType } from "../../contract/vocabulary.ts";
import { found, invalid } from "../../core/errors.ts";
import { type Context, operation } from "../../core/operation.ts";

/** Who is in the company, and who of them can be given work. */

export const listActors = operation({
  route: "GET /actors",
  description: "Every user and agent of the company, removed ones too, so that a mention can show a present name.",
  permission: "people",
  effect: "read",
  input: z.object({}),
  run: async ({ db }) => ({
    actors: await db.selectFrom("actors").select(["type", "uuid", "name"]).orderBy("seq").execute(),
  }),
});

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
    throw invalid(
      { id: "agent_lacks_permission", name: member.name, permission: needed },
      `The agent ${quoted(member.name)} lacks ${needed}. Choose another, or ask its owner to grant that.`,
    );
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
