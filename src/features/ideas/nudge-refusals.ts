import { type ChorusError, refusal } from "../../core/errors.ts";
import { hasEnded, type Progress } from "./progress.ts";

function refusalToStart(progress: Progress): ChorusError | undefined {
  if (progress.approvedProposalCount === 0)
    return refusal(
      "no_approved_proposal",
      { id: "no_approved_proposal" },
      "The idea has no approved proposal. Approve one first.",
    );
  if (progress.taskCount > progress.finishedTaskCount + progress.closedTaskCount) return undefined;
  return refusal(
    "no_unfinished_tasks",
    { id: "no_unfinished_tasks" },
    "Every task of the idea is finished. Add one first.",
  );
}

function refusalToYolo({ derivedStatus }: Progress): ChorusError | undefined {
  if (!hasEnded(derivedStatus)) return undefined;
  return refusal(
    "no_unfinished_tasks",
    { id: "idea_ended" },
    `The idea is ${derivedStatus}. Add a task or a proposal first.`,
  );
}

/** Why each of a person's requests to an idea's agent would be refused now, or undefined when it would go through. */
export function nudgeRefusals(heldByAgent: boolean, progress: Progress) {
  if (heldByAgent) return { start_development: refusalToStart(progress), yolo_requested: refusalToYolo(progress) };
  const noAgent = refusal(
    "assignee_not_agent",
    { id: "assignee_not_agent" },
    "The idea's assignee is not an agent. Assign it to one first.",
  );
  return { start_development: noAgent, yolo_requested: noAgent };
}
