import { sql } from "kysely";
import { groupBy } from "../../contract/collections.ts";
import type { MergedTopic, MorningReport } from "../../contract/morning.ts";
import { withClippedTitle } from "../../contract/text.ts";
import { RESOLVED } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { passesFilter } from "../../core/project-filter.ts";
import { anyOf, countOf } from "../../db/sql.ts";
import { isWithin, type Period, TOPIC_FIELDS } from "../dispatch/history/period.ts";
import { approvedTasksOf } from "../ideas/building.ts";
import { orderedTasks } from "../tasks/queued.ts";
import { topOf } from "./top.ts";

const TASKS_NAMED = 20;

/** The tasks that reached an idea branch, whoever's agent built them. One that was merged twice is listed once. */
export async function readMerged(context: Context, period: Period): Promise<MorningReport["merged"]> {
  const { db } = context;
  const rounds = await db
    .selectFrom("review_rounds as round")
    .innerJoin("tasks", "tasks.uuid", "round.taskUuid")
    .leftJoin("idea_branches", "idea_branches.uuid", "tasks.ideaBranchUuid")
    .leftJoin("ideas as idea", "idea.uuid", "idea_branches.ideaUuid")
    .innerJoin("projects", (join) =>
      join.on("projects.uuid", "=", sql`coalesce(idea."projectUuid", tasks."projectUuid")`),
    )
    .distinctOn("tasks.uuid")
    .select(TOPIC_FIELDS)
    .select(["tasks.uuid", "tasks.key", "tasks.title as taskTitle", "tasks.projectUuid as taskProjectUuid"])
    .select(["round.mergedCommit as commit", "round.endedAt as mergedAt"])
    .where("round.mergedCommit", "is not", null)
    .where(isWithin(sql.ref("round.endedAt"), period))
    .where(passesFilter(context, sql.ref("tasks.projectUuid")))
    .orderBy("tasks.uuid")
    .orderBy("round.number", "desc")
    .$narrowType<{ commit: string; mergedAt: string }>()
    .execute();
  rounds.sort((a, b) => Date.parse(b.mergedAt) - Date.parse(a.mergedAt));
  const groups = [...groupBy(rounds, ({ ideaUuid, projectUuid }) => ideaUuid ?? projectUuid).values()];
  const { rows, total } = topOf(groups.sort((a, b) => b.length - a.length));

  const unfinished = approvedTasksOf(sql.ref("idea.uuid")).where("tasks.status", "not in", RESOLVED);
  const ideas = await db
    .selectFrom("ideas as idea")
    .select(["idea.uuid", countOf(unfinished).as("tasksLeft")])
    .where("idea.uuid", "=", anyOf(rows.flatMap(([first]) => first?.ideaUuid ?? [])))
    .execute();
  const queued = orderedTasks
    .innerJoin("tasks", "tasks.uuid", "ordered_tasks.taskUuid")
    .where("tasks.projectUuid", "=", sql.ref<string>("projects.uuid"))
    .where("tasks.proposalUuid", "is", null)
    .where("tasks.status", "not in", RESOLVED);
  const projects = await db
    .selectFrom("projects")
    .select(["projects.uuid", countOf(queued).as("tasksLeft")])
    .where("projects.uuid", "=", anyOf(rows.flatMap(([first]) => (first && !first.ideaUuid ? first.projectUuid : []))))
    .execute();

  const topics = rows.flatMap((group): MergedTopic[] => {
    if (!group[0]) return [];
    const { ideaUuid, ideaKey, title, projectUuid, projectName } = group[0];
    const tasks = group.map(({ uuid, key, taskTitle, taskProjectUuid, commit, mergedAt }) =>
      withClippedTitle({ uuid, key, title: taskTitle, projectUuid: taskProjectUuid, commit, mergedAt }),
    );
    const tasksLeft = [...ideas, ...projects].find(({ uuid }) => uuid === (ideaUuid ?? projectUuid))?.tasksLeft ?? 0;
    return [
      withClippedTitle({
        ideaUuid,
        ideaKey,
        title,
        projectUuid,
        projectName,
        tasks: topOf(tasks, TASKS_NAMED),
        tasksLeft,
      }),
    ];
  });
  return { rows: topics, total, tasks: rounds.length };
}
