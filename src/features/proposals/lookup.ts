import { type Expression, sql, type UpdateObject } from "kysely";
import { can } from "../../core/caller.ts";
import { FOR_PROGRAMS, findOne, forbidden } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";
import { stateMachine } from "../../core/state-machine.ts";
import { now, sub } from "../../db/sql.ts";
import type { RowOf, Tables } from "../../db/tables.ts";
import { isUnbuilt } from "../ideas/building.ts";

export type ProposalRow = RowOf<"proposals">;

export const proposalUuid = uuidOf("Proposal");

export const proposalMachine = stateMachine(
  "proposal",
  {
    edit: { from: ["draft"], to: "draft" },
    submit: { from: ["draft"], to: "pending" },
    approve: { from: ["pending"], to: "approved" },
    reject: { from: ["pending"], to: "draft" },
    close: { from: ["pending"], to: "closed" },
    revoke: { from: ["approved"], to: "draft" },
    "report on": { from: ["approved"], to: "approved" },
  },
  {
    draft: "Its author edits and submits it.",
    pending: "It waits for a review; rejecting it returns it to draft.",
    approved: "Its tasks and documents exist now; change those, or revoke it.",
    closed: "That is final; write a new proposal instead.",
  },
  (title, proposalStatus) => ({ id: "proposal_status", title, proposalStatus }),
);

/** Every change to a proposal or its drafts takes this lock, so parallel edits queue and of racing decisions one wins. */
export function lockProposal({ db }: Context, uuid: string): Promise<ProposalRow> {
  return findOne(db.selectFrom("proposals").selectAll().where("uuid", "=", uuid).forNoKeyUpdate(), "Proposal");
}

export function saveProposal({ db }: Context, uuid: string, fields: UpdateObject<Tables, "proposals">) {
  const update = db.updateTable("proposals").set({ ...fields, updatedAt: now });
  return update.where("uuid", "=", uuid).returning(["uuid", "title", "status"]).executeTakeFirstOrThrow();
}

export function requireAuthor({ caller }: Context, proposal: ProposalRow): void {
  if (proposal.createdBy === caller.uuid || can(caller, "proposal:admin")) return;
  throw forbidden(
    FOR_PROGRAMS,
    "Only the proposal's author, or someone with proposal:admin, can do this. Comment on it instead.",
  );
}

function labels(uuids: string[] = []): Expression<string> {
  return sql`any(${uuids}::text[])`;
}

/** All of a proposal's, or `only` those with these uuids. */
export function documentDraftsOf({ db }: Context, proposalUuid: string, only?: string[]) {
  return db
    .selectFrom("document_drafts")
    .select(["uuid", "type", "title", "content"])
    .where("proposalUuid", "=", proposalUuid)
    .$if(only !== undefined, (query) => query.where("uuid", "=", labels(only)))
    .orderBy("seq")
    .execute();
}

export async function taskDraftsOf({ db }: Context, proposalUuid: string, only?: string[]) {
  const drafts = await db
    .selectFrom("task_drafts")
    .selectAll()
    .where("proposalUuid", "=", proposalUuid)
    .$if(only !== undefined, (query) => query.where("uuid", "=", labels(only)))
    .orderBy("seq")
    .execute();
  return drafts.map((draft) => ({
    uuid: draft.uuid,
    title: draft.title,
    description: draft.description ?? undefined,
    storyPoints: draft.storyPoints ?? undefined,
    priority: draft.priority ?? undefined,
    kind: draft.kind ?? undefined,
    acceptanceCriteriaItems: draft.acceptanceCriteriaItems,
    dependsOnDraftUuids: draft.dependsOnDraftUuids ?? undefined,
  }));
}

export type DocumentDraft = Awaited<ReturnType<typeof documentDraftsOf>>[number];
export type TaskDraft = Awaited<ReturnType<typeof taskDraftsOf>>[number];

/** Conditions on a proposal, for other features' queries. */
export function conditionsOnProposal(uuid: Expression<string>) {
  const proposal = sub.selectFrom("proposals").where("proposals.uuid", "=", uuid);
  const tasks = sub.selectFrom("tasks").where("tasks.proposalUuid", "=", uuid);
  return {
    isDraft: sub.exists(proposal.where("status", "=", "draft")),
    isToBeBuilt: sub.and([sub.exists(proposal.where("status", "=", "approved")), isUnbuilt(tasks)]),
  };
}
