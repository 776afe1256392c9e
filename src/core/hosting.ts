import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { later, signal } from "../db/sending.ts";
import { now, sub } from "../db/sql.ts";
import type { Db } from "../db/tables.ts";
import type { Context } from "./operation.ts";

/** Whether an agent can be put to work now, as far as features other than wakes need to know. */

export const HOSTS_CHANNEL = "chorus_hosts";

export interface Doorbell {
  agentUuid: string;
  /** Asks for a report on this turn. Without it, there may be a turn to take. */
  turnUuid?: string;
}

export function ring(db: Db, doorbell: Doorbell): Promise<void> {
  return signal(db, HOSTS_CHANNEL, JSON.stringify(doorbell));
}

function holds(rows: Expression<unknown>): RawBuilder<boolean> {
  return sql`exists ${rows}`;
}

export function onlineHostsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("hosts").where("hosts.agentUuid", "=", agentUuid).where("hosts.status", "=", sql.lit("online"));
}

export function isOnline(agentUuid: Expression<string>): RawBuilder<boolean> {
  return holds(onlineHostsOf(agentUuid));
}

function settingsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("wake_settings").where("wake_settings.agentUuid", "=", agentUuid);
}

/** For a query over `wake_settings`. A day begins at midnight UTC. */
export const tokensToday: RawBuilder<number> = sql`case
  when wake_settings."spentAt" >= date_trunc('day', now(), 'utc') then wake_settings."spentTokens" else 0 end`;

export function isBudgetSpent(agentUuid: Expression<string>): RawBuilder<boolean> {
  return holds(settingsOf(agentUuid).where("dailyTokenBudget", "<=", tokensToday));
}

export function isOpenToCompany(agentUuid: Expression<string>): RawBuilder<boolean> {
  return holds(settingsOf(agentUuid).where("openToCompany", "=", true));
}

/** Until then nobody expects the agent to wake, so its wakes bother nobody. */
export function hasHadHost(agentUuid: Expression<string>): RawBuilder<boolean> {
  return holds(settingsOf(agentUuid).where("firstHostAt", "is not", null));
}

export const UNPAUSED = { pauseReason: null, pauseDetail: null, pausedAt: null } as const;

/** The owner has stepped in: the conversation goes on, and its counts of reruns and looping turns restart. */
export function attend({ db }: Context, agentUuid: string, entityUuid: string): Promise<void> {
  return later(
    db,
    db
      .updateTable("conversations")
      .set({ ...UNPAUSED, reruns: 0, attendedAt: now, updatedAt: now })
      .where((eb) => eb.and({ agentUuid, entityUuid })),
  );
}

export interface Outlook {
  online: boolean;
  /** What the wake waits for besides its turn in the queue. */
  waitsFor: "consent" | "resume" | "budget" | "host" | null;
}

/** For a person who asks an agent to work on an idea. Its owner's request also lifts a pause. */
export async function requestWork(context: Context, agentUuid: string, ideaUuid: string): Promise<Outlook> {
  const { db, caller } = context;
  const agent = sql.ref<string>("actors.uuid");
  const paused = sub
    .selectFrom("conversations")
    .where((eb) => eb.and({ agentUuid, entityUuid: ideaUuid }))
    .where("pauseReason", "!=", "token_budget");
  const state = await db
    .selectFrom("actors")
    .select((eb) => [
      "ownerUuid",
      isOnline(agent).as("online"),
      isOpenToCompany(agent).as("open"),
      isBudgetSpent(agent).as("spent"),
      eb.exists(paused).as("paused"),
    ])
    .where("uuid", "=", agentUuid)
    .executeTakeFirstOrThrow();

  const isOwner = state.ownerUuid === caller.uuid;
  if (isOwner) await attend(context, agentUuid, ideaUuid);
  const firstMatch: [SqlBool, Outlook["waitsFor"]][] = [
    [!isOwner && !state.open, "consent"],
    [!isOwner && state.paused, "resume"],
    [state.spent, "budget"],
    [!state.online, "host"],
  ];
  return { online: state.online, waitsFor: firstMatch.find(([applies]) => applies)?.[1] ?? null };
}
