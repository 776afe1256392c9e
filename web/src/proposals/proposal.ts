import type { UseQueryResult } from "@tanstack/react-query";
import { useRead } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";

export type Proposal = Result<"getProposal">;
export type DocumentDraft = NonNullable<Proposal["documentDrafts"]>[number];
export type TaskDraft = NonNullable<Proposal["taskDrafts"]>[number];

/** A draft's editor sends only the fields that the person changed, and its other fields follow the live proposal. */

export interface DraftEditorProps<Draft> {
  proposalUuid: string;
  /** The draft as it was when the editor opened. Without one, the editor adds a draft. */
  opened?: Draft;
}

export function useProposal(proposalUuid: string): UseQueryResult<Proposal> {
  return useRead("getProposal", { proposalUuid, section: "full" });
}

export function allows({ actions }: Proposal, action: NonNullable<Proposal["actions"]>[number]): boolean {
  return actions?.includes(action) ?? false;
}
