import { sql } from "kysely";
import { uuidsOf } from "../../../contract/collections.ts";
import { isRed, type MergeJob } from "../../../contract/delivery.ts";
import { can } from "../../../core/caller.ts";
import { found } from "../../../core/errors.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf } from "../../../db/sql.ts";
import { criterionChecksOf } from "../../delivery/checks.ts";
import { isBuilt } from "../../delivery/idea-branches.ts";
import type { JobKind, Site, TurnPlan } from "../jobs/job-kind.ts";
import { isRunning } from "../jobs/queue.ts";
import { conversationOn, isEngaged, isWithinReach, projectOn, submittedTasks, UNWOKEN } from "./site.ts";

/** The job that moves an idea branch: for verified rounds, or for a planner's spec files. It runs no model. */

const ROUNDS_PER_BATCH = 16;

/** For a query over `idea_branches`: a merge or a ship job has it. */
export const isMerging = isRunning(sql`'merge/' || idea_branches.uuid`);

export const MERGE_KEY = "merge/";

async function takeRounds(context: Context, site: Site): Promise<TurnPlan | undefined> {
  if (!site.waiting.includes("merge")) return undefined;
  const thisTask = sql.ref<string>("tasks.uuid");
  const waiting = await submittedTasks(context, site, "merging")
    .innerJoin("actors as author", "author.uuid", "round.submittedBy")
    .select([
      "tasks.key",
      "tasks.ideaBranchUuid",
      "idea_branches.head",
      "author.name as author",
      criterionChecksOf(thisTask).as("criteria"),
    ])
    .select((eb) => eb.case().when("round.checksPassed", "=", false).then(eb.ref("round.checks")).end().as("redChecks"))
    .where(sql<boolean>`not ${isMerging} and not ${isEngaged(context.caller.uuid, thisTask, "merge")}`)
    .orderBy("round.verifiedAt")
    .orderBy("tasks.seq")
    .limit(ROUNDS_PER_BATCH)
    .execute();
  const [first] = waiting;
  if (!first) return undefined;
  const rounds = waiting
    .filter(({ ideaBranchUuid }) => ideaBranchUuid === first.ideaBranchUuid)
    .map(({ uuid, key, title, round, commit, build, author, criteria, redChecks }) => ({
      taskUuid: uuid,
      key,
      title,
      round,
      commit: found(commit, "Task"),
      brings: build?.brings ?? [],
      author,
      criteria,
      overridden: (redChecks ?? []).filter(isRed).map(({ name }) => name),
    }));
  const { base } = projectOn(site, first.projectUuid);
  return {
    ...UNWOKEN,
    conversation: await conversationOn(context, "task", first.uuid),
    exclusionKey: `${MERGE_KEY}${first.ideaBranchUuid}`,
    job: {
      kind: "merge",
      base,
      ideaBranch: found(first.ideaBranch, "Task"),
      head: first.head,
      goOn: site.goOn,
      rounds,
    },
  };
}

async function takeSpecs(context: Context, site: Site): Promise<TurnPlan | undefined> {
  if (!site.waiting.includes("specs")) return undefined;
  const branch = await context.db
    .selectFrom("idea_branches")
    .select(["uuid", "name", "head", "projectUuid", "ideaUuid", "specs", "specsFrom"])
    .where("projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where(isWithinReach(site))
    .where((eb) =>
      eb.or([eb.and({ specs: "written", specsClone: site.clone }), eb("specs", "=", "landed").and(isBuilt)]),
    )
    .where(
      sql<boolean>`not ${isMerging} and not ${isEngaged(context.caller.uuid, sql.ref("idea_branches.ideaUuid"), "merge")}`,
    )
    .orderBy("seq")
    .$narrowType<{ ideaUuid: string; specsFrom: string }>()
    .executeTakeFirst();
  if (!branch) return undefined;
  const specs: MergeJob["specs"] =
    branch.specs === "written" ? { action: "land", from: branch.specsFrom } : { action: "archive" };
  const { base } = projectOn(site, branch.projectUuid);
  return {
    ...UNWOKEN,
    conversation: await conversationOn(context, "idea", branch.ideaUuid),
    exclusionKey: `${MERGE_KEY}${branch.uuid}`,
    job: { kind: "merge", base, ideaBranch: branch.name, head: branch.head, goOn: site.goOn, rounds: [], specs },
  };
}

export const mergeJob: JobKind = {
  async take(context, _, site) {
    if (!site || !can(context.caller, "task:write")) return undefined;
    return (await takeRounds(context, site)) ?? takeSpecs(context, site);
  },

  /** A person has taken back one of its rounds. The others get a new job. */
  async isNeedless({ db, caller }, { job }) {
    if (job?.kind !== "merge" || job.rounds.length === 0) return false;
    const rounds = await db
      .selectFrom("review_rounds")
      .innerJoin("tasks", "tasks.uuid", "review_rounds.taskUuid")
      .select(["taskUuid", "number", "outcome", "endedBy", "step"])
      .where("taskUuid", "=", anyOf(job.rounds.map(({ taskUuid }) => taskUuid)))
      .execute();
    return !job.rounds.every(({ taskUuid, round }) => {
      const { outcome, endedBy, step } = rounds.find((row) => row.taskUuid === taskUuid && row.number === round) ?? {};
      return outcome === null ? step === "merging" : outcome === "verified" || endedBy === caller.uuid;
    });
  },
};
