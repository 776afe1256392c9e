import type pg from "pg";
import type { Logger } from "pino";
import { type Chore, repeat } from "../chore.ts";
import { reasonOf } from "../errors.ts";

export const MAINTENANCE_INTERVAL_MS = 5_000;
/** Half of a log file, so that two files, used in turn, hold what is written between checkpoints. */
const CHECKPOINT_AFTER_BYTES = 8 * 1024 * 1024;

/** Autovacuum's own thresholds. `reltuples` is -1 for a table that has never been analyzed. */
const TABLES_DUE = `
  select relid::regclass::text as name, n_dead_tup > 50 + 0.2 * reltuples as bloated
    from pg_stat_all_tables join pg_class on pg_class.oid = relid
   where relkind = 'r'
     and (n_dead_tup > 50 + 0.2 * reltuples or (schemaname = 'public' and n_mod_since_analyze > 50 + 0.1 * reltuples))`;

const CHECKPOINT_DUE = `
  select from pg_control_checkpoint() where pg_current_wal_insert_lsn() - redo_lsn > ${CHECKPOINT_AFTER_BYTES}`;

/** Does the work of the background processes that PGlite lacks. Without it, tables and the log only grow. */
export function scheduleMaintenance(pool: pg.Pool, log: Logger): Chore {
  const warn = (error: unknown): void => log.warn({ reason: reasonOf(error) }, "Database maintenance failed");
  return repeat(MAINTENANCE_INTERVAL_MS, () => maintain(pool).catch(warn));
}

/** Each statement queues for the connection afresh, so requests are served in between. */
async function maintain(pool: pg.Pool): Promise<void> {
  for (const { name, bloated } of await run<{ name: string; bloated: boolean }>(pool, TABLES_DUE)) {
    if (bloated) await run(pool, `vacuum ${name}`);
    await run(pool, `analyze ${name}`);
  }
  if ((await run(pool, CHECKPOINT_DUE)).length > 0) await run(pool, "checkpoint");
}

/** Not `pool.query`, which answers any SQL error by closing the connection, and with it the engine. */
async function run<Row extends pg.QueryResultRow>(pool: pg.Pool, text: string): Promise<Row[]> {
  const client = await pool.connect();
  try {
    return (await client.query<Row>(text)).rows;
  } finally {
    client.release();
  }
}
