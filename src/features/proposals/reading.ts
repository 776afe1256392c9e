import { z } from "zod";
import { codePointLength, withClippedTitle } from "../../contract/text.ts";
import { PROPOSAL_STATUSES } from "../../contract/vocabulary.ts";
import { can, isPerson } from "../../core/caller.ts";
import { findOne } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../core/paging.ts";
import { anyOf, countOf } from "../../db/sql.ts";
import { actorOf } from "../accounts/actors.ts";
import { commentCountOf } from "../comments/comments.ts";
import { verdictsOn } from "../comments/verdicts.ts";
import { findProject, projectLabel } from "../projects/lookup.ts";
import { referencesOf } from "../references/references.ts";
import {
  type DocumentDraft,
  documentDraftsOf,
  type ProposalRow,
  proposalMachine,
  proposalUuid,
  type TaskDraft,
  taskDraftsOf,
} from "./lookup.ts";

export const listProposals = operation({
  tool: "chorus_get_proposals",
  route: "GET /projects/:projectUuid/proposals",
  description: "List a project's proposals, newest first.",
  permission: "proposal:read",
  effect: "read",
  input: z.object({ projectUuid: uuidOf("Project"), status: z.enum(PROPOSAL_STATUSES).optional(), ...paged }),
  list: "proposals",
  async run(context, { projectUuid, status, ...paging }) {
    await findProject(context, projectUuid);
    const proposals = context.db
      .selectFrom("proposals")
      .select(["uuid", "title", "status", "projectUuid", "createdAt", "updatedAt"])
      .select((eb) => [
        commentCountOf(eb.ref("proposals.uuid")).as("commentCount"),
        countOf(eb.selectFrom("document_drafts").whereRef("proposalUuid", "=", "proposals.uuid")).as(
          "documentDraftCount",
        ),
        countOf(eb.selectFrom("task_drafts").whereRef("proposalUuid", "=", "proposals.uuid")).as("taskDraftCount"),
        actorOf(eb.ref("createdBy")).as("createdBy"),
      ])
      .where((eb) => eb.and({ projectUuid, status }))
      .orderBy("seq", "desc");
    return mapRows(await pageOf(proposals, paging), withClippedTitle);
  },
});

function draftIndex(documents: DocumentDraft[], tasks: TaskDraft[]) {
  return {
    documentDraftCount: documents.length,
    taskDraftCount: tasks.length,
    documentDraftIndex: documents.map(({ content, ...draft }) => ({
      ...draft,
      contentLength: codePointLength(content),
    })),
    taskDraftIndex: tasks.map(({ description, acceptanceCriteriaItems, ...draft }) => ({
      ...draft,
      acceptanceCriteriaCount: acceptanceCriteriaItems.length,
    })),
  };
}

const section = z.enum(["basic", "documents", "tasks", "full"]);

type Sections = Partial<ReturnType<typeof draftIndex> & { documentDrafts: DocumentDraft[]; taskDrafts: TaskDraft[] }>;

async function readSection(context: Context, uuid: string, asked: z.output<typeof section>): Promise<Sections> {
  const documents = asked === "tasks" ? undefined : await documentDraftsOf(context, uuid);
  const tasks = asked === "documents" ? undefined : await taskDraftsOf(context, uuid);
  if (asked === "basic") return draftIndex(documents ?? [], tasks ?? []);
  return { documentDrafts: documents, taskDrafts: tasks };
}

async function inputsOf(
  { db, caller }: Context,
  { inputType, inputUuids }: Pick<ProposalRow, "inputType" | "inputUuids">,
) {
  if (!can(caller, `${inputType}:read`)) return [];
  return db
    .selectFrom(`${inputType}s`)
    .select(["uuid", "title"])
    .where("uuid", "=", anyOf(inputUuids))
    .orderBy("seq")
    .execute();
}

export const getProposal = operation({
  tool: "chorus_get_proposal",
  route: "GET /proposals/:proposalUuid",
  description: "Read a proposal. The default section, basic, only indexes the drafts; the others hold them whole.",
  permission: "proposal:read",
  effect: "read",
  input: z.object({ proposalUuid, section: section.default("basic") }),
  async run(context, { proposalUuid: uuid, section }) {
    const query = context.db
      .selectFrom("proposals")
      .select([
        "uuid",
        "title",
        "description",
        "inputType",
        "inputUuids",
        "status",
        "submission",
        "reviewNote",
        "reviewedAt",
      ])
      .select((eb) => [
        projectLabel(eb.ref("projectUuid")).as("project"),
        actorOf(eb.ref("createdBy")).as("createdBy"),
        actorOf(eb.ref("reviewedBy")).as("reviewedBy"),
        commentCountOf(eb.ref("proposals.uuid")).as("commentCount"),
        referencesOf(eb.ref("proposals.uuid")).as("references"),
      ])
      .select(["createdAt", "updatedAt"])
      .where("uuid", "=", uuid);
    const { reviewedBy, reviewNote, reviewedAt, ...proposal } = await findOne(query, "Proposal");
    return {
      ...proposal,
      review: reviewedBy && { reviewedBy, reviewNote, reviewedAt },
      inputs: await inputsOf(context, proposal),
      verdicts: await verdictsOn(context, uuid, proposal.submission),
      actions: isPerson(context.caller) ? proposalMachine.openTo(proposal.status) : undefined,
      section,
      ...(await readSection(context, uuid, section)),
    };
  },
});
