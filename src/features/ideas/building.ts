import { type Expression, type SelectQueryBuilder, type SqlBool, sql } from "kysely";
import type { TaskTarget } from "../../contract/events.ts";
import { RESOLVED } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { literals, sub } from "../../db/sql.ts";
import { proposalsOn } from "./progress.ts";

/** What the work on a proposal's tasks means for its ideas. */

/** The ideas behind a proposal, or behind one of its tasks or documents. */
export function ideasBehind(entityUuid: Expression<string>) {
  // The aliases let `entityUuid` be a column of an outer query over either table.
  const ofTask = sub.selectFrom("tasks as member").select("member.proposalUuid").where("member.uuid", "=", entityUuid);
  const ofDocument = sub
    .selectFrom("documents as member")
    .select("member.proposalUuid")
    .where("member.uuid", "=", entityUuid);
  const proposal = sql<string>`coalesce(${ofTask}, ${ofDocument}, ${entityUuid})`;
  return sub
    .selectFrom("proposals")
    .innerJoin("ideas", (join) => join.on(sql<boolean>`ideas.uuid = any(proposals."inputUuids")`))
    .where("proposals.uuid", "=", proposal);
}

export function approvedTasksOf(ideaUuid: Expression<string>) {
  return proposalsOn(ideaUuid)
    .innerJoin("tasks", "tasks.proposalUuid", "proposals.uuid")
    .where("proposals.status", "=", "approved");
}

export function hasUnfinished<DB, TB extends keyof DB>(tasks: SelectQueryBuilder<DB, TB, object>): Expression<SqlBool> {
  return sub.exists(tasks.where(sql.ref("tasks.status"), "not in", literals(RESOLVED)));
}

/** Of a query over `tasks`: it finds none yet, or one that is not finished. */
export function isUnbuilt<DB, TB extends keyof DB>(tasks: SelectQueryBuilder<DB, TB, object>): Expression<SqlBool> {
  return sub.or([sub.not(sub.exists(tasks)), hasUnfinished(tasks)]);
}

function heldIdea(uuid: Expression<string>, agentUuid: Expression<string>) {
  return sub.selectFrom("ideas").where("ideas.uuid", "=", uuid).where("ideas.assigneeUuid", "=", agentUuid);
}

/** Whether the agent holds the idea, and the idea is not done: it has no tasks yet, or some task or proposal is open. */
export function isIdeaInHand(ideaUuid: Expression<string>, agentUuid: Expression<string>): Expression<SqlBool> {
  const undecided = proposalsOn(ideaUuid).where("proposals.status", "in", literals(["draft", "pending"]));
  return sub.and([
    sub.exists(heldIdea(ideaUuid, agentUuid)),
    sub.or([isUnbuilt(approvedTasksOf(ideaUuid)), sub.exists(undecided)]),
  ]);
}

/** Whether the agent holds the idea, and has asked more about it since it was elaborated. */
export function hasAskedFollowUp(ideaUuid: Expression<string>, agentUuid: Expression<string>): Expression<SqlBool> {
  const rounds = heldIdea(ideaUuid, agentUuid).innerJoin("elaboration_rounds as round", "round.ideaUuid", "ideas.uuid");
  return sub.exists(rounds.where(sql.ref<boolean>("round.isAppended")));
}

const lockIdeas = prepared((db, { taskUuid }: Slots<{ taskUuid: string }>) => {
  const locked = ideasBehind(taskUuid).select("ideas.uuid").orderBy("ideas.uuid").forNoKeyUpdate("ideas");
  return db.selectFrom(locked.as("locked")).selectAll();
});

/**
 * A call that may verify a task does this before it locks the task. The verifiers of an idea's last two tasks then
 * take turns, so that exactly one of them sees the idea completed.
 */
export function lockIdeasOfTask({ db }: Context, taskUuid: string): Promise<void> {
  return lockIdeas.later(db, { taskUuid });
}

const completedIdeas = prepared((db, { uuid }: Slots<{ uuid: string }>) => {
  const ideas = ideasBehind(uuid)
    .select(["ideas.uuid", "ideas.key", "ideas.title"])
    .where("proposals.status", "=", "approved");
  return db
    .selectFrom(ideas.as("idea"))
    .selectAll()
    .where(hasUnfinished(approvedTasksOf(sql.ref("idea.uuid"))), "=", false)
    .orderBy("uuid");
});

/** The idea, if any, whose last task the caller has just verified. */
export async function ideaCompletedBy(
  { db, emit }: Context,
  lastTask: TaskTarget,
): Promise<{ uuid: string; title: string } | undefined> {
  const ideas = lastTask.proposalUuid ? await completedIdeas.rows(db, lastTask) : [];
  for (const { uuid } of ideas) emit({ type: "idea.completed", ideaUuid: uuid, lastTask });
  return ideas[0];
}
