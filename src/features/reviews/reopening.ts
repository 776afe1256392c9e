import { z } from "zod";
import { note, unlisted } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { postComment } from "../comments/comments.ts";
import { changeTask } from "../tasks/change.ts";
import { assignToLastWorker } from "../tasks/claiming.ts";
import { type LockedTask, secondsAfterNow, taskTarget } from "../tasks/locked-task.ts";
import { taskMachine } from "../tasks/machine.ts";
import { noticeOf, requireUnblocked } from "../tasks/moves.ts";
import { stopWaiting } from "../tasks/questions.ts";
import { taskUuid } from "../tasks/reading.ts";
import { announceIfReady } from "../tasks/ready.ts";
import { endRound, failRound } from "../tasks/rounds.ts";

interface Reopening {
  force?: boolean;
  /** Kept with the round, for the next worker. */
  reason?: string;
  /** What the assignee is told, when the reason is already stored as a verdict. */
  notice?: string;
}

/** Fails the round, and sends the task back. */
export async function reopen(context: Context, task: LockedTask, { force, ...why }: Reopening): Promise<void> {
  taskMachine.after("reopen", task);
  if (task.round === 0) return reopenImported(context, task, why.reason);
  await requireUnblocked(context, task, "reopen", force);
  await sendBack(context, task, { ...why, fails: true });
}

/** A task that was imported as done has no round to keep the reason, and no assignee to go back to. */
async function reopenImported(context: Context, task: LockedTask, reason: string | undefined): Promise<void> {
  const subject = taskTarget(task);
  context.emit({ type: "task.status_changed", subject, from: task.status, to: "open" });
  if (reason) await postComment(context, subject, { content: reason });
  task.status = "open";
  announceIfReady(context, [task]);
}

/** Ends the round. No attempt opens: the task waits for its last assignee, an agent without a daemon for one lease. */
export async function sendBack(
  context: Context,
  task: LockedTask,
  { reason, notice = reason, fails }: Omit<Reopening, "force"> & { fails: boolean },
): Promise<void> {
  const { db, emit } = context;
  const { status: from, round } = task;
  const status = taskMachine.after("reopen", task);
  emit({ type: "task.reopened", subject: taskTarget(task), from, round, reason, notice: noticeOf(notice) });
  // Or the limit of failed rounds, should this one reach it, would go unnoticed behind it.
  if (task.needsHuman === "checks_weakened") task.needsHuman = null;
  if (fails) await failRound(context, task);
  await endRound(context, task, "reopened", reason);
  const assignee = await db
    .selectFrom("actors")
    .select(["type", "removedAt"])
    .where("uuid", "=", task.assigneeUuid)
    .executeTakeFirst();
  task.reservedUntil =
    assignee?.type === "agent" && !task.branchName ? secondsAfterNow(task, task.policy.leaseSeconds) : null;
  // Nobody would come for it, so the next sweep returns it to the queue.
  if (assignee?.removedAt) task.reservedUntil = task.now;
  task.selfVerified = false;
  task.status = status;
}

export const reopenTask = operation({
  tool: "chorus_admin_reopen_task",
  route: "POST /tasks/:taskUuid/reopen",
  description:
    "Send a submitted or done task back to in_progress; its criteria reset. To say why, use chorus_review_task.",
  permission: "task:admin",
  effect: "overwrite",
  input: z.object({
    taskUuid,
    force: z.boolean().optional().describe("Even if its dependencies are unresolved."),
    reason: unlisted(note.optional().describe("Shown to the next worker.")),
  }),
  run: (context, { taskUuid: uuid, ...reopening }) =>
    changeTask(context, uuid, async (task) => {
      await reopen(context, task, reopening);
      return { uuid, status: task.status };
    }),
});

export const resumeTask = operation({
  route: "POST /tasks/:taskUuid/resume",
  description: "Let agents have a task again that needed a person. Its counts of lapses and failed rounds restart.",
  permission: "people",
  effect: "write",
  input: z.object({ taskUuid }),
  run: (context, { taskUuid: uuid }) =>
    changeTask(context, uuid, async (task) => {
      const reason = task.needsHuman;
      const changes = reason || task.abandonedAttempts > 0 || task.failedRounds > 0;
      if (changes) context.emit({ type: "task.resumed", subject: taskTarget(task), reason });
      if (reason === "approval_required") task.fromApproval = true;
      if (reason === "question") stopWaiting(task);
      task.needsHuman = null;
      task.abandonedAttempts = 0;
      task.failedRounds = 0;
      task.mergeReturns = 0;
      if (reason === "worker_gave_up" && task.status === "open") await assignToLastWorker(context, task);
      // Its checks say where it goes from here: back to its worker, or to a reviewer.
      if (reason && task.status === "to_verify" && task.repositoryUuid && !task.step)
        task.step = reason === "checks_weakened" ? "reviewing" : "checking";
      if (reason) announceIfReady(context, [task], { lastWorkerUuid: task.attempts.at(-1)?.agentUuid });
      return { uuid, status: task.status, needsHuman: task.needsHuman };
    }),
});
