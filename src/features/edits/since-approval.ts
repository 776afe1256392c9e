import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom, jsonBuildObject } from "kysely/helpers/postgres";
import { type Caller, can } from "../../core/caller.ts";
import { sub } from "../../db/sql.ts";
import type { CriterionText } from "../../db/tables.ts";
import { type EditedField, fieldsEditedSince, type IdeaText, type TaskText } from "./earlier-text.ts";

/** What has changed in a task's goal since it was approved or, if it had no proposal, created. */

const thisTask = sql.ref<string>("tasks.uuid");
const thisProposal = sql.ref<string>("tasks.proposalUuid");
const approvedAt = sql.ref<string>("tasks.createdAt");

function criteriaTextOf(taskUuid: Expression<string>): RawBuilder<CriterionText[]> {
  return jsonArrayFrom(
    sub
      .selectFrom("criteria")
      .select(["criteria.description", "required", "check"])
      .where("criteria.taskUuid", "=", taskUuid)
      .orderBy("sortOrder"),
  );
}

/** For a query over `tasks`: its present text, and the edits that led there. */
export const taskTextColumns = {
  text: jsonBuildObject({
    title: sql.ref<string>("tasks.title"),
    description: sql.ref<string | null>("tasks.description"),
    acceptanceCriteriaItems: criteriaTextOf(thisTask),
  }),
  edited: fieldsEditedSince<TaskText>(thisTask, approvedAt),
};

const ideas = sub
  .selectFrom("proposals")
  .innerJoin("ideas", (join) => join.on(sql<boolean>`ideas.uuid = any(proposals."inputUuids")`))
  .select((eb) => [
    "ideas.uuid",
    "ideas.title",
    "ideas.content",
    fieldsEditedSince<IdeaText>(eb.ref("ideas.uuid"), approvedAt).as("edited"),
  ])
  .where("proposals.uuid", "=", thisProposal)
  .orderBy("ideas.seq");

const documents = sub
  .selectFrom("documents")
  .innerJoin("document_versions as saved", "saved.documentUuid", "documents.uuid")
  .innerJoin("actors", "actors.uuid", "saved.createdBy")
  .select(["documents.uuid", "documents.title", "approvedVersion", "documents.version"])
  .select(sql<string[]>`array_agg(distinct actors.name)`.as("by"))
  .where("documents.proposalUuid", "=", thisProposal)
  .whereRef("saved.version", ">", "approvedVersion")
  .groupBy("documents.uuid")
  .orderBy("documents.seq")
  .$narrowType<{ approvedVersion: number }>();

/** Closing an approved task and adding an easier one moves the goal too. */
const closedByAgents = sub
  .selectFrom("proposals")
  .innerJoin("tasks as closed", "closed.proposalUuid", "proposals.uuid")
  .innerJoin("activities as closing", "closing.targetUuid", "closed.uuid")
  .select((eb) => [
    "closed.uuid",
    "closed.title",
    "closing.actorName",
    criteriaTextOf(eb.ref("closed.uuid")).as("criteria"),
  ])
  .where("proposals.uuid", "=", thisProposal)
  .where(sql<boolean>`closed.status = 'closed' and closed."fromApproval"`)
  .where(sql<boolean>`closing.action = 'closed' and closing."actorType" = 'agent'`)
  .whereRef("closing.createdAt", ">", "proposals.reviewedAt")
  .orderBy("closed.seq");

/** For a query over `tasks`: what `changesIn` takes. */
export const editsColumn = jsonBuildObject({
  uuid: thisTask,
  ...taskTextColumns,
  closed: jsonArrayFrom(closedByAgents),
  ideas: jsonArrayFrom(ideas),
  documents: jsonArrayFrom(documents),
});

type Edits = NonNullable<(typeof editsColumn)["expressionType"]>;

interface ChangeOf<Of> {
  of: Of;
  uuid: string;
  /** The editors' names. */
  by: string[];
}

export interface TextChange extends ChangeOf<"task" | "idea"> {
  field: keyof TaskText | keyof IdeaText;
  removed: string;
  added: string;
}

/** A document keeps its own versions, which may be long, so it is only named. */
interface DocumentChange extends ChangeOf<"document"> {
  title: string;
  approvedVersion: number;
  version: number;
}

export type Difference = Pick<TextChange, "removed" | "added">;

/** Another task of the same proposal, which an agent closed. Its criteria are what was removed. */
interface Closing extends ChangeOf<"closed_task">, Difference {
  title: string;
}

export type Change = TextChange | Closing | DocumentChange;

/** The lines from the first that differs to the last. */
function textDifference(before: string | null, after: string | null): Difference {
  const [old = [], present = []] = [before, after].map((text) => (text ?? "").split(/\r?\n/));
  const shorter = Math.min(old.length, present.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === present[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === present.at(-1 - tail)) tail++;
  const middleOf = (lines: string[]): string => lines.slice(head, lines.length - tail).join("\n");
  return { removed: middleOf(old), added: middleOf(present) };
}

function criteriaDifference(before: CriterionText[], after: CriterionText[]): Difference {
  const [old = [], present = []] = [before, after].map((criteria) =>
    criteria.map(({ description, required, check }) =>
      [description, !required && "(optional)", check && `(check: ${check})`].filter(Boolean).join(" "),
    ),
  );
  const onlyIn = (one: string[], other: string[]): string => one.filter((line) => !other.includes(line)).join("\n");
  return { removed: onlyIn(old, present), added: onlyIn(present, old) };
}

function textChanges<Text extends Partial<TaskText & IdeaText>>(
  subject: Pick<TextChange, "of" | "uuid">,
  present: Text,
  edited: EditedField<TaskText & IdeaText>[],
): TextChange[] {
  const changes = edited.map(({ by, ...edit }) => ({
    ...subject,
    field: edit.field,
    ...(edit.field === "acceptanceCriteriaItems"
      ? criteriaDifference(edit.before, present[edit.field] ?? [])
      : textDifference(edit.before, present[edit.field] ?? null)),
    by,
  }));
  return changes.filter(({ removed, added }) => removed !== added);
}

/** The task's own changes come first. An edit that was undone is none, and what the caller may not read is left out. */
export function changesIn({ uuid, text, edited, closed, ideas, documents }: Edits, caller: Caller): Change[] {
  return [
    ...textChanges({ of: "task", uuid }, text, edited),
    ...closed.map(
      ({ actorName, criteria, ...task }): Closing => ({
        of: "closed_task",
        ...task,
        ...criteriaDifference(criteria, []),
        by: [actorName],
      }),
    ),
    ...(can(caller, "idea:read") ? ideas : []).flatMap((idea) =>
      textChanges({ of: "idea", uuid: idea.uuid }, idea, idea.edited),
    ),
    ...(can(caller, "document:read") ? documents : []).map((document) => ({ of: "document" as const, ...document })),
  ];
}
