import { sql } from "kysely";
import { uuidsOf } from "../../../contract/collections.ts";
import type { ShipReport } from "../../../contract/trial.ts";
import { can } from "../../../core/caller.ts";
import { found } from "../../../core/errors.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { openPullRequestOf, subjectOfBranch } from "../../delivery/branch-news.ts";
import { updateIdeaBranch } from "../../delivery/idea-branches.ts";
import { recordTrial } from "../../delivery/trials.ts";
import { recordKeyOf } from "../../targets.ts";
import type { JobKind, LockedTurn } from "../jobs/job-kind.ts";
import { isMerging, MERGE_KEY } from "./merge-job.ts";
import { pullRequestBody } from "./pull-request-body.ts";
import { readShipment } from "./shipment.ts";
import { conversationOn, isInCharge, isTrusted, needsShipJob, projectOn, shipsFor, UNWOKEN } from "./site.ts";

/** The job that tries a finished branch against its base and, on a person's word, ships it. It runs no model. */

const orderedBy = sql<string | null>`case when "orderedHead" = head then "orderedBy" end`;

/** A project has no conversation to keep the turn, so its branch's newest task does. */
const topicUuid = sql<string | null>`coalesce("ideaUuid", ${sub
  .selectFrom("tasks")
  .select("tasks.uuid")
  .where("tasks.ideaBranchUuid", "=", sql.ref<string>("idea_branches.uuid"))
  .orderBy("tasks.seq", "desc")
  .limit(1)})`;

function branchOf({ exclusionKey }: LockedTurn): string {
  return found(exclusionKey, "Turn").slice(MERGE_KEY.length);
}

export async function conclude(context: Context, turn: LockedTurn, report: ShipReport): Promise<void> {
  const { job, machine, directory } = turn;
  if (job?.kind === "ship") await recordTrial(context, branchOf(turn), job, `${machine}:${directory}`, report);
}

export const shipJob: JobKind = {
  async take(context, _, site) {
    const { db, caller } = context;
    if (!site?.waiting.includes("ship") || !can(caller, "task:write")) return undefined;
    const branch = await db
      .selectFrom("idea_branches")
      .selectAll()
      .select([topicUuid.as("topicUuid"), recordKeyOf(sql.ref("idea_branches.ideaUuid")).as("key")])
      .where("projectUuid", "=", anyOf(uuidsOf(site.projects)))
      .where(needsShipJob)
      .where(isInCharge(site, shipsFor(orderedBy)))
      .where(sql<boolean>`not ${isMerging} and (${orderedBy} is null or ${isTrusted(orderedBy, caller)})`)
      .where(topicUuid, "is not", null)
      .orderBy(sql`${orderedBy} is null`)
      .orderBy("seq")
      .$narrowType<{ head: string; topicUuid: string }>()
      .executeTakeFirst();
    if (!branch) return undefined;
    const { uuid, name, head, ideaUuid } = branch;
    await updateIdeaBranch(context, uuid, { triedClone: site.clone });
    const pullRequest = openPullRequestOf(branch);
    const how = branch.orderedHead === head ? branch.orderedHow : null;
    return {
      ...UNWOKEN,
      conversation: await conversationOn(context, ideaUuid ? "idea" : "task", branch.topicUuid),
      exclusionKey: `${MERGE_KEY}${uuid}`,
      job: {
        kind: "ship",
        base: projectOn(site, branch.projectUuid).base,
        ideaBranch: name,
        head,
        key: branch.key,
        title: (await subjectOfBranch(context, branch)).title,
        how,
        body: how === "pull_request" || pullRequest ? pullRequestBody(await readShipment(context, branch)) : null,
        pullRequest,
        fixTaskUuids: branch.fixTaskUuids,
      },
    };
  },

  /** A person has taken their word back, or has added or reopened a task. */
  async isNeedless({ db }, turn) {
    const { job } = turn;
    if (job?.kind !== "ship") return false;
    const wanted = db.selectFrom("idea_branches").select("orderedHow").where("uuid", "=", branchOf(turn));
    const branch = await wanted.where(needsShipJob).executeTakeFirst();
    return !branch || (job.how !== null && branch.orderedHow !== job.how);
  },

  /** A pause does not hold this job back, so one that ends without a report must not be due again. */
  async settle(context, turn) {
    if (!turn.deliveredAt)
      await conclude(context, turn, {
        problem: "The daemon ended its job without a result. Try again.",
        obstacle: { id: "job_failed" },
      });
  },

  async end(context, _, { turn, reason }) {
    if (reason === "failed" || reason === "time_limit")
      await conclude(context, turn, {
        problem: "The daemon's job failed. Its log says why.",
        obstacle: { id: "job_failed" },
      });
  },
};
