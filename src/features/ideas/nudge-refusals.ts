import type { RefusalCode } from "../../contract/api.ts";
import { type ChorusError, refusal } from "../../core/errors.ts";
import { hasEnded, type Progress } from "./progress.ts";

/** Why each of a person's requests to an idea's agent would be refused now, or undefined when it would go through. */
export function nudgeRefusals(heldByAgent: boolean, progress: Progress) {
  const unless = (holds: boolean, code: RefusalCode, message: string): ChorusError | undefined =>
    holds ? undefined : refusal(code, message);
  const { approvedProposalCount, taskCount, finishedTaskCount, closedTaskCount, derivedStatus } = progress;
  const noAgent = unless(
    heldByAgent,
    "assignee_not_agent",
    "The idea's assignee is not an agent. Assign it to one first.",
  );
  return {
    start_development:
      noAgent ??
      unless(
        approvedProposalCount > 0,
        "no_approved_proposal",
        "The idea has no approved proposal. Approve one first.",
      ) ??
      unless(
        taskCount > finishedTaskCount + closedTaskCount,
        "no_unfinished_tasks",
        "Every task of the idea is finished. Add one first.",
      ),
    yolo_requested:
      noAgent ??
      unless(
        !hasEnded(derivedStatus),
        "no_unfinished_tasks",
        `The idea is ${derivedStatus}. Add a task or a proposal first.`,
      ),
  };
}
