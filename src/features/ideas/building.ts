import { type Expression, sql } from "kysely";
import { RESOLVED } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { literals } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { proposalsOn } from "./progress.ts";

/** What the work on a proposal's tasks means for its ideas. */

interface BuiltIdea {
  assigneeUuid: string | null;
  /** Its assignee, if that is an agent that was asked to develop it. */
  developerUuid: string | null;
}

function ideasOf(db: Db, proposalUuid: Expression<string>) {
  return db
    .selectFrom("ideas")
    .innerJoin("proposals", (join) => join.on(sql<boolean>`ideas.uuid = any(proposals."inputUuids")`))
    .select((eb) =>
      eb
        .selectFrom("conversations")
        .select("agentUuid")
        .whereRef("agentUuid", "=", "ideas.assigneeUuid")
        .whereRef("entityUuid", "=", "ideas.uuid")
        .where("mandate", "is not", null)
        .as("developerUuid"),
    )
    .where("proposals.uuid", "=", proposalUuid);
}

export async function ideasBuiltBy({ db }: Context, proposalUuid: string | null): Promise<BuiltIdea[]> {
  return proposalUuid ? ideasOf(db, sql.val(proposalUuid)).select("ideas.assigneeUuid").execute() : [];
}

const lockIdeasOf = prepared((db, { proposalUuid }: Slots<{ proposalUuid: string }>) =>
  ideasOf(db, proposalUuid)
    .select(["ideas.uuid", "ideas.title"])
    .where("proposals.status", "=", "approved")
    .orderBy("ideas.uuid")
    .forNoKeyUpdate("ideas"),
);

const unfinishedTaskOf = prepared((db, { uuid }: Slots<{ uuid: string }>) =>
  db
    .selectFrom("tasks")
    .select("uuid")
    .where("proposalUuid", "in", proposalsOn(uuid).select("proposals.uuid").where("proposals.status", "=", "approved"))
    .where("status", "not in", literals(RESOLVED))
    .limit(1),
);

/**
 * The idea, if any, whose last task the caller has just verified. Its lock makes the verifiers of
 * the last two tasks take turns, so that exactly one of them sees the idea completed.
 * An agent that was asked to develop the idea is woken when this may leave it something to do, whoever built the task.
 */
export async function ideaCompletedBy(
  { db, journal }: Context,
  proposalUuid: string,
  task: { uuid: string; dependentCount: number },
): Promise<{ uuid: string; title: string } | undefined> {
  let completed: { uuid: string; title: string } | undefined;
  for (const { developerUuid, ...idea } of await lockIdeasOf.rows(db, { proposalUuid })) {
    const isComplete = !(await unfinishedTaskOf.first(db, idea));
    if (isComplete) completed ??= idea;
    if (isComplete || task.dependentCount > 0)
      journal.wake({ action: "task_verified", subject: { type: "task", uuid: task.uuid }, to: [developerUuid] });
  }
  return completed;
}
