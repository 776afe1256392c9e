import { CircleSlash, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AssignMenu } from "../shared/assign-menu.tsx";
import { Button } from "../ui/button.tsx";
import { closeTask } from "./moves.tsx";
import { editTask } from "./task-form.tsx";
import type { Task } from "./types.ts";

/** What a person may do with a task that needs them, besides resuming it. */
export default function Remedies({ task, onClosed }: { task: Task; onClosed?(): void }): ReactNode {
  const { t } = useTranslation(["tasks", "ui"]);
  return (
    <div className="mr-auto flex min-w-0 flex-wrap items-center gap-1">
      <AssignMenu type="task" uuid={task.uuid} assignee={task.assignee} />
      <Button variant="ghost" size="sm" icon={Pencil} onClick={() => editTask(task)}>
        {t("ui:edit")}
      </Button>
      <Button variant="ghost" size="sm" icon={CircleSlash} onClick={() => closeTask(task, onClosed)}>
        {t("moves.close")}
      </Button>
    </div>
  );
}
