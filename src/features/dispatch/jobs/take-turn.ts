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
import { entityField } from "../../targets.ts";
import { topicAndProject } from "../conversations/conversations.ts";
import { settingsOf } from "../hosts/availability.ts";
import { announce } from "../hosts/doorbell.ts";
import { hearFrom, hostInput } from "../hosts/host-registry.ts";
import { DEFAULT_TURN_MINUTES } from "../limits/agent-settings.ts";
import { applyBudget, heldByBudget } from "../limits/pauses.ts";
import { isBudgetSpent, totalUsage } from "../limits/usage.ts";
import { giveAttemptsTo } from "./fence.ts";
import type { Host, Job } from "./job-kind.ts";
import { JOB_KINDS } from "./kinds.ts";
import { forgetOldOutput } from "./transcript.ts";

/** Picks and locks in one statement: of several hosts, one gets a job. The longest wait comes first. */
function lockNextJob({ db }: Context, host: Host, passedOver: string[]): Promise<Job | undefined> {
  const cases = Object.entries(JOB_KINDS).map(
    ([name, kind]) => sql`when ${sql.lit(name)} then ${kind.readySince(host)}`,
  );
  const readySince = sql`(case jobs.kind ${sql.join(cases, sql` `)} end)`;
  const rivals = sub
    .selectFrom("turns")
    .where("turns.exclusionKey", "=", sql.ref<string>("jobs.exclusionKey"))
    .where("turns.status", "=", sql.lit("running"));
  return db
    .selectFrom("jobs")
    .selectAll()
    .where("agentUuid", "=", host.agentUuid)
    .where((eb) => eb("notBefore", "is", null).or("notBefore", "<=", now))
    .where(sql<boolean>`not exists ${rivals} and ${readySince} is not null and jobs.uuid <> all(${passedOver})`)
    .$if(host.projectUuids !== null, (query) =>
      query.where(entityField("jobs", "projectUuid"), "=", anyOf(host.projectUuids ?? [])),
    )
    .orderBy(readySince)
    .orderBy("seq")
    .limit(1)
    .forUpdate()
    .skipLocked()
    .executeTakeFirst();
}

/** Returns false if the job's kind will not start it now. */
async function startTurn(context: Context, host: Host, job: Job, uuid: string): Promise<boolean> {
  const { db } = context;
  const plan = await JOB_KINDS[job.kind].start(context, job, uuid);
  if (!plan) return false;
  const { taskUuids, hasMore, ...turn } = plan;
  const { client, machine, directory } = host;
  const { kind, exclusionKey } = job;
  const minutes = settingsOf(sql.val(job.agentUuid)).select("turnMinutes");
  const deadline = sql<string>`now() + make_interval(mins => coalesce(${minutes}, ${DEFAULT_TURN_MINUTES}))`;
  const started = await db
    .insertInto("turns")
    .values({ ...turn, uuid, kind, exclusionKey, hostUuid: host.uuid, client, machine, directory, deadline })
    .onConflict((existing) => existing.column("uuid").doNothing())
    .returning("uuid")
    .executeTakeFirst();
  if (!started) throw invalid("This turnUuid has been used already. Make up a new random one for each turn.");

  if (!hasMore) await later(db, db.deleteFrom("jobs").where("uuid", "=", job.uuid));
  if (taskUuids.length > 0) await giveAttemptsTo(context, uuid, taskUuids);
  await forgetOldOutput(context, turn.conversationUuid, turn.number);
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
      passedOver.push(job.uuid);
    }
  },
});
