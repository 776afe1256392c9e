import type { ShipJob } from "../../contract/shipping.ts";
import { needsMending, type ShipReport } from "../../contract/trial.ts";
import type { Context } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { json, now, sub } from "../../db/sql.ts";
import { lockIdeaBranch, NO_ORDER, takeNews } from "./branch-news.ts";
import { addFixTask, fixForTrial } from "./fix-tasks.ts";
import { type IdeaBranch, isBuilt, updateIdeaBranch } from "./idea-branches.ts";

/** What follows from a ship job. */

/**
 * Not twice for one commit of the base, nor after a person has closed or deleted such a task, nor where they have let
 * red checks through.
 */
async function mayMendUnasked({ db }: Context, branch: IdeaBranch, baseCommit: string | undefined): Promise<boolean> {
  const { uuid, mendTaskUuid, triedBase } = branch;
  const wasDone = sub.selectFrom("tasks").where((eb) => eb.and({ uuid: mendTaskUuid ?? uuid, status: "done" }));
  const overridden = sub
    .selectFrom("tasks")
    .innerJoin("review_rounds as round", "round.taskUuid", "tasks.uuid")
    .where("tasks.ideaBranchUuid", "=", uuid)
    .where("round.mergedCommit", "is not", null)
    .where("round.checksPassed", "=", false);
  const mendable = db
    .selectFrom("idea_branches")
    .select("uuid")
    .where("uuid", "=", uuid)
    .where(isBuilt)
    .whereRef("head", "is distinct from", "setAsideHead")
    .where(sub.not(sub.exists(overridden)))
    .$if(mendTaskUuid !== null, (query) => query.where(sub.exists(wasDone)));
  return !(mendTaskUuid && triedBase === baseCommit) && (await mendable.executeTakeFirst()) !== undefined;
}

/** It is dropped if the branch has moved on since the job began. */
export async function recordTrial(
  context: Context,
  uuid: string,
  job: ShipJob,
  triedIn: string,
  report: ShipReport,
): Promise<void> {
  const { tip, baseCommit, trial, diff, problem, ...news } = report;
  const isAtFault = trial !== undefined && needsMending(trial);
  if (isAtFault) await lockStructure(context);
  const branch = await lockIdeaBranch(context, uuid);
  if (branch?.head !== job.head) return;
  const head = tip ?? job.head;
  const wasOrdered = job.how !== null && job.how === branch.orderedHow;
  await updateIdeaBranch(context, uuid, {
    head,
    triedHead: head,
    triedBase: baseCommit ?? null,
    triedIn,
    isTrialDue: false,
    // A job that got no further than this leaves the last trial, as long as that was about the same commit.
    ...((trial || branch.triedHead !== head) && { trial: trial ? json(trial) : null, diff: diff ?? null }),
    problem: problem ?? null,
    waitingSince: branch.triedHead === head && !wasOrdered ? undefined : now,
    ...(wasOrdered && NO_ORDER),
  });
  await takeNews(context, { ...branch, head }, news);
  if (isAtFault && !news.fate && (await mayMendUnasked(context, branch, baseCommit)))
    await addFixTask(context, branch, fixForTrial(trial, job.base));
}
