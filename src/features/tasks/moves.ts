import { clip } from "../../contract/text.ts";
import type { TaskStatus } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { conflict, forbidden } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { requirePersonIfGuarded } from "../projects/policy.ts";
import { endAttempt, setAssignee } from "./attempts.ts";
import { type LockedTask, taskTarget } from "./change.ts";
import { blockersOf, describeBlockers } from "./dependencies.ts";
import { requireDisposable } from "./disposal.ts";
import { beginWork, type Worker } from "./holder.ts";
import type { Work } from "./late-work.ts";
import { taskMachine } from "./machine.ts";
import { endRound, openRound, resubmit } from "./rounds.ts";
import { describeFailure, standingFailures } from "./standing-failures.ts";

/** The moves that several tools share. Each one refuses before it changes anything. */

export type WorkStatus = Extract<TaskStatus, "in_progress" | "to_verify">;

export async function start(context: Context, task: LockedTask, worker: Worker, force = false): Promise<void> {
  const { caller, journal } = context;
  const status = taskMachine.after("start", task, isPerson(caller));
  if (task.blockerCount > 0) {
    const blockers = await blockersOf(context, task.uuid);
    if (!force) {
      const remedy = isPerson(caller)
        ? "Finish them first, or force the move."
        : "Find work that is ready with chorus_get_unblocked_tasks.";
      throw conflict(`${describeBlockers(task.title, blockers)}\n${remedy}`, { blockers });
    }
    requirePersonIfGuarded(caller, task.policy, "force a move");
    if (!isPerson(caller))
      throw forbidden("Only a person can force a blocked task to start. Ask your owner in a comment.");
    journal.log(taskTarget(task), "force_status_change", { from: task.status, to: status });
  }
  beginWork(context, task, worker);
  if (task.status === "open") setAssignee(context, task, caller.uuid);
  if (task.status === "to_verify") await endRound(context, task, "withdrawn");
  task.status = status;
}

/** An agent that adds to work which another submitted has a hand in it, and so an attempt that the gate can see. */
export function joinSubmission(context: Context, task: LockedTask, worker: Worker): void {
  const last = task.attempts.at(-1);
  const { uuid } = context.caller;
  if (task.assigneeUuid === uuid && last?.agentUuid === uuid) return;
  beginWork(context, task, worker);
  endAttempt(context, task, "submitted");
}

/** Every way into `to_verify` comes through here, so each one opens a review round. */
export async function submit(context: Context, task: LockedTask, worker: Worker, work: Work = {}): Promise<void> {
  const again = task.status === "to_verify";
  const status = again ? task.status : taskMachine.after("submit", task);
  if (again) joinSubmission(context, task, worker);
  endAttempt(context, task, "submitted");
  task.status = status;
  await (again ? resubmit : openRound)(context, task, work);
  if (task.round === 1) return;
  const failure = (await standingFailures(context, task)).findLast(({ carried }) => carried === "same_change");
  if (failure) context.warn(`${describeFailure(failure)} If you have mended it, submit the new commit and diff.`);
}

/** Returns whether anything happened: asking for the status that a task in progress has is no error, and no change. */
export async function setStatus(
  context: Context,
  task: LockedTask,
  status: WorkStatus,
  worker: Worker,
  force = false,
): Promise<boolean> {
  const { status: from, round } = task;
  // A person may drag a card straight to To Verify.
  const skipsStart = isPerson(context.caller) && (from === "open" || from === "assigned");
  if (status === "in_progress" ? from !== status : skipsStart) await start(context, task, worker, force);
  if (status === "to_verify") await submit(context, task, worker);
  return task.status !== from || task.round !== round;
}

export function logStatusChange({ journal }: Context, task: LockedTask, from: TaskStatus, more: object = {}): void {
  const subject = taskTarget(task);
  journal.log(subject, "status_changed", { from, to: task.status, ...more });
  journal.notify({
    kind: "task_status_changed",
    subject,
    to: [task.assigneeUuid, task.createdBy],
    detail: task.status,
  });
}

export function logSubmission({ caller, journal }: Context, task: LockedTask, summary: string | undefined): void {
  const subject = taskTarget(task);
  journal.log(subject, "submitted", { summary, round: task.round });
  journal.notify({ kind: "task_submitted_for_verify", subject, to: [task.createdBy], toOwnersOf: [caller.uuid] });
}

/** Puts a task back in the queue. Its reports and self-checks stay. */
export function returnToQueue(context: Context, task: LockedTask, outcome: "released" | "lapsed"): void {
  const status = taskMachine.after("release", task, isPerson(context.caller));
  endAttempt(context, task, outcome);
  setAssignee(context, task, null);
  task.checkins.clear();
  task.status = status;
}

export async function close(context: Context, task: LockedTask, reason?: string): Promise<void> {
  const status = taskMachine.after("close", task);
  await requireDisposable(context, task, "close");
  if (task.status === "to_verify") await endRound(context, task, "closed");
  endAttempt(context, task, "closed");
  const subject = taskTarget(task);
  context.journal.log(subject, "closed", { from: task.status });
  if (task.status !== "done")
    context.journal.notify({
      kind: "task_closed",
      subject,
      to: [task.assigneeUuid],
      detail: reason && clip(reason, 500),
    });
  task.needsHuman = null;
  task.status = status;
}
