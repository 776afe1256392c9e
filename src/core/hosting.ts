import { type Expression, type RawBuilder, sql } from "kysely";
import { signal } from "../db/sending.ts";
import { sub } from "../db/sql.ts";
import type { Db } from "../db/tables.ts";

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

export function holds(rows: Expression<unknown>): RawBuilder<boolean> {
  return sql`exists ${rows}`;
}

export function onlineHostsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("hosts").where("hosts.agentUuid", "=", agentUuid).where("hosts.status", "=", sql.lit("online"));
}

export function isOnline(agentUuid: Expression<string>): RawBuilder<boolean> {
  return holds(onlineHostsOf(agentUuid));
}

export function settingsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("wake_settings").where("wake_settings.agentUuid", "=", agentUuid);
}

/** Until then nobody expects the agent to wake, so its wakes bother nobody. */
export function hasHadHost(agentUuid: Expression<string>): RawBuilder<boolean> {
  return holds(settingsOf(agentUuid).where("firstHostAt", "is not", null));
}
