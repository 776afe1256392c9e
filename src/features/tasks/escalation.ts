import { quoted } from "../../contract/text.ts";
import type { HumanReason } from "../../contract/vocabulary.ts";
import { type ChorusError, refusal } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import type { Target } from "../targets.ts";
import { type LockedTask, taskTarget } from "./change.ts";

const EXPLANATION: Record<HumanReason, string> = {
  attempts_abandoned: "three attempts in a row lapsed or were released",
  review_rounds_exhausted: "it failed as many review rounds as the project allows",
  approval_required: "an agent created it, and in this project a person approves new work",
};

export function needsHumanRefusal(title: string, reason: HumanReason): ChorusError {
  const message = `${quoted(title)} waits for a person, because ${EXPLANATION[reason]}. Leave it and take another task.`;
  return refusal("needs_human", message, { reason });
}

interface Escalation {
  reason: HumanReason;
  holderUuid: string | null;
  /** Set when the sweeper escalates, since the actor then did nothing. */
  unprompted?: boolean;
}

export function announceEscalation(
  { journal }: Context,
  subject: Target,
  { reason, holderUuid, unprompted }: Escalation,
): void {
  journal.log(subject, "needs_human", { reason });
  journal.notify({
    kind: "task_needs_human",
    subject,
    to: [subject.createdBy],
    toOwnersOf: [holderUuid],
    detail: reason,
    wording: EXPLANATION[reason],
    unprompted,
  });
}

/** From here on, agents can neither claim nor verify the task until a person resumes it. */
export function escalate(context: Context, task: LockedTask, escalation: Escalation): void {
  if (task.needsHuman) return;
  task.needsHuman = escalation.reason;
  task.waitingSince = task.now;
  announceEscalation(context, taskTarget(task), escalation);
}
