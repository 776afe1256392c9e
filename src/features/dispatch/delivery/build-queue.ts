import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { uuidsOf } from "../../../contract/collections.ts";
import { RESOLVED } from "../../../contract/vocabulary.ts";
import type { Caller } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, exists, literals, sub } from "../../../db/sql.ts";
import { ideaToBuildOn } from "../../delivery/idea-branches.ts";
import { orderedTasks, orderOn } from "../../tasks/queued.ts";
import { remainingPaths } from "../../tasks/remaining-path.ts";
import { ORDERS_TO_BUILD } from "../conversations/beside-workers.ts";
import { ownConversations } from "../conversations/conversations.ts";
import { needsConsent } from "../conversations/waiting-wakes.ts";
import { isAvailable } from "../hosts/availability.ts";
import type { LinkedProject, Site } from "../jobs/job-kind.ts";
import { isRunning } from "../jobs/queue.ts";
import { isBudgetSpent } from "../limits/budgets.ts";
import { chainOfTask } from "../limits/loops.ts";
import { isAgentsFault } from "../limits/pauses.ts";
import { mandateOfIdea } from "./mandated.ts";
import { awaitsSpecs, isEngaged, isInCharge, isReady, isTrusted, isWithinReach } from "./site.ts";

/** Which tasks an agent's workers may build, and in which order. */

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
  const orderedSince = orderOn(thisTask)
    .where("orderedBy", "=", caller.ownerUuid)
    .where("build_orders.createdAt", ">=", sql.ref<string>("tasks.assignedAt"));
  const assignedByStranger = sql<boolean>`tasks."assignedBy" is not null and tasks."assignedAt" > ${lastStart}
    and not ${isTrusted(sql.ref("tasks.assignedBy"), caller)} and not ${exists(orderedSince)}`;
  const allowed = sub
    .selectFrom("wakes")
    .where("wakes.agentUuid", "=", caller.uuid)
    .where("wakes.entityUuid", "=", thisTask)
    .where("wakes.action", "in", ORDERS_TO_BUILD)
    .where(needsConsent, "=", false);
  return sql`(exists ${allowed} or not (exists ${sentBackByStranger} or (${assignedByStranger})))`;
}

/** Whether the owner has asked for the task to be built by any of their agents. */
export function isWanted(
  caller: Caller,
  { projects }: { projects: Pick<LinkedProject, "uuid" | "policy">[] },
): Expression<SqlBool> {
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
  const ordered = orderedTasks.select("ordered_tasks.taskUuid").where("orderedBy", "=", caller.ownerUuid);
  return sql`(tasks."proposalUuid" in ${mandated} or tasks.uuid in ${ordered}
    or (tasks.uuid in ${fixes} and ${isOwn}) or (tasks."projectUuid" = ${anyOf(automatic)} and (
    (${isOwn} and (tasks."proposalUuid" is null or tasks."proposalUuid" in ${approved}))
    or (tasks."fromApproval" and tasks."proposalUuid" in ${approvedByOwner}))))`;
}

const assignee = sql.ref<string>("tasks.assigneeUuid");

/** An agent whose sign-in has expired fails each task at once, and so could take the whole queue in seconds. */
const hasBrokenAssignee = exists(
  sub
    .selectFrom("conversations")
    .where("conversations.agentUuid", "=", assignee)
    .where("conversations.entityUuid", "=", thisTask)
    .where(isAgentsFault),
);

/** For a query over `tasks`: a worker took it from the queue, and nobody assigned it. */
export const wasTakenUnasked: RawBuilder<boolean> = sql`(tasks."branchName" is not null and tasks."assignedBy" is null)`;

/** A task that an agent's worker took unasked does not wait while that agent is away, limited, out of budget or broken. */
const isUnattended = sql<boolean>`(tasks.status = 'open' or (${wasTakenUnasked}
  and exists ${sub.selectFrom("agents").where("agents.uuid", "=", assignee)}
  and (not ${isAvailable(assignee, "build")} or ${isBudgetSpent(assignee)} or ${hasBrokenAssignee})))`;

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

const orderOfTask = orderOn(thisTask).select("orderUuid");

/** One pause says that an order's budget is spent, however many of its tasks wait. */
function isBehindPause({ db, caller }: Context): RawBuilder<boolean> {
  const spent = ownConversations(db, sql.val(caller.ownerUuid).$notNull())
    .innerJoin("tasks as held", "held.uuid", "conversations.entityUuid")
    .select("pauseCause")
    .where("pauseReason", "=", sql.lit("idea_budget"))
    .where("held.status", "not in", literals(RESOLVED));
  const behind = sub.selectFrom("ordered_tasks").select("taskUuid").where(sql`"orderUuid"::text`, "in", spent);
  return sql`tasks.uuid in ${behind}`;
}

export interface Candidate {
  uuid: string;
  orderUuid: string | null;
  chainUuid: string;
  /** The agent has given it back, and neither a person nor a submission has changed anything since. */
  wasGivenBack: boolean;
}

/** Of more ready tasks than this, those of the highest priority are ranked. A backlog may have thousands. */
const RANKED = 250;

/** Work that has come back goes first. Then the longest remaining path does, since it decides when the night ends. */
export async function tasksToBuild(context: Context, site: Site): Promise<Candidate[]> {
  const { db, caller } = context;
  const wasGivenBack = sql<boolean>`(status = 'open' and "abandonedAttempts" > 0 and ${caller.uuid} = any("releasedBy"))`;
  const wanted = sub
    .selectFrom("tasks")
    .select([
      "uuid",
      "projectUuid",
      "dependentCount",
      "storyPoints",
      "priorityRank",
      "seq",
      chainOfTask.as("chainUuid"),
    ])
    .select([
      wasGivenBack.as("wasGivenBack"),
      sql<number>`${wasGivenBack}::int + ("branchName" is not null)::int`.as("rank"),
    ])
    .where("projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where(isReady)
    .where(sql<boolean>`case when tasks."assigneeUuid" = ${caller.uuid} then ${hasConsent(caller)}
      else ${isWanted(caller, site)} and ${isUnattended} end`)
    .where(sql<boolean>`${caller.uuid} <> all("loweredBy") and not ${isBehindPause(context)}`)
    .orderBy("rank", "desc")
    .orderBy("priorityRank", "desc")
    .orderBy("dependentCount", "desc")
    .orderBy("seq")
    // Keeps the costly conditions below for the tasks that come first.
    .offset(sql.lit(0));
  const ready = await db
    .selectFrom(wanted.as("tasks"))
    .selectAll()
    .select(orderOfTask.as("orderUuid"))
    .where(sql<boolean>`not ${isRunning(keyOf(thisTask))}`)
    .where(sql<boolean>`not ${isEngaged(caller.uuid, thisTask, "build")} and not ${waitsForBranch(site)}`)
    .limit(sql.lit(RANKED))
    .execute();
  const remaining = await remainingPaths(context, ready);
  return ready.sort(
    (a, b) =>
      b.rank - a.rank || remaining(b.uuid) - remaining(a.uuid) || b.priorityRank - a.priorityRank || a.seq - b.seq,
  );
}
