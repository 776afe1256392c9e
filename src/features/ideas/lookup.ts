import type { Updateable } from "kysely";
import { quoted } from "../../contract/text.ts";
import { actsAsAssignee } from "../../core/caller.ts";
import { ChorusError, FOR_PROGRAMS, findOne } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";
import { now } from "../../db/sql.ts";
import type { RowOf, Tables } from "../../db/tables.ts";
import { targetOf } from "../targets.ts";
import { ideaMachine } from "./machine.ts";

export type IdeaRow = RowOf<"ideas">;

export const ideaUuid = uuidOf("Idea");

export function lockIdea({ db }: Context, uuid: string): Promise<IdeaRow> {
  return findOne(db.selectFrom("ideas").selectAll().where("uuid", "=", uuid).forNoKeyUpdate(), "Idea");
}

export function updateIdea({ db }: Context, uuid: string, fields: Updateable<Tables["ideas"]>): Promise<IdeaRow> {
  return db
    .updateTable("ideas")
    .set({ ...fields, updatedAt: now })
    .where("uuid", "=", uuid)
    .returningAll()
    .executeTakeFirstOrThrow();
}

/** Takes a locked idea from its assignee. A finished elaboration stands; an unfinished one starts over. */
export async function release(context: Context, idea: IdeaRow): Promise<IdeaRow> {
  const status = ideaMachine.after("release", idea);
  const restarted = idea.status === "elaborated" ? {} : { status, elaborationStatus: null, elaborationDepth: null };
  context.emit({ type: "idea.released", subject: targetOf("idea", idea) });
  return updateIdea(context, idea.uuid, { assigneeUuid: null, assignedAt: null, assignedBy: null, ...restarted });
}

export function requireIdeaAssignee({ caller }: Context, idea: Pick<IdeaRow, "title" | "assigneeUuid">): void {
  if (actsAsAssignee(caller, idea)) return;
  const remedy = idea.assigneeUuid
    ? "Someone else holds it; comment on it instead."
    : "Claim it first with chorus_claim_idea.";
  throw new ChorusError(
    idea.assigneeUuid ? "FORBIDDEN" : "NOT_CLAIMED",
    FOR_PROGRAMS,
    `Only the assignee of the idea ${quoted(idea.title)} can do this. ${remedy}`,
  );
}

/** The idea's assignee, if that is an agent. */
export async function assignedAgent({ db }: Context, { assigneeUuid }: IdeaRow): Promise<string | undefined> {
  return (await db.selectFrom("agents").select("uuid").where("uuid", "=", assigneeUuid).executeTakeFirst())?.uuid;
}

/** The idea and all below it. */
export async function familyOf({ db }: Context, uuid: string): Promise<string[]> {
  const family = await db
    .withRecursive("family", (cte) =>
      cte
        .selectFrom("ideas")
        .select("uuid")
        .where("uuid", "=", uuid)
        .union((next) =>
          next.selectFrom("ideas as child").innerJoin("family", "family.uuid", "child.parentUuid").select("child.uuid"),
        ),
    )
    .selectFrom("family")
    .select("uuid")
    .execute();
  return family.map((idea) => idea.uuid);
}
