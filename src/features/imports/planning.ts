import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { LIMITS } from "../../contract/api.ts";
import { IMPORT_BATCH } from "../../contract/backlog.ts";
import { distinct, groupBy, pick, uuidsOf } from "../../contract/collections.ts";
import { IMPORTED_PROPOSAL_STATUSES } from "../../contract/imported-planning.ts";
import { DEPTHS } from "../../contract/vocabulary.ts";
import { requirePermission } from "../../core/caller.ts";
import { FOR_PROGRAMS, invalid } from "../../core/errors.ts";
import { label, listOf, longText, positiveInteger, title } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";
import { indexNew } from "../../core/search-index.ts";
import { anyOf, insertAll, json } from "../../db/sql.ts";
import type { Question } from "../../db/tables.ts";
import { answerFields, MAX_ROUNDS, questionInput, questionList } from "../ideas/elaboration.ts";
import { findProject } from "../projects/lookup.ts";
import { documentDraft, insertDocumentDrafts, insertTaskDrafts, taskDraft } from "../proposals/drafts.ts";
import { draftCriteriaInput } from "../tasks/criteria.ts";
import { pastTime, recordUuid } from "./fields.ts";
import { requireMayImportApprovals } from "./gate.ts";
import { addItems, hiddenIn, type Import, requireItemsOf } from "./hidden.ts";
import { proposalsToJoin } from "./planning-links.ts";

/** The ideas, proposals and documents of Chorus's own export. Each takes the permission that writing one does. */

const record = { id: label, title, createdAt: pastTime };

const idea = z.object({
  ...record,
  number: positiveInteger.optional(),
  content: longText.optional(),
  isContainer: z.boolean(),
  isElaborated: z.boolean(),
  depth: z.enum(DEPTHS).optional(),
});

const round = z.object({
  ideaUuid: recordUuid,
  isAppended: z.boolean(),
  isAnswered: z.boolean(),
  createdAt: pastTime,
  questions: questionList(
    questionInput.extend({ answer: z.object({ ...answerFields, answeredAt: pastTime }).optional() }),
  ),
});

const proposal = z.object({
  ...record,
  description: longText.optional(),
  status: z.enum(IMPORTED_PROPOSAL_STATUSES),
  reviewNote: longText.optional(),
  inputType: z.enum(["idea", "document"]),
});

const ofProposal = { proposalUuid: recordUuid, id: label };

const importedTaskDraft = taskDraft
  .omit({ acceptanceCriteriaItems: true, dependsOnDraftUuids: true })
  .extend({ ...ofProposal, criteria: draftCriteriaInput, dependsOn: taskDraft.shape.dependsOnDraftUuids });

const document = documentDraft.extend({ ...record, proposalUuid: recordUuid.optional(), draftId: label.optional() });

export const planningParts = z.object({
  ideas: listOf(idea, IMPORT_BATCH.ideas).default([]),
  rounds: listOf(round, IMPORT_BATCH.rounds).default([]),
  proposals: listOf(proposal, IMPORT_BATCH.proposals).default([]),
  documentDrafts: listOf(documentDraft.extend(ofProposal), IMPORT_BATCH.documentDrafts).default([]),
  taskDrafts: listOf(importedTaskDraft, IMPORT_BATCH.taskDrafts).default([]),
  documents: listOf(document, IMPORT_BATCH.documents).default([]),
});

type Parts = z.output<typeof planningParts>;

function withUuids<Given>(given: readonly Given[]): (Given & { uuid: string })[] {
  return given.map((one) => ({ ...one, uuid: randomUUID() }));
}

/** As after a release: nobody holds it, a finished elaboration stands, and an unfinished one starts over. */
async function addIdeas(context: Context, into: Import, given: Parts["ideas"]): Promise<string[]> {
  requirePermission(context.caller, "idea:write");
  const ideas = withUuids(given);
  const rows = ideas.map((one) => ({
    ...pick(one, "uuid", "title", "content", "isContainer", "createdAt"),
    ...(one.isElaborated
      ? ({ status: "elaborated", elaborationStatus: "resolved", elaborationDepth: one.depth } as const)
      : ({ status: "open", elaborationStatus: null, elaborationDepth: null } as const)),
    key: null,
    projectUuid: into.projectUuid,
    createdBy: context.caller.uuid,
  }));
  await insertAll(hiddenIn(context, into).db, "ideas", rows);
  await addItems(context, into, "idea", ideas);
  await indexNew(
    context,
    "idea",
    ideas.map(({ uuid, title, content }) => ({ uuid, title, body: content })),
  );
  return uuidsOf(ideas);
}

/** Nobody here gave its answer, so it names no one. */
function questionOf({ id, answer, ...question }: Parts["rounds"][number]["questions"][number]): Question {
  const { selectedOptionId = null, customText = null } = answer ?? {};
  return {
    uuid: randomUUID(),
    questionId: id,
    ...question,
    answer: answer ? { selectedOptionId, customText, answeredAt: answer.answeredAt } : null,
  };
}

async function addRounds(context: Context, into: Import, given: Parts["rounds"]): Promise<void> {
  const { db, caller } = context;
  const ideaUuids = given.map(({ ideaUuid }) => ideaUuid);
  await requireItemsOf(context, into, ideaUuids, ["idea"]);
  const stored = await db
    .selectFrom("elaboration_rounds")
    .select("ideaUuid")
    .where("ideaUuid", "=", anyOf(ideaUuids))
    .execute();
  const earlier = groupBy(stored, ({ ideaUuid }) => ideaUuid);
  const rows = [...groupBy(given, ({ ideaUuid }) => ideaUuid)].flatMap(([ideaUuid, rounds]) =>
    rounds.map(({ isAppended, isAnswered, createdAt, questions }, index) => ({
      ideaUuid,
      roundNumber: (earlier.get(ideaUuid)?.length ?? 0) + index + 1,
      status: isAnswered ? ("answered" as const) : ("pending_answers" as const),
      // An open follow-up would enter the Inbox, though nobody waits for its answers any more.
      isAppended: isAppended && isAnswered,
      questions: json(questions.map(questionOf)),
      createdAt,
      createdBy: caller.uuid,
    })),
  );
  if (rows.some(({ roundNumber }) => roundNumber > MAX_ROUNDS))
    throw invalid(FOR_PROGRAMS, `An idea has more than the limit of ${MAX_ROUNDS} rounds.`);
  await insertAll(db, "elaboration_rounds", rows);
}

async function addProposals(context: Context, into: Import, given: Parts["proposals"]): Promise<string[]> {
  const { caller } = context;
  requirePermission(caller, "proposal:write");
  if (given.some(({ status }) => status === "approved"))
    requireMayImportApprovals(caller, (await findProject(context, into.projectUuid)).policy);
  if (given.some(({ status }) => status === "closed")) requirePermission(caller, "proposal:admin");
  const proposals = withUuids(given);
  const rows = proposals.map((one) => {
    const isDecided = one.status !== "draft";
    const isReviewed = isDecided || one.reviewNote !== undefined;
    return {
      ...pick(one, "uuid", "title", "description", "status", "reviewNote", "inputType", "createdAt"),
      inputUuids: [],
      submission: Number(isDecided),
      submittedAt: isDecided ? into.createdAt : null,
      reviewedBy: isReviewed ? caller.uuid : null,
      reviewedAt: isReviewed ? into.createdAt : null,
      projectUuid: into.projectUuid,
      createdBy: caller.uuid,
    };
  });
  await insertAll(hiddenIn(context, into).db, "proposals", rows);
  await addItems(context, into, "proposal", proposals);
  await indexNew(
    context,
    "proposal",
    proposals.map(({ uuid, title, description }) => ({ uuid, title, body: description })),
  );
  return uuidsOf(proposals);
}

const DRAFT_LIMITS = { document_drafts: LIMITS.documentDrafts, task_drafts: LIMITS.tasks } as const;

/** The drafts by their proposal, if each is of this import, has room for them, and has none of their ids yet. */
async function byProposal<Draft extends { proposalUuid: string; id: string }>(
  context: Context,
  into: Import,
  table: keyof typeof DRAFT_LIMITS,
  given: readonly Draft[],
): Promise<Map<string, Draft[]>> {
  const groups = groupBy(given, ({ proposalUuid }) => proposalUuid);
  await requireItemsOf(context, into, [...groups.keys()], ["proposal"]);
  const stored = await context.db
    .selectFrom(table)
    .select(["proposalUuid", "uuid as id"])
    .where("proposalUuid", "=", anyOf([...groups.keys()]))
    .execute();
  const limit = DRAFT_LIMITS[table];
  for (const drafts of groupBy([...stored, ...given], ({ proposalUuid }) => proposalUuid).values()) {
    if (drafts.length > limit)
      throw invalid(
        { id: "too_many_drafts", limit },
        `A proposal has more than the limit of ${limit} ${table.replace("_", " ")}.`,
      );
    if (distinct(drafts.map(({ id }) => id)).length < drafts.length)
      throw invalid(FOR_PROGRAMS, "Two drafts of a proposal have the same id. Give each its own.");
  }
  return groups;
}

async function addDocumentDrafts(context: Context, into: Import, given: Parts["documentDrafts"]): Promise<void> {
  for (const [proposalUuid, drafts] of await byProposal(context, into, "document_drafts", given))
    await insertDocumentDrafts(
      context,
      proposalUuid,
      drafts.map((draft) => ({ ...draft, uuid: draft.id })),
    );
}

async function addTaskDrafts(context: Context, into: Import, given: Parts["taskDrafts"]): Promise<void> {
  for (const [proposalUuid, drafts] of await byProposal(context, into, "task_drafts", given)) {
    const rows = drafts.map(({ id, criteria, dependsOn, ...draft }) => ({
      ...draft,
      uuid: id,
      acceptanceCriteriaItems: criteria,
      dependsOnDraftUuids: dependsOn,
    }));
    await insertTaskDrafts(context, proposalUuid, rows);
  }
}

/**
 * A document that was edited since its approval gets its draft's text as a first version. Revoking the proposal, or
 * approving it again, then keeps the edits, as it would have where it came from.
 */
async function addDocuments(context: Context, into: Import, given: Parts["documents"]): Promise<string[]> {
  const { db, caller } = context;
  requirePermission(caller, "document:write");
  const statuses = await proposalsToJoin(context, into, given);
  const draftKeyOf = ({ proposalUuid, draftId }: Parts["documents"][number]): string => `${proposalUuid}/${draftId}`;
  const approved = given.filter(({ proposalUuid, draftId }) => draftId && statuses.get(proposalUuid) === "approved");
  const draftKey = sql<string>`"proposalUuid" || '/' || uuid`;
  const drafts = await db
    .selectFrom("document_drafts")
    .select([draftKey.as("key"), "title", "content"])
    .where("proposalUuid", "=", anyOf(approved.flatMap(({ proposalUuid }) => proposalUuid ?? [])))
    .where(draftKey, "=", anyOf(approved.map(draftKeyOf)))
    .execute();

  const documents = withUuids(given).map((one) => {
    const draft = drafts.find(({ key }) => key === draftKeyOf(one));
    const isEdited = draft && (draft.title !== one.title || draft.content !== one.content);
    return { ...one, draft, versions: isEdited ? [draft, one] : [one] };
  });
  const rows = documents.map((one) => ({
    ...pick(one, "uuid", "type", "title", "proposalUuid", "createdAt"),
    version: one.versions.length,
    approvedIn: one.draft && one.proposalUuid,
    draftUuid: one.draft && one.draftId,
    approvedVersion: one.draft && 1,
    projectUuid: into.projectUuid,
    createdBy: caller.uuid,
  }));
  const texts = documents.flatMap(({ uuid, versions }) =>
    versions.map(({ title, content }, index) => ({
      documentUuid: uuid,
      version: index + 1,
      title,
      content,
      createdBy: caller.uuid,
    })),
  );
  await insertAll(hiddenIn(context, into).db, "documents", rows);
  await insertAll(db, "document_versions", texts);
  await addItems(context, into, "document", documents);
  await indexNew(
    context,
    "document",
    documents.map(({ uuid, title, content }) => ({ uuid, title, body: content })),
  );
  return uuidsOf(documents);
}

/** Resolves to the uuids of its ideas, proposals and documents, in that order. */
export async function addPlanning(context: Context, into: Import, parts: Parts): Promise<string[]> {
  const { ideas, rounds, proposals, documentDrafts, taskDrafts, documents } = parts;
  if (rounds.length > 0) await addRounds(context, into, rounds);
  if (documentDrafts.length > 0) await addDocumentDrafts(context, into, documentDrafts);
  if (taskDrafts.length > 0) await addTaskDrafts(context, into, taskDrafts);
  return [
    ...(ideas.length > 0 ? await addIdeas(context, into, ideas) : []),
    ...(proposals.length > 0 ? await addProposals(context, into, proposals) : []),
    ...(documents.length > 0 ? await addDocuments(context, into, documents) : []),
  ];
}
