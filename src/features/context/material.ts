import { type Expression, sql } from "kysely";
import { jsonArrayFrom, jsonObjectFrom } from "kysely/helpers/postgres";
import { can } from "../../core/caller.ts";
import { found } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { preparedFor, type Slots } from "../../db/prepared.ts";
import { countOf, sub } from "../../db/sql.ts";
import { changesIn, editsColumn } from "../edits/since-approval.ts";
import { ideasBehind } from "../ideas/building.ts";
import { criteriaOf } from "../tasks/criteria.ts";
import { dependenciesOf } from "../tasks/edge-counts.ts";
import { openAttemptColumn } from "../tasks/present.ts";

export const MAX_CONTEXT_BYTES = 30_000;

const EARLIER_ATTEMPTS = 10;
const NEWEST_COMMENTS = 10;

const thisTask = sql.ref<string>("tasks.uuid");

/** The last report made under an attempt, a late one included. A person's reports have no attempt. */
function lastReport(taskUuid: Expression<string>, attempt: Expression<number | null>) {
  return sub
    .selectFrom("comments as report")
    .select("report.content")
    .where("report.targetUuid", "=", taskUuid)
    .where("report.kind", "!=", "comment")
    .where("report.attempt", "is not distinct from", attempt)
    .orderBy("report.seq", "desc")
    .limit(sql.lit(1));
}

function roundsOf(taskUuid: Expression<string>) {
  return sub.selectFrom("review_rounds as round").where("round.taskUuid", "=", taskUuid);
}

function latestRound(table: "tasks" | "other") {
  const taskUuid = sql.ref<string>(`${table}.uuid`);
  return jsonObjectFrom(
    roundsOf(taskUuid)
      .select([
        "round.attempt",
        "round.summary",
        "round.commit",
        "round.prUrl",
        "round.mergedCommit",
        sql<boolean>`round.diff is not null`.as("hasDiff"),
      ])
      .select((eb) =>
        lastReport(taskUuid, eb.ref("round.attempt")).where("report.kind", "=", "report").as("lastReport"),
      )
      .where("round.number", "=", sql.ref<number>(`${table}.round`)),
  );
}

/** A diff can be a megabyte, and is read only if it could fit. */
const shortDiff = roundsOf(thisTask)
  .select("round.diff")
  .where("round.outcome", "is", null)
  .where(sql<boolean>`octet_length(round.diff) < ${sql.lit(MAX_CONTEXT_BYTES)}`);

const lastFailedRound = jsonObjectFrom(
  roundsOf(thisTask)
    .select(["round.number", "round.reason", "round.criteria"])
    .select((eb) =>
      jsonArrayFrom(
        eb
          .selectFrom("comments")
          .select(["comments.uuid", "comments.content"])
          .whereRef("comments.targetUuid", "=", "round.taskUuid")
          .whereRef("comments.round", "=", "round.number")
          .where("comments.verdict", "=", "fail")
          .orderBy("comments.seq", "desc"),
      ).as("verdicts"),
    )
    .where((eb) => eb("round.failed", "=", true).or("round.outcome", "=", sql.lit("reopened")))
    .orderBy("round.number", "desc")
    .limit(sql.lit(1)),
);

const endedAttempts = jsonArrayFrom(
  sub
    .selectFrom("attempts")
    .select((eb) => [
      "attempts.number",
      "attempts.outcome",
      lastReport(thisTask, eb.ref("attempts.number")).as("report"),
    ])
    .where("attempts.taskUuid", "=", thisTask)
    .where("attempts.outcome", "is not", null)
    .orderBy("attempts.number", "desc")
    .limit(sql.lit(EARLIER_ATTEMPTS)),
);

const discussion = sub
  .selectFrom("comments")
  .where("comments.targetUuid", "=", thisTask)
  .where("comments.kind", "=", "comment");

const newestComments = jsonArrayFrom(
  discussion
    .innerJoin("actors as author", "author.uuid", "comments.authorUuid")
    .select(["comments.uuid", "comments.content"])
    // A stranger's words in a tracker must not pass for those of whoever imported them.
    .select(sql<string>`coalesce("importedAuthor" || ' (imported)', author.name)`.as("author"))
    .orderBy("comments.seq", "desc")
    .limit(sql.lit(NEWEST_COMMENTS)),
);

const upstream = jsonArrayFrom(
  dependenciesOf(thisTask)
    .select(["other.uuid", "other.key", "other.title", "other.status", latestRound("other").as("round")])
    .orderBy("other.seq"),
);

const proposalDocuments = sub
  .selectFrom("documents")
  .innerJoin("document_versions as text", (join) =>
    join.onRef("text.documentUuid", "=", "documents.uuid").onRef("text.version", "=", "documents.version"),
  )
  .select(["documents.uuid", "documents.title", "documents.type", "text.content"])
  .where("documents.proposalUuid", "=", sql.ref<string>("tasks.proposalUuid"))
  .orderBy("documents.seq");

const findings = jsonObjectFrom(
  roundsOf(thisTask).select(["round.build", "round.checks", "round.guarded"]).where("round.outcome", "is", null),
);

const answeredRounds = jsonArrayFrom(
  ideasBehind(sql.ref("tasks.proposalUuid"))
    .innerJoin("elaboration_rounds as asked", "asked.ideaUuid", "ideas.uuid")
    .select("asked.questions")
    .orderBy("asked.seq"),
);

const approvalNote = sub
  .selectFrom("proposals")
  .select("proposals.reviewNote")
  .where("proposals.uuid", "=", sql.ref<string>("tasks.proposalUuid"))
  .where("proposals.status", "=", sql.lit("approved"));

interface Extras {
  withDocuments: boolean;
  withChanges: boolean;
}

const materialOf = preparedFor((db, { uuid }: Slots<{ uuid: string }>, { withDocuments, withChanges }: Extras) =>
  db
    .selectFrom("tasks")
    .select([
      "uuid",
      "key",
      "projectUuid",
      "title",
      "status",
      "description",
      "round",
      "needsHuman",
      openAttemptColumn.as("attempt"),
    ])
    .select([criteriaOf(thisTask).as("criteria"), latestRound("tasks").as("submission"), lastFailedRound.as("failure")])
    .select([
      endedAttempts.as("attempts"),
      upstream.as("upstream"),
      shortDiff.as("shortDiff"),
      findings.as("findings"),
      answeredRounds.as("answeredRounds"),
      approvalNote.as("approvalNote"),
      newestComments.as("comments"),
      countOf(discussion).as("commentCount"),
    ])
    .select(jsonArrayFrom(proposalDocuments.where(sql.lit(withDocuments))).as("documents"))
    .$if(withChanges, (query) => query.select(editsColumn.as("edits")))
    .where("uuid", "=", uuid),
);

/** All that a task's context can be made from, in one statement, without what the caller may not read. */
export async function readMaterial({ db, caller }: Context, uuid: string, { withChanges = false } = {}) {
  const statement = materialOf({ withDocuments: can(caller, "document:read"), withChanges });
  const { edits, ...row } = found(await statement.first(db, { uuid }), "Task");
  const all = {
    ...row,
    changes: edits ? changesIn(edits, caller) : [],
    answeredRounds: can(caller, "idea:read") ? row.answeredRounds : [],
    approvalNote: can(caller, "proposal:read") ? row.approvalNote : null,
  };
  // An agent may hold task:write alone. Its claim then tells it of the task, and of nothing around it.
  return can(caller, "task:read")
    ? all
    : {
        ...all,
        failure: null,
        attempts: [],
        upstream: [],
        comments: [],
        commentCount: 0,
        shortDiff: null,
        findings: null,
      };
}

export type Material = Awaited<ReturnType<typeof readMaterial>>;
