import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { uuidsOf } from "../../../contract/collections.ts";
import { isMandate } from "../../../contract/host-protocol.ts";
import { isPerson } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import type { TakenWake } from "../../../db/dispatch-tables.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, exists, json, now, opaque, sub } from "../../../db/sql.ts";
import { isIdeaInHand } from "../../ideas/building.ts";
import { entityField } from "../../targets.ts";
import { does, isLimited, onlineHostsOf } from "../hosts/availability.ts";
import { tasksHeldIn } from "../jobs/fence.ts";
import type { ConversationRow, Host, JobKind, Site, TurnPlan } from "../jobs/job-kind.ts";
import { dropJobs, isConversationOfJob, isRunning } from "../jobs/queue.ts";
import { chainOfWakes, pauseForLoop } from "../limits/loops.ts";
import { isAtRest, pause, pauseForBudget } from "../limits/pauses.ts";
import { causeStands } from "../rules.ts";
import { absorbWakes, conversationOnSite, isForWorkers } from "./beside-workers.ts";
import { topicAndProject } from "./conversations.ts";
import { promptFor } from "./prompt.ts";
import { needsConsent, storedWakes, wakeFields, wakesOf } from "./waiting-wakes.ts";
import { restoreWakes, storeWakes } from "./wakes.ts";

/** The job that runs a conversation's next turn, from the wakes that wait in it. */

/** More than these wait for the next turn, so that a prompt stays readable. */
const WAKES_PER_TURN = 30;

async function takeWakes(
  { db }: Context,
  conversation: ConversationRow,
  isWanted: Expression<SqlBool>,
): Promise<TakenWake[]> {
  const oldest = sub
    .selectFrom("wakes")
    .select("uuid")
    .where(wakesOf(conversation))
    .where(isWanted)
    .orderBy("createdAt")
    .orderBy("seq")
    .limit(WAKES_PER_TURN);
  const taken = await db
    .deleteFrom("wakes")
    .where("uuid", "in", oldest)
    .returning(["seq", ...wakeFields])
    .execute();
  return taken.sort((a, b) => a.createdAt.localeCompare(b.createdAt) || a.seq - b.seq).map(({ seq, ...wake }) => wake);
}

function readOccasion({ db }: Context, { uuid, agentUuid, entityUuid }: ConversationRow) {
  const held = tasksHeldIn({ uuid, agentUuid })
    .select([
      "tasks.uuid",
      "tasks.key",
      "tasks.title",
      sql<number | null>`case when outcome is null then attempt end`.as("attempt"),
    ])
    .where((eb) => eb("outcome", "is", null).or("needsHuman", "is", null))
    .orderBy("tasks.seq");
  return db
    .selectFrom("conversations")
    .select(topicAndProject)
    .select((eb) => [
      jsonArrayFrom(held).as("heldTasks"),
      eb.parens(isIdeaInHand(sql.val(entityUuid), sql.val(agentUuid))).as("inHand"),
      exists(storedWakes).as("hasMore"),
    ])
    .where("uuid", "=", uuid)
    .executeTakeFirstOrThrow();
}

const repositoryOfConversation = sub
  .selectFrom("projects")
  .select("projects.repositoryUuid")
  .where("projects.uuid", "=", entityField("conversations", "projectUuid"));

/**
 * A conversation's files and session are where its last turn ran, so it is left to a host there that can run it.
 * Any host in that place will do, whatever its model. Nothing is left to a stand-in, which may be skipping conversations.
 */
function belongsElsewhere({ agentUuid, client, machine, directory }: Host): Expression<SqlBool> {
  return sub.exists(
    onlineHostsOf(sql.val(agentUuid))
      .innerJoin("turns as last", (join) =>
        join
          .onRef("last.client", "=", "hosts.client")
          .onRef("last.machine", "=", "hosts.machine")
          .onRef("last.directory", "=", "hosts.directory"),
      )
      .where("last.conversationUuid", "=", sql.ref<string>("conversations.uuid"))
      .where("last.number", "=", sql.ref<number>("conversations.turnCount"))
      .where("last.reason", "is distinct from", "failed")
      .where("last.kind", "=", "conversation")
      .where((eb) => eb.not(eb.and({ "last.client": client, "last.machine": machine, "last.directory": directory })))
      .where(sql<boolean>`${does("conversation")} and 'conversation' <> all(hosts."standsInFor") and not ${isLimited}`)
      .where((eb) => eb("hosts.repositoryUuid", "is", null).or("hosts.repositoryUuid", "=", repositoryOfConversation))
      .where(
        sql<boolean>`(hosts."projectUuids" is null or ${entityField("conversations", "projectUuid")} = any(hosts."projectUuids"))`,
      ),
  );
}

const dropWakesWithoutCause = prepared((db, { agentUuid }: Slots<{ agentUuid: string }>) =>
  db.deleteFrom("wakes").where("agentUuid", "=", opaque(agentUuid, "uuid")).where(causeStands, "=", false),
);

const wakesOfJob = sub.selectFrom("conversations").where(isConversationOfJob).where(sub.exists(storedWakes));

/** For a query over `jobs`. */
export const jobHasNoWakes: RawBuilder<boolean> = sql`jobs.kind = 'conversation' and not exists ${wakesOfJob}`;

/** Takes out of the queue the calling agent's wakes and jobs that are no longer worth a turn. */
export async function dropStaleWakes(context: Context, site: Site | undefined): Promise<void> {
  const { db, caller } = context;
  await dropWakesWithoutCause.later(db, { agentUuid: caller.uuid });
  if (site) await absorbWakes(context, site);
  await dropJobs(db, sql`jobs."agentUuid" = ${caller.uuid} and ${jobHasNoWakes}`);
}

/** For a query over `wakes`: those that a turn on this host would take. */
function wakesFor(site: Site | undefined): Expression<SqlBool> {
  return site ? sql`not ${needsConsent} and not ${isForWorkers}` : sql`not ${needsConsent}`;
}

type LockedJob = ConversationRow & { jobUuid: string; exclusionKey: string };

/**
 * Picks and locks a job and its conversation in one statement: of several hosts, one gets it. The longest wait comes
 * first. Whoever holds one that is skipped rings the hosts afterwards.
 */
function lockNextJob(
  { db }: Context,
  host: Host,
  site: Site | undefined,
  passedOver: string[],
): Promise<LockedJob | undefined> {
  const oldest = storedWakes.where(wakesFor(site)).select((eb) => eb.fn.min("wakes.createdAt").as("at"));
  // The offset keeps the planner from working this out twice, to filter and to sort.
  const ready = sql<{
    since: string | null;
  }>`(select case when not ${belongsElsewhere(host)} then ${oldest} end as since offset 0)`;
  const projectUuids = site ? uuidsOf(site.projects) : host.projectUuids;
  return db
    .selectFrom("jobs")
    .innerJoin("conversations", (join) => join.on(isConversationOfJob))
    .innerJoinLateral(ready.as("ready"), (join) => join.on("ready.since", "is not", null))
    .selectAll("conversations")
    .select(["jobs.uuid as jobUuid", "exclusionKey"])
    .where("jobs.agentUuid", "=", host.agentUuid)
    .where((eb) => eb("notBefore", "is", null).or("notBefore", "<=", now))
    .where(
      sql<boolean>`${isAtRest} and not ${isRunning(sql.ref("jobs.exclusionKey"))} and jobs.uuid <> all(${passedOver})`,
    )
    .$if(projectUuids !== null, (query) =>
      query.where(entityField("jobs", "projectUuid"), "=", anyOf(projectUuids ?? [])),
    )
    .orderBy("ready.since")
    .orderBy("conversations.seq")
    .limit(1)
    .forNoKeyUpdate(["conversations", "jobs"])
    .skipLocked()
    .executeTakeFirst();
}

/** With no plan, the job stays in the queue. */
async function start(context: Context, site: Site | undefined, locked: LockedJob): Promise<TurnPlan | undefined> {
  const { db, caller } = context;
  const { jobUuid, exclusionKey, ...conversation } = locked;
  const { entityUuid } = conversation;
  const chainUuid = await chainOfWakes(context, conversation, wakesFor(site));
  const obstacle = (await pauseForBudget(context, entityUuid)) ?? (await pauseForLoop(context, chainUuid, entityUuid));
  if (obstacle) {
    await pause(context, conversation.uuid, obstacle);
    return undefined;
  }
  const wakes = await takeWakes(context, conversation, wakesFor(site));
  if (wakes.length === 0) return undefined;

  const { inHand, hasMore, ...occasion } = await readOccasion(context, conversation);
  const heldTasks = site ? [] : occasion.heldTasks;
  const asked = wakes.map(({ action }) => action).findLast(isMandate);
  // The tasks that mend a failed review are built under the same request.
  const stands = inHand || wakes.some(({ action }) => action === "code_review_failed");
  const mandate = stands ? (asked ?? conversation.mandate) : null;
  await later(db, db.updateTable("conversations").set({ mandate }).where("uuid", "=", conversation.uuid));
  if (!hasMore) await later(db, db.deleteFrom("jobs").where("uuid", "=", jobUuid));
  const { cutShort } = conversation;
  return {
    conversation,
    exclusionKey,
    chainUuid,
    job: site && (await conversationOnSite(context, site, conversation, occasion)),
    automatic: !wakes.some(({ action, actor }) => isPerson(actor) && ["instruction", "resumed"].includes(action)),
    wakes: json(wakes),
    prompt: promptFor({
      ...occasion,
      heldTasks,
      agentName: caller.name,
      wakes,
      mandate,
      cutShort,
      hasWorkers: Boolean(site),
    }),
    // The session that is resumed still holds what its last turn held.
    taskUuids: uuidsOf(heldTasks.filter(({ attempt }) => attempt !== null)),
  };
}

export const conversationJob: JobKind = {
  async take(context, host, site) {
    const passedOver: string[] = [];
    for (;;) {
      const job = await lockNextJob(context, host, site, passedOver);
      const plan = job && (await start(context, site, job));
      if (!job || plan) return plan;
      passedOver.push(job.jobUuid);
    }
  },

  async end(context, conversation, { turn, reason, leftTasks }) {
    // What a person interrupted comes back only if they resume it: they may want something else instead.
    if (reason === null || reason === "person") return;
    await restoreWakes(context, conversation, turn.wakes);
    // Workers take up whatever it left.
    if (turn.job) return;
    // The turn may have dealt with its wakes and gone on to other tasks.
    const mayBuildMore = reason === "task_closed" && conversation.mandate;
    if (leftTasks || (mayBuildMore && (await readOccasion(context, conversation)).inHand))
      await storeWakes(context, [{ ...conversation, action: "resumed" }]);
  },
};
