import { groupBy } from "../../contract/collections.ts";
import type { Context } from "../../core/operation.ts";
import type { RowOf } from "../../db/tables.ts";
import { ideasBuiltBy } from "../ideas/building.ts";
import { isHeld } from "./machine.ts";

export const READINESS = ["uuid", "status", "assigneeUuid", "proposalUuid", "blockerCount", "needsHuman"] as const;

export type Readiness = Pick<RowOf<"tasks">, (typeof READINESS)[number]>;

/**
 * For tasks that have lost an obstacle, or come back to the queue: an agent that found nothing to claim has ended its
 * turn, and would never look again. Each that is ready now wakes its assignee, or else the agents that were asked to
 * develop its idea, or else `fallback`.
 */
export async function wakeForReady(context: Context, tasks: readonly Readiness[], fallback?: string): Promise<void> {
  const wake = ({ uuid }: Readiness, to: (string | null | undefined)[]): void =>
    context.journal.wake({ action: "task_unblocked", subject: { type: "task", uuid }, to });
  const ready = tasks.filter(({ blockerCount, needsHuman }) => blockerCount === 0 && !needsHuman);
  for (const task of ready) if (isHeld(task.status)) wake(task, [task.assigneeUuid]);

  const open = ready.filter(({ status }) => status === "open");
  for (const [proposalUuid, siblings] of groupBy(open, (task) => task.proposalUuid)) {
    const developers = (await ideasBuiltBy(context, proposalUuid)).flatMap((idea) => idea.developerUuid ?? []);
    for (const task of siblings) wake(task, developers.length > 0 ? developers : [fallback]);
  }
}
