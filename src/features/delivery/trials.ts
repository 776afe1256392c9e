import type { ShipJob } from "../../contract/shipping.ts";
import { needsMending, type ShipReport } from "../../contract/trial.ts";
import type { Context } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { NO_ORDER } from "../../db/delivery-tables.ts";
import { json, now, sub } from "../../db/sql.ts";
import { lockIdeaBranch, takeNews } from "./branch-news.ts";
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
  const { tip, baseCommit, trial, diff, problem, obstacle, ...news } = report;
  const isAtFault = trial !== undefined && needsMending(trial);
  if (isAtFault) await lockStructure(context);
  const branch = await lockIdeaBranch(context, uuid);
  if (branch?.head !== job.head) return;
  const head = tip ?? job.head;
  const wasOrdered = job.how !== null && job.how === branch.orderedHow;
  // An order that fails before its own trial, as for want of a token, leaves the last one as true as it was.
  const isOutdated = Boolean(trial) || branch.triedHead !== head || (job.how === null && !news.fate);
  await updateIdeaBranch(context, uuid, {
    head,
    triedHead: head,
    triedAt: now,
    isTrialDue: false,
    ...(isOutdated && {
      triedBase: baseCommit ?? null,
      triedIn,
      trial: trial ? json(trial) : null,
      diff: diff ?? null,
    }),
    problem: problem ?? null,
    obstacle: obstacle ? json(obstacle) : null,
    waitingSince: branch.triedHead === head && !wasOrdered ? undefined : now,
    ...(wasOrdered && NO_ORDER),
  });
  await takeNews(context, { ...branch, head }, { clone: branch.triedClone, base: job.base }, news);
  if (isAtFault && !news.fate && (await mayMendUnasked(context, branch, baseCommit)))
    await addFixTask(context, branch, fixForTrial(trial, job.base));
}
