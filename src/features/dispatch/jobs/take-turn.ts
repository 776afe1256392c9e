import { sql } from "kysely";
import { jsonObjectFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import type { TakenTurn, Turn } from "../../../contract/host-protocol.ts";
import { found, invalid } from "../../../core/errors.ts";
import { isUuid } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, countOf, now, sub } from "../../../db/sql.ts";
import type { RowOf } from "../../../db/tables.ts";
import { entityField } from "../../targets.ts";
import { topicAndProject } from "../conversations/conversations.ts";
import { settingsOf } from "../hosts/availability.ts";
import { announce } from "../hosts/doorbell.ts";
import { hearFrom, hostInput } from "../hosts/host-registry.ts";
import { DEFAULT_TURN_MINUTES } from "../limits/agent-settings.ts";
import { applyBudget, heldByBudget, isAtRest } from "../limits/pauses.ts";
import { isBudgetSpent, totalUsage } from "../limits/usage.ts";
import { giveAttemptsTo } from "./fence.ts";
import type { ConversationRow, Host } from "./job-kind.ts";
import { JOB_KINDS } from "./kinds.ts";
import { isConversationOfJob } from "./queue.ts";
import { forgetOldOutput } from "./transcript.ts";

type LockedJob = ConversationRow & Pick<RowOf<"jobs">, "kind" | "exclusionKey"> & { jobUuid: string };

/**
 * Picks and locks a job and its conversation in one statement: of several hosts, one gets it. The longest wait comes
 * first. Whoever holds one that is skipped rings the hosts afterwards.
 */
function lockNextJob({ db }: Context, host: Host, passedOver: string[]): Promise<LockedJob | undefined> {
  const cases = Object.entries(JOB_KINDS).map(
    ([name, kind]) => sql`when ${sql.lit(name)} then ${kind.readySince(host)}`,
  );
  // The offset keeps the planner from working this out twice, to filter and to sort.
  const ready = sql<{ since: string | null }>`(select case jobs.kind ${sql.join(cases, sql` `)} end as since offset 0)`;
  const rivals = sub
    .selectFrom("turns")
    .where("turns.exclusionKey", "=", sql.ref<string>("jobs.exclusionKey"))
    .where("turns.status", "=", sql.lit("running"));
  const project = entityField("jobs", "projectUuid");
  return db
    .selectFrom("jobs")
    .innerJoin("conversations", (join) => join.on(isConversationOfJob))
    .innerJoinLateral(ready.as("ready"), (join) => join.on("ready.since", "is not", null))
    .selectAll("conversations")
    .select(["jobs.uuid as jobUuid", "kind", "exclusionKey"])
    .where("jobs.agentUuid", "=", host.agentUuid)
    .where((eb) => eb("notBefore", "is", null).or("notBefore", "<=", now))
    .where(sql<boolean>`${isAtRest} and not exists ${rivals} and jobs.uuid <> all(${passedOver})`)
    .$if(host.projectUuids !== null, (query) => query.where(project, "=", anyOf(host.projectUuids ?? [])))
    .orderBy("ready.since")
    .orderBy("conversations.seq")
    .limit(1)
    .forNoKeyUpdate(["conversations", "jobs"])
    .skipLocked()
    .executeTakeFirst();
}

/** Returns false if the job's kind will not start it now. */
async function startTurn(context: Context, host: Host, job: LockedJob, uuid: string): Promise<boolean> {
  const { db } = context;
  const { jobUuid, kind, exclusionKey, ...conversation } = job;
  const plan = await JOB_KINDS[kind].start(context, conversation);
  if (!plan) return false;
  const { taskUuids, hasMore, ...turn } = plan;
  const { client, machine, directory } = host;
  const place = { conversationUuid: conversation.uuid, number: conversation.turnCount + 1, client, machine, directory };
  const minutes = settingsOf(sql.val(job.agentUuid)).select("turnMinutes");
  const deadline = sql<string>`now() + make_interval(mins => coalesce(${minutes}, ${DEFAULT_TURN_MINUTES}))`;
  const started = await db
    .insertInto("turns")
    .values({ ...turn, ...place, uuid, kind, exclusionKey, hostUuid: host.uuid, deadline })
    .onConflict((existing) => existing.column("uuid").doNothing())
    .returning("uuid")
    .executeTakeFirst();
  if (!started) throw invalid("This turnUuid has been used already. Make up a new random one for each turn.");

  const running = { runningTurnUuid: uuid, turnCount: place.number, cutShort: null, updatedAt: now };
  await later(db, db.updateTable("conversations").set(running).where("uuid", "=", conversation.uuid));
  if (!hasMore) await later(db, db.deleteFrom("jobs").where("uuid", "=", jobUuid));
  if (taskUuids.length > 0) await giveAttemptsTo(context, uuid, taskUuids);
  await forgetOldOutput(context, conversation.uuid, place.number);
  announce(context);
  return true;
}

async function readTurn({ db }: Context, host: Host, uuid: string): Promise<Turn | null> {
  const { client, machine, directory } = host;
  const resume = sub
    .selectFrom("turns")
    .select((eb) => [eb.ref("sessionId").$notNull().as("sessionId"), totalUsage.as("usage")])
    .where("conversationUuid", "=", sql.ref<string>("conversations.uuid"))
    .where((eb) => eb.and({ client, machine, directory }))
    .where("uuid", "!=", uuid)
    .where("sessionId", "is not", null)
    .groupBy("sessionId")
    .orderBy((eb) => eb.fn.max("number"), "desc")
    .limit(1);
  const turn = await db
    .selectFrom("turns as taken")
    .innerJoin("conversations", "conversations.uuid", "taken.conversationUuid")
    .select(["taken.uuid", "conversationUuid", ...topicAndProject, "wakes", "prompt"])
    .select(jsonObjectFrom(resume).as("resume"))
    .select(sql<number>`greatest(0, ceil(date_part('epoch', deadline - now())))::int`.as("timeLimitSeconds"))
    .where("taken.uuid", "=", uuid)
    .where("status", "=", "running")
    .executeTakeFirst();
  return turn ?? null;
}

/** The only query that runs, besides the host's sign of life, when no work is waiting. */
const readState = prepared(
  (db, { hostUuid, turnUuid, agentUuid }: Slots<Record<"hostUuid" | "turnUuid" | "agentUuid", string>>) => {
    const turnsHere = sub.selectFrom("turns").where("hostUuid", "=", hostUuid);
    return db.selectNoFrom((eb) => [
      eb.exists(turnsHere.where("uuid", "=", turnUuid)).as("isRepeat"),
      countOf(turnsHere.where("status", "=", "running")).as("running"),
      eb.exists(sub.selectFrom("jobs").where("agentUuid", "=", agentUuid)).as("hasJobs"),
      eb.exists(sub.selectFrom("conversations").where(heldByBudget(agentUuid))).as("isHeld"),
      isBudgetSpent(agentUuid).as("isSpent"),
    ]);
  },
);

export const takeTurn = operation({
  route: "POST /hosts/:hostUuid/turns",
  description: "As a host, start the next turn, if there is one. Asking keeps the agent online.",
  permission: null,
  effect: "write",
  input: hostInput.extend({
    turnUuid: z
      .string()
      .toLowerCase()
      .refine(isUuid, "must be a UUID that you make up")
      .describe("A new random UUID. Repeating it gives the same turn."),
  }),
  async run(context, { hostUuid, turnUuid }): Promise<TakenTurn> {
    const { db, caller } = context;
    const host = await hearFrom(context, hostUuid);
    const state = found(await readState.first(db, { hostUuid, turnUuid, agentUuid: caller.uuid }), "Host");
    if (state.isRepeat) return { turn: await readTurn(context, host, turnUuid) };
    if (!state.hasJobs && !state.isHeld) return { turn: null };

    await applyBudget(context, state.isSpent);
    for (const kind of Object.values(JOB_KINDS)) await kind.dropStale(context);
    if (state.isSpent || state.running >= host.capacity) return { turn: null };

    const passedOver: string[] = [];
    for (;;) {
      const job = await lockNextJob(context, host, passedOver);
      if (!job) return { turn: null };
      if (await startTurn(context, host, job, turnUuid)) return { turn: await readTurn(context, host, turnUuid) };
      passedOver.push(job.jobUuid);
    }
  },
});
