import { type Expression, type SqlBool, sql } from "kysely";
import { MODEL_KINDS } from "../../../contract/delivery.ts";
import type { Context } from "../../../core/operation.ts";
import { passesFilter } from "../../../core/project-filter.ts";
import { actorOf } from "../../accounts/actors.ts";
import { ideaToBuildOn } from "../../delivery/idea-branches.ts";
import { entityField } from "../../targets.ts";
import { originOf } from "../limits/follow-ups.ts";
import { totalUsage } from "../limits/usage.ts";
import { isWithin, type Period, TOPIC_FIELDS } from "./period.ts";

/** What the calling person's agents did in a period, those that have been removed since included. */

const settledAt = sql.ref<string | null>("turns.settledAt");
const projectOfConversation = entityField("conversations", "projectUuid");

function ownTurns(context: Context, condition: Expression<SqlBool>) {
  return context.db
    .selectFrom("turns")
    .innerJoin("conversations", "conversations.uuid", "turns.conversationUuid")
    .innerJoin("actors as agent", "agent.uuid", "conversations.agentUuid")
    .where("agent.ownerUuid", "=", context.caller.uuid)
    .where(passesFilter(context, projectOfConversation))
    .where(condition);
}

const secondsAt = <Time extends number | null>(column: string) =>
  sql<Time>`date_part('epoch', ${sql.ref(`turns.${column}`)})`;

/** Every job that ran or ended in the period, or whose usage limit reached into it. Times are seconds since 1970. */
export function readPastJobs(context: Context, period: Period) {
  const { since, until } = period;
  const touches = sql<boolean>`(${settledAt} is null or ${settledAt} >= ${since} or turns."heldUntil" > ${since})`;
  return ownTurns(context, touches)
    .select(["agent.uuid as agentUuid", "agent.name as agentName", "turns.kind", "turns.reason", "turns.status"])
    .select(["turns.client", "turns.model", "turns.machine", "turns.directory"])
    .select([
      sql<string>`left(${entityField("conversations", "title")}, 256)`.as("title"),
      sql<boolean>`coalesce(${isWithin(settledAt, period)}, false)`.as("endedInPeriod"),
      secondsAt<number>("startedAt").as("start"),
      secondsAt<number | null>("endedAt").as("end"),
      secondsAt<number | null>("heldUntil").as("heldUntil"),
    ])
    .where("turns.startedAt", "<", until)
    .orderBy("turns.startedAt")
    .execute();
}

export type PastJob = Awaited<ReturnType<typeof readPastJobs>>[number];

function spending(context: Context, condition: Expression<SqlBool>) {
  return ownTurns(context, condition)
    .select((eb) => [eb.fn.countAll<number>().as("jobs"), totalUsage.as("usage")])
    .where("turns.kind", "in", MODEL_KINDS);
}

const origin = originOf(sql.ref("conversations.entityUuid"));
/** Where the work belongs to no idea, it is a uuid that no idea has. */
const ideaOfConversation = sql<string>`coalesce(${ideaToBuildOn(origin)}, ${origin})`;

/** A job's whole cost belongs to the period in which the server ended it. Ideas and agents come dearest first. */
export async function readCost(context: Context, period: Period) {
  const ended = spending(context, isWithin(settledAt, period));
  const dearestFirst = ended
    .orderBy(sql`sum(turns."costUsd") desc nulls last`)
    .orderBy(sql`sum(turns."inputTokens" + turns."outputTokens") desc`);
  // The offset has the two looked up once for each turn, and not again for each row that they are compared with.
  const about = sql`(select ${ideaOfConversation} as "ideaUuid", ${projectOfConversation} as "projectUuid" offset 0)`;
  const day = sql<string>`to_char(${settledAt} at time zone 'utc', 'YYYY-MM-DD')`;
  const goesOn = sql<boolean>`(turns."startedAt" < ${period.until} and (${settledAt} is null or ${settledAt} >= ${period.until}))`;
  return {
    ...(await ended.executeTakeFirstOrThrow()),
    byIdea: await dearestFirst
      .crossJoinLateral(about.$castTo<{ ideaUuid: string | null; projectUuid: string }>().as("about"))
      .leftJoin("ideas as idea", "idea.uuid", "about.ideaUuid")
      .innerJoin("projects", (join) =>
        join.on("projects.uuid", "=", sql`coalesce(idea."projectUuid", about."projectUuid")`),
      )
      .select(TOPIC_FIELDS)
      .groupBy(["idea.uuid", "projects.uuid"])
      .orderBy("idea.seq")
      .execute(),
    byAgent: await dearestFirst
      .select(actorOf(sql.ref<string>("agent.uuid")).as("agent"))
      .groupBy("agent.uuid")
      .orderBy("agent.name")
      .execute(),
    byDay: await ended.select(day.as("day")).groupBy(day).orderBy(day).execute(),
    running: await spending(context, goesOn).executeTakeFirstOrThrow(),
  };
}
