import { Kysely, PostgresDialect } from "kysely";
import type { Logger } from "pino";
import { StartupError } from "../startup-error.ts";
import type { Engine } from "./engine.ts";
import { reasonOf } from "./errors.ts";
import { openExternal } from "./external.ts";
import { Listener, type SignalHandler } from "./listener.ts";
import { migrate } from "./migrate.ts";
import { migrations } from "./migrations/index.ts";
import { createQueue } from "./queue.ts";
import type { Tables } from "./tables.ts";

export type DatabaseLocation = { url: string } | { dataDir: string };

export interface Database {
  /**
   * Inside a transaction, query through the transaction. The embedded engine has one connection, so a query on `db`
   * waits for the transaction to end, and fails as busy if the transaction is in turn waiting for it.
   */
  db: Kysely<Tables>;
  /** Where the data is, with credentials masked. */
  description: string;
  /**
   * Calls `onSignal` for each `pg_notify` on the channel, once its transaction has committed. After a lost connection
   * is restored it is called with null, as signals may have been missed. Resolves to a function that unsubscribes.
   */
  listen(channel: string, onSignal: SignalHandler): Promise<() => void>;
  /** Refuses new work, and finishes what was accepted. */
  close(): Promise<void>;
}

/** Opens the database and brings its schema up to date. Throws a `StartupError` that says why when it cannot. */
export async function openDatabase(location: DatabaseLocation, parentLog: Logger): Promise<Database> {
  const log = parentLog.child({ module: "db" });
  const engine = await openEngine(location, log);
  const queue = createQueue(engine.pool);
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: queue }) });
  const listener = new Listener(engine.listenPool, log);

  let closed: Promise<void> | undefined;
  function close(): Promise<void> {
    listener.stop();
    // Not `db.destroy()`, which fails the queries that are still waiting.
    closed ??= queue.end().then(() => engine.close());
    return closed;
  }

  try {
    await migrate(db, migrations, log);
  } catch (error) {
    await close();
    if (error instanceof StartupError) throw error;
    throw new StartupError(`Cannot open ${engine.description}. ${reasonOf(error)}\n${remedyFor(location)}`);
  }

  return { db, description: engine.description, listen: listener.listen.bind(listener), close };
}

async function openEngine(location: DatabaseLocation, log: Logger): Promise<Engine> {
  if ("url" in location) return openExternal(location.url, log);
  // Its lock is a native module, which a deployment on a server should not need.
  const { openEmbedded } = await import("./embedded/engine.ts");
  return openEmbedded(location.dataDir, log);
}

function remedyFor(location: DatabaseLocation): string {
  return "url" in location
    ? "Check that PostgreSQL 15 or later runs there, and that DATABASE_URL (or DB_*) names a database that its user owns."
    : "Check that the disk has room and that the data directory is writable.";
}
