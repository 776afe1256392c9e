import type { Actor } from "../../contract/vocabulary.ts";
import type { Criterion } from "../../db/tables.ts";
import type { PostedVerdict } from "../comments/verdicts.ts";
import { hasWorkedOn } from "../tasks/attempts.ts";
import type { LockedTask } from "../tasks/locked-task.ts";

/** Whose pass counts, and what it passes. */

/** Whether the actor worked on the task, in a project that does not take a worker's word. */
export function isOwnWork(task: LockedTask, actorUuid: string): boolean {
  return task.policy.verifier !== "any" && hasWorkedOn(task, actorUuid);
}

function passesInRound(task: LockedTask, verdicts: PostedVerdict[]): PostedVerdict[] {
  return verdicts.filter(({ round, verdict, byReviewer }) => round === task.round && verdict !== "fail" && byReviewer);
}

/** The latest pass in the task's round on which `verifier` may rely. */
export function countingPass(task: LockedTask, verifier: Actor, verdicts: PostedVerdict[]): PostedVerdict | undefined {
  // When one worker passes and another verifies, each one's part has had the other's eyes on it.
  const isFellowWorker = ({ uuid }: Actor): boolean =>
    task.policy.verifier === "independent" && uuid !== verifier.uuid && hasWorkedOn(task, verifier.uuid);
  return passesInRound(task, verdicts).findLast(
    ({ author }) => !isOwnWork(task, author.uuid) || isFellowWorker(author),
  );
}

/** Whether the verifier, or someone who passed this round, did not work on the task. */
export function hasOutsideEyes(task: LockedTask, verifier: Actor, verdicts: PostedVerdict[]): boolean {
  const judges = [verifier, ...passesInRound(task, verdicts).map(({ author }) => author)];
  return judges.some(({ uuid }) => !hasWorkedOn(task, uuid));
}

/** A pass on the whole task overrules no mark, and says nothing of an optional criterion that the worker did not meet. */
export function isCoveredByPass({ status, required, devStatus }: Criterion): boolean {
  return status === "pending" && (required || devStatus === "passed");
}
