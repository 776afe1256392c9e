import {
  type Compilable,
  type CompiledQuery,
  DummyDriver,
  Kysely,
  type QueryResult,
  type RawBuilder,
  sql,
} from "kysely";
import { dialectOn } from "./driver.ts";
import { later } from "./sending.ts";
import type { Db, Tables } from "./tables.ts";
import { companyOf, confineTo } from "./tenant.ts";

/** Stand-ins for a statement's values. They are expressions, so the builder cannot branch on one by mistake. */
export type Slots<Values> = { readonly [Name in keyof Values]: RawBuilder<Values[Name]> };

export interface Prepared<Values, Row> {
  run(db: Db, values: Values): Promise<QueryResult<Row>>;
  rows(db: Db, values: Values): Promise<Row[]>;
  first(db: Db, values: Values): Promise<Row | undefined>;
  /** As `later` does. */
  later(db: Db, values: Values): Promise<void>;
}

class Slot {
  constructor(readonly name: string) {}
}

const ANY_COMPANY = "\0company";
const slots = new Proxy({}, { get: (_, name) => sql.val(new Slot(String(name))) });
const unconnected = new Kysely<Tables>({ dialect: dialectOn(new DummyDriver()) });

/**
 * For a statement on a hot path: building and confining a large one costs more than running it. This builds it at its
 * first use, and from then on only fills in its values and the company of the handle that it is run on.
 */
export function prepared<Values, Row>(build: (db: Db, slots: Slots<Values>) => Compilable<Row>): Prepared<Values, Row> {
  const templates: Partial<Record<"confined" | "bare", CompiledQuery<Row>>> = {};

  function fill(db: Db, values: Values): CompiledQuery<Row> {
    const company = companyOf(db);
    const kind = company ? "confined" : "bare";
    templates[kind] ??= build(
      company ? confineTo(ANY_COMPANY, unconnected) : unconnected,
      slots as Slots<Values>,
    ).compile();
    const parameters = templates[kind].parameters.map((parameter) => {
      if (parameter instanceof Slot) return values[parameter.name as keyof Values];
      return parameter === ANY_COMPANY ? company : parameter;
    });
    return { ...templates[kind], parameters };
  }

  const run = (db: Db, values: Values): Promise<QueryResult<Row>> => db.executeQuery(fill(db, values));
  return {
    run,
    rows: async (db, values) => (await run(db, values)).rows,
    first: async (db, values) => (await run(db, values)).rows[0],
    later: (db, values) => later(db, fill(db, values)),
  };
}

/** For a statement with a few shapes, such as one for each set of columns. Each is kept for ever. */
export function preparedFor<Shape, Values, Row>(
  build: (db: Db, slots: Slots<Values>, shape: Shape) => Compilable<Row>,
): (shape: Shape) => Prepared<Values, Row> {
  const shapes = new Map<string, Prepared<Values, Row>>();
  return (shape) => {
    const key = JSON.stringify(shape);
    const statement = shapes.get(key) ?? prepared((db, slots: Slots<Values>) => build(db, slots, shape));
    shapes.set(key, statement);
    return statement;
  };
}
