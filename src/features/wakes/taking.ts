import { type Expression, type SqlBool, sql } from "kysely";
import { jsonArrayFrom, jsonObjectFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import { isPerson } from "../../core/caller.ts";
import { found, invalid } from "../../core/errors.ts";
import { isUuid } from "../../core/fields.ts";
import { isBudgetSpent, onlineHostsOf, UNPAUSED } from "../../core/hosting.ts";
import { type Context, operation } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { later } from "../../db/sending.ts";
import { anyOf, countOf, json, now, opaque, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import type { Mandate, TakenWake } from "../../db/wake-tables.ts";
import { type Host, hearFrom, hostInput } from "./hosts.ts";
import { heldByBudget, isLooping, paused } from "./pauses.ts";
import { promptFor } from "./prompt.ts";
import type { Entity, TakenTurn, Turn, Wake } from "./protocol.ts";
import { DEFAULT_TURN_MINUTES } from "./settings.ts";
import { forgetOldOutput } from "./transcript.ts";
import { announce, turnAttempts } from "./turns.ts";
import { totalUsage } from "./usage.ts";
import { causeStands, entityField, isIdeaInHand, needsConsent, storedWakes, wakeFields } from "./waiting.ts";

/** More than these wait for the next turn, so that a prompt stays readable. */
const WAKES_PER_TURN = 30;

type Conversation = RowOf<"conversations">;

const projectUuid = entityField("conversations", "projectUuid");
/** Wakes whose cause has gone are deleted before this is asked. */
const allowedWakes = storedWakes.where(needsConsent, "=", false);

/** For a query over `conversations`: the agent's that could start a turn. */
function isReady(agentUuid: string): Expression<SqlBool> {
  return sql`conversations."agentUuid" = ${agentUuid} and conversations."runningTurnUuid" is null
    and conversations."pauseReason" is null and exists ${allowedWakes}`;
}

/** A conversation's files and session are where its last turn ran, so while a host is there, it is that host's. */
function belongsElsewhere(host: Host): Expression<SqlBool> {
  return sub.exists(
    onlineHostsOf(sql.val(host.agentUuid))
      .innerJoin("turns as last", (join) =>
        join
          .onRef("last.client", "=", "hosts.client")
          .onRef("last.machine", "=", "hosts.machine")
          .onRef("last.directory", "=", "hosts.directory"),
      )
      .where("last.conversationUuid", "=", sql.ref<string>("conversations.uuid"))
      .where("last.number", "=", sql.ref<number>("conversations.turnCount"))
      .where("last.reason", "is distinct from", "failed")
      .where("hosts.uuid", "!=", host.uuid)
      .where(sql<boolean>`(hosts."projectUuids" is null or ${projectUuid} = any(hosts."projectUuids"))`),
  );
}

/** Picks and locks in one statement: of several hosts, one gets a conversation. The longest wait comes first. */
function lockNext({ db }: Context, host: Host): Promise<Conversation | undefined> {
  return db
    .selectFrom("conversations")
    .selectAll()
    .where(isReady(host.agentUuid))
    .where((eb) => eb.not(belongsElsewhere(host)))
    .$if(host.projectUuids !== null, (query) => query.where(projectUuid, "=", anyOf(host.projectUuids ?? [])))
    .orderBy(allowedWakes.select((eb) => eb.fn.min("wakes.createdAt").as("since")))
    .orderBy("seq")
    .limit(1)
    .forNoKeyUpdate()
    .skipLocked()
    .executeTakeFirst();
}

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

function isMandate(action: Wake["action"]): action is Mandate {
  return action === "start_development" || action === "yolo_requested";
}

/** For a query over `conversations`. */
const setting = [
  sql<Entity>`json_build_object('entityType', conversations."entityType", 'entityUuid', conversations."entityUuid",
    'title', ${entityField("conversations", "title")})`.as("topic"),
  jsonObjectFrom(sub.selectFrom("projects").select(["uuid", "name"]).where("projects.uuid", "=", projectUuid))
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
async function startTurn(context: Context, host: Host, conversation: Conversation, uuid: string): Promise<boolean> {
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
    .select(["taken.uuid", "conversationUuid", ...setting, "wakes", "prompt", jsonObjectFrom(resume).as("resume")])
    .select(sql<number>`greatest(0, ceil(date_part('epoch', deadline - now())))::int`.as("timeLimitSeconds"))
    .where("taken.uuid", "=", uuid)
    .where("status", "=", "running")
    .executeTakeFirst();
  return turn ?? null;
}

/** Pauses what a spent budget holds up, so that the Inbox says so, and lets it go on once there is budget again. */
async function applyBudget(context: Context, isSpent: boolean): Promise<void> {
  const { db, caller, journal } = context;
  const conversations = db.updateTable("conversations");
  const { numUpdatedRows } = await (isSpent
    ? conversations.set(paused("token_budget")).where(isReady(caller.uuid))
    : conversations.set(UNPAUSED).where(heldByBudget(caller.uuid))
  ).executeTakeFirstOrThrow();
  if (numUpdatedRows > 0n) journal.agentUpdated(caller.uuid, caller.ownerUuid);
}

async function pauseIfLooping(context: Context, conversation: Conversation): Promise<boolean> {
  const { db, caller, journal } = context;
  if (!(await isLooping(context, conversation))) return false;
  await later(db, db.updateTable("conversations").set(paused("loop")).where("uuid", "=", conversation.uuid));
  journal.agentUpdated(caller.uuid, caller.ownerUuid);
  return true;
}

/** All that a call costs which finds nothing to do. */
const readState = prepared(
  (db, { hostUuid, turnUuid, agentUuid }: Slots<Record<"hostUuid" | "turnUuid" | "agentUuid", string>>) => {
    const turnsHere = sub.selectFrom("turns").where("hostUuid", "=", hostUuid);
    return db.selectNoFrom((eb) => [
      eb.exists(turnsHere.where("uuid", "=", turnUuid)).as("isRepeat"),
      countOf(turnsHere.where("status", "=", "running")).as("running"),
      eb.exists(sub.selectFrom("wakes").where("agentUuid", "=", agentUuid)).as("isWoken"),
      eb.exists(sub.selectFrom("conversations").where(heldByBudget(agentUuid))).as("isHeld"),
      isBudgetSpent(agentUuid).as("isSpent"),
    ]);
  },
);

const dropStaleWakes = prepared((db, { agentUuid }: Slots<{ agentUuid: string }>) =>
  db.deleteFrom("wakes").where("agentUuid", "=", opaque(agentUuid, "uuid")).where(causeStands, "=", false),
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
    if (!state.isWoken && !state.isHeld) return { turn: null };

    await dropStaleWakes.later(db, host);
    await applyBudget(context, state.isSpent);
    if (state.isSpent || state.running >= host.capacity) return { turn: null };

    for (let next = await lockNext(context, host); next; next = await lockNext(context, host)) {
      if (await pauseIfLooping(context, next)) continue;
      if (await startTurn(context, host, next, turnUuid)) return { turn: await readTurn(context, host, turnUuid) };
    }
    return { turn: null };
  },
});
