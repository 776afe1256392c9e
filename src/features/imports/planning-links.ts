import { sql } from "kysely";
import { z } from "zod";
import { LIMITS } from "../../contract/api.ts";
import { IMPORT_LIMITS } from "../../contract/backlog.ts";
import { distinct } from "../../contract/collections.ts";
import { findLoops } from "../../contract/graph.ts";
import type { PlanningLinks, PlanningType } from "../../contract/imported-planning.ts";
import type { Policy, ProposalStatus } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { conflict, FOR_PROGRAMS, invalid, refusal } from "../../core/errors.ts";
import { subjectOf } from "../../core/events.ts";
import { listOf } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";
import { countRows } from "../../core/paging.ts";
import { anyOf, json, recordsOf } from "../../db/sql.ts";
import { recordUuid } from "./fields.ts";
import { requireMayImportApprovals } from "./gate.ts";
import { hiddenIn, type Import, requireItemsOf } from "./hidden.ts";

/** What an import brings may name records that the project has, as a second run's do. It never changes one of those. */

export const planningLinks = {
  parents: listOf(z.object({ ideaUuid: recordUuid, parentUuid: recordUuid }), IMPORT_LIMITS.items).default([]),
  inputs: listOf(
    z.object({ proposalUuid: recordUuid, inputUuids: listOf(recordUuid, LIMITS.uuids) }),
    IMPORT_LIMITS.items,
  ).default([]),
};

/** Each is a record of this import, or else of its project. Resolves to how many are the project's. */
async function requireLinkable(
  context: Context,
  into: Import,
  type: PlanningType,
  uuids: readonly string[],
): Promise<number> {
  const named = distinct(uuids);
  if (named.length === 0) return 0;
  const countIn = ({ db }: Context): Promise<number> =>
    countRows(db.selectFrom(`${type}s`).where("uuid", "=", anyOf(named)).where("projectUuid", "=", into.projectUuid));
  const existing = await countIn(context);
  if (existing + (await countIn(hiddenIn(context, into))) === named.length) return existing;
  throw conflict(
    { id: "import_overtaken" },
    `This import names a ${type} that the project does not have, or no longer has, so it added nothing. Run it again.`,
  );
}

/** Checks the proposals that tasks or documents are joined to, and gives the statuses of those that the import brings. */
export async function proposalsToJoin(
  context: Context,
  into: Import,
  members: readonly { proposalUuid?: string }[],
): Promise<Map<string | undefined, ProposalStatus>> {
  const named = distinct(members.flatMap(({ proposalUuid }) => proposalUuid ?? []));
  if (named.length === 0) return new Map();
  await requireLinkable(context, into, "proposal", named);
  const { db } = hiddenIn(context, into);
  const own = await db.selectFrom("proposals").select(["uuid", "status"]).where("uuid", "=", anyOf(named)).execute();
  return new Map(own.map(({ uuid, status }) => [uuid, status]));
}

async function setParents(context: Context, finished: Import, parents: PlanningLinks["parents"]): Promise<void> {
  await requireItemsOf(
    context,
    finished,
    parents.map(({ ideaUuid }) => ideaUuid),
    ["idea"],
  );
  await requireLinkable(
    context,
    finished,
    "idea",
    parents.map(({ parentUuid }) => parentUuid),
  );
  const edges = new Map(parents.map(({ ideaUuid, parentUuid }) => [ideaUuid, [parentUuid]]));
  if (parents.some(({ ideaUuid, parentUuid }) => ideaUuid === parentUuid) || findLoops(edges).length > 0)
    throw invalid(FOR_PROGRAMS, "These parents would form a cycle. Leave one of them out.");
  const rows = [...edges].map(([uuid, [parentUuid]]) => ({ uuid, parentUuid }));
  await hiddenIn(context, finished)
    .db.updateTable("ideas")
    .from(recordsOf<{ uuid: string; parentUuid: string }>("ideas", sql.val(json(rows)) as never).as("given"))
    .set((eb) => ({ parentUuid: eb.ref("given.parentUuid") }))
    .whereRef("given.uuid", "=", "ideas.uuid")
    .execute();
}

/** A proposal on an idea that exists could replace a plan that a person approved, or pass over the idea's assignee. */
async function setInputs(context: Context, finished: Import, inputs: PlanningLinks["inputs"]): Promise<void> {
  const { db } = hiddenIn(context, finished);
  await requireItemsOf(
    context,
    finished,
    inputs.map(({ proposalUuid }) => proposalUuid),
    ["proposal"],
  );
  const rows = inputs.map(({ proposalUuid, inputUuids }) => ({ uuid: proposalUuid, inputUuids: distinct(inputUuids) }));
  const proposals = await db
    .updateTable("proposals")
    .from(recordsOf<(typeof rows)[number]>("proposals", sql.val(json(rows))).as("given"))
    .set((eb) => ({ inputUuids: eb.ref("given.inputUuids") }))
    .whereRef("given.uuid", "=", "proposals.uuid")
    .returning(["proposals.inputType", "proposals.inputUuids"])
    .execute();
  for (const type of ["idea", "document"] as const) {
    const named = proposals.flatMap(({ inputType, inputUuids }) => (inputType === type ? inputUuids : []));
    if ((await requireLinkable(context, finished, type, named)) > 0 && !isPerson(context.caller)) {
      throw refusal(
        "people_only",
        FOR_PROGRAMS,
        `Only a person may import a proposal on ${type}s that the project already has. Use Import on its Tasks page.`,
      );
    }
  }
}

/** The policy may have changed since their batch. The audit trail is what later shows that a person stood behind them. */
async function recordApprovals(context: Context, finished: Import, policy: Policy): Promise<void> {
  const approved = await hiddenIn(context, finished)
    .db.selectFrom("proposals")
    .select(["uuid", "title", "projectUuid"])
    .where((eb) => eb.and({ projectUuid: finished.projectUuid, status: "approved" }))
    .orderBy("seq")
    .execute();
  if (approved.length > 0) requireMayImportApprovals(context.caller, policy);
  for (const proposal of approved)
    context.emit({ type: "proposal.approval_imported", subject: subjectOf("proposal", proposal) });
}

/** The caller holds the structure lock, so no idea or proposal that is named here moves or goes before the commit. */
export async function linkPlanning(
  context: Context,
  finished: Import,
  policy: Policy,
  { parents, inputs }: PlanningLinks,
): Promise<void> {
  for (const table of ["tasks", "documents"] as const) {
    const members = await hiddenIn(context, finished)
      .db.selectFrom(table)
      .select("proposalUuid")
      .distinct()
      .where("projectUuid", "=", finished.projectUuid)
      .execute();
    await requireLinkable(
      context,
      finished,
      "proposal",
      members.flatMap(({ proposalUuid }) => proposalUuid ?? []),
    );
  }
  if (parents.length > 0) await setParents(context, finished, parents);
  if (inputs.length > 0) await setInputs(context, finished, inputs);
  await recordApprovals(context, finished, policy);
}
