import { z } from "zod";
import { found } from "../../core/errors.ts";
import { subjectOf } from "../../core/journal.ts";
import { operation } from "../../core/operation.ts";
import { lockStructure } from "../../core/transaction.ts";
import { findProject } from "../projects/lookup.ts";
import { requirePersonIfGuarded } from "../projects/policy.ts";
import { changeTask } from "./change.ts";
import { recountEnds } from "./dependencies.ts";
import { DISPOSAL_FACTS, requireDisposable } from "./disposal.ts";
import { close } from "./moves.ts";
import { taskUuid } from "./reading.ts";

export const closeTask = operation({
  tool: "chorus_admin_close_task",
  route: "POST /tasks/:taskUuid/close",
  description: "Close a task for good, without verifying it. Tasks that wait for it are unblocked.",
  permission: "task:admin",
  effect: "destroy",
  input: z.object({ taskUuid }),
  run: (context, input) =>
    changeTask(context, input.taskUuid, async (task) => {
      requirePersonIfGuarded(context.caller, task.policy, "close a task");
      await close(context, task);
      return { uuid: task.uuid, status: task.status };
    }),
});

export const deleteTask = operation({
  tool: "chorus_admin_delete_task",
  route: "DELETE /tasks/:taskUuid",
  description: "Delete a task with its criteria, comments and dependency edges.",
  permission: "task:admin",
  effect: "destroy",
  input: z.object({ taskUuid }),
  async run(context, { taskUuid: uuid }) {
    const { db, caller, journal } = context;
    await lockStructure(context);
    const task = found(
      await db
        .selectFrom("tasks")
        .select(["projectUuid", ...DISPOSAL_FACTS])
        .where("uuid", "=", uuid)
        .forUpdate()
        .executeTakeFirst(),
      "Task",
    );
    requirePersonIfGuarded(caller, (await findProject(context, task.projectUuid)).policy, "delete a task");
    await requireDisposable(context, task, "delete");
    const edges = await db
      .deleteFrom("task_dependencies")
      .where((eb) => eb("taskUuid", "=", uuid).or("dependsOnUuid", "=", uuid))
      .returning(["taskUuid", "dependsOnUuid"])
      .execute();
    await db.deleteFrom("tasks").where("uuid", "=", uuid).execute();
    await recountEnds(context, edges);
    journal.log(subjectOf("task", task), "deleted");
    return { uuid };
  },
  brief: ({ uuid }) => `Task ${uuid} deleted.`,
});
