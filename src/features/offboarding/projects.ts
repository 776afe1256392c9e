import { sql } from "kysely";
import { z } from "zod";
import { isPerson, requirePermission } from "../../core/caller.ts";
import { touch } from "../../core/events.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { anyOf } from "../../db/sql.ts";
import { retirePrefixes } from "../keys/prefixes.ts";
import { findProject, projectsOfGroup } from "../projects/lookup.ts";
import { requirePersonIfGuarded } from "../projects/policy.ts";
import { DISPOSAL_FACTS, requireDisposable } from "../tasks/disposal.ts";
import { mayEnd, requireMayEnd } from "../tasks/work-under-way.ts";

async function requireDisposableTasks(context: Context, projectUuid: string): Promise<void> {
  if (isPerson(context.caller)) return;
  const tasks = await context.db
    .selectFrom("tasks")
    .select(DISPOSAL_FACTS)
    .where("projectUuid", "=", projectUuid)
    .orderBy("uuid")
    .forUpdate()
    .execute();
  for (const task of tasks) await requireDisposable(context, task, "delete");
}

/** The caller holds the structure lock. */
async function removeProject(context: Context, uuid: string): Promise<void> {
  const { db, caller } = context;
  requirePersonIfGuarded(caller, (await findProject(context, uuid)).policy, "delete the project");
  await requireDisposableTasks(context, uuid);
  await retirePrefixes(context, uuid);
  await db.deleteFrom("projects").where("uuid", "=", uuid).execute();
  touch(context, { type: "project", uuid, projectUuid: uuid }, "deleted");
}

export const deleteProject = operation({
  route: "DELETE /projects/:projectUuid",
  description: "Delete a project with all that it holds.",
  permission: "project:admin",
  effect: "destroy",
  input: z.object({ projectUuid: uuidOf("Project"), mayEnd }),
  async run(context, { projectUuid: uuid, mayEnd }) {
    await lockStructure(context);
    await requireMayEnd(context, sql`tasks."projectUuid" = ${uuid}`, mayEnd);
    await removeProject(context, uuid);
    return { uuid };
  },
});

export const deleteProjectGroup = operation({
  tool: "chorus_admin_delete_project_group",
  route: "DELETE /project-groups/:groupUuid",
  description: "Delete a group. Its projects become ungrouped, unless deleteProjects is set.",
  permission: "project:write",
  effect: "destroy",
  idempotent: true,
  input: z.object({
    groupUuid: uuidOf("Project group"),
    deleteProjects: z.boolean().default(false).describe("Deletes them with all they hold. Needs project:admin."),
    mayEnd,
  }),
  async run(context, { groupUuid: uuid, deleteProjects, mayEnd }) {
    const { db, caller } = context;
    if (deleteProjects) requirePermission(caller, "project:admin");
    await lockStructure(context);
    const projectUuids = await projectsOfGroup(db, uuid);
    if (deleteProjects) await requireMayEnd(context, sql`tasks."projectUuid" = ${anyOf(projectUuids)}`, mayEnd);
    for (const projectUuid of projectUuids) {
      if (deleteProjects) await removeProject(context, projectUuid);
      else touch(context, { type: "project", uuid: projectUuid, projectUuid });
    }
    await db.deleteFrom("project_groups").where("uuid", "=", uuid).execute();
    touch(context, { type: "project_group", uuid, projectUuid: null }, "deleted");
    return { uuid };
  },
  brief: ({ uuid }) => `Project group ${uuid} deleted.`,
});
