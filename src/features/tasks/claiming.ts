import { z } from "zod";
import { distinct } from "../../contract/collections.ts";
import type { RenewedLease } from "../../contract/leases.ts";
import type { Actor } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { findAssignable } from "../accounts/directory.ts";
import { sessionOfCall } from "../sessions/lookup.ts";
import { endAttempt, requireNotLoweredBy, setAssignee } from "./attempts.ts";
import { changeTask } from "./change.ts";
import { admitWorker, claim, keepLease } from "./holder.ts";
import { type LockedTask, taskTarget } from "./locked-task.ts";
import { taskMachine } from "./machine.ts";
import { returnToQueue } from "./moves.ts";
import { readBrief } from "./present.ts";
import { awaitAnswer } from "./questions.ts";
import { taskUuid } from "./reading.ts";
import { announceIfReady } from "./ready.ts";
import { endRound } from "./rounds.ts";
import { mayEnd, requireMayEndTask } from "./work-under-way.ts";
import { leaseField, sessionUuid, workerFields, workerOf } from "./worker-fields.ts";

/** A retried claim gets its first answer only while the attempt that the answer names is still open. */
export async function confirmStillHeld({ db }: Context, taskUuid: string, attempt: number | undefined): Promise<void> {
  if (attempt === undefined) return;
  const row = await db
    .selectFrom("attempts")
    .select("outcome")
    .where("taskUuid", "=", taskUuid)
    .where("number", "=", attempt)
    .executeTakeFirst();
  if (row?.outcome === null) return;
  throw refusal(
    "lease_lost",
    FOR_PROGRAMS,
    `Attempt ${attempt}, which this request opened, has ended. Do not work on it; claim again with a new requestId.`,
  );
}

/** Opens no attempt: the task waits for its new assignee. Work under review keeps its status. */
function assign(context: Context, task: LockedTask, assignee: Actor): void {
  const status = taskMachine.after("assign", task, isPerson(context.caller));
  if (isPerson(context.caller)) task.loweredBy = task.loweredBy.filter((uuid) => uuid !== assignee.uuid);
  requireNotLoweredBy(task, assignee);
  if (task.assigneeUuid === assignee.uuid) return;
  endAttempt(context, task, "handed_over");
  setAssignee(context, task, assignee.uuid);
  if (task.status !== "to_verify") task.status = status;
  context.emit({ type: "task.assigned", subject: taskTarget(task), assignee });
}

export async function assignToLastWorker(context: Context, task: LockedTask): Promise<void> {
  const last = task.attempts.at(-1);
  if (last) assign(context, task, await findAssignable(context, "agent", last.agentUuid, "task:write"));
}

export const claimTask = operation({
  tool: "chorus_claim_task",
  route: "POST /tasks/:taskUuid/claim",
  description:
    "Take a particular task, even a blocked one, under a lease that your writes renew. Then set it in_progress. To take whatever is ready, use chorus_claim_next_task.",
  permission: "task:write",
  effect: "write",
  input: z.object({ taskUuid, sessionUuid, leaseSeconds: leaseField }),
  async run(context, input) {
    const session = await sessionOfCall(context, input.sessionUuid);
    await changeTask(context, input.taskUuid, async (task) => {
      if (isPerson(context.caller)) assign(context, task, context.caller);
      else await claim(context, task, session, input.leaseSeconds);
    });
    return readBrief(context, input.taskUuid);
  },
  confirmReplay: (context, { uuid, attempt }) => confirmStillHeld(context, uuid, attempt?.number),
});

export const renewTaskLease = operation({
  route: "POST /tasks/:taskUuid/lease",
  description:
    "Restart the lease of a task that you hold, and change nothing else. For a program that knows that its worker is alive.",
  permission: "task:write",
  effect: "write",
  input: z.object({ taskUuid, ...workerFields }),
  async run(context, input): Promise<RenewedLease> {
    const worker = await workerOf(context, input);
    const { number, leaseSeconds } = await changeTask(context, input.taskUuid, (task) =>
      keepLease(context, task, worker),
    );
    return { attempt: number, leaseSeconds };
  },
});

export const assignTask = operation({
  tool: "chorus_pm_assign_task",
  route: "POST /tasks/:taskUuid/assign",
  description: "Assign an open or assigned task to an agent that holds task:write. It then waits for that agent.",
  permission: "proposal:write",
  effect: "overwrite",
  idempotent: true,
  input: z.object({ taskUuid, agentUuid: uuidOf("Agent"), mayEnd }),
  run: (context, input) => assignTo(context, input, "agent", input.agentUuid),
});

export const assignTaskToPerson = operation({
  route: "POST /tasks/:taskUuid/assign-person",
  description: "Assign a task to a person, whose agents may then work on it too.",
  permission: "people",
  effect: "overwrite",
  input: z.object({ taskUuid, userUuid: uuidOf("User"), mayEnd }),
  run: (context, input) => assignTo(context, input, "user", input.userUuid),
});

async function assignTo(
  context: Context,
  input: { taskUuid: string; mayEnd?: string[] },
  type: Actor["type"],
  assigneeUuid: string,
) {
  await changeTask(context, input.taskUuid, async (task) => {
    const assignee = await findAssignable(context, type, assigneeUuid, "task:write");
    if (task.assigneeUuid !== assignee.uuid) await requireMayEndTask(context, task.uuid, input.mayEnd);
    assign(context, task, assignee);
  });
  return readBrief(context, input.taskUuid);
}

export async function giveBack(context: Context, task: LockedTask): Promise<void> {
  const from = task.status;
  context.emit({ type: "task.released", subject: taskTarget(task), from });
  returnToQueue(context, task, "released");
  if (from === "to_verify") await endRound(context, task, "withdrawn");
  task.releasedBy = distinct([...task.releasedBy, context.caller.uuid]);
  // A worker that has found a dependency has abandoned nothing, and may have the task again once that is done.
  if (context.caller.job && task.blockerCount > 0) task.abandonedAttempts = 0;
  announceIfReady(context, [task]);
}

export const releaseTask = operation({
  tool: "chorus_release_task",
  route: "POST /tasks/:taskUuid/release",
  description: "Give your task back to the queue. Report first what you did and what stopped you.",
  permission: "task:write",
  effect: "overwrite",
  input: z.object({ taskUuid, ...workerFields, mayEnd }),
  async run(context, input) {
    const worker = await workerOf(context, input);
    return changeTask(context, input.taskUuid, async (task) => {
      await admitWorker(context, task, worker);
      await requireMayEndTask(context, task.uuid, input.mayEnd);
      if (task.needsHuman === "question" && !isPerson(context.caller)) {
        awaitAnswer(context, task);
        context.warn(FOR_PROGRAMS, "It stays yours while your question waits. The answer brings you back to it.");
      } else await giveBack(context, task);
      return { uuid: task.uuid, status: task.status };
    });
  },
});
