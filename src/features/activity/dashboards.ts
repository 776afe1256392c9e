import { z } from "zod";
import { uuidsOf } from "../../contract/collections.ts";
import { TASK_STATUSES, type TaskStatus } from "../../contract/vocabulary.ts";
import { findOne } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { anyOf, rowCount } from "../../db/sql.ts";
import { activeProposals, countInProject, openIdeas } from "../projects/counts.ts";
import { readGroup } from "../projects/groups.ts";
import { newestActivities, readableBy } from "./activity.ts";

const RECENT_ACTIVITIES = 20;

function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : Math.round((100 * part) / whole);
}

export const getGroupDashboard = operation({
  tool: "chorus_get_group_dashboard",
  route: "GET /project-groups/:groupUuid/dashboard",
  description: "Totals and recent activity over a group's projects.",
  permission: "project:read",
  effect: "read",
  input: z.object({ groupUuid: uuidOf("Project group") }),
  async run(context, { groupUuid }) {
    const { uuid, name, description } = await readGroup(context, groupUuid);
    const projects = await context.db
      .selectFrom("projects")
      .select(["uuid", "name", countInProject.tasks.as("tasks"), countInProject.completedTasks.as("completed")])
      .select([
        countInProject.closedTasks.as("closed"),
        openIdeas.as("openIdeas"),
        activeProposals.as("activeProposals"),
      ])
      .where("groupUuid", "=", groupUuid)
      .orderBy("updatedAt", "desc")
      .execute();
    const total = (count: "tasks" | "completed" | "closed" | "openIdeas" | "activeProposals"): number =>
      projects.reduce((sum, project) => sum + project[count], 0);
    const recent = await newestActivities(context)
      .where("projectUuid", "=", anyOf(uuidsOf(projects)))
      .limit(RECENT_ACTIVITIES)
      .execute();

    return {
      group: { uuid, name, description },
      stats: {
        projectCount: projects.length,
        totalTasks: total("tasks"),
        completedTasks: total("completed"),
        closedTasks: total("closed"),
        completionRate: percent(total("completed"), total("tasks")),
        openIdeas: total("openIdeas"),
        activeProposals: total("activeProposals"),
      },
      projects: projects.map((project) => ({
        uuid: project.uuid,
        name: project.name,
        taskCount: project.tasks,
        closedTaskCount: project.closed,
        completionRate: percent(project.completed, project.tasks),
      })),
      recentActivity: recent.map((row) => readableBy(context.caller, row)),
    };
  },
});

export const getProjectStats = operation({
  route: "GET /projects/:projectUuid/stats",
  description: "A project's totals, and its tasks counted by status.",
  permission: "project:read",
  effect: "read",
  input: z.object({ projectUuid: uuidOf("Project") }),
  async run({ db }, { projectUuid }) {
    const { ideas, proposals, documents, tasks } = countInProject;
    const project = db
      .selectFrom("projects")
      .select([ideas.as("ideas"), proposals.as("proposals"), documents.as("documents"), tasks.as("tasks")])
      .where("uuid", "=", projectUuid);
    const totals = await findOne(project, "Project");
    const counted = await db
      .selectFrom("tasks")
      .select(["status", rowCount.as("count")])
      .where("projectUuid", "=", projectUuid)
      .groupBy("status")
      .execute();
    const counts = TASK_STATUSES.map((status) => [status, counted.find((row) => row.status === status)?.count ?? 0]);
    return { ...totals, tasksByStatus: Object.fromEntries(counts) as Record<TaskStatus, number> };
  },
});
