import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { uuidsOf } from "../../../contract/collections.ts";
import { MAX_WORKERS } from "../../../contract/delivery.ts";
import { nameFor } from "../../../contract/names.ts";
import { type Caller, can } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, exists, sub } from "../../../db/sql.ts";
import { assembleContext } from "../../context/assemble.ts";
import { readMaterial } from "../../context/material.ts";
import { criterionChecksOf } from "../../delivery/checks.ts";
import { ideaBranchFor, ideaToBuildOn, lastMergeOf, updateIdeaBranch } from "../../delivery/idea-branches.ts";
import { changeTask } from "../../tasks/change.ts";
import { dependenciesOf } from "../../tasks/edge-counts.ts";
import { claim } from "../../tasks/holder.ts";
import { isWorkable } from "../../tasks/machine.ts";
import { returnToQueue, start } from "../../tasks/moves.ts";
import { remainingPaths } from "../../tasks/remaining-path.ts";
import { ORDERS_TO_BUILD } from "../conversations/beside-workers.ts";
import { needsConsent } from "../conversations/waiting-wakes.ts";
import { isOnline } from "../hosts/availability.ts";
import type { JobKind, Site } from "../jobs/job-kind.ts";
import { isRunning } from "../jobs/queue.ts";
import { mandateOfIdea } from "./mandated.ts";
import { buildPrompt } from "./prompts.ts";
import {
  awaitsSpecs,
  conversationOn,
  isEngaged,
  isInCharge,
  isReady,
  isTrusted,
  isWithinReach,
  projectOn,
  UNWOKEN,
} from "./site.ts";

/** The job in which a worker builds one task. */

const CONTEXT_BYTES = 16_000;
/** Enough for a host to keep every worktree that it could. */
const UNFINISHED_NAMED = 4 * MAX_WORKERS;

const thisTask = sql.ref<string>("tasks.uuid");
const keyOf = (taskUuid: Expression<string>): RawBuilder<string> => sql`'build/' || ${taskUuid}`;

/** Whether nobody but the owner's side has given the task to the agent since it last worked on it, or the owner agreed. */
function hasConsent(caller: Caller): Expression<SqlBool> {
  const lastStart = sub
    .selectFrom("attempts")
    .select(sql<string>`coalesce(max("startedAt"), '-infinity')`.as("at"))
    .where("attempts.taskUuid", "=", thisTask)
    .where("attempts.agentUuid", "=", caller.uuid);
  const sentBackByStranger = sub
    .selectFrom("review_rounds")
    .where("review_rounds.taskUuid", "=", thisTask)
    .where("review_rounds.outcome", "=", "reopened")
    .where("review_rounds.endedAt", ">", lastStart)
    .where(sub.not(isTrusted(sql.ref("review_rounds.endedBy"), caller)));
  const assignedByStranger = sql<boolean>`tasks."assignedBy" is not null and tasks."assignedAt" > ${lastStart}
    and not ${isTrusted(sql.ref("tasks.assignedBy"), caller)}`;
  const allowed = sub
    .selectFrom("wakes")
    .where("wakes.agentUuid", "=", caller.uuid)
    .where("wakes.entityUuid", "=", thisTask)
    .where("wakes.action", "in", ORDERS_TO_BUILD)
    .where(needsConsent, "=", false);
  return sql`(exists ${allowed} or not (exists ${sentBackByStranger} or (${assignedByStranger})))`;
}

/** Whether the owner has asked for the task to be built by any of their agents. */
function isWanted(caller: Caller, { projects }: Site): Expression<SqlBool> {
  const approved = sub.selectFrom("proposals").select("proposals.uuid").where("proposals.status", "=", "approved");
  const mandated = approved
    .innerJoin("ideas", (join) => join.on(sql<boolean>`ideas.uuid = any(proposals."inputUuids")`))
    .innerJoin("actors as holder", "holder.uuid", "ideas.assigneeUuid")
    .where("proposals.projectUuid", "=", anyOf(uuidsOf(projects)))
    .where("holder.ownerUuid", "=", caller.ownerUuid)
    .where(mandateOfIdea, "is not", null);
  const automatic = uuidsOf(projects.filter(({ policy }) => policy.autoBuild));
  const isOwn = isTrusted(sql.ref("tasks.createdBy"), caller);
  const approvedByOwner = approved.where(isTrusted(sql.ref("proposals.reviewedBy"), caller));
  const fixes = sub.selectFrom("idea_branches").select(sql<string>`unnest("fixTaskUuids")`.as("uuid"));
  return sql`(tasks."proposalUuid" in ${mandated} or (tasks.uuid in ${fixes} and ${isOwn}) or (tasks."projectUuid" = ${anyOf(automatic)} and (
    (${isOwn} and (tasks."proposalUuid" is null or tasks."proposalUuid" in ${approved}))
    or (tasks."fromApproval" and tasks."proposalUuid" in ${approvedByOwner}))))`;
}

/** A task that an agent's worker took unasked does not wait for that agent's daemon to come back. */
const isUnattended = sql<boolean>`(tasks.status = 'open' or (tasks."branchName" is not null and tasks."assignedBy" is null
  and exists ${sub.selectFrom("agents").where("agents.uuid", "=", sql.ref<string>("tasks.assigneeUuid"))}
  and not ${isOnline(sql.ref("tasks.assigneeUuid"))}))`;

/** Its idea branch or the base that it is to bring in is in another clone, or spec files are due that it should see. */
function waitsForBranch(site: Site): RawBuilder<boolean> {
  return exists(
    sub
      .selectFrom("idea_branches")
      .where("idea_branches.projectUuid", "=", sql.ref<string>("tasks.projectUuid"))
      .where("subjectUuid", "=", sql<string>`coalesce(${ideaToBuildOn(thisTask)}, tasks."projectUuid")`)
      .where((eb) =>
        eb.or([
          eb.not(isWithinReach(site)),
          eb("mendTaskUuid", "=", thisTask).and(eb.not(isInCharge(site))),
          awaitsSpecs,
        ]),
      ),
  );
}

/** Work that has come back goes first. Then the longest remaining path does, since it decides when the night ends. */
async function candidates(context: Context, site: Site): Promise<string[]> {
  const { db, caller } = context;
  const ready = await db
    .selectFrom("tasks")
    .select(["uuid", "projectUuid", "dependentCount", "storyPoints", "releasedBy", "branchName"])
    .where("projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where(isReady)
    .where(sql<boolean>`case when tasks."assigneeUuid" = ${caller.uuid} then ${hasConsent(caller)}
      else ${isUnattended} and ${isWanted(caller, site)} end`)
    .where(sql<boolean>`${caller.uuid} <> all("loweredBy") and not ${isRunning(keyOf(thisTask))}`)
    .where(sql<boolean>`not ${isEngaged(caller.uuid, thisTask, "build")} and not ${waitsForBranch(site)}`)
    .orderBy("priorityRank", "desc")
    .orderBy("seq")
    .execute();
  const remaining = await remainingPaths(context, ready);
  const rankOf = ({ releasedBy, branchName }: (typeof ready)[number]): number =>
    releasedBy.includes(caller.uuid) ? -1 : Number(branchName !== null);
  return uuidsOf(ready.sort((a, b) => rankOf(b) - rankOf(a) || remaining(b.uuid) - remaining(a.uuid)));
}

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
    task.branchName ??= `task-${nameFor(task.title, uuid)}`;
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

export const buildJob: JobKind = {
  async take(context, _, site) {
    if (!site?.waiting.includes("build") || !can(context.caller, "task:write")) return undefined;
    for (const uuid of await candidates(context, site)) {
      const claimed = await claimForWorker(context, site, uuid);
      if (!claimed) continue;
      const { task, gaveUp, ...named } = claimed;
      const project = projectOn(site, task.projectUuid);
      const conversation = await conversationOn(context, "task", uuid);
      const surroundings = await readSurroundings(context, site, uuid);
      const taskContext = assembleContext(await readMaterial(context, uuid), CONTEXT_BYTES);
      return {
        ...UNWOKEN,
        conversation,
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
          title: task.title,
        },
      };
    }
    return undefined;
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
