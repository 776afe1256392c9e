import { sql } from "kysely";
import { jsonArrayFrom, jsonObjectFrom } from "kysely/helpers/postgres";
import type { Entity, Turn } from "../../contract/host-protocol.ts";
import { isMandate } from "../../contract/host-protocol.ts";
import { isPerson } from "../../core/caller.ts";
import { invalid } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { json, now, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import type { TakenWake } from "../../db/wake-tables.ts";
import type { Host } from "./hosts.ts";
import { promptFor } from "./prompt.ts";
import { DEFAULT_TURN_MINUTES } from "./settings.ts";
import { forgetOldOutput } from "./transcript.ts";
import { announce, turnAttempts } from "./turns.ts";
import { totalUsage } from "./usage.ts";
import { entityField, isIdeaInHand, needsConsent, wakeFields } from "./waiting.ts";

/** Turns a conversation's waiting wakes into a running turn. */

/** More than these wait for the next turn, so that a prompt stays readable. */
const WAKES_PER_TURN = 30;

type Conversation = RowOf<"conversations">;

async function takeWakes({ db }: Context, { agentUuid, entityUuid }: Conversation): Promise<TakenWake[]> {
  const oldest = sub
    .selectFrom("wakes")
    .select("uuid")
    .where((eb) => eb.and({ agentUuid, topicUuid: entityUuid }))
    .where(needsConsent, "=", false)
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

/** For a query over `conversations`. */
const setting = [
  sql<Entity>`json_build_object('entityType', conversations."entityType", 'entityUuid', conversations."entityUuid",
    'title', ${entityField("conversations", "title")})`.as("topic"),
  jsonObjectFrom(
    sub
      .selectFrom("projects")
      .select(["uuid", "name"])
      .where("projects.uuid", "=", entityField("conversations", "projectUuid")),
  )
    .$notNull()
    .as("project"),
] as const;

function turnsOf(conversationUuid: string) {
  return sub.selectFrom("turns").select("uuid").where("conversationUuid", "=", conversationUuid);
}

function readOccasion({ db }: Context, { uuid, agentUuid, entityUuid }: Conversation) {
  const held = turnAttempts
    .innerJoin("tasks", "tasks.uuid", "attempts.taskUuid")
    .select(["tasks.uuid", "tasks.title", sql<number | null>`case when outcome is null then attempt end`.as("attempt")])
    .where("turnUuid", "in", turnsOf(uuid))
    .where("tasks.assigneeUuid", "=", agentUuid)
    .where("tasks.status", "in", ["assigned", "in_progress"])
    .where((eb) => eb("outcome", "is", null).or("outcome", "=", "handed_over"))
    .where("attempts.number", "=", (eb) =>
      eb
        .selectFrom("attempts as every")
        .select(sql<number>`max(every.number)`.as("last"))
        .whereRef("every.taskUuid", "=", "tasks.uuid"),
    )
    .orderBy("tasks.seq");
  return db
    .selectFrom("conversations")
    .select(setting)
    .select((eb) => [
      jsonArrayFrom(held).as("heldTasks"),
      eb.parens(isIdeaInHand(sql.val(entityUuid), sql.val(agentUuid))).as("inHand"),
      eb.selectFrom("wake_settings").select("turnMinutes").where("agentUuid", "=", agentUuid).as("turnMinutes"),
    ])
    .where("uuid", "=", uuid)
    .executeTakeFirstOrThrow();
}

/** Returns false if the conversation's wakes went while it was being locked. */
export async function startTurn(
  context: Context,
  host: Host,
  conversation: Conversation,
  uuid: string,
): Promise<boolean> {
  const { db, caller } = context;
  const wakes = await takeWakes(context, conversation);
  if (wakes.length === 0) return false;
  const { inHand, turnMinutes, ...occasion } = await readOccasion(context, conversation);
  const asked = wakes.map(({ action }) => action).findLast(isMandate);
  const mandate = inHand ? (asked ?? conversation.mandate) : null;
  const number = conversation.turnCount + 1;
  const { client, machine, directory } = host;

  const started = await db
    .insertInto("turns")
    .values({
      uuid,
      conversationUuid: conversation.uuid,
      number,
      hostUuid: host.uuid,
      client,
      machine,
      directory,
      automatic: !wakes.some(({ action, actor }) => isPerson(actor) && ["instruction", "resumed"].includes(action)),
      wakes: json(wakes),
      prompt: promptFor({ ...occasion, agentName: caller.name, wakes, mandate, cutShort: conversation.cutShort }),
      deadline: sql`now() + make_interval(mins => ${turnMinutes ?? DEFAULT_TURN_MINUTES})`,
    })
    .onConflict((existing) => existing.column("uuid").doNothing())
    .returning("uuid")
    .executeTakeFirst();
  if (!started) throw invalid("This turnUuid has been used already. Make up a new random one for each turn.");

  const running = { runningTurnUuid: uuid, turnCount: number, mandate, cutShort: null, updatedAt: now };
  await later(db, db.updateTable("conversations").set(running).where("uuid", "=", conversation.uuid));
  // The session that is resumed still holds what its last turn held.
  for (const { uuid: taskUuid, attempt } of occasion.heldTasks) {
    if (attempt === null) continue;
    const inherited = db.updateTable("turn_attempts").set({ turnUuid: uuid });
    await later(db, inherited.where("taskUuid", "=", taskUuid).where("attempt", "=", attempt));
  }
  await forgetOldOutput(context, conversation.uuid, number);
  announce(context);
  return true;
}

export async function readTurn({ db }: Context, host: Host, uuid: string): Promise<Turn | null> {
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
    .select(["taken.uuid", "conversationUuid", ...setting, "wakes", "prompt", jsonObjectFrom(resume).as("resume")])
    .select(sql<number>`greatest(0, ceil(date_part('epoch', deadline - now())))::int`.as("timeLimitSeconds"))
    .where("taken.uuid", "=", uuid)
    .where("status", "=", "running")
    .executeTakeFirst();
  return turn ?? null;
}
