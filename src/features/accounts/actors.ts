import { type Expression, type Insertable, type RawBuilder, sql } from "kysely";
import { jsonObjectFrom } from "kysely/helpers/postgres";
import type { Actor } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { isoTime, sub } from "../../db/sql.ts";
import type { Db, Tables } from "../../db/tables.ts";

interface Assignee extends Actor {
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

export async function createActor(db: Db, actor: Insertable<Tables["actors"]>): Promise<string> {
  return (await db.insertInto("actors").values(actor).returning("uuid").executeTakeFirstOrThrow()).uuid;
}
