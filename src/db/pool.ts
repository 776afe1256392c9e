import pg from "pg";
import type { Logger } from "pino";
import { reasonOf } from "./errors.ts";

const { INT8, TIMESTAMPTZ } = pg.types.builtins;
const parseTimestamp: (text: string) => Date = pg.types.getTypeParser(TIMESTAMPTZ);

const types = new pg.TypeOverrides();
types.setTypeParser(INT8, Number);
types.setTypeParser(TIMESTAMPTZ, (text) => parseTimestamp(text).toISOString());

/** A pool whose connections read and write values alike on every engine, and may die at any time without harm. */
export function createPool(config: pg.PoolConfig, log: Logger): pg.Pool {
  const pool = new pg.Pool({
    ...config,
    types,
    pipeline: true,
    onConnect: (client) => {
      client.on("error", (error) => log.warn({ reason: reasonOf(error) }, "A database connection was lost"));
      // Compiling a plan to machine code costs more than any statement of ours takes to run.
      // The default page cost is that of a spinning disk, and makes scanning a small table look cheaper than its index.
      return client.query("set timezone = 'UTC'; set datestyle = 'ISO'; set jit = off; set random_page_cost = 1.1");
    },
  });
  // The pool repeats the error that the connection has logged, and would throw it if nobody listened.
  pool.on("error", () => {});
  return pool;
}
