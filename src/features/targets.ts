import { sql } from "kysely";
import type { TargetType } from "../contract/vocabulary.ts";
import { type EntityName, found, invalid } from "../core/errors.ts";
import { type ProjectSubject, subjectOf } from "../core/journal.ts";
import type { Context } from "../core/operation.ts";

/** An idea, proposal, task or document, as far as comments and references need to know it. */
export interface Target extends ProjectSubject {
  type: TargetType;
  createdBy: string;
  assigneeUuid: string | null;
}

const KINDS = {
  idea: { table: "ideas", entity: "Idea", assignable: true },
  proposal: { table: "proposals", entity: "Proposal", assignable: false },
  task: { table: "tasks", entity: "Task", assignable: true },
  document: { table: "documents", entity: "Document", assignable: false },
} as const satisfies Record<TargetType, { table: string; entity: EntityName; assignable: boolean }>;

type TargetRow = Omit<Target, "type" | "assigneeUuid"> & { assigneeUuid?: string | null };

export function targetOf(type: TargetType, row: TargetRow): Target {
  return { ...subjectOf(type, row), type, createdBy: row.createdBy, assigneeUuid: row.assigneeUuid ?? null };
}

export async function findTarget({ db }: Context, type: TargetType, uuid: string): Promise<Target> {
  const { table, entity, assignable } = KINDS[type];
  const assignee = assignable ? sql.ref<string | null>("assigneeUuid") : sql<string | null>`null`;
  const row = await db
    .selectFrom(table)
    .select(["uuid", "title", "projectUuid", "createdBy", assignee.as("assigneeUuid")])
    .where("uuid", "=", uuid)
    .executeTakeFirst();
  return targetOf(type, found(row, entity));
}

/** Checks the proposal that a new task or document is joined to, and keeps it from moving until the commit. */
export async function lockProposalIn({ db }: Context, projectUuid: string, uuid: string): Promise<void> {
  const row = await db
    .selectFrom("proposals")
    .select("projectUuid")
    .where("uuid", "=", uuid)
    .forShare()
    .executeTakeFirst();
  if (found(row, "Proposal").projectUuid !== projectUuid) {
    throw invalid("That proposal belongs to another project. Give that project's uuid, or leave proposalUuid out.");
  }
}
