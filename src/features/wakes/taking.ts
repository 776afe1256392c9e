import { type Expression, type SqlBool, sql } from "kysely";
import { z } from "zod";
import type { TakenTurn } from "../../contract/host-protocol.ts";
import { found } from "../../core/errors.ts";
import { isUuid } from "../../core/fields.ts";
import { onlineHostsOf } from "../../core/hosting.ts";
import { type Context, operation } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { later } from "../../db/sending.ts";
import { anyOf, countOf, opaque, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import { type Host, hearFrom, hostInput } from "./hosts.ts";
import { heldByBudget, isLooping, paused, UNPAUSED } from "./pauses.ts";
import { readTurn, startTurn } from "./starting.ts";
import { isBudgetSpent } from "./usage.ts";
import { causeStands, entityField, needsConsent, storedWakes } from "./waiting.ts";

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
