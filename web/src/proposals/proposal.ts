import type { UseQueryResult } from "@tanstack/react-query";
import { useRead } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";

export type Proposal = Result<"getProposal">;
export type DocumentDraft = NonNullable<Proposal["documentDrafts"]>[number];
export type TaskDraft = NonNullable<Proposal["taskDrafts"]>[number];

export function useProposal(proposalUuid: string): UseQueryResult<Proposal> {
  return useRead("getProposal", { proposalUuid, section: "full" });
}

export function allows({ actions }: Proposal, action: NonNullable<Proposal["actions"]>[number]): boolean {
  return actions?.includes(action) ?? false;
}
