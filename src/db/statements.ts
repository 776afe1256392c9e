import type pg from "pg";

export const MAX_PREPARED_STATEMENTS = 300;
/** Longer text is a bulk write with one placeholder per value, which seldom comes twice. */
const MAX_PREPARED_LENGTH = 16_000;

type WithStatements = pg.Connection & Record<"parsedStatements" | "submittedNamedStatements", Record<string, string>>;

/** The statements that one connection keeps prepared. The least recently used makes way for a new one. */
export class PreparedStatements {
  readonly #connection: WithStatements;
  readonly #names = new Map<string, string>();
  #created = 0;

  constructor(connection: pg.Connection) {
    this.#connection = connection as WithStatements;
  }

  /** The name to run a statement under. One without parameters has none, as it may hold several commands. */
  nameFor(text: string, parameters: readonly unknown[]): string | undefined {
    if (parameters.length === 0 || text.length > MAX_PREPARED_LENGTH) return undefined;

    const name = this.#names.get(text) ?? `chorus_${++this.#created}`;
    this.#names.delete(text);
    this.#names.set(text, name);

    const [oldest] = this.#names.keys();
    if (oldest && this.#names.size > MAX_PREPARED_STATEMENTS) this.forget(oldest);
    return name;
  }

  /** Uses the protocol's Close, which unlike DEALLOCATE costs no round trip and works in an aborted transaction. */
  forget(text: string): void {
    const name = this.#names.get(text);
    if (!name) return;
    this.#names.delete(text);
    this.#connection.close({ type: "S", name }, false);
    for (const known of ["parsedStatements", "submittedNamedStatements"] as const) delete this.#connection[known][name];
  }
}
