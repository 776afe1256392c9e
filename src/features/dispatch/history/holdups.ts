import { type Expression, sql } from "kysely";
import { type JobKindName, MODEL_KINDS } from "../../../contract/delivery.ts";
import type { Holdup } from "../../../contract/morning.ts";
import { withClippedTitle } from "../../../contract/text.ts";
import type { PauseReason } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import { passesFilter } from "../../../core/project-filter.ts";
import { anyOf, rowCount, sub } from "../../../db/sql.ts";
import { actorOf } from "../../accounts/actors.ts";
import { approvedTasksOf, isUnbuilt } from "../../ideas/building.ts";
import { entityField } from "../../targets.ts";
import { ownConversations } from "../conversations/conversations.ts";
import { runnableWakes } from "../conversations/waiting-wakes.ts";
import { isWanted } from "../delivery/build-queue.ts";
import { ownerOf, readCrew, worksOn } from "../delivery/crew.ts";
import { isReady } from "../delivery/site.ts";
import { does, hasHadHost, isLimited, isOnline } from "../hosts/availability.ts";
import { isBudgetSpent, spentBudgetOver } from "../limits/budgets.ts";
import { TOPIC_FIELDS } from "./period.ts";

/** What keeps the calling person's agents from working, though nothing in the Inbox need say so. */

const agentUuid = sql.ref<string>("agent.uuid");
const theAgent = actorOf(agentUuid).as("agent");
const lastHeard = sub.selectFrom("hosts").select((eb) => eb.fn.max("hosts.heardAt").as("at"));

/** A budget that has paused a conversation is an item of the Inbox already. */
function hasPausedNone(reason: PauseReason, column: "agentUuid" | "pauseCause", cause: Expression<string>) {
  const paused = sub.selectFrom("conversations").where("pauseReason", "=", reason).where(column, "=", cause);
  return sub.not(sub.exists(paused));
}

function ownAgents({ db, caller }: Context) {
  return db
    .selectFrom("actors as agent")
    .select(theAgent)
    .where("agent.ownerUuid", "=", caller.uuid)
    .where("agent.removedAt", "is", null)
    .orderBy("agent.name");
}

/** The machines on which some kind of work waits, because every host that does it there has met a usage limit. */
async function limitedMachines(context: Context): Promise<Holdup[]> {
  const heldWork = sub
    .selectFrom(["hosts", sql<{ kind: JobKindName }>`(select unnest(${[...MODEL_KINDS]}::text[]) as kind)`.as("work")])
    .select(["hosts.agentUuid", "hosts.machine", sql<string>`min(hosts."limitedUntil")`.as("until")])
    .where("hosts.status", "=", "online")
    .where(does(sql.ref("work.kind")))
    .groupBy(["hosts.agentUuid", "hosts.machine", "hosts.directory", "work.kind"])
    .having(sql<boolean>`bool_and(${isLimited})`);
  const machines = await ownAgents(context)
    .innerJoin(heldWork.as("held"), "held.agentUuid", "agent.uuid")
    .select(["held.machine", sql<string>`max(held.until)`.as("until")])
    .groupBy(["agent.uuid", "held.machine"])
    .execute();
  return machines.map((machine) => ({ cause: "usage_limit", ...machine }));
}

async function spentAgents(context: Context): Promise<Holdup[]> {
  const agents = await ownAgents(context)
    .select(sql<string>`date_trunc('day', now(), 'utc') + interval '24 hours'`.as("until"))
    .where(isBudgetSpent(agentUuid))
    .where(hasPausedNone("token_budget", "agentUuid", agentUuid))
    .execute();
  return agents.map((agent) => ({ cause: "budget", ...agent }));
}

async function spentIdeas(context: Context): Promise<Holdup[]> {
  const ideaUuid = sql.ref<string>("idea.uuid");
  const ideas = await context.db
    .selectFrom("budgets as budget")
    .innerJoin("ideas as idea", "idea.uuid", "budget.ideaUuid")
    .innerJoin("projects", "projects.uuid", "idea.projectUuid")
    .select(TOPIC_FIELDS)
    .where(ownerOf(sql.ref("idea.assigneeUuid")), "=", context.caller.uuid)
    .where(passesFilter(context, sql.ref("projects.uuid")))
    .where(spentBudgetOver(ideaUuid), "is not", null)
    .where(hasPausedNone("idea_budget", "pauseCause", sql`idea.uuid::text`))
    .where(isUnbuilt(approvedTasksOf(ideaUuid)))
    .orderBy("idea.seq")
    .execute();
  return ideas.map((idea) => ({ cause: "idea_budget", topic: withClippedTitle(idea) }));
}

/** Projects in which no daemon is online, with the tasks that one would build or merge now. */
async function unattendedProjects(context: Context): Promise<Holdup[]> {
  const { db, caller } = context;
  const linked = await db
    .selectFrom("projects")
    .select(["uuid", "name", "policy", "baseBranch as base", "repositoryUuid"])
    .where("repositoryUuid", "is not", null)
    .where(passesFilter(context, sql.ref("projects.uuid")))
    .$narrowType<{ base: string; repositoryUuid: string }>()
    .execute();
  const crew = await readCrew(
    context,
    linked.map(({ repositoryUuid }) => repositoryUuid),
  );
  const projects = linked.filter(
    ({ uuid, repositoryUuid }) =>
      !crew.some(
        (host) =>
          host.repositoryUuid === repositoryUuid &&
          host.permissions.includes("task:write") &&
          worksOn(host, "build", { projectUuid: uuid, clone: null }),
      ),
  );
  if (projects.length === 0) return [];

  const assignee = sql.ref<string>("tasks.assigneeUuid");
  const isOwn = sql<boolean>`${ownerOf(assignee)} = ${caller.uuid} and ${hasHadHost(assignee)}`;
  const isAsked = sql<boolean>`case when tasks.status = 'open'
    then ${isWanted({ ...caller, ownerUuid: caller.uuid }, { projects })} else ${isOwn} end`;
  const heardThere = lastHeard.where("hosts.repositoryUuid", "=", sql.ref<string>("projects.repositoryUuid"));
  const waiting = await db
    .selectFrom("tasks")
    .innerJoin("projects", "projects.uuid", "tasks.projectUuid")
    .select(["projects.uuid as projectUuid", "projects.name as projectName", rowCount.as("tasks")])
    .select(sql<string>`greatest(max(tasks."updatedAt"), ${heardThere})`.as("since"))
    .where("tasks.projectUuid", "=", anyOf(projects.map(({ uuid }) => uuid)))
    .where(sql<boolean>`((${isReady} and ${isAsked}) or tasks.step = 'merging')`)
    .groupBy("projects.uuid")
    .orderBy("projects.seq")
    .execute();
  return waiting.map((project) => ({ cause: "no_daemon", ...project }));
}

async function offlineAgents(context: Context): Promise<Holdup[]> {
  const wokenAt = runnableWakes.select((eb) => eb.fn.max("wakes.createdAt").as("at"));
  const agents = await ownConversations(context.db, context.caller.uuid)
    .select([theAgent, rowCount.as("conversations")])
    .select(sql<string>`greatest(max(${wokenAt}), ${lastHeard.where("hosts.agentUuid", "=", agentUuid)})`.as("since"))
    .where(sql<boolean>`${hasHadHost(agentUuid)} and not ${isOnline(agentUuid)}`)
    .where("pauseReason", "is", null)
    .where(sub.exists(runnableWakes))
    .where(passesFilter(context, entityField("conversations", "projectUuid")))
    .groupBy("agent.uuid")
    .orderBy("agent.name")
    .execute();
  return agents.map((agent) => ({ cause: "offline", ...agent }));
}

/** Those that need a person come before those that end by themselves. */
export async function readHoldups(context: Context): Promise<Holdup[]> {
  const holdups: Holdup[] = [];
  for (const read of [unattendedProjects, spentIdeas, offlineAgents, spentAgents, limitedMachines])
    holdups.push(...(await read(context)));
  return holdups;
}
