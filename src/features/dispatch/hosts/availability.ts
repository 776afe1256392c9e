import { type Expression, type RawBuilder, sql } from "kysely";
import type { JobKindName } from "../../../contract/delivery.ts";
import { exists, sub } from "../../../db/sql.ts";
import type { RowOf } from "../../../db/tables.ts";

/** Whether an agent can be put to work now. */

export function onlineHostsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("hosts").where("hosts.agentUuid", "=", agentUuid).where("hosts.status", "=", sql.lit("online"));
}

export function isOnline(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(onlineHostsOf(agentUuid));
}

export function accepts({ kinds }: Pick<RowOf<"hosts">, "kinds">, kind: JobKindName): boolean {
  return (kinds ?? ["conversation"]).includes(kind);
}

export function settingsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("wake_settings").where("wake_settings.agentUuid", "=", agentUuid);
}

/** Until then nobody expects the agent to wake, so its wakes bother nobody. */
export function hasHadHost(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(settingsOf(agentUuid).where("firstHostAt", "is not", null));
}
