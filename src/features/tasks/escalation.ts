import type { Escalation, Target } from "../../contract/events.ts";
import { quoted } from "../../contract/text.ts";
import type { HumanReason } from "../../contract/vocabulary.ts";
import { type ChorusError, FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { type LockedTask, taskTarget } from "./locked-task.ts";

const EXPLANATION: Record<HumanReason, string> = {
  attempts_abandoned: "three attempts in a row lapsed or were released",
  review_rounds_exhausted: "it failed as many review rounds as the project allows",
  approval_required: "an agent created it, and in this project a person approves new work",
  worker_gave_up: "its worker has given it back",
  checks_weakened: "its change weakens the checks",
  merge_returns_exhausted: "it has come back from the merge queue five times",
  question: "its worker has asked a question",
};

export function needsHumanRefusal(title: string, reason: HumanReason): ChorusError {
  const message = `${quoted(title)} waits for a person, because ${EXPLANATION[reason]}. Leave it and take another task.`;
  return refusal("needs_human", FOR_PROGRAMS, message, { reason });
}

export function announceEscalation({ emit }: Context, subject: Target, escalation: Escalation): void {
  emit({ type: "task.escalated", subject, ...escalation, explanation: EXPLANATION[escalation.reason] });
}

/** From here on, agents can neither claim nor verify the task until a person resumes it. */
export function escalate(context: Context, task: LockedTask, escalation: Escalation): void {
  if (task.needsHuman) return;
  task.needsHuman = escalation.reason;
  task.waitingSince = task.now;
  announceEscalation(context, taskTarget(task), escalation);
}
