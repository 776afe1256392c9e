import type { Policy } from "../../contract/vocabulary.ts";
import { type Caller, can, isPerson, requirePermission } from "../../core/caller.ts";
import { FOR_PROGRAMS, refusal } from "../../core/errors.ts";

/**
 * A file can claim any approval, so one that arrives is the importer's own. They are also the author of what they
 * import, and so need the right to approve their own proposal.
 */
export function mayImportApprovals(caller: Caller, { approver }: Policy): boolean {
  return isPerson(caller) || (can(caller, "proposal:admin") && approver === "any");
}

export function requireMayImportApprovals(caller: Caller, policy: Policy): void {
  if (mayImportApprovals(caller, policy)) return;
  if (policy.approver === "any") requirePermission(caller, "proposal:admin");
  throw refusal(
    "approver_not_allowed",
    FOR_PROGRAMS,
    "In this project an agent cannot approve its own proposal, so only a person may import approved ones. Use Import on its Tasks page.",
  );
}
