import type { Actor, AttemptOutcome } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import type { NamedSession } from "../sessions/lookup.ts";
import { escalate, needsHumanRefusal } from "./escalation.ts";
import { type Attempt, type LockedTask, secondsAfterNow, taskTarget } from "./locked-task.ts";

/** The life of an attempt: one worker's numbered hold on a task. Who may do each of these is decided in holder.ts. */

const ABANDONMENTS_BEFORE_A_PERSON = 3;

export function openAttemptOf(task: LockedTask): Attempt | undefined {
  const last = task.attempts.at(-1);
  return last?.outcome === null ? last : undefined;
}

/** The session that holds an attempt now, if one does. */
export function holdingSession(attempt: Attempt): string | null {
  return attempt.sessionLeft ? null : attempt.sessionUuid;
}

export function hasWorkedOn(task: LockedTask, agentUuid: string): boolean {
  return task.attempts.some((attempt) => attempt.agentUuid === agentUuid);
}

export function setAssignee({ caller }: Context, task: LockedTask, assigneeUuid: string | null): void {
  task.reservedUntil = null;
  if (task.assigneeUuid === assigneeUuid) return;
  // Once a task has been given to someone, a lapsed attempt has no status to come back to.
  const last = task.attempts.at(-1);
  if (assigneeUuid && last?.outcome === "lapsed") last.statusAtEnd = null;
  task.assigneeUuid = assigneeUuid;
  task.assignedAt = assigneeUuid && task.now;
  task.assignedBy = assigneeUuid === null || assigneeUuid === caller.uuid ? null : caller.uuid;
}

export function renewLease(task: LockedTask, attempt: Attempt): void {
  task.leaseEndsAt = secondsAfterNow(task, attempt.leaseSeconds);
}

/** Makes an active session the holder, and checks it in. */
export function bindSession(task: LockedTask, attempt: Attempt, session: NamedSession | undefined): void {
  if (session?.status !== "active") return;
  attempt.sessionUuid = session.uuid;
  attempt.sessionLeft = false;
  task.checkins.set(session.uuid, task.now);
}

export function requireNotLoweredBy(task: LockedTask, agent: Actor): void {
  if (!task.loweredBy.includes(agent.uuid)) return;
  throw refusal(
    "people_only",
    FOR_PROGRAMS,
    `${agent.name} has removed or weakened a criterion of this task, so it works on it only if a person assigns it. Leave the task to another agent.`,
  );
}

/** The calling agent becomes the assignee and the holder. */
export function openAttempt(
  context: Context,
  task: LockedTask,
  session?: NamedSession,
  leaseSeconds?: number,
): Attempt {
  if (task.needsHuman) throw needsHumanRefusal(task.title, task.needsHuman);
  requireNotLoweredBy(task, context.caller);
  const attempt: Attempt = {
    number: task.attempts.length + 1,
    agentUuid: context.caller.uuid,
    sessionUuid: null,
    sessionLeft: false,
    leaseSeconds: leaseSeconds ?? task.policy.leaseSeconds,
    outcome: null,
    statusAtEnd: null,
    startedAt: task.now,
    endedAt: null,
  };
  task.attempts.push(attempt);
  setAssignee(context, task, attempt.agentUuid);
  bindSession(task, attempt, session);
  renewLease(task, attempt);
  return attempt;
}

/** Ends the open attempt, if there is one. Call it before the status changes, which a lapsed attempt remembers. */
export function endAttempt(context: Context, task: LockedTask, outcome: AttemptOutcome): void {
  task.reservedUntil = null;
  const attempt = openAttemptOf(task);
  if (!attempt) return;
  attempt.outcome = outcome;
  attempt.statusAtEnd = task.status;
  attempt.endedAt = task.now;
  task.leaseEndsAt = null;
  if (task.step === "building") task.step = null;
  if (outcome !== "submitted" && attempt.sessionUuid) task.checkins.delete(attempt.sessionUuid);

  // A person who takes work away from an agent has not abandoned it.
  const abandoned = outcome === "lapsed" || (outcome === "released" && !isPerson(context.caller));
  task.abandonedAttempts = abandoned ? task.abandonedAttempts + 1 : 0;
  // Only its assignment had the task built, so without that no worker would come for it, and nobody would know.
  if (outcome === "released" && context.caller.job && task.assignedBy)
    escalate(context, task, { reason: "worker_gave_up", holderUuid: attempt.agentUuid });
  if (task.abandonedAttempts >= ABANDONMENTS_BEFORE_A_PERSON) {
    escalate(context, task, {
      reason: "attempts_abandoned",
      holderUuid: attempt.agentUuid,
      unprompted: outcome === "lapsed",
    });
  }
}

/** Whether the attempt lapsed and nobody has taken the task since. Slow is not dead. */
export function isRestorable(task: LockedTask, attempt: Attempt): boolean {
  const untouched = task.status === "open" && attempt === task.attempts.at(-1) && attempt.statusAtEnd !== null;
  return attempt.outcome === "lapsed" && untouched;
}

/** Undoes a lapse, with all that followed from it. */
export function restoreAttempt(context: Context, task: LockedTask, attempt: Attempt): void {
  task.status = attempt.statusAtEnd ?? "assigned";
  attempt.outcome = null;
  attempt.statusAtEnd = null;
  attempt.endedAt = null;
  task.abandonedAttempts = Math.max(0, task.abandonedAttempts - 1);
  if (task.needsHuman === "attempts_abandoned") task.needsHuman = null;
  setAssignee(context, task, attempt.agentUuid);
  renewLease(task, attempt);
  const sessionUuid = holdingSession(attempt);
  if (sessionUuid) task.checkins.set(sessionUuid, task.now);
  context.emit({ type: "task.lease_restored", subject: taskTarget(task), attempt: attempt.number });
}

/** Checks a session out. The agent keeps the task, and the lease runs on. */
export function leaveTask(task: LockedTask, sessionUuid: string): void {
  task.checkins.delete(sessionUuid);
  const last = task.attempts.at(-1);
  if (last?.sessionUuid === sessionUuid) last.sessionLeft = true;
}
