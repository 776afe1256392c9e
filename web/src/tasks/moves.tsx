import { t } from "i18next";
import { RESOLVED } from "../../../src/contract/vocabulary.ts";
import { attemptKey, type WorkUnderWay } from "../../../src/contract/work-under-way.ts";
import { write } from "../api/hooks.ts";
import { writeAskingFirst } from "../stopping/ask-first.tsx";
import { WorkNotice } from "../stopping/work-notice.tsx";
import type { FormDialogProps } from "../ui/dialog.tsx";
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
  return offeringForce(task, (force) =>
    writeAskingFirst("updateTask", { taskUuid: task.uuid, status, force }, onMoved),
  );
}

export function reopen(task: Movable): void {
  askReason({
    keptAs: `reopen.${task.uuid}`,
    title: t("tasks:moves.reopenTitle"),
    description: t(task.importedDone ? "tasks:moves.reopenImportedHint" : "tasks:moves.reopenHint", {
      title: task.title,
    }),
    optional: true,
    action: t("tasks:moves.reopen"),
    onSubmit: (reason) =>
      offeringForce(task, (force) => write("reopenTask", { taskUuid: task.uuid, reason: reason || undefined, force })),
  });
}

/** The dialog names the attempt that the page knows of, so that the person is asked about it only once. */
function confirmEnding(
  { uuid: taskUuid, title, attempt, assignee, step }: Movable,
  name: "releaseTask" | "closeTask" | "deleteTask",
  dialog: Omit<FormDialogProps, "onSubmit">,
  onDone?: () => void,
): void {
  const attempts: WorkUnderWay[] =
    attempt && assignee
      ? [{ taskUuid, number: attempt.number, title, agent: assignee, isBuild: step === "building" }]
      : [];
  confirm({
    ...dialog,
    children: <WorkNotice attempts={attempts} />,
    onSubmit: () => writeAskingFirst(name, { taskUuid, mayEnd: attempts.map(attemptKey) }, () => onDone?.()),
  });
}

/** Asks first when it takes the task from an agent, also one that has not begun or has already submitted. */
export async function release(task: Movable): Promise<void> {
  const { uuid, title, status, assignee } = task;
  if (assignee?.type !== "agent" || RESOLVED.includes(status))
    await writeAskingFirst("releaseTask", { taskUuid: uuid });
  else
    confirmEnding(task, "releaseTask", {
      title: t("tasks:moves.releaseTitle", { name: assignee.name }),
      description: t("tasks:moves.releaseHint", { title }),
      action: t("tasks:moves.release"),
    });
}

export function closeTask(task: Movable, onClosed?: () => void): void {
  const dialog = {
    title: t("tasks:moves.closeTitle"),
    description: t("tasks:moves.closeHint", { title: task.title }),
    action: t("tasks:moves.close"),
    danger: true,
  };
  confirmEnding(task, "closeTask", dialog, onClosed);
}

export function deleteTask(task: Movable, onDeleted: () => void): void {
  const dialog = {
    title: t("tasks:moves.deleteTitle"),
    description: t("tasks:moves.deleteHint", { title: task.title }),
    action: t("delete"),
    danger: true,
  };
  confirmEnding(task, "deleteTask", dialog, onDeleted);
}
