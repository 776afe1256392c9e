import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { isSameValue } from "../../../src/contract/same-value.ts";
import { useRead, write } from "../api/hooks.ts";
import { Editor } from "../editor/editor.tsx";
import { useEdit } from "../forms/use-edit.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { FieldError } from "../ui/field-errors.ts";
import { Field, Input } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { type Fields, useFields } from "../ui/use-fields.ts";
import { CriteriaEditor, criteriaToSend } from "./criteria-editor.tsx";
import { EffortFields } from "./effort-fields.tsx";
import { editInputOf, newInputOf, type TaskValues, useTaskLooks, valuesOf } from "./task-values.ts";
import type { Task } from "./types.ts";

export function newTask(projectUuid: string, onCreated: (taskUuid: string) => void, title = ""): void {
  openDialog(<NewTaskDialog projectUuid={projectUuid} title={title} onCreated={onCreated} />);
}

export function editTask(task: Task): void {
  openDialog(<EditTaskDialog opened={task} />);
}

interface NewTaskProps {
  projectUuid: string;
  title: string;
  onCreated(taskUuid: string): void;
}

function NewTaskDialog({ projectUuid, title, onCreated }: NewTaskProps): ReactNode {
  const fields = useFields({ ...valuesOf(undefined), title }, `newTask.${projectUuid}`);
  function create(): Promise<unknown> {
    const tasks = [newInputOf(fields.values)];
    return write("createTasks", { projectUuid, tasks }, ({ tasks: [made] }) => made && onCreated(made.uuid));
  }
  return <TaskDialog fields={fields} onSave={create} />;
}

/** Sends only what the person changed, so that marks and others' edits survive. */
function EditTaskDialog({ opened }: { opened: Task }): ReactNode {
  const { t } = useTranslation("tasks");
  const task = useRead("getTask", { taskUuid: opened.uuid }).data ?? opened;
  const stored = valuesOf(task);
  const fields = useEdit(stored, `task.${task.uuid}`, useTaskLooks());
  const { edits, values, expected } = fields;
  const replacesCriteria = !isSameValue(criteriaToSend(values.acceptanceCriteriaItems), stored.acceptanceCriteriaItems);

  function save(): Promise<unknown> {
    const given = replacesCriteria ? edits : { ...edits, acceptanceCriteriaItems: undefined };
    return write("updateTask", { taskUuid: task.uuid, ...editInputOf(given), expected });
  }

  return (
    <TaskDialog task={task} fields={fields} onSave={save}>
      {replacesCriteria && <Notice>{t("form.replacesMarks")}</Notice>}
    </TaskDialog>
  );
}

interface TaskDialogProps {
  task?: Task;
  fields: Fields<TaskValues>;
  onSave(): unknown;
  children?: ReactNode;
}

function TaskDialog({ task, fields, onSave, children }: TaskDialogProps): ReactNode {
  const { t } = useTranslation(["tasks", "ui"]);
  const { values, edits, bind, set } = fields;
  const areCriteriaFixed = task?.actions?.includes("reopen");

  function save(): unknown {
    if (!criteriaToSend(values.acceptanceCriteriaItems).some(({ required }) => required))
      throw new FieldError("acceptanceCriteriaItems", t("form.needsCriterion"));
    return onSave();
  }

  return (
    <FormDialog
      wide
      title={t(task ? "form.edit" : "form.new")}
      action={t(task ? "ui:save" : "form.create")}
      draft={fields}
      errorsUnder="tasks[0]"
      onSubmit={save}
    >
      <Field label={t("fields.title")}>
        <Input required {...bind("title")} />
      </Field>
      <Field label={t("fields.description")} optional>
        <Editor eager entity={task && { entityType: "task", entityUuid: task.uuid }} {...bind("description")} />
      </Field>
      <EffortFields priority={bind("priority")} hours={bind("storyPoints")} />
      {(!areCriteriaFixed || edits.acceptanceCriteriaItems) && (
        <CriteriaEditor
          value={values.acceptanceCriteriaItems}
          onChange={(rows) => set({ acceptanceCriteriaItems: rows })}
        />
      )}
      {areCriteriaFixed ? <Notice>{t("form.criteriaFixed")}</Notice> : children}
    </FormDialog>
  );
}
