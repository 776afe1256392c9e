import { sql } from "kysely";
import { uuidsOf } from "../../../contract/collections.ts";
import type { Survey } from "../../../contract/delivery.ts";
import { RESOLVED } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, secondsFromNow, sub } from "../../../db/sql.ts";
import { openPullRequestOf } from "../../delivery/branch-news.ts";
import { isBuilt, isToShip, isUnshipped, updateIdeaBranch } from "../../delivery/idea-branches.ts";
import type { Site } from "../jobs/job-kind.ts";
import { isMerging } from "./merge-job.ts";
import { isAttended, isInCharge, isWithinReach, projectOn } from "./site.ts";

type BranchSurvey = Omit<Survey, "projects" | "hold">;

/** A trial that could not run, as when the remote was away, is tried again after this long. */
const RETRY_SECONDS = 60;
/** For this long after a merge, a base that loses the work again takes the shipping back. */
const UNDO_SECONDS = 7 * 24 * 3600;

const unfinishedTasks = sub
  .selectFrom("tasks")
  .select("tasks.branchName")
  .where("tasks.ideaBranchUuid", "=", sql.ref<string>("idea_branches.uuid"))
  .where("tasks.status", "not in", RESOLVED)
  .where("tasks.branchName", "is not", null);

/** What a host is to do about the idea branches of its projects, between jobs. */
export async function surveyBranches(context: Context, site: Site): Promise<BranchSurvey> {
  const isUndoable = sql<boolean>`("mergedInClone" = ${site.clone} and head = "shippedHead"
    and "shippedAt" > ${secondsFromNow(-UNDO_SECONDS)})`;
  const branches = await context.db
    .selectFrom("idea_branches")
    .select(["uuid", "name", "head", "projectUuid", "clone", "isShared", "pullRequest", "mergedIntoBase"])
    .select([
      sql<boolean>`${isUnshipped} and ${isBuilt}`.as("isFinished"),
      sql<string | null>`case when ${isToShip} and "triedHead" = head and not "isTrialDue"
        and ("triedBase" is not null or "triedAt" < ${secondsFromNow(-RETRY_SECONDS)}) then coalesce(case when "triedClone" = ${site.clone} then "triedBase" end, '') end`.as(
        "triedBase",
      ),
      isWithinReach(site).as("isWithinReach"),
      isInCharge(site).as("isInCharge"),
      isUnshipped.as("isUnshipped"),
      isUndoable.as("isUndoable"),
      isMerging.as("isMerging"),
      isAttended("clone").as("isAttended"),
      sql<string[]>`array${unfinishedTasks}`.as("tasks"),
    ])
    .where("projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where((eb) =>
      eb(isUndoable, "=", true).or(
        eb("clone", "is not", null).and(eb(isUnshipped, "=", true).or(eb.not(isBuilt)).or("ideaUuid", "is", null)),
      ),
    )
    .orderBy("seq")
    .execute();

  const unshipped = branches.filter((branch) => branch.isUnshipped).length;
  const survey: BranchSurvey = { stranded: [], watched: [], unshared: [], unshipped };
  for (const branch of branches) {
    const { uuid, name, head, projectUuid, isShared, isFinished, tasks } = branch;
    const { base } = projectOn(site, projectUuid);
    if (!branch.isWithinReach && !branch.isUndoable && !branch.isAttended) survey.stranded.push(name);
    if (branch.clone === site.clone && !branch.isUndoable && isShared !== site.sharing.includes(projectUuid)) {
      if (isShared) await updateIdeaBranch(context, uuid, { isShared: false });
      else survey.unshared.push({ name, base, head, tasks });
    }
    const pullRequest = branch.isInCharge ? openPullRequestOf(branch) : null;
    const triedBase = branch.isInCharge && isFinished ? branch.triedBase : null;
    const hasShippedHere = Boolean(branch.isUndoable) && branch.mergedIntoBase === base;
    if (head && branch.isWithinReach && !branch.isMerging && (isFinished || pullRequest || hasShippedHere))
      survey.watched.push({ name, base, head, hasShippedHere, isInCharge: branch.isInCharge, triedBase, pullRequest });
  }
  return survey;
}
