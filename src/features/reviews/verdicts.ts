import type { Subject } from "../../contract/events.ts";
import { clip } from "../../contract/text.ts";
import type { Verdict } from "../../contract/vocabulary.ts";
import { can, isPerson } from "../../core/caller.ts";
import { refusal } from "../../core/errors.ts";
import { note, unlisted } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";
import { type PostedComment, postComment } from "../comments/comments.ts";
import { type LockedTask, taskTarget } from "../tasks/locked-task.ts";
import { failRound, leaveToPerson } from "../tasks/rounds.ts";
import { describeFailure, type Failure } from "../tasks/standing-failures.ts";

export const overrideReason = unlisted(
  note
    .optional()
    .describe("For people: why this goes ahead although a FAIL verdict stands, or the checks have not passed."),
);

/** Anyone's FAIL stops an agent. A person gets past it with a reason, which is logged. Returns whether one did. */
export function passOverFailures(
  { caller, emit }: Context,
  subject: Subject,
  failures: Failure[],
  reason: string | undefined,
): boolean {
  // A task that was only reopened has no verdict for a person to override.
  const failure = failures.findLast(({ uuid }) => uuid !== null || !isPerson(caller));
  if (!failure) return false;
  if (isPerson(caller) && reason) {
    emit({ type: "verdict.overridden", subject, reason, verdictUuid: failure.uuid });
    return true;
  }
  const remedy = isPerson(caller)
    ? "Send it back, or give a reason to override the verdict."
    : `The ${subject.type} must be mended and submitted again; only a person can override the verdict.`;
  throw refusal(
    "verdict_failed",
    { id: "verdict_failed", name: failure.author.name },
    `${describeFailure(failure)} ${remedy}\n${clip(failure.content, 300)}`,
    {
      verdictUuid: failure.uuid,
    },
  );
}

/** A verdict belongs to the task's open round. With none open it is only a comment. */
export async function postTaskVerdict(
  context: Context,
  task: LockedTask,
  verdict: Verdict,
  content: string,
): Promise<PostedComment> {
  const round = task.status === "to_verify" ? task.round : null;
  if (!round)
    context.warn(
      { id: "verdict_decides_nothing" },
      `The task is ${task.status}, with no review round open, so this verdict decides nothing.`,
    );
  const posted = await postComment(context, taskTarget(task), {
    content,
    verdict,
    round,
    byReviewer: can(context.caller, "task:admin"),
  });
  if (round && verdict === "fail") {
    await failRound(context, task);
    // No agent can verify it now, and one that was verified must not be merged.
    if (task.step === "reviewing" || task.step === "merging") await leaveToPerson(context, task, "verdict_given");
  }
  return posted;
}
