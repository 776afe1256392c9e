import { EventEmitter, once } from "node:events";
import type { PostgresPool, PostgresPoolClient } from "kysely";
import pg from "pg";
import { DatabaseBusyError, DatabaseUnavailableError, reasonOf } from "./errors.ts";
import { PreparedStatements } from "./statements.ts";

/** A few seconds of work for the embedded engine. Beyond it, a quick refusal serves the caller better than a wait. */
export const MAX_WAITING = 1000;

const POOL_WAIT_TIMEOUT = "timeout exceeded when trying to connect";

/**
 * What Kysely takes for its pool: a bounded queue in front of the real one, with prepared statements and our errors.
 * Ending it refuses new work and waits for the work already accepted; the pool stays the caller's to end.
 */
export function createQueue(pool: pg.Pool): PostgresPool {
  const sessions = new WeakMap<pg.PoolClient, Session>();
  const events = new EventEmitter();
  let accepted = 0;
  let closing = false;

  function finishOne(): void {
    if (--accepted === 0) events.emit("idle");
  }

  async function connect(): Promise<PostgresPoolClient> {
    if (closing) throw new DatabaseUnavailableError("it has been closed");
    if (pool.waitingCount >= MAX_WAITING) throw new DatabaseBusyError();
    accepted++;
    try {
      const client = await pool.connect();
      const session = sessions.get(client) ?? new Session(client, finishOne);
      sessions.set(client, session);
      // Kysely's type also has an overload for cursors, which it uses only when configured to.
      return session as unknown as PostgresPoolClient;
    } catch (error) {
      finishOne();
      throw reasonOf(error) === POOL_WAIT_TIMEOUT ? new DatabaseBusyError() : new DatabaseUnavailableError(error);
    }
  }

  async function end(): Promise<void> {
    closing = true;
    if (accepted > 0) await once(events, "idle");
  }

  return { connect, end };
}

/** One connection, as Kysely sees it. Kysely sends it one statement at a time, also under `Promise.all`. */
class Session {
  readonly #client: pg.PoolClient;
  readonly #statements: PreparedStatements;
  readonly #onRelease: () => void;
  #lost = false;

  constructor(client: pg.PoolClient, onRelease: () => void) {
    this.#client = client;
    this.#statements = new PreparedStatements(client.connection);
    this.#onRelease = onRelease;
    client.on("error", () => {
      this.#lost = true;
    });
  }

  /** Of several commands in one text, the last gives the result. */
  async query(text: string, values: unknown[]): Promise<pg.QueryResult> {
    try {
      const result = await this.#client.query({ name: this.#statements.nameFor(text, values), text, values });
      return Array.isArray(result) ? result.at(-1) : result;
    } catch (error) {
      this.#lost ||= endsConnection(error);
      if (this.#lost) throw new DatabaseUnavailableError(error);
      // The plan may be the cause, as when a newer replica has changed the table under it.
      this.#statements.forget(text);
      throw error;
    }
  }

  release(destroy = false): void {
    this.#client.release(destroy || this.#lost);
    this.#onRelease();
  }
}

/** SQLSTATE class 57P is the server saying goodbye: a shutdown, a crash or an administrator's order. */
function endsConnection(error: unknown): boolean {
  return error instanceof pg.DatabaseError && (error.severity === "FATAL" || Boolean(error.code?.startsWith("57P")));
}
