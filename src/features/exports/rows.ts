import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { pick } from "../../contract/collections.ts";
import type {
  ExportedCriterion,
  ExportedLists,
  ExportedQuestion,
  ListName,
  PagedRecords,
} from "../../contract/project-export.ts";
import { isBlank } from "../../contract/text.ts";
import type { TargetType } from "../../contract/vocabulary.ts";
import { anyOf, sub } from "../../db/sql.ts";
import type { CriterionText, Db, Question } from "../../db/tables.ts";
import { withoutAddress } from "./addresses.ts";

/** Every field that an export holds is named here, so a new column stays on the server until someone adds it. */

/** The stored length of these columns, which PostgreSQL knows of a text without reading it. */
function bytesOf(...columns: string[]): RawBuilder<number> {
  const lengths = columns.map((column) => sql`coalesce(octet_length(${sql.ref(column)}::text), 0)`);
  return sql`(${sql.join(lengths, sql` + `)})`;
}

interface RecordSource<Row> {
  /** Of the row `record`. */
  bytes: Expression<number>;
  read(db: Db, uuids: string[]): Promise<Row[]>;
}

const thisRecord = sql.ref<string>("record.uuid");

const criteria = sub.selectFrom("criteria").where("criteria.taskUuid", "=", thisRecord);

const dependencies = sub
  .selectFrom("task_dependencies as edge")
  .innerJoin("tasks as other", "other.uuid", "edge.dependsOnUuid")
  .select("other.uuid")
  .where("edge.taskUuid", "=", thisRecord)
  .orderBy("other.seq");

const latestText = sub
  .selectFrom("document_versions as text")
  .where("text.documentUuid", "=", thisRecord)
  .where("text.version", "=", sql.ref<number>("record.version"));

export const RECORDS: { [Type in TargetType]: RecordSource<PagedRecords[Type]> } = {
  idea: {
    bytes: bytesOf("record.title", "record.content"),
    read: (db, uuids) =>
      db
        .selectFrom("ideas")
        .select(["uuid", "key", "title", "content", "status", "elaborationDepth as depth", "isContainer"])
        .select(["parentUuid", "createdAt"])
        .where("uuid", "=", anyOf(uuids))
        .orderBy("seq")
        .execute(),
  },
  proposal: {
    bytes: bytesOf("record.title", "record.description", "record.reviewNote"),
    read: (db, uuids) =>
      db
        .selectFrom("proposals")
        .select(["uuid", "title", "description", "status", "reviewNote", "inputType", "inputUuids", "createdAt"])
        .where("uuid", "=", anyOf(uuids))
        .orderBy("seq")
        .execute(),
  },
  document: {
    bytes: sql`${latestText.select(bytesOf("text.title", "text.content").as("bytes"))}`,
    read: (db, uuids) =>
      db
        .selectFrom("documents")
        .innerJoin("document_versions as text", "text.documentUuid", "documents.uuid")
        .select(["uuid", "type", "text.title", "text.content", "proposalUuid"])
        .select(sql<string | null>`case when "approvedIn" = "proposalUuid" then "draftUuid" end`.as("draftId"))
        .select("documents.createdAt")
        .whereRef("text.version", "=", "documents.version")
        .where("uuid", "=", anyOf(uuids))
        .orderBy("seq")
        .execute(),
  },
  task: {
    bytes: sql`${bytesOf("record.title", "record.description")} + ${criteria.select(
      sql`coalesce(sum(${bytesOf("criteria.description", "criteria.check")}), 0)::integer`.as("bytes"),
    )}`,
    async read(db, uuids) {
      const tasks = await db
        .selectFrom("tasks as record")
        .leftJoin("actors as assignee", "assignee.uuid", "record.assigneeUuid")
        .select(["record.uuid", "key", "title", "description", "status", "priority", "storyPoints"])
        .select([
          "proposalUuid",
          "fromApproval",
          jsonArrayFrom(criteria.select(["criteria.description", "required", "check"]).orderBy("sortOrder")).as(
            "criteria",
          ),
          sql<string[]>`array${dependencies}`.as("dependsOn"),
          "record.createdAt",
          "assignee.name as assignee",
        ])
        .where("record.uuid", "=", anyOf(uuids))
        .orderBy("record.seq")
        .execute();
      return tasks.map((task) => ({
        ...task,
        description: isBlank(task.description) ? null : task.description,
        assignee: task.assignee && withoutAddress(task.assignee),
      }));
    },
  },
};

interface ListSource<Row> {
  table: "elaboration_rounds" | "document_drafts" | "task_drafts" | "reference_links" | "comments";
  /** The column that names its record. */
  of: "ideaUuid" | "proposalUuid" | "targetUuid";
  /** Of the row `item`. */
  bytes: Expression<number>;
  /** Each record's items come oldest first. */
  read(db: Db, where: Expression<boolean>): Promise<(Row & { of: string })[]>;
}

function exportedCriterion({ description, required, check }: CriterionText): ExportedCriterion {
  return { description, required, check: check || null };
}

function exportedQuestion({ questionId, text, category, options, required, answer }: Question): ExportedQuestion {
  return {
    id: questionId,
    text,
    category,
    options: options.map(({ id, label, description }) => ({ id, label, description: description ?? null })),
    required,
    answer: answer && pick(answer, "selectedOptionId", "customText", "answeredAt"),
  };
}

export const LISTS: { [List in ListName]: ListSource<ExportedLists[List]> } = {
  rounds: {
    table: "elaboration_rounds",
    of: "ideaUuid",
    bytes: bytesOf("item.questions"),
    async read(db, where) {
      const rounds = await db
        .selectFrom("elaboration_rounds as item")
        .select((eb) => [
          "ideaUuid as of",
          "isAppended",
          eb("status", "=", "answered").$castTo<boolean>().as("isAnswered"),
        ])
        .select(["createdAt", "questions"])
        .where(where)
        .orderBy("seq")
        .execute();
      return rounds.map((round) => ({ ...round, questions: round.questions.map(exportedQuestion) }));
    },
  },
  documentDrafts: {
    table: "document_drafts",
    of: "proposalUuid",
    bytes: bytesOf("item.title", "item.content"),
    read: (db, where) =>
      db
        .selectFrom("document_drafts as item")
        .select(["proposalUuid as of", "uuid as id", "type", "title", "content"])
        .where(where)
        .orderBy("seq")
        .execute(),
  },
  taskDrafts: {
    table: "task_drafts",
    of: "proposalUuid",
    bytes: bytesOf("item.title", "item.description", "item.acceptanceCriteriaItems"),
    async read(db, where) {
      const drafts = await db
        .selectFrom("task_drafts as item")
        .select(["proposalUuid as of", "uuid as id", "title", "description", "priority", "storyPoints", "kind"])
        .select(["acceptanceCriteriaItems as criteria", "dependsOnDraftUuids as dependsOn"])
        .where(where)
        .orderBy("seq")
        .execute();
      return drafts.map((draft) => ({
        ...draft,
        criteria: draft.criteria.map(exportedCriterion),
        dependsOn: draft.dependsOn ?? [],
      }));
    },
  },
  references: {
    table: "reference_links",
    of: "targetUuid",
    bytes: bytesOf("item.url", "item.title", "item.notes"),
    read: (db, where) =>
      db
        .selectFrom("reference_links as item")
        .select(["targetUuid as of", "type", "url", "title", "notes"])
        .where(where)
        .orderBy("seq")
        .execute(),
  },
  comments: {
    table: "comments",
    of: "targetUuid",
    bytes: bytesOf("item.content"),
    async read(db, where) {
      const comments = await db
        .selectFrom("comments as item")
        .innerJoin("actors as author", "author.uuid", "item.authorUuid")
        .select([
          "targetUuid as of",
          sql<string>`coalesce("importedAuthor", author.name)`.as("author"),
          "item.createdAt",
          "content",
        ])
        .where(where)
        .orderBy("item.seq")
        .execute();
      return comments.map((comment) => ({ ...comment, author: withoutAddress(comment.author) }));
    },
  },
};
