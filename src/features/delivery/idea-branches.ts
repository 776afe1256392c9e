import { type Expression, type RawBuilder, type SqlBool, sql, type UpdateObject } from "kysely";
import { jsonObjectFrom } from "kysely/helpers/postgres";
import type { FinishedBranch, MergedRound } from "../../contract/delivery.ts";
import { branchNameFor, nameFor } from "../../contract/names.ts";
import { RESOLVED } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { anyOf, insertAll, sub } from "../../db/sql.ts";
import type { RowOf, Tables } from "../../db/tables.ts";
import { approvedTasksOf, hasUnfinished, ideasBehind } from "../ideas/building.ts";

export type IdeaBranch = RowOf<"idea_branches">;

/** The idea whose branch gets the work of a proposal or a task. Of a proposal's several ideas, it is the oldest. */
export function ideaToBuildOn(entityUuid: Expression<string>) {
  return ideasBehind(entityUuid).select("ideas.uuid").orderBy("ideas.seq").limit(1);
}

/** Finds the idea branch of a proposal or a task, or stores it. It gets its name once, whatever is renamed later. */
export async function ideaBranchFor({ db }: Context, entityUuid: string, projectUuid: string): Promise<IdeaBranch> {
  const idea = await db
    .selectFrom("ideas")
    .select(["uuid", "key", "title"])
    .where("uuid", "=", ideaToBuildOn(sql.val(entityUuid)))
    .executeTakeFirst();
  const stored = db
    .selectFrom("idea_branches")
    .selectAll()
    .where((eb) => eb.and({ projectUuid, subjectUuid: idea?.uuid ?? projectUuid }));
  const known = await stored.executeTakeFirst();
  if (known) return known;
  const project = await db
    .selectFrom("projects")
    .select("name")
    .where("uuid", "=", projectUuid)
    .executeTakeFirstOrThrow();
  const newName = idea ? branchNameFor("idea", idea) : `project-${nameFor(project.name, projectUuid)}`;
  // An idea that has moved has a new key, and its work may be on a branch that is named after the old one.
  const earlier = sub
    .selectFrom("idea_branches as earlier")
    .select("earlier.name")
    .where("earlier.ideaUuid", "=", idea?.uuid ?? null);
  const name = sql<string>`coalesce(${earlier.limit(1)}, ${newName})`;
  const row = db.insertInto("idea_branches").values({ projectUuid, ideaUuid: idea?.uuid, name });
  await later(
    db,
    row.onConflict((existing) => existing.doNothing()),
  );
  return stored.executeTakeFirstOrThrow();
}

/**
 * Forgets all that is known of a project's branches, but for the names of those that have not shipped. If the same
 * repository is linked again, their work is found there, whatever the key or the title has become.
 */
export async function forgetBranches({ db }: Context, projectUuid: string): Promise<void> {
  const forgotten = await db
    .deleteFrom("idea_branches")
    .where("projectUuid", "=", projectUuid)
    .returning(["ideaUuid", "name", "head", "shippedHead"])
    .execute();
  const unshipped = forgotten.filter(({ head, shippedHead }) => !head || head !== shippedHead);
  await insertAll(
    db,
    "idea_branches",
    unshipped.map(({ ideaUuid, name }) => ({ projectUuid, ideaUuid, name })),
  );
}

export function updateIdeaBranch(
  { db }: Context,
  uuid: string,
  change: UpdateObject<Tables, "idea_branches">,
): Promise<void> {
  return later(db, db.updateTable("idea_branches").set(change).where("uuid", "=", uuid));
}

const tasksOfBranch = sub.selectFrom("tasks").where("tasks.ideaBranchUuid", "=", sql.ref<string>("idea_branches.uuid"));

/**
 * A project's own branch gathers tasks that have nothing to do with each other. So one that has gone back to the queue
 * or needs a person does not keep the others from shipping, unless it was made to mend them.
 */
const holdsUpShipping = sql<boolean>`(idea_branches."ideaUuid" is not null or tasks.uuid = any("fixTaskUuids")
  or (tasks.status <> 'open' and tasks."needsHuman" is null))`;

/** For a query over `idea_branches`: some of its work has been merged, and nothing more is planned or in flight. */
export const isBuilt: Expression<SqlBool> = sub.and([
  sql<boolean>`idea_branches.head is not null`,
  sub.not(hasUnfinished(approvedTasksOf(sql.ref("idea_branches.ideaUuid")))),
  sub.not(hasUnfinished(tasksOfBranch.where(holdsUpShipping))),
]);

/** The same, and no task will come back to it. */
const isFinished = sub.and([isBuilt, sub.not(hasUnfinished(tasksOfBranch))]);

/** For a query over `idea_branches`: it has merged work that the base is not known to hold. */
export const isUnshipped: RawBuilder<boolean> = sql`(idea_branches.head is not null
  and idea_branches.head is distinct from "shippedHead")`;

/** The same, and no person has said that they do not want it. */
export const isToShip: RawBuilder<boolean> = sql`(${isUnshipped}
  and idea_branches.head is distinct from "setAsideHead")`;

/** Those of a clone's branches that no task or idea still needs. */
export async function finishedBranches({ db }: Context, clone: string, names: string[]): Promise<FinishedBranch[]> {
  const inClone = db
    .selectFrom("idea_branches")
    .innerJoin("projects", "projects.uuid", "idea_branches.projectUuid")
    .select(sql<string>`projects."baseBranch"`.as("base"))
    .where((eb) => eb("clone", "=", clone).or("clone", "is", null).or("isShared", "=", true));
  const ideas = await inClone
    .select("idea_branches.name")
    .where("idea_branches.name", "=", anyOf(names))
    .where(isFinished)
    .where(isUnshipped, "=", false)
    .execute();
  const tasks = await inClone
    .innerJoin("tasks", "tasks.ideaBranchUuid", "idea_branches.uuid")
    .select([sql<string>`tasks."branchName"`.as("name"), lastMergeOf(sql.ref("tasks.uuid")).as("merged")])
    .where("branchName", "=", anyOf(names))
    .where("tasks.status", "in", RESOLVED)
    .execute();
  return [...ideas.map((idea) => ({ ...idea, merged: null })), ...tasks];
}

/** The base holds the work of these branches and their clone has deleted them, so any clone may take the next task. */
export function releaseBranches({ db }: Context, clone: string, names: string[]): Promise<void> {
  const own = db.updateTable("idea_branches").where("clone", "=", clone).where("name", "=", anyOf(names));
  return later(db, own.where(isFinished).set({ clone: null }));
}

export function lastMergeOf(taskUuid: Expression<string>): RawBuilder<MergedRound | null> {
  return jsonObjectFrom(
    sub
      .selectFrom("review_rounds as merged")
      .select(["merged.commit as submitted", "merged.mergedCommit as commit"])
      .where("merged.taskUuid", "=", taskUuid)
      .where("merged.mergedCommit", "is not", null)
      .orderBy("merged.number", "desc")
      .limit(1)
      .$narrowType<MergedRound>(),
  );
}
