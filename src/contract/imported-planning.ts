import type {
  Exported,
  ExportedDocumentDraft,
  ExportedRecords,
  ExportedReference,
  ExportedRound,
  ExportedTaskDraft,
} from "./project-export.ts";

/** What an import of Chorus's own export brings besides tasks: its planning, which is the ideas, proposals and documents. */

export const PLANNING_TYPES = ["idea", "proposal", "document"] as const;
export type PlanningType = (typeof PLANNING_TYPES)[number];

export type Planning = { [Type in PlanningType as `${Type}s`]: Exported<Type>[] };

/** A pending proposal arrives as a draft, as all work that was under way starts again. */
export const IMPORTED_PROPOSAL_STATUSES = ["draft", "approved", "closed"] as const;

/** `id` is the uuid that it has in the file. Every `...Uuid` is one that the server knows. */
type Imported<Type extends PlanningType, Fields extends keyof ExportedRecords[Type]> = { id: string } & Pick<
  ExportedRecords[Type],
  "title" | "createdAt" | Fields
>;

export interface PlanningRows {
  ideas: (Imported<"idea", "content" | "depth" | "isContainer"> & { number?: number; isElaborated: boolean })[];
  rounds: (ExportedRound & { ideaUuid: string })[];
  proposals: (Imported<"proposal", "description" | "reviewNote" | "inputType"> & {
    status: (typeof IMPORTED_PROPOSAL_STATUSES)[number];
  })[];
  documentDrafts: (ExportedDocumentDraft & { proposalUuid: string })[];
  taskDrafts: (ExportedTaskDraft & { proposalUuid: string })[];
  documents: Imported<"document", "type" | "content" | "proposalUuid" | "draftId">[];
  references: (ExportedReference & { targetUuid: string })[];
}

/** A file says null where a call leaves the field out. */
export type WithoutNulls<Value> = Value extends null
  ? undefined
  : Value extends object
    ? { [Field in keyof Value]: WithoutNulls<Value[Field]> }
    : Value;

export function withoutNulls<Value extends object>(value: Value): WithoutNulls<Value> {
  return JSON.parse(JSON.stringify(value, (_, field) => field ?? undefined));
}

/** These may lead to a record that a later batch brings, so the last call takes them. */
export interface PlanningLinks {
  parents: { ideaUuid: string; parentUuid: string }[];
  inputs: { proposalUuid: string; inputUuids: string[] }[];
}
