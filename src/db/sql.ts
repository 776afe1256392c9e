import {
  type Expression,
  type ExpressionBuilder,
  expressionBuilder,
  type Insertable,
  type InsertQueryBuilder,
  type InsertResult,
  type RawBuilder,
  type SelectQueryBuilder,
  sql,
} from "kysely";
import type { JsonParameter } from "./columns.ts";
import type { Db, Tables } from "./tables.ts";

/** Starts a subquery outside any query. The statement that it ends up in confines it to the company. */
export const sub: ExpressionBuilder<Tables, never> = expressionBuilder();

export const now: RawBuilder<string> = sql`now()`;

export const rowCount: RawBuilder<number> = sql`count(*)`;

export function countOf<DB, TB extends keyof DB>(query: SelectQueryBuilder<DB, TB, object>): RawBuilder<number> {
  return sql`${query.select(rowCount.as("count"))}`;
}

export function secondsFromNow(seconds: number): RawBuilder<string> {
  return sql`now() + make_interval(secs => ${seconds})`;
}

/** For `where(column, "=", anyOf(values))`. Unlike `in`, it takes an empty list and prepares as one statement. */
export function anyOf<T extends string>(values: readonly T[]): RawBuilder<T> {
  return sql`any(${values})`;
}

/** Constants written into the statement, which lets a prepared plan use a partial index. */
export function literals<T extends string>(values: readonly T[]): RawBuilder<T> {
  return sql`(${sql.join(values.map((value) => sql.lit(value)))})`;
}

/** A time inside a JSON aggregate, in the form that a top-level column has. */
export function isoTime<T extends string | null>(time: Expression<T>): RawBuilder<T> {
  return sql`to_char(${time} at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

export function json<T>(value: T): JsonParameter<T> {
  return { toPostgres: () => JSON.stringify(value), toJSON: () => value };
}

/** Rows of `table`'s shape, sent as one parameter. */
export function recordsOf<Row>(table: keyof Tables, rows: readonly Row[]): RawBuilder<Row> {
  return sql`json_populate_recordset(null::${sql.id(table)}, ${json(rows)})`;
}

/**
 * Inserts any number of rows in order, in one statement that no parameter limit applies to.
 * The first row's keys name the columns, and a key that is undefined stores null.
 */
export function insertRows<T extends keyof Tables>(
  db: Db,
  table: T,
  rows: readonly Insertable<Tables[T]>[],
): InsertQueryBuilder<Tables, T, InsertResult> {
  const columns = Object.keys(rows[0] ?? {}) as (keyof Tables[T] & string)[];
  const source = db.selectFrom(recordsOf(table, rows).as("row")).select(columns.map((name) => sql.ref(name).as(name)));
  return db.insertInto(table).columns(columns).expression(source);
}

export async function insertAll<T extends keyof Tables>(
  db: Db,
  table: T,
  rows: readonly Insertable<Tables[T]>[],
): Promise<void> {
  if (rows.length > 0) await insertRows(db, table, rows).execute();
}
