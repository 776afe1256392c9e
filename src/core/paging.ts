import type { SelectQueryBuilder } from "kysely";
import { rowCount } from "../db/sql.ts";
import { positiveInteger } from "./fields.ts";

export const MAX_PAGE_SIZE = 100;

export const paged = {
  page: positiveInteger.default(1),
  pageSize: positiveInteger.max(MAX_PAGE_SIZE).default(20).describe("Default 20, at most 100."),
};

export interface Paging {
  page: number;
  pageSize: number;
}

/** The adapters turn this into `{<key>: rows, returned, ...}` for MCP and into `data` with `meta` for REST. */
export interface Page<Row> extends Paging {
  rows: Row[];
  total: number;
}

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

export function mapRows<Row, Mapped>(page: Page<Row>, present: (row: Row) => Mapped): Page<Mapped> {
  return { ...page, rows: page.rows.map(present) };
}
