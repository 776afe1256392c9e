import { type RawBuilder, sql } from "kysely";
import type { Usage, UsageTotals } from "../../../contract/host-protocol.ts";

/** Tokens, money and time, for a query over `turns`. */

export const TOKEN_KINDS = ["inputTokens", "cachedTokens", "outputTokens"] as const;

function tokensBy(value: (column: RawBuilder<unknown>) => RawBuilder<unknown>): RawBuilder<unknown> {
  return sql.join(TOKEN_KINDS.map((kind) => sql`${sql.lit(kind)}, ${value(sql.ref(`turns.${kind}`))}`));
}

/** To a millionth of a dollar, which drops the noise that adding floats leaves. */
export function inDollars(amount: RawBuilder<unknown>): RawBuilder<number> {
  return sql`round((${amount})::numeric, 6)::float8`;
}

const unpricedTokens = sql`case when count(turns."costUsd") > 0 then
  nullif(sum(turns."inputTokens" + turns."outputTokens") filter (where turns."costUsd" is null), 0) end`;

export const turnUsage: RawBuilder<Usage> = sql`json_strip_nulls(json_build_object(${tokensBy((column) => column)},
  'costUsd', ${inDollars(sql`turns."costUsd"`)}))`;

export const totalUsage: RawBuilder<UsageTotals> = sql`json_strip_nulls(json_build_object(
  ${tokensBy((column) => sql`coalesce(sum(${column}), 0)`)},
  'costUsd', ${inDollars(sql`sum(turns."costUsd")`)}, 'unpricedTokens', ${unpricedTokens}))`;

/** A running turn counts up to now. */
export const turnSeconds: RawBuilder<number> = sql`ceil(date_part('epoch', coalesce(turns."endedAt", now()) - turns."startedAt"))::int`;
export const totalSeconds: RawBuilder<number> = sql`coalesce(sum(${turnSeconds}), 0)::bigint`;
