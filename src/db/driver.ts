import { EventEmitter, once } from "node:events";
import {
  type Dialect,
  type Driver,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
  type TransactionSettings,
} from "kysely";
import type pg from "pg";
import type { Broker } from "./brokers/broker.ts";
import { Connection } from "./connection.ts";
import { DatabaseBusyError, DatabaseUnavailableError, reasonOf } from "./errors.ts";

/** A few seconds of work for the embedded engine. Beyond it, a quick refusal serves the caller better than a wait. */
export const MAX_WAITING = 1000;

const POOL_WAIT_TIMEOUT = "timeout exceeded when trying to connect";

/** Kysely's way to either engine: a bounded queue in front of the pool. */
export class QueueDriver implements Driver {
  readonly #pool: pg.Pool;
  readonly #broker: Broker;
  readonly #connections = new WeakMap<pg.PoolClient, Connection>();
  readonly #events = new EventEmitter();
  #accepted = 0;
  #closing = false;

  constructor(pool: pg.Pool, broker: Broker) {
    this.#pool = pool;
    this.#broker = broker;
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Connection> {
    if (this.#closing) throw new DatabaseUnavailableError("it has been closed");
    if (this.#pool.waitingCount >= MAX_WAITING) throw new DatabaseBusyError();
    this.#accepted++;
    try {
      const client = await this.#pool.connect();
      const connection = this.#connections.get(client) ?? new Connection(client, this.#broker);
      this.#connections.set(client, connection);
      return connection;
    } catch (error) {
      this.#finishOne();
      throw reasonOf(error) === POOL_WAIT_TIMEOUT ? new DatabaseBusyError() : new DatabaseUnavailableError(error);
    }
  }

  async beginTransaction(connection: Connection, { isolationLevel, accessMode }: TransactionSettings): Promise<void> {
    connection.begin(["begin", isolationLevel && `isolation level ${isolationLevel}`, accessMode].join(" "));
  }

  commitTransaction(connection: Connection): Promise<void> {
    return connection.commit();
  }

  rollbackTransaction(connection: Connection): Promise<void> {
    return connection.rollBack();
  }

  async releaseConnection(connection: Connection): Promise<void> {
    connection.release();
    this.#finishOne();
  }

  /** Refuses new work and waits for the work already accepted. The pool stays the caller's to end. */
  async destroy(): Promise<void> {
    this.#closing = true;
    if (this.#accepted > 0) await once(this.#events, "idle");
  }

  #finishOne(): void {
    if (--this.#accepted === 0) this.#events.emit("idle");
  }
}

export function dialectOn(driver: Driver): Dialect {
  return {
    createDriver: () => driver,
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db) => new PostgresIntrospector(db),
  };
}
