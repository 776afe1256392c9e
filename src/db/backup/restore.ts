import { type RawBuilder, sql, type Transaction } from "kysely";
import { StartupError } from "../../startup-error.ts";
import { applyPending, lockSchema, type Migrations, refuseNewer } from "../migrate.ts";
import type { Db, Tables } from "../tables.ts";
import { type Column, listForeignKeys, listSequences, listTables, settleSession, type Table } from "./catalogue.ts";
import { type Backup, type Manifest, type OnProgress, rowsIn } from "./format.ts";

export interface Restored {
  /** Tables that someone had added to the database that was backed up. They are no part of Chorus. */
  leftOut: string[];
}

/**
 * Builds the schema that the backup was taken from, loads it, and migrates the result, all in one transaction.
 * So a later release opens an earlier one's backup exactly as it would open that release's database.
 */
export async function restore(
  db: Db,
  backup: Backup,
  migrations: Migrations,
  onProgress?: OnProgress,
): Promise<Restored> {
  const { manifest } = backup;
  refuseNewer("This backup", manifest.migrations, migrations);
  const ofBackup = Object.entries(migrations).filter(([name]) => manifest.migrations.includes(name));

  return db.transaction().execute(async (tx) => {
    await lockSchema(tx);
    await settleSession(tx);
    await refuseUnlessEmpty(tx);
    await applyPending(tx, Object.fromEntries(ofBackup));
    const tables = await listTables(tx);
    await load(tx, tables, backup, onProgress);
    await applyPending(tx, migrations);

    const names = manifest.tables.map(({ name }) => name);
    return { leftOut: names.filter((name) => !tables.some((table) => table.name === name)) };
  });
}

async function refuseUnlessEmpty(tx: Db): Promise<void> {
  const { length } = await listTables(tx);
  if (length === 0) return;
  throw new StartupError(
    `A backup is restored only into an empty database, and this one has tables (${length}). Nothing was changed. ` +
      "Give --data-dir a new directory, or DATABASE_URL a new database, and restore before a server starts on it.",
  );
}

async function load(tx: Transaction<Tables>, tables: Table[], backup: Backup, onProgress?: OnProgress): Promise<void> {
  const { manifest, batches } = backup;
  const columnsByTable = new Map(tables.map((table) => [table.name, savedColumns(table, manifest)]));
  const names = tables.map(({ name }) => sql.id(name));
  const run = (statements: RawBuilder<unknown>[]): Promise<unknown> => sql.join(statements, sql`;`).execute(tx);

  // Without foreign keys, rows load in any order, circles included. Adding the keys again checks every row.
  const keys = await listForeignKeys(tx);
  await run(keys.map(({ table, name }) => sql`alter table ${sql.id(table)} drop constraint ${sql.id(name)}`));
  // Rows that a migration or a trigger would add are in the backup already.
  await run(names.map((name) => sql`alter table ${name} disable trigger user; delete from ${name}`));

  let done = 0;
  let refusal: unknown;
  for await (const { table, rows } of batches) {
    const columns = columnsByTable.get(table);
    try {
      if (columns && !refusal) await insert(tx, table, columns, rows);
    } catch (error) {
      // The likeliest cause is damage, which the checksum at the file's end will name.
      refusal = error;
    }
    done += rows.length;
    if (!refusal) onProgress?.(done, rowsIn(manifest));
  }
  if (refusal) throw refusal;

  await run(names.map((name) => sql`alter table ${name} enable trigger user; analyze ${name}`));
  await run(
    keys.map(
      (key) => sql`alter table ${sql.id(key.table)} add constraint ${sql.id(key.name)} ${sql.raw(key.definition)}`,
    ),
  );
  for (const name of await listSequences(tx)) {
    const value = manifest.sequences[name];
    if (value) await sql`select setval(quote_ident(${name})::regclass, ${value})`.execute(tx);
  }
}

/** The table's columns in the backup's order. Names and types that reach SQL are the catalogue's, never the file's. */
function savedColumns({ name, columns }: Table, manifest: Manifest): Column[] {
  const [saved, again] = manifest.tables.filter((table) => table.name === name);
  const order = saved?.columns ?? [];
  if (again || order.length !== columns.length || columns.some((column) => !order.includes(column.name))) {
    throw new StartupError(
      `The backup's table "${name}" does not match what its migrations create, so its database was altered by hand ` +
        "or by an unreleased Chorus. Nothing was restored. Undo that change and take the backup again.",
    );
  }
  return columns.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
}

async function insert(tx: Db, table: string, columns: Column[], rows: string[]): Promise<void> {
  const values = columns.map(({ type }, index) => sql`(value ->> ${sql.lit(index)})::${sql.raw(type)}`);
  await sql`
    insert into ${sql.id(table)} (${sql.join(columns.map(({ name }) => sql.id(name)))}) overriding system value
    select ${sql.join(values)} from jsonb_array_elements(${`[${rows.join(",")}]`}::jsonb)`.execute(tx);
}
