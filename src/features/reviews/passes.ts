import type { Actor } from "../../contract/vocabulary.ts";
import type { Caller } from "../../core/caller.ts";
import type { Criterion } from "../../db/tables.ts";
import type { PostedVerdict } from "../comments/verdicts.ts";
import { hasWorkedOn } from "../tasks/attempts.ts";
import type { LockedTask } from "../tasks/locked-task.ts";

/** Whose pass counts, and what it passes. */

/** Who gives a verdict or verifies. */
interface Judge {
  uuid: string;
  byReviewJob: boolean;
}

export function judgeOf({ uuid, job }: Caller): Judge {
  return { uuid, byReviewJob: job?.kind === "review" };
}

function authorOf({ author, byReviewJob }: PostedVerdict): Judge {
  return { uuid: author.uuid, byReviewJob };
}

/** A review job is a fresh session, and so counts as someone else, unless the project asks for another agent. */
export function hadHandIn(task: LockedTask, { uuid, byReviewJob }: Judge): boolean {
  return hasWorkedOn(task, uuid) && (!byReviewJob || task.policy.verifier === "other_agent");
}

/** Whether the judge worked on the task, in a project that does not take a worker's word. */
export function isOwnWork(task: LockedTask, judge: Judge): boolean {
  return task.policy.verifier !== "any" && hadHandIn(task, judge);
}

function passesInRound(task: LockedTask, verdicts: PostedVerdict[]): PostedVerdict[] {
  return verdicts.filter(({ round, verdict, byReviewer }) => round === task.round && verdict !== "fail" && byReviewer);
}

/** The latest pass in the task's round on which `verifier` may rely. */
export function countingPass(task: LockedTask, verifier: Caller, verdicts: PostedVerdict[]): PostedVerdict | undefined {
  // When one worker passes and another verifies, each one's part has had the other's eyes on it.
  const isFellowWorker = ({ uuid }: Actor): boolean =>
    task.policy.verifier === "independent" && uuid !== verifier.uuid && hasWorkedOn(task, verifier.uuid);
  return passesInRound(task, verdicts).findLast(
    (pass) => !isOwnWork(task, authorOf(pass)) || isFellowWorker(pass.author),
  );
}

/** Whether the verifier, or someone who passed this round, did not work on the task. */
export function hasOutsideEyes(task: LockedTask, verifier: Caller, verdicts: PostedVerdict[]): boolean {
  const judges = [judgeOf(verifier), ...passesInRound(task, verdicts).map(authorOf)];
  return judges.some((judge) => !hadHandIn(task, judge));
}

/** A pass on the whole task overrules no mark, and says nothing of an optional criterion that the worker did not meet. */
export function isCoveredByPass({ status, required, devStatus }: Criterion): boolean {
  return status === "pending" && (required || devStatus === "passed");
}
