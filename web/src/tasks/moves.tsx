import { t } from "i18next";
import { RESOLVED } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { askReason, confirm } from "../ui/prompts.tsx";
import { BlockerList, detailsOf } from "./refusals.tsx";
import type { Movable } from "./types.ts";

/** A person's moves of a task, from the board, the panel or the Inbox. The server says which are allowed. */

async function offeringForce({ title }: Movable, move: (force: boolean) => Promise<unknown>): Promise<void> {
  try {
    await move(false);
  } catch (error) {
    const { blockers } = detailsOf(error);
    if (!blockers) throw error;
    confirm({
      title: t("tasks:moves.blockedTitle"),
      description: t("tasks:moves.blockedHint", { title }),
      children: <BlockerList blockers={blockers} />,
      action: t("tasks:moves.force"),
      onSubmit: () => move(true),
    });
  }
}

export function setStatus(task: Movable, status: "in_progress" | "to_verify", onMoved?: () => void): Promise<void> {
  return offeringForce(task, (force) => write("updateTask", { taskUuid: task.uuid, status, force }, onMoved));
}

export function reopen(task: Movable): void {
  askReason({
    keptAs: `reopen.${task.uuid}`,
    title: t("tasks:moves.reopenTitle"),
    description: t("tasks:moves.reopenHint", { title: task.title }),
    optional: true,
    action: t("tasks:moves.reopen"),
    onSubmit: (reason) =>
      offeringForce(task, (force) => write("reopenTask", { taskUuid: task.uuid, reason: reason || undefined, force })),
  });
}

/** Asks first when it stops an agent, which a slip of the hand should not do. */
export async function release({ uuid, title, status, assignee }: Movable): Promise<void> {
  const run = (): Promise<unknown> => write("releaseTask", { taskUuid: uuid });
  if (assignee?.type !== "agent" || RESOLVED.includes(status)) await run();
  else
    confirm({
      title: t("tasks:moves.releaseTitle", { name: assignee.name }),
      description: t("tasks:moves.releaseHint", { title }),
      action: t("tasks:moves.release"),
      onSubmit: run,
    });
}

export function closeTask({ uuid, title }: Movable, onClosed?: () => void): void {
  confirm({
    title: t("tasks:moves.closeTitle"),
    description: t("tasks:moves.closeHint", { title }),
    action: t("tasks:moves.close"),
    danger: true,
    onSubmit: () => write("closeTask", { taskUuid: uuid }, () => onClosed?.()),
  });
}

export function deleteTask({ uuid, title }: Movable, onDeleted: () => void): void {
  confirm({
    title: t("tasks:moves.deleteTitle"),
    description: t("tasks:moves.deleteHint", { title }),
    action: t("delete"),
    danger: true,
    onSubmit: () => write("deleteTask", { taskUuid: uuid }, () => onDeleted()),
  });
}
