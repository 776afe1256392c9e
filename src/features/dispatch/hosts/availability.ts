import { type Expression, type RawBuilder, sql } from "kysely";
import { exists, sub } from "../../../db/sql.ts";

/** Whether an agent can be put to work now. */

export function onlineHostsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("hosts").where("hosts.agentUuid", "=", agentUuid).where("hosts.status", "=", sql.lit("online"));
}

export function isOnline(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(onlineHostsOf(agentUuid));
}

export function settingsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("wake_settings").where("wake_settings.agentUuid", "=", agentUuid);
}

/** Until then nobody expects the agent to wake, so its wakes bother nobody. */
export function hasHadHost(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(settingsOf(agentUuid).where("firstHostAt", "is not", null));
}
