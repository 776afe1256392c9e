import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom, jsonObjectFrom } from "kysely/helpers/postgres";
import { unlessEmpty } from "../../contract/collections.ts";
import { describeCall, type Omission } from "../../contract/replies.ts";
import { quoted } from "../../contract/text.ts";
import type { TaskStatus } from "../../contract/vocabulary.ts";
import { findOne, found } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { isoTime, sub } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { criteriaOf } from "./criteria.ts";
import { dependenciesOf, dependentsOf } from "./edge-counts.ts";
import { isResolved } from "./machine.ts";

interface TaskLink {
  uuid: string;
  key: string;
  title: string;
  status: TaskStatus;
}

export interface OpenAttempt {
  number: number;
  agentUuid: string;
  sessionUuid: string | null;
  leaseEndsAt: string;
}

export function linksTo(others: ReturnType<typeof dependenciesOf>): RawBuilder<TaskLink[]> {
  return jsonArrayFrom(others.select(["other.uuid", "other.key", "other.title", "other.status"]).orderBy("other.seq"));
}

/** For a query over `tasks`. */
export const openAttemptColumn: RawBuilder<OpenAttempt | null> = jsonObjectFrom(
  sub
    .selectFrom("attempts")
    .select([
      "number",
      "agentUuid",
      sql<string | null>`case when not "sessionLeft" then "sessionUuid" end`.as("sessionUuid"),
    ])
    .select(isoTime(sql.ref<string>("tasks.leaseEndsAt")).as("leaseEndsAt"))
    .where("attempts.taskUuid", "=", sql.ref<string>("tasks.uuid"))
    .where("outcome", "is", null),
);

const latestRound = sub
  .selectFrom("review_rounds as round")
  .where("round.taskUuid", "=", sql.ref<string>("tasks.uuid"))
  .where("round.number", "=", sql.ref<number>("tasks.round"));

/** For a query over `tasks`: how the checks of its latest round went. Null until some have run. */
export const checkCountsColumn: RawBuilder<{ passed: number; total: number } | null> = jsonObjectFrom(
  latestRound
    .select([
      sql<number>`jsonb_array_length(jsonb_path_query_array(round.checks::jsonb, '$[*] ? (@.status == "passed")'))`.as(
        "passed",
      ),
      sql<number>`json_array_length(round.checks)`.as("total"),
    ])
    .where(sql<boolean>`json_array_length(round.checks) > 0`),
);

/** For a query over `tasks`: the commit on the idea branch that holds its latest round. */
export const mergedCommitColumn = latestRound.select("round.mergedCommit");

/** For a query over `tasks`: an import brought it as done, so nobody has verified it here. */
export const importedDoneColumn = sql<boolean>`(tasks.status = 'done' and tasks.round = 0 and tasks."importedFrom" is not null)`;

/** For a query over `tasks`: it was verified in a project that has a repository, and its code is on no idea branch. */
export const notMergedColumn = sql<boolean>`(tasks.status = 'done' and not ${importedDoneColumn} and ${mergedCommitColumn} is null and exists ${sub
  .selectFrom("projects")
  .where("projects.uuid", "=", sql.ref<string>("tasks.projectUuid"))
  .where("projects.repositoryUuid", "is not", null)})`;

const thisTask: Expression<string> = sql.ref("tasks.uuid");

/** Nothing limits how many tasks wait for one, and in a backlog thousands may. */
const DEPENDENTS_LISTED = 100;
const DEPENDENTS_IN_HINT = 10;

/** What every full reading of a task shares. */
export function tasksInFull(db: Db) {
  return db
    .selectFrom("tasks")
    .select(["uuid", "key", "title", "description", "status", openAttemptColumn.as("attempt"), "round", "needsHuman"])
    .select(criteriaOf(thisTask).as("acceptanceCriteriaItems"))
    .select(linksTo(dependenciesOf(thisTask)).as("dependsOn"))
    .select(linksTo(dependentsOf(thisTask).limit(sql.lit(DEPENDENTS_LISTED))).as("dependedBy"))
    .select(sql<number>`greatest(0, "dependentCount" - ${sql.lit(DEPENDENTS_LISTED)})`.as("moreDependedBy"));
}

/** Names the dependents that follow those which were listed from `offset` on. */
export function omittedDependents(taskUuid: string, more: number, offset = 0): Omission[] | undefined {
  if (more === 0) return undefined;
  const call = describeCall("chorus_get_task", { taskUuid, dependentsOffset: offset + DEPENDENTS_LISTED });
  return [{ what: `${more} more tasks of dependedBy`, call }];
}

export async function readDependents({ db }: Context, uuid: string, offset: number) {
  const query = db
    .selectFrom("tasks")
    .select(linksTo(dependentsOf(thisTask).limit(DEPENDENTS_LISTED).offset(offset)).as("dependedBy"))
    .select("dependentCount")
    .where("uuid", "=", uuid);
  const { dependedBy, dependentCount } = await findOne(query, "Task");
  return { dependedBy, moreDependedBy: Math.max(0, dependentCount - offset - DEPENDENTS_LISTED) };
}

const briefOf = prepared((db, { uuid }: Slots<{ uuid: string }>) => tasksInFull(db).where("uuid", "=", uuid));

/** What a claim or an assignment answers with. */
export async function readBrief({ db }: Context, uuid: string) {
  const task = found(await briefOf.first(db, { uuid }), "Task");
  const unfinished = (links: TaskLink[]): string[] =>
    links.flatMap(({ key, title, status }) => (isResolved(status) ? [] : `${key} ${quoted(title)} (${status})`));
  const blockers = unfinished(task.dependsOn).join(", ");
  const dependents = unfinished(task.dependedBy);
  const waiting = dependents.slice(0, DEPENDENTS_IN_HINT).join(", ");
  const others = dependents.length > DEPENDENTS_IN_HINT ? ", and more" : "";
  const hints = [
    blockers && `BLOCKED: this cannot start until these are done or closed: ${blockers}.`,
    waiting && `These tasks wait for this one: ${waiting}${others}.`,
  ];
  return {
    ...task,
    acceptanceCriteriaItems: unlessEmpty(task.acceptanceCriteriaItems),
    dependsOn: unlessEmpty(task.dependsOn),
    dependedBy: unlessEmpty(task.dependedBy),
    moreDependedBy: task.moreDependedBy || undefined,
    _hints: unlessEmpty(hints.filter(Boolean)),
    omitted: omittedDependents(uuid, task.moreDependedBy),
  };
}
