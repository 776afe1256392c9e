import type { Expression, SqlBool } from "kysely";
import type { ReadyCause } from "../../contract/events.ts";
import type { Context } from "../../core/operation.ts";
import { literals, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import { taskTarget } from "./locked-task.ts";
import { isWorkable } from "./machine.ts";

const AS_TARGET = ["uuid", "title", "projectUuid", "proposalUuid", "createdBy", "assigneeUuid"] as const;
export const READINESS = [...AS_TARGET, "status", "blockerCount", "needsHuman"] as const;

export type Readiness = Pick<RowOf<"tasks">, (typeof READINESS)[number]>;

/** For tasks that have lost an obstacle, or come back to the queue. */
export function announceIfReady({ emit }: Context, tasks: readonly Readiness[], cause?: ReadyCause): void {
  for (const task of tasks) {
    if (task.blockerCount === 0 && !task.needsHuman && isWorkable(task.status))
      emit({ type: "task.ready", subject: taskTarget(task), isOpen: task.status === "open", ...cause });
  }
}

/** Conditions on a task, for other features' queries. None holds while the task needs a person. */
export function conditionsOnTask(uuid: Expression<string>, agentUuid: Expression<string>) {
  const task = sub.selectFrom("tasks").where("tasks.uuid", "=", uuid).where("needsHuman", "is", null);
  return {
    isOpen: sub.exists(task.where("status", "=", "open")),
    isDone: sub.exists(task.where("status", "=", "done")),
    isUnblocked: sub.exists(task.where("blockerCount", "=", 0)),
    /** It is the agent's to work on, and none of its sessions has taken it up, unless `evenIfTakenUp` holds. */
    awaitsAgent: (evenIfTakenUp: Expression<SqlBool>) =>
      sub.exists(
        task
          .where("assigneeUuid", "=", agentUuid)
          .where("status", "in", literals(["assigned", "in_progress"]))
          .where((eb) => eb("leaseEndsAt", "is", null).or(evenIfTakenUp)),
      ),
  };
}
