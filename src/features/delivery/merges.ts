import { firstRepeated } from "../../contract/collections.ts";
import type { Landing } from "../../contract/delivery.ts";
import type { Context } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { anyOf } from "../../db/sql.ts";
import { ideaCompletedBy, lockIdeasOfTask } from "../ideas/building.ts";
import { markMerged } from "../reviews/gate.ts";
import { sendBack } from "../reviews/reopening.ts";
import { changeTask } from "../tasks/change.ts";
import { escalate } from "../tasks/escalation.ts";
import { type LockedTask, taskTarget } from "../tasks/locked-task.ts";
import { updateIdeaBranch } from "./idea-branches.ts";

/** The server's half of the merge queue. */

const RETURNS_BEFORE_A_PERSON = 5;

/** Sends a task back for a cause that is no fault of its work, such as a conflict. No round counts as failed. */
export async function returnToWorker(context: Context, task: LockedTask, reason: string): Promise<void> {
  await sendBack(context, task, { reason, fails: false });
  task.mergeReturns += 1;
  if (task.mergeReturns >= RETURNS_BEFORE_A_PERSON)
    escalate(context, task, { reason: "merge_returns_exhausted", holderUuid: task.assigneeUuid, unprompted: true });
}

function lockRounds({ db }: Context, taskUuids: string[]) {
  return db
    .selectFrom("tasks")
    .select(["uuid", "round", "step", "ideaBranchUuid"])
    .where("uuid", "=", anyOf(taskUuids))
    .orderBy("uuid")
    .forNoKeyUpdate()
    .execute();
}

/**
 * Makes the tasks of a batch done, all or none, after their host has moved the branch. False tells the host to move
 * it back, because one of them no longer waits or another clone has merged first. A host that died
 * sends the same batch again, and gets the same answer.
 */
export async function recordLanding(
  context: Context,
  { clone, repositoryUuid }: { clone: string; repositoryUuid: string },
  { head, after, rounds }: Landing,
): Promise<boolean> {
  const { db } = context;
  const taskUuids = rounds.map(({ taskUuid }) => taskUuid).sort();
  for (const uuid of taskUuids) await lockIdeasOfTask(context, uuid);
  const tasks = await lockRounds(context, taskUuids);
  const recorded = db.selectFrom("review_rounds").select("number").where("taskUuid", "=", anyOf(taskUuids));
  if (await recorded.where("mergedCommit", "=", anyOf(rounds.map(({ commit }) => commit))).executeTakeFirst())
    return true;

  const branch = await db
    .selectFrom("idea_branches")
    .select("uuid")
    .where("uuid", "=", tasks[0]?.ideaBranchUuid ?? null)
    .where((eb) => eb("clone", "=", clone).or("isShared", "=", true))
    .$if(after !== undefined, (query) => query.where("head", "is not distinct from", after ?? null))
    .forNoKeyUpdate()
    .executeTakeFirst();
  const waits = ({ taskUuid, round }: Landing["rounds"][number]): boolean =>
    tasks.some(
      (task) =>
        task.uuid === taskUuid &&
        task.round === round &&
        task.step === "merging" &&
        task.ideaBranchUuid === branch?.uuid,
    );
  if (!branch || firstRepeated(taskUuids) || !rounds.every(waits)) return false;

  for (const { taskUuid, commit } of rounds) {
    const subject = await changeTask(context, taskUuid, async (task) => {
      await markMerged(context, task, commit);
      return taskTarget(task);
    });
    await ideaCompletedBy(context, subject);
  }
  await updateIdeaBranch(context, branch.uuid, { head });
  const mended = db.updateTable("repositories").set({ goOn: false }).where("uuid", "=", repositoryUuid);
  await later(db, mended.where("goOn", "=", true));
  return true;
}
