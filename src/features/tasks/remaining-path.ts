import { distinct, groupBy, uuidsOf } from "../../contract/collections.ts";
import { longestPaths } from "../../contract/graph.ts";
import { RESOLVED } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";

type Start = Pick<RowOf<"tasks">, "uuid" | "projectUuid" | "dependentCount" | "storyPoints">;

/** A task without an estimate counts as one agent hour. */
const hoursOf = ({ storyPoints }: Pick<Start, "storyPoints">): number => storyPoints || 1;

/** For each of these tasks, the agent hours on the longest chain of unfinished tasks that starts with it. */
export async function remainingPaths({ db }: Context, starts: readonly Start[]): Promise<(uuid: string) => number> {
  const projectUuids =
    starts.length > 1
      ? starts.filter(({ dependentCount }) => dependentCount > 0).map(({ projectUuid }) => projectUuid)
      : [];
  const waiting =
    projectUuids.length === 0
      ? []
      : await db
          .selectFrom("tasks")
          .innerJoin("task_dependencies", "task_dependencies.taskUuid", "tasks.uuid")
          .select(["taskUuid as uuid", "storyPoints", "dependsOnUuid"])
          .where("projectUuid", "=", anyOf(distinct(projectUuids)))
          .where("blockerCount", ">", 0)
          .where("status", "not in", RESOLVED)
          .execute();
  const hours = new Map([...starts, ...waiting].map((task) => [task.uuid, hoursOf(task)]));
  const edges = new Map(
    [...groupBy(waiting, ({ dependsOnUuid }) => dependsOnUuid)].map(([uuid, next]) => [uuid, uuidsOf(next)]),
  );
  const lengths = longestPaths(edges, hours);
  return (uuid) => lengths.get(uuid) ?? 0;
}
