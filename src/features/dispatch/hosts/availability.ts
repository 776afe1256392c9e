import { type Expression, type RawBuilder, sql } from "kysely";
import type { JobKindName, ModelKind } from "../../../contract/delivery.ts";
import { exists, isoTime, sub } from "../../../db/sql.ts";
import type { RowOf } from "../../../db/tables.ts";

/** Whether an agent can be put to work now. */

export function onlineHostsOf(agentUuid: Expression<string>) {
  return sub.selectFrom("hosts").where("hosts.agentUuid", "=", agentUuid).where("hosts.status", "=", sql.lit("online"));
}

export function isOnline(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(onlineHostsOf(agentUuid));
}

/** For a query over `hosts`: its client has met a usage limit, so it starts no model for now. */
export const isLimited: RawBuilder<boolean> = sql`coalesce(hosts."limitedUntil" > now(), false)`;

export interface UsageLimit {
  until: string;
  /** The client's own words. */
  detail: string | null;
}

/** For a query over `hosts`. */
export const limitOfHost: RawBuilder<UsageLimit | null> = sql`case when ${isLimited} then
  json_build_object('until', ${isoTime(sql.ref<string>("hosts.limitedUntil"))}, 'detail', hosts."limitDetail") end`;

/** For a query over `hosts`. One that has named no kinds does all its work in conversations. */
export function does(kind: ModelKind | Expression<JobKindName>): RawBuilder<boolean> {
  return sql`(hosts.kinds is null or ${kind} = any(hosts.kinds))`;
}

/** Whether one of the agent's hosts could start a model for that kind of work. */
export function isAvailable(agentUuid: Expression<string>, kind: ModelKind): RawBuilder<boolean> {
  return exists(onlineHostsOf(agentUuid).where(sql<boolean>`${does(kind)} and not ${isLimited}`));
}

/**
 * When the first of the agent's hosts may start a model again, of all that are online or of those that do one kind of
 * work. Null unless each of them is limited.
 */
export function limitedUntil(
  agentUuid: Expression<string>,
  kind?: ModelKind | Expression<JobKindName>,
): RawBuilder<string | null> {
  const until = sql`case when bool_and(${isLimited}) then min(hosts."limitedUntil") end`;
  const hosts = kind ? onlineHostsOf(agentUuid).where(does(kind)) : onlineHostsOf(agentUuid);
  return sql`${hosts.select(until.as("until"))}`;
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
