import { type Expression, type RawBuilder, sql } from "kysely";
import { sub } from "../../../db/sql.ts";

/** Whether an agent can be put to work now. */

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
