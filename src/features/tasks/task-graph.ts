import { type Expression, type RawBuilder, sql } from "kysely";
import { uuidsOf } from "../../contract/collections.ts";
import { RESOLVED } from "../../contract/vocabulary.ts";
import { anyOf, literals, sub } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import type { TaskQuery } from "./reading.ts";

/** For a query over `tasks`. */
export const isUnfinished: RawBuilder<boolean> = sql`tasks.status not in ${literals(RESOLVED)}`;

const LOOKED_UP_SINGLY = 300;

/**
 * The same. Many uuids are put in a hash table. Without `is true` the planner would make a join of that, and right
 * after an import, when it takes the table for small, might compare each row with each uuid.
 */
export function isAmong(uuids: readonly string[], column = "tasks.uuid"): RawBuilder<boolean> {
  if (uuids.length <= LOOKED_UP_SINGLY) return sql`${sql.ref(column)} = ${anyOf(uuids)}`;
  return sql`(${sql.ref(column)} in (select unnest(${uuids}::uuid[]))) is true`;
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
  const task = sub
    .selectFrom("tasks")
    .selectAll()
    .where("uuid", "=", sql.ref<string>("reached.uuid"))
    .offset(sql.lit(0));
  return db
    .withRecursive("reached", () =>
      sub.selectFrom("tasks").select("tasks.uuid").where(isUnfinished).where(start).union(step),
    )
    .selectFrom("reached")
    .innerJoinLateral(task.as("tasks"), (join) => join.onTrue());
}

/** The uuids of up to `limit` of a query's tasks: `seeds`, then their neighbours in both directions, then theirs. */
async function tasksNear(db: Db, scope: TaskQuery, seeds: string[], limit: number): Promise<string[]> {
  const neighbours = Object.values(ENDS).map(([from, to]) => {
    const edges = sub.selectFrom("task_dependencies").where(from, "=", sql.ref<string>("reached.uuid"));
    const inScope = scope.select(sql.lit(true).as("is")).where("tasks.uuid", "=", sql.ref<string>(to));
    return sql`array${edges.select(to).where(sql<boolean>`${inScope}`)}`;
  });
  const step = sql<{ uuid: string }>`select unnest(${sql.join(neighbours, sql` || `)}) from reached`;
  const reached = db.withRecursive("reached", () => scope.select("tasks.uuid").where(isAmong(seeds)).union(step));
  return uuidsOf(await reached.selectFrom("reached").select("uuid").limit(limit).execute());
}

const SEEDS = 20;

/** If `nearUuid` is not in the scope, the part is around work that has begun, and then around work that others wait for. */
export async function partOfGraph(db: Db, scope: TaskQuery, limit: number, nearUuid?: string): Promise<string[]> {
  const near = nearUuid ? await tasksNear(db, scope, [nearUuid], limit) : [];
  if (near.length > 0) return near;
  const pressing = scope
    .select("tasks.uuid")
    .orderBy(isUnfinished, "desc")
    .orderBy(sql`status = 'open'`)
    .orderBy(sql`"blockerCount" = 0 and "dependentCount" > 0`, "desc")
    .orderBy("priorityRank", "desc")
    .orderBy("seq")
    .limit(SEEDS);
  return tasksNear(db, scope, uuidsOf(await pressing.execute()), limit);
}
