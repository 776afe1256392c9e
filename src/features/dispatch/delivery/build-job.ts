import { sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { uuidsOf } from "../../../contract/collections.ts";
import { MAX_WORKERS } from "../../../contract/delivery.ts";
import { branchNameFor } from "../../../contract/names.ts";
import { can } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { assembleContext } from "../../context/assemble.ts";
import { readMaterial } from "../../context/material.ts";
import { criterionChecksOf } from "../../delivery/checks.ts";
import { ideaBranchFor, lastMergeOf, updateIdeaBranch } from "../../delivery/idea-branches.ts";
import { changeTask } from "../../tasks/change.ts";
import { dependenciesOf } from "../../tasks/edge-counts.ts";
import { escalate } from "../../tasks/escalation.ts";
import { claim } from "../../tasks/holder.ts";
import { isWorkable } from "../../tasks/machine.ts";
import { returnToQueue, start } from "../../tasks/moves.ts";
import type { JobKind, LockedTurn, Site } from "../jobs/job-kind.ts";
import { pauseForLoop } from "../limits/loops.ts";
import { pause, pauseForBudget } from "../limits/pauses.ts";
import { type Candidate, isWanted, tasksToBuild } from "./build-queue.ts";
import { pausedOn, readCrew, WHERE_KEPT, worksOn } from "./crew.ts";
import { buildPrompt } from "./prompts.ts";
import { conversationOn, isWithinReach, projectOn, UNWOKEN } from "./site.ts";

/** The job in which a worker builds one task. */

const CONTEXT_BYTES = 16_000;
/** Enough for a host to keep every worktree that it could. */
const UNFINISHED_NAMED = 4 * MAX_WORKERS;

/** Undefined if somebody else has got to the task since it was picked. */
function claimForWorker(context: Context, site: Site, uuid: string) {
  return changeTask(context, uuid, async (task) => {
    if (!isWorkable(task.status) || task.leaseEndsAt || task.needsHuman || task.blockerCount > 0) return undefined;
    if (task.status !== "open" && task.assigneeUuid !== context.caller.uuid) {
      if (!task.branchName || task.assignedBy) return undefined;
      returnToQueue(context, task, "released");
    }
    const ideaBranch = await ideaBranchFor(context, uuid, task.projectUuid);
    if (!ideaBranch.clone)
      await updateIdeaBranch(context, ideaBranch.uuid, {
        clone: site.clone,
        isShared: site.sharing.includes(task.projectUuid),
      });
    const gaveUp = task.attempts.at(-1)?.outcome === "released";
    const { number: attempt } = await claim(context, task);
    // The claim tells of this. A notification of each start would bury a night's real news.
    if (task.status !== "in_progress") await start(context, task, {});
    task.step = "building";
    task.ideaBranchUuid = ideaBranch.uuid;
    task.branchName ??= branchNameFor("task", task);
    const { name, head, mendTaskUuid, triedBase } = ideaBranch;
    const brings = mendTaskUuid === uuid ? triedBase : null;
    return { task, attempt, gaveUp, brings, branch: task.branchName, ideaBranch: name, head };
  });
}

function readSurroundings({ db }: Context, site: Site, uuid: string) {
  const upstream = dependenciesOf(sql.val(uuid))
    .innerJoin("review_rounds as round", (join) =>
      join.onRef("round.taskUuid", "=", "other.uuid").onRef("round.number", "=", "other.round"),
    )
    .select(["other.title", sql<string>`coalesce(round."mergedCommit", round.commit)`.as("commit")])
    .select(sql<boolean>`round."mergedCommit" is not null`.as("isMerged"))
    .where("other.status", "=", "done")
    .where("round.commit", "is not", null)
    .orderBy("other.seq");
  const unfinished = sub
    .selectFrom("idea_branches")
    .innerJoin("tasks", "tasks.ideaBranchUuid", "idea_branches.uuid")
    .select("tasks.branchName")
    .where("idea_branches.projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where(isWithinReach(site))
    .where("tasks.status", "in", ["assigned", "in_progress", "to_verify"])
    .limit(UNFINISHED_NAMED);
  return db
    .selectNoFrom([
      jsonArrayFrom(upstream).as("upstream"),
      lastMergeOf(sql.val(uuid)).as("merged"),
      criterionChecksOf(sql.val(uuid)).as("criteria"),
      sql<string[]>`array${unfinished}`.as("unfinished"),
    ])
    .executeTakeFirstOrThrow();
}

/** A task that the calling agent has given back is for its owner's other agents to try, and without any, for a person. */
async function leaveToOthers(context: Context, site: Site, uuid: string): Promise<void> {
  const { db, caller } = context;
  const given = await db
    .selectFrom("tasks")
    .leftJoin("idea_branches", "idea_branches.uuid", "tasks.ideaBranchUuid")
    .select(["tasks.projectUuid", "releasedBy", "loweredBy", ...WHERE_KEPT, pausedOn(sql.val(uuid)).as("pausedFor")])
    .where("tasks.uuid", "=", uuid)
    .executeTakeFirst();
  if (!given) return;
  const unfit = [...given.releasedBy, ...given.loweredBy, ...given.pausedFor];
  const others = (await readCrew(context, [site.repositoryUuid])).filter(
    (host) => host.ownerUuid === caller.ownerUuid && !unfit.includes(host.agentUuid) && !host.isSpent,
  );
  if (others.some((host) => worksOn(host, "build", given) && host.permissions.includes("task:write"))) return;
  await changeTask(context, uuid, (task) => {
    if (task.status === "open" && task.abandonedAttempts > 0)
      escalate(context, task, { reason: "worker_gave_up", holderUuid: caller.uuid });
  });
}

/**
 * Where the calling agent must not build a task, this sees to it that somebody else does, or is told.
 * `spent` gathers the budgets that it has told of.
 */
async function mayBuild(context: Context, site: Site, candidate: Candidate, spent: Set<unknown>): Promise<boolean> {
  const { uuid, orderUuid, chainUuid, wasGivenBack } = candidate;
  if (spent.has(orderUuid)) return false;
  if (wasGivenBack) {
    await leaveToOthers(context, site, uuid);
    return false;
  }
  const obstacle = (await pauseForBudget(context, uuid)) ?? (await pauseForLoop(context, chainUuid, uuid));
  if (obstacle) await pause(context, (await conversationOn(context, "task", uuid)).uuid, obstacle);
  if (obstacle?.reason === "idea_budget") spent.add(obstacle.cause);
  return !obstacle;
}

/** A worker may leave its task behind a dependency that nobody was asked to build. Nothing else would ever say so. */
async function showIdleDependency(context: Context, { job }: LockedTurn): Promise<void> {
  if (job?.kind !== "build") return;
  const { db, caller } = context;
  const blocked = db.selectFrom("tasks").select("uuid").where("uuid", "=", job.taskUuid).where("blockerCount", ">", 0);
  if (!(await blocked.executeTakeFirst())) return;
  await changeTask(context, job.taskUuid, async (task) => {
    if (!isWorkable(task.status) || task.leaseEndsAt) return;
    const idle = db
      .selectFrom("tasks")
      .select("uuid")
      .where("uuid", "in", dependenciesOf(sql.val(task.uuid)).select("other.uuid"))
      .where("status", "=", "open")
      .where("needsHuman", "is", null)
      .where(isWanted(caller, { projects: [{ uuid: task.projectUuid, policy: task.policy }] }), "is not", true);
    if (await idle.executeTakeFirst()) escalate(context, task, { reason: "worker_gave_up", holderUuid: caller.uuid });
  });
}

async function candidates(context: Context, site: Site): Promise<Candidate[]> {
  return site.waiting.includes("build") && can(context.caller, "task:write") ? tasksToBuild(context, site) : [];
}

export const buildJob: JobKind = {
  async nextInLine(context, _, site) {
    const next = (await candidates(context, site)).find(({ wasGivenBack }) => !wasGivenBack);
    return next && conversationOn(context, "task", next.uuid);
  },

  async take(context, _, site) {
    if (!site) return undefined;
    const spent = new Set<unknown>();
    for (const candidate of await candidates(context, site)) {
      const { uuid, chainUuid } = candidate;
      const claimed = (await mayBuild(context, site, candidate, spent)) && (await claimForWorker(context, site, uuid));
      if (!claimed) continue;
      const { task, gaveUp, ...named } = claimed;
      const project = projectOn(site, task.projectUuid);
      const conversation = await conversationOn(context, "task", uuid);
      const surroundings = await readSurroundings(context, site, uuid);
      const taskContext = assembleContext(await readMaterial(context, uuid), CONTEXT_BYTES);
      return {
        ...UNWOKEN,
        conversation,
        chainUuid,
        exclusionKey: `build/${uuid}`,
        taskUuids: [uuid],
        prompt: buildPrompt({ task, project, taskContext, gaveUp, cutShort: conversation.cutShort }),
        job: {
          kind: "build",
          base: project.base,
          goOn: site.goOn,
          taskUuid: uuid,
          ...named,
          ...surroundings,
          key: task.key,
          title: task.title,
        },
      };
    }
    return undefined;
  },

  settle: showIdleDependency,

  async end(context, _, { turn, reason, leftTasks }) {
    // The turn's end has locked the task that it left, so this takes no lock out of order.
    if (reason !== null && leftTasks) await showIdleDependency(context, turn);
  },

  /** The task has been taken from it. */
  async isNeedless({ db }, { job }) {
    if (job?.kind !== "build") return false;
    const attempt = db
      .selectFrom("attempts")
      .select("outcome")
      .where((eb) => eb.and({ taskUuid: job.taskUuid, number: job.attempt }));
    return (await attempt.executeTakeFirst())?.outcome !== null;
  },
};
