import { type Expression, sql } from "kysely";
import { distinct, uuidsOf } from "../../contract/collections.ts";
import type { ExportPage, ListName } from "../../contract/project-export.ts";
import type { TargetType } from "../../contract/vocabulary.ts";
import { asUuid } from "../../core/fields.ts";
import { anyOf } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { LISTS, RECORDS } from "./rows.ts";

/**
 * Pages follow the order in which rows were made, which no edit changes, so work between two pages moves no row past
 * the cursor. A row's number never leaves the server, so the cursor names the row: `<record>` or `<record>/<item>`.
 * Each page first measures its rows, and then reads only as many as fit.
 */

export const PAGE_LIMITS = { rows: 250, bytes: 512 * 1024 } as const;

const CURSOR_IS_GONE: ExportPage = { rows: null, next: null };

export interface Records {
  projectUuid: string;
  type: TargetType;
}

/** At least one, however large. */
function thoseThatFit<Row extends { bytes: number }>(rows: Row[]): Row[] {
  let total = 0;
  return rows.filter(({ bytes }, index) => {
    total += bytes;
    return index === 0 || total <= PAGE_LIMITS.bytes;
  });
}

/** It is also found in another project, to which it may have moved since. */
async function seqOf(db: Db, type: TargetType, uuid: string): Promise<number | undefined> {
  return (await db.selectFrom(`${type}s`).select("seq").where("uuid", "=", asUuid(uuid)).executeTakeFirst())?.seq;
}

function recordsFrom(db: Db, { projectUuid, type }: Records, firstSeq: number) {
  return db
    .selectFrom(`${type}s as record` as "tasks as record")
    .select("record.uuid")
    .where("record.projectUuid", "=", projectUuid)
    .where("record.seq", ">=", firstSeq)
    .orderBy("record.seq")
    .limit(PAGE_LIMITS.rows);
}

export async function pageOfRecords(db: Db, records: Records, after: string | undefined): Promise<ExportPage> {
  const lastSeq = after ? await seqOf(db, records.type, after) : 0;
  if (lastSeq === undefined) return CURSOR_IS_GONE;
  const { bytes, read } = RECORDS[records.type];
  const measured = await recordsFrom(db, records, lastSeq + 1)
    .select(sql<number>`${bytes}`.as("bytes"))
    .execute();
  const uuids = uuidsOf(thoseThatFit(measured));
  const isLast = uuids.length === measured.length && measured.length < PAGE_LIMITS.rows;
  return { rows: await read(db, uuids), next: isLast ? null : (uuids.at(-1) ?? null) };
}

export async function pageOfList(
  db: Db,
  records: Records,
  list: ListName,
  after: string | undefined,
): Promise<ExportPage> {
  const { table, of, bytes, read } = LISTS[list];
  const items = db.selectFrom(`${table} as item` as "comments as item");
  const record = sql.ref<string>(`item.${of}`);

  const [, lastRecord, lastItem] = /^([^/]*)(?:\/(.*))?$/s.exec(after ?? "") ?? [];
  const lastSeq = lastRecord ? await seqOf(db, records.type, lastRecord) : 0;
  if (lastSeq === undefined) return CURSOR_IS_GONE;
  let isUnread: Expression<boolean> = sql.lit(true);
  if (lastRecord && lastItem) {
    const named = items.where(record, "=", asUuid(lastRecord)).where(sql`item.uuid::text`, "=", lastItem);
    const item = await named.select("item.seq").executeTakeFirst();
    if (!item) return CURSOR_IS_GONE;
    isUnread = sql`(${record} <> ${asUuid(lastRecord)} or item.seq > ${item.seq})`;
  }

  const uuids = uuidsOf(await recordsFrom(db, records, lastItem ? lastSeq : lastSeq + 1).execute());
  const measured = await items
    .select([record.as("of"), "item.uuid", "item.seq", sql<number>`${bytes}`.as("bytes")])
    .where(record, "=", anyOf(uuids))
    .where(isUnread)
    .orderBy(sql`array_position(${uuids}::uuid[], ${record})`)
    .orderBy("item.seq")
    .limit(PAGE_LIMITS.rows)
    .execute();
  const fitting = thoseThatFit(measured);
  const [owners, seqs] = [distinct(fitting.map((item) => item.of)), fitting.map(({ seq }) => seq)];
  const rows = fitting.length > 0 ? await read(db, sql`${record} = any(${owners}) and item.seq = any(${seqs})`) : [];

  const last = fitting.at(-1);
  if (last && (fitting.length < measured.length || measured.length === PAGE_LIMITS.rows))
    return { rows, next: `${last.of}/${last.uuid}` };
  return { rows, next: uuids[PAGE_LIMITS.rows - 1] ?? null };
}
