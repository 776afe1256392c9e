import { z } from "zod";
import { isPerson } from "../../core/caller.ts";
import { found } from "../../core/errors.ts";
import { LIMITS, listOf, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { FIRST_FIFTY, mapRows, type Paging, paged, pageOf } from "../../core/paging.ts";
import { withClippedTitle } from "../../core/text.ts";
import { anyOf, literals, sub } from "../../db/sql.ts";
import { PRIORITIES, TASK_STATUSES } from "../../db/vocabulary.ts";
import { actorOf, assigneeOf } from "../accounts/actors.ts";
import { commentCountOf } from "../comments/comments.ts";
import { findProject, projectLabel } from "../projects/lookup.ts";
import { referencesOf } from "../references/references.ts";
import { acceptanceOf } from "./criteria.ts";
import { taskMachine } from "./machine.ts";
import { tasksInFull } from "./present.ts";

export const taskUuid = uuidOf("Task");

export const taskScope = {
  projectUuid: uuidOf("Project"),
  proposalUuids: listOf(uuidOf("Proposal"), LIMITS.uuids).optional().describe("Only these proposals' tasks."),
};

export interface TaskScope {
  projectUuid: string;
  proposalUuids?: string[];
}

/** A query over the tasks in a scope, once everything that the scope names is known to exist. */
export async function tasksIn(context: Context, { projectUuid, proposalUuids = [] }: TaskScope) {
  const { db } = context;
  await findProject(context, projectUuid);
  const inProject = db.selectFrom("tasks").where("tasks.projectUuid", "=", projectUuid);
  if (proposalUuids.length === 0) return { tasks: inProject };
  const known = await db.selectFrom("proposals").select("uuid").where("uuid", "=", anyOf(proposalUuids)).execute();
  for (const uuid of proposalUuids)
    found(
      known.find((proposal) => proposal.uuid === uuid),
      "Proposal",
    );
  return { tasks: inProject.where("tasks.proposalUuid", "=", anyOf(proposalUuids)) };
}

export type TaskQuery = Awaited<ReturnType<typeof tasksIn>>["tasks"];

export function inListOrder(tasks: TaskQuery): TaskQuery {
  return tasks.orderBy("tasks.priorityRank", "desc").orderBy("tasks.seq", "desc");
}

export function unblocked(tasks: TaskQuery): TaskQuery {
  return tasks.where("blockerCount", "=", sub.lit(0));
}

async function pageOfRows(tasks: TaskQuery, paging: Paging) {
  const rows = inListOrder(tasks)
    .select(["uuid", "title", "status", "priority", "projectUuid", "proposalUuid", "assigneeUuid", "storyPoints"])
    .select((eb) => commentCountOf(eb.ref("tasks.uuid")).as("commentCount"))
    .select(["round", "needsHuman", "createdAt", "updatedAt"]);
  return mapRows(await pageOf(rows, paging), (row) => ({
    ...withClippedTitle(row),
    round: row.round || undefined,
    needsHuman: row.needsHuman ?? undefined,
  }));
}

export const listTasks = operation({
  tool: "chorus_list_tasks",
  route: "GET /projects/:projectUuid/tasks",
  description: "List a project's tasks, by priority and then newest first.",
  permission: "task:read",
  alwaysListed: true,
  effect: "read",
  input: z.object({
    ...taskScope,
    status: z.enum(TASK_STATUSES).optional(),
    priority: z.enum(PRIORITIES).optional(),
    ...paged,
  }),
  list: "tasks",
  async run(context, { status, priority, page, pageSize, ...scope }) {
    const { tasks } = await tasksIn(context, scope);
    return pageOfRows(
      tasks.where((eb) => eb.and({ status, priority })),
      { page, pageSize },
    );
  },
});

export const listAvailableTasks = operation({
  tool: "chorus_get_available_tasks",
  route: "GET /projects/:projectUuid/tasks/available",
  description: "The first 50 open tasks, blocked or not. To start work, use chorus_claim_next_task.",
  permission: "task:read",
  alwaysListed: true,
  effect: "read",
  input: z.object(taskScope),
  list: "tasks",
  run: async (context, scope) =>
    pageOfRows((await tasksIn(context, scope)).tasks.where("status", "=", "open"), FIRST_FIFTY),
});

export const listUnblockedTasks = operation({
  tool: "chorus_get_unblocked_tasks",
  route: "GET /projects/:projectUuid/tasks/unblocked",
  description: "List the open or assigned tasks whose dependencies are all done or closed.",
  permission: "task:read",
  alwaysListed: true,
  effect: "read",
  input: z.object({ ...taskScope, ...paged }),
  list: "tasks",
  async run(context, { page, pageSize, ...scope }) {
    const { tasks } = await tasksIn(context, scope);
    return pageOfRows(unblocked(tasks).where("status", "in", literals(["open", "assigned"])), { page, pageSize });
  },
});

export const getTask = operation({
  tool: "chorus_get_task",
  route: "GET /tasks/:taskUuid",
  description:
    "Read a task with its criteria, dependencies and holder. To work on it, chorus_get_task_context gives more.",
  permission: "task:read",
  alwaysListed: true,
  effect: "read",
  input: z.object({ taskUuid }),
  async run(context, input) {
    const row = await tasksInFull(context)
      .select(["priority", "storyPoints", "proposalUuid", "selfVerified", assigneeOf("tasks").as("assignee")])
      .select((eb) => [
        projectLabel(eb.ref("projectUuid")).as("project"),
        commentCountOf(eb.ref("tasks.uuid")).as("commentCount"),
        referencesOf(eb.ref("tasks.uuid")).as("references"),
        actorOf(eb.ref("createdBy")).as("createdBy"),
      ])
      .select(["createdAt", "updatedAt"])
      .where("uuid", "=", input.taskUuid)
      .executeTakeFirst();
    const task = found(row, "Task");
    const { status, summary } = acceptanceOf(task.acceptanceCriteriaItems);
    return {
      ...task,
      acceptanceCriteria: null,
      acceptanceStatus: status,
      acceptanceSummary: summary,
      actions: isPerson(context.caller) ? taskMachine.openTo(task.status) : undefined,
    };
  },
});
