import type { SelectQueryBuilder } from "kysely";
import type { Page, Paging } from "../contract/api.ts";
import type { Slots } from "../db/prepared.ts";
import { opaque, rowCount } from "../db/sql.ts";
import { positiveInteger } from "./fields.ts";

export const MAX_PAGE_SIZE = 100;

export const paged = {
  page: positiveInteger.default(1),
  pageSize: positiveInteger.max(MAX_PAGE_SIZE).default(20).describe("Default 20, at most 100."),
};

/** What the lists of available work show, without paging. */
export const FIRST_FIFTY: Paging = { page: 1, pageSize: 50 };

export async function countRows<DB, TB extends keyof DB, Row>(query: SelectQueryBuilder<DB, TB, Row>): Promise<number> {
  const counted = query.clearSelect().clearOrderBy().select(rowCount.as("total")).$castTo<{ total: number }>();
  return (await counted.executeTakeFirstOrThrow()).total;
}

export async function pageOf<DB, TB extends keyof DB, Row>(
  query: SelectQueryBuilder<DB, TB, Row>,
  { page, pageSize }: Paging,
  offset: number = (page - 1) * pageSize,
): Promise<Page<Row>> {
  const rows = (await query.limit(pageSize).offset(offset).execute()) as Row[];
  const endsHere = rows.length < pageSize && (rows.length > 0 || offset === 0);
  return { rows, page, pageSize, total: endsHere ? offset + rows.length : await countRows(query) };
}

/** Which rows a prepared statement reads. */
export interface Window {
  limit: number;
  offset: number;
}

export function inWindow<DB, TB extends keyof DB, Row>(
  query: SelectQueryBuilder<DB, TB, Row>,
  { limit, offset }: Slots<Window>,
): SelectQueryBuilder<DB, TB, Row> {
  return query.limit(opaque(limit, "bigint")).offset(opaque(offset, "bigint"));
}

/** A page in one statement, each of whose rows carries the total. */
export async function pageWithTotal<Row extends { total: number }>(
  { page, pageSize }: Paging,
  read: (window: Window) => Promise<Row[]>,
): Promise<Page<Omit<Row, "total">>> {
  const rows = await read({ limit: pageSize, offset: (page - 1) * pageSize });
  const [first] = rows.length > 0 || page === 1 ? rows : await read({ limit: 1, offset: 0 });
  return { rows: rows.map(({ total, ...row }) => row), page, pageSize, total: first?.total ?? 0 };
}

export function mapRows<Row, Mapped>(page: Page<Row>, present: (row: Row) => Mapped): Page<Mapped> {
  return { ...page, rows: page.rows.map(present) };
}
