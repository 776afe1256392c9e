import { AbortedTransactionError, CompiledQuery, type DatabaseConnection, type QueryResult } from "kysely";
import pg from "pg";
import pgUtils from "pg/lib/utils.js";
import type { Broker } from "./brokers/broker.ts";
import { DatabaseUnavailableError } from "./errors.ts";
import type { Signal, Statement } from "./sending.ts";
import { PreparedStatements } from "./statements.ts";

interface Outgoing {
  text: string;
  values: unknown[];
}

const CHANGES_ROWS = new Set(["INSERT", "UPDATE", "DELETE", "MERGE"]);

/** The values are serialised at once: one that failed on its way out would let the commit behind it through. */
function outgoing({ sql, parameters }: CompiledQuery): Outgoing {
  return { text: sql, values: parameters.map(pgUtils.prepareValue) };
}

/**
 * One connection, as Kysely sees it. Kysely sends it one statement at a time, also under `Promise.all`.
 * `prepareValue` and the client's `connection` are private to `pg`, which is why package.json pins its version.
 */
export class Connection implements DatabaseConnection {
  readonly #client: pg.PoolClient;
  readonly #broker: Broker;
  readonly #statements: PreparedStatements;
  #transaction: { waiting: Outgoing[]; signals: Signal[] } | undefined;
  #lost = false;

  constructor(client: pg.PoolClient, broker: Broker) {
    this.#client = client;
    this.#broker = broker;
    this.#statements = new PreparedStatements(client.connection);
    client.on("error", () => {
      this.#lost = true;
    });
  }

  begin(command: string): void {
    this.#transaction = { waiting: [{ text: command, values: [] }], signals: [] };
  }

  async commit(): Promise<void> {
    const { command } = await this.#send(CompiledQuery.raw("commit"));
    if (command === "ROLLBACK") throw new AbortedTransactionError();
    const signals = this.#transaction?.signals ?? [];
    this.#transaction = undefined;
    for (const signal of signals) this.#broker.publish?.(signal);
  }

  async rollBack(): Promise<void> {
    this.#transaction = undefined;
    await this.#send(CompiledQuery.raw("rollback")).catch((error) => {
      this.#lost = true;
      throw error;
    });
  }

  async executeQuery<Row>(statement: Statement): Promise<QueryResult<Row>> {
    const transaction = this.#transaction;
    if (statement.signal && this.#broker.publish) {
      if (transaction) transaction.signals.push(statement.signal);
      else this.#broker.publish(statement.signal);
      return { rows: [] };
    }
    if (statement.mayWait && transaction) {
      transaction.waiting.push(outgoing(statement));
      return { rows: [] };
    }
    const { command, rowCount, rows } = await this.#send(statement);
    return { rows, numAffectedRows: CHANGES_ROWS.has(command) ? BigInt(rowCount ?? 0) : undefined };
  }

  streamQuery(): never {
    throw new Error("Read in batches: a stream would hold the embedded engine's one connection.");
  }

  release(): void {
    this.#client.release(this.#lost);
  }

  /** Sends what waited and the statement in one packet, and throws the first failure. */
  async #send(statement: CompiledQuery): Promise<pg.QueryResult> {
    const last = outgoing(statement);
    const waiting = this.#transaction?.waiting.splice(0) ?? [];
    const { stream } = this.#client.connection;
    stream.cork();
    const replies = [...waiting, last].map((one) => this.#query(one));
    stream.uncork();

    let result: pg.QueryResult | undefined;
    for (const reply of await Promise.allSettled(replies)) {
      if (reply.status === "rejected") throw reply.reason;
      result = reply.value;
    }
    return result as pg.QueryResult;
  }

  /** Of several commands in one text, the last gives the result. */
  async #query({ text, values }: Outgoing): Promise<pg.QueryResult> {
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
}

/** SQLSTATE class 57P is the server saying goodbye: a shutdown, a crash or an administrator's order. */
function endsConnection(error: unknown): boolean {
  return error instanceof pg.DatabaseError && (error.severity === "FATAL" || Boolean(error.code?.startsWith("57P")));
}
