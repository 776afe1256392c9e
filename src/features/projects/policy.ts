import { z } from "zod";
import { APPROVERS, type Policy, VERIFIERS } from "../../contract/vocabulary.ts";
import { type Caller, isPerson } from "../../core/caller.ts";
import { FOR_PROGRAMS, refusal } from "../../core/errors.ts";

export const DEFAULT_POLICY: Policy = {
  verifier: "independent",
  approver: "any",
  requireVerdict: false,
  maxReviewRounds: 3,
  leaseSeconds: 3600,
  autoBuild: false,
};

export const leaseSeconds = z.int().min(5).max(86_400);

export const policyChange = z
  .object({
    verifier: z.enum(VERIFIERS).describe("Who may verify a task."),
    approver: z.enum(APPROVERS).describe("Who may approve a proposal."),
    requireVerdict: z.boolean().describe("An agent verifies only after a pass that counts."),
    maxReviewRounds: z.int32().min(0).describe("Failed rounds before a task needs a person; 0 for no limit."),
    leaseSeconds: leaseSeconds.describe("The default lease, 5 to 86400."),
    autoBuild: z.boolean().describe("Daemons build every ready task, without Start Development."),
  })
  .partial();

function isGuarded({ verifier, approver, requireVerdict }: Policy): boolean {
  return verifier === "other_agent" || verifier === "human" || approver !== "any" || requireVerdict;
}

/** In a guarded project, each way around the review gate is for people only. `what` completes "only a person may". */
export function requirePersonIfGuarded(caller: Caller, policy: Policy, what: string): void {
  if (isPerson(caller) || !isGuarded(policy)) return;
  throw refusal(
    "people_only",
    FOR_PROGRAMS,
    `Under this project's review policy, only a person may ${what}. Ask your owner in a comment.`,
  );
}
