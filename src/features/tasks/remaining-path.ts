import { sql } from "kysely";
import { uuidsOf } from "../../contract/collections.ts";
import { longestPaths } from "../../contract/graph.ts";
import type { Context } from "../../core/operation.ts";
import { sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import { isAmong, tasksAlong } from "./task-graph.ts";

type Start = Pick<RowOf<"tasks">, "uuid" | "dependentCount" | "storyPoints">;

/** A task without an estimate counts as one agent hour. */
const hoursOf = ({ storyPoints }: Pick<Start, "storyPoints">): number => storyPoints || 1;

/** For each of these tasks, the agent hours on the longest chain of unfinished tasks that starts with it. */
export async function remainingPaths({ db }: Context, starts: readonly Start[]): Promise<(uuid: string) => number> {
  const heads = starts.length > 1 ? starts.filter(({ dependentCount }) => dependentCount > 0) : [];
  const dependents = sub
    .selectFrom("task_dependencies")
    .select("taskUuid")
    .where("dependsOnUuid", "=", sql.ref<string>("tasks.uuid"));
  const chained =
    heads.length === 0
      ? []
      : await tasksAlong(db, "downstream", isAmong(uuidsOf(heads)))
          .select(["tasks.uuid", "storyPoints", sql<string[]>`array${dependents}`.as("next")])
          .execute();
  const hours = new Map([...starts, ...chained].map((task) => [task.uuid, hoursOf(task)]));
  const edges = new Map(chained.map(({ uuid, next }) => [uuid, next]));
  const lengths = longestPaths(edges, hours);
  return (uuid) => lengths.get(uuid) ?? 0;
}
