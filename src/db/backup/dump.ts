import type { Writable } from "node:stream";
import { sql } from "kysely";
import { VERSION } from "../../version.ts";
import { appliedMigrations, holdSchemaStill } from "../migrate.ts";
import type { Db } from "../tables.ts";
import { listSequences, listTables, settleSession, type Table } from "./catalogue.ts";
import { type Batch, encodeBackup, type Manifest, type OnProgress, rowsIn } from "./format.ts";

const FETCH_ROWS = 2000;
const FETCH_BYTES = 32 * 2 ** 20;

export interface DumpOptions {
  onProgress?: OnProgress;
  signal?: AbortSignal;
}

interface MeasuredTable extends Table {
  rows: number;
  /** The bytes of text in its longest row. */
  widest: number;
}

/** Writes one snapshot of the database, and ends `output`. It holds a connection until `output` has taken it all. */
export function dump(db: Db, output: Writable, { onProgress, signal }: DumpOptions = {}): Promise<Manifest> {
  const snapshot = db.transaction().setIsolationLevel("repeatable read").setAccessMode("read only");
  return snapshot.execute(async (tx) => {
    await holdSchemaStill(tx);
    await settleSession(tx);
    const tables: MeasuredTable[] = [];
    for (const table of await listTables(tx)) tables.push(await measure(tx, table));

    const manifest: Manifest = {
      chorusVersion: VERSION,
      createdAt: new Date().toISOString(),
      migrations: await appliedMigrations(tx),
      sequences: await readSequences(tx),
      tables: tables.map(({ name, columns, rows }) => ({ name, columns: columns.map(({ name }) => name), rows })),
    };

    async function* batches(): AsyncGenerator<Batch, void> {
      let done = 0;
      for (const table of tables.filter(({ rows }) => rows > 0)) {
        for await (const rows of readRows(tx, table)) {
          yield { table: table.name, rows };
          done += rows.length;
          onProgress?.(done, rowsIn(manifest));
        }
      }
    }
    await encodeBackup({ manifest, batches: batches() }, output, signal);
    return manifest;
  });
}

async function measure(tx: Db, table: Table): Promise<MeasuredTable> {
  const lengths = table.columns
    .filter(({ type }) => /^(text|json|bytea)/.test(type))
    .map(({ name }) => sql`coalesce(octet_length(${sql.id(name)}::text), 0)`);
  const { rows } = await sql<{ rows: number; widest: number }>`
    select count(*) as rows, max(${sql.join([sql`1`, ...lengths], sql` + `)}) as widest
      from ${sql.id(table.name)}`.execute(tx);
  return { ...table, rows: 0, widest: 1, ...rows[0] };
}

/** A sequence ignores the snapshot, so its value is at least the highest that a row in the snapshot has. */
async function readSequences(tx: Db): Promise<Record<string, string>> {
  const values: Record<string, string> = {};
  for (const name of await listSequences(tx)) {
    const query = sql<{ value: string }>`select last_value::text as value from ${sql.id(name)} where is_called`;
    for (const { value } of (await query.execute(tx)).rows) values[name] = value;
  }
  return values;
}

/** The database writes each row's text, so that no value passes through a JavaScript number or date. */
async function* readRows(tx: Db, { name, columns, widest }: MeasuredTable): AsyncGenerator<string[]> {
  const values = sql.join(columns.map((column) => sql`${sql.id(column.name)}::text`));
  await sql`
    declare backup no scroll cursor for
    select array_to_json(array[${values}])::text as line from ${sql.id(name)}`.execute(tx);

  const count = Math.min(FETCH_ROWS, Math.ceil(FETCH_BYTES / widest));
  for (;;) {
    const { rows } = await sql<{ line: string }>`fetch ${sql.lit(count)} from backup`.execute(tx);
    if (rows.length > 0) yield rows.map(({ line }) => line);
    if (rows.length < count) break;
  }
  await sql`close backup`.execute(tx);
}
