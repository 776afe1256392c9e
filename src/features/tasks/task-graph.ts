import { type Expression, type RawBuilder, sql } from "kysely";
import { RESOLVED } from "../../contract/vocabulary.ts";
import { literals, sub } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";

/** For a query over `tasks`. */
export const isUnfinished: RawBuilder<boolean> = sql`tasks.status not in ${literals(RESOLVED)}`;

/** The same. Unlike `anyOf`, it does not compare each row with each of thousands of uuids. */
export function isAmong(uuids: readonly string[], column = "tasks.uuid"): RawBuilder<boolean> {
  return sql`${sql.ref(column)} in (select unnest(${uuids}::uuid[]))`;
}

const ENDS = { upstream: ["taskUuid", "dependsOnUuid"], downstream: ["dependsOnUuid", "taskUuid"] } as const;

/**
 * A query over the unfinished tasks that meet `start`, and over the unfinished tasks that they wait for (`upstream`) or
 * that wait for them, directly or through others.
 */
export function tasksAlong(db: Db, direction: keyof typeof ENDS, start: Expression<boolean>) {
  const [from, to] = ENDS[direction];
  // Each step is an index lookup. A join might read all edges at each step of a chain, as when an import has outrun the statistics.
  const isOpenEnd = sub
    .selectFrom("tasks")
    .select(isUnfinished.as("is"))
    .where("tasks.uuid", "=", sql.ref<string>(`edge.${to}`));
  const next = sub
    .selectFrom("task_dependencies as edge")
    .select(`edge.${to}`)
    .where(`edge.${from}`, "=", sql.ref<string>("reached.uuid"))
    .where(sql<boolean>`${isOpenEnd}`);
  const step = sql<{ uuid: string }>`select unnest(array${next}) from reached`;
  return db
    .withRecursive("reached", () =>
      sub.selectFrom("tasks").select("tasks.uuid").where(isUnfinished).where(start).union(step),
    )
    .selectFrom("reached")
    .innerJoin("tasks", "tasks.uuid", "reached.uuid");
}
