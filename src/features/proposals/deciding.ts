import { randomUUID } from "node:crypto";
import { z } from "zod";
import { isPerson } from "../../core/caller.ts";
import { distinct } from "../../core/collections.ts";
import { refusal } from "../../core/errors.ts";
import { longText, note, positiveInteger, unlisted } from "../../core/fields.ts";
import { subjectOf } from "../../core/journal.ts";
import { type Context, operation } from "../../core/operation.ts";
import { now } from "../../db/sql.ts";
import type { ActivityAction, Policy, ProposalStatus } from "../../db/vocabulary.ts";
import { insertDocuments } from "../documents/store.ts";
import { findProject } from "../projects/lookup.ts";
import { overrideReason, passOverFailures, verdictsOn } from "../reviews/verdicts.ts";
import { insertTasks } from "../tasks/creating.ts";
import {
  documentDraftsOf,
  lockProposal,
  type ProposalRow,
  proposalMachine,
  proposalUuid,
  requireAuthor,
  taskDraftsOf,
} from "./lookup.ts";

export async function recordDecision(
  { db, caller, journal }: Context,
  proposal: ProposalRow,
  { status, action, reviewNote }: { status: ProposalStatus; action: ActivityAction; reviewNote: string | undefined },
): Promise<{ uuid: string; status: ProposalStatus }> {
  const { uuid } = proposal;
  const review = { reviewedBy: caller.uuid, reviewNote: reviewNote ?? null, reviewedAt: now };
  await db
    .updateTable("proposals")
    .set({ status, ...review, updatedAt: now })
    .where("uuid", "=", uuid)
    .execute();
  journal.log(subjectOf("proposal", proposal), action, { reviewNote });
  return { uuid, status };
}

const submission = unlisted(
  positiveInteger.optional().describe("The submission you read; refused if there has been another since."),
);

function requireSubmission(proposal: ProposalRow, read: number | undefined): void {
  if (read === undefined || read === proposal.submission) return;
  throw refusal(
    "stale_round",
    "The proposal has been submitted again since you read it. Read it once more, then decide.",
  );
}

function requireAllowedApprover({ caller }: Context, { approver }: Policy, proposal: ProposalRow): void {
  if (isPerson(caller)) return;
  if (approver === "human")
    throw refusal(
      "approver_not_allowed",
      "In this project only a person approves. Post your verdict as a comment and leave it to them.",
    );
  if (approver === "other_agent" && [proposal.createdBy, ...proposal.editedBy].includes(caller.uuid)) {
    throw refusal(
      "approver_not_allowed",
      "In this project an agent that wrote or edited a proposal cannot approve it. Leave it to another agent or a person.",
    );
  }
}

/** Turns the drafts into documents and open tasks, under new uuids and in the author's name. */
async function materialize(context: Context, { uuid: proposalUuid, projectUuid, createdBy }: ProposalRow) {
  const renamed = <Draft extends { uuid: string }>(draft: Draft) => ({
    ...draft,
    draftUuid: draft.uuid,
    uuid: randomUUID(),
  });
  const documents = (await documentDraftsOf(context, proposalUuid)).map(renamed);
  const tasks = (await taskDraftsOf(context, proposalUuid)).map(renamed);
  const taskOfDraft = new Map(tasks.map((task) => [task.draftUuid, task.uuid]));
  const origin = { projectUuid, proposalUuid, createdBy };

  await insertDocuments(context, origin, documents);
  await insertTasks(
    context,
    { ...origin, fromApproval: true, needsHuman: null },
    tasks.map((task) => ({
      ...task,
      criteria: task.acceptanceCriteriaItems,
      dependsOn: distinct(task.dependsOnDraftUuids ?? []).flatMap((draftUuid) => taskOfDraft.get(draftUuid) ?? []),
    })),
  );
  return {
    materializedTasks: tasks.map(({ draftUuid, uuid, title }) => ({ draftUuid, taskUuid: uuid, title })),
    materializedDocuments: documents.map(({ draftUuid, uuid, title }) => ({ draftUuid, documentUuid: uuid, title })),
  };
}

export const approveProposal = operation({
  tool: "chorus_admin_approve_proposal",
  route: "POST /proposals/:proposalUuid/approve",
  description: "Approve a pending proposal. Its drafts become documents and open tasks, all or nothing.",
  permission: "proposal:admin",
  effect: "write",
  input: z.object({
    proposalUuid,
    reviewNote: longText.optional(),
    overrideReason,
    submission,
  }),
  async run(context, { reviewNote, ...input }) {
    const proposal = await lockProposal(context, input.proposalUuid);
    const subject = subjectOf("proposal", proposal);
    const status = proposalMachine.after("approve", proposal);
    requireSubmission(proposal, input.submission);
    requireAllowedApprover(context, (await findProject(context, proposal.projectUuid)).policy, proposal);
    passOverFailures(
      context,
      subject,
      await verdictsOn(context, proposal.uuid, proposal.submission),
      input.overrideReason,
    );

    context.journal.notify({ kind: "proposal_approved", subject, to: [proposal.createdBy], detail: reviewNote });
    return {
      ...(await recordDecision(context, proposal, { status, action: "approved", reviewNote })),
      ...(await materialize(context, proposal)),
    };
  },
});

export const rejectProposal = operation({
  tool: "chorus_pm_reject_proposal",
  route: "POST /proposals/:proposalUuid/reject",
  description: "Return a pending proposal to draft, saying what must change. Another's needs proposal:admin.",
  permission: "proposal:write",
  effect: "write",
  input: z.object({ proposalUuid, reviewNote: note, submission }),
  async run(context, { proposalUuid: uuid, reviewNote, submission }) {
    const proposal = await lockProposal(context, uuid);
    const status = proposalMachine.after("reject", proposal);
    requireAuthor(context, proposal);
    requireSubmission(proposal, submission);
    context.journal.notify({
      kind: "proposal_rejected",
      subject: subjectOf("proposal", proposal),
      to: [proposal.createdBy],
      detail: reviewNote,
    });
    return recordDecision(context, proposal, { status, action: "rejected_to_draft", reviewNote });
  },
});

export const closeProposal = operation({
  tool: "chorus_admin_close_proposal",
  route: "POST /proposals/:proposalUuid/close",
  description: "Close a pending proposal for good.",
  permission: "proposal:admin",
  effect: "destroy",
  input: z.object({ proposalUuid, reviewNote: note, submission }),
  async run(context, { proposalUuid: uuid, reviewNote, submission }) {
    const proposal = await lockProposal(context, uuid);
    const status = proposalMachine.after("close", proposal);
    requireSubmission(proposal, submission);
    return recordDecision(context, proposal, { status, action: "closed", reviewNote });
  },
});
