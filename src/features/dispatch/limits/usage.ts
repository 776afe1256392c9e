import type { Expression } from "kysely";
import { type RawBuilder, sql } from "kysely";
import type { Usage } from "../../../contract/host-protocol.ts";
import { exists } from "../../../db/sql.ts";
import { settingsOf } from "../hosts/availability.ts";

/** Tokens and time, for a query over `turns`, and what an agent has spent of its budget. */

export const TOKEN_KINDS = ["inputTokens", "cachedTokens", "outputTokens"] as const;

function usageBy(value: (column: RawBuilder<unknown>) => RawBuilder<unknown>): RawBuilder<Usage> {
  const pairs = TOKEN_KINDS.map((kind) => sql`${sql.lit(kind)}, ${value(sql.ref(`turns.${kind}`))}`);
  return sql`json_build_object(${sql.join(pairs)})`;
}

export const turnUsage: RawBuilder<Usage> = usageBy((column) => column);
export const totalUsage: RawBuilder<Usage> = usageBy((column) => sql`coalesce(sum(${column}), 0)`);

/** A running turn counts up to now. */
export const turnSeconds: RawBuilder<number> = sql`ceil(date_part('epoch', coalesce(turns."endedAt", now()) - turns."startedAt"))::int`;
export const totalSeconds: RawBuilder<number> = sql`coalesce(sum(${turnSeconds}), 0)::bigint`;

/** What counts against a budget. Reading a cache is so cheap and so frequent that it would drown the rest. */
export function billed({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}

/** For a query over `wake_settings`. A day begins at midnight UTC. */
export const tokensToday: RawBuilder<number> = sql`case
  when wake_settings."spentAt" >= date_trunc('day', now(), 'utc') then wake_settings."spentTokens" else 0 end`;

export function isBudgetSpent(agentUuid: Expression<string>): RawBuilder<boolean> {
  return exists(settingsOf(agentUuid).where("dailyTokenBudget", "<=", tokensToday));
}
