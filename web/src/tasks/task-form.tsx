import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Priority } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { Editor } from "../editor/editor.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Input } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import { BLANK_CRITERION, CriteriaEditor, criteriaToSend } from "./criteria-editor.tsx";
import { EffortFields } from "./effort-fields.tsx";
import type { CriterionText, Task } from "./types.ts";

interface Values {
  title: string;
  description: string;
  priority: Priority;
  hours: string;
  criteria: CriterionText[];
}

const BLANK: Values = { title: "", description: "", priority: "medium", hours: "", criteria: [BLANK_CRITERION] };

export function newTask(projectUuid: string, onCreated: (taskUuid: string) => void, title = ""): void {
  function create({ hours, criteria, description, ...fields }: Values): Promise<unknown> {
    const task = {
      ...fields,
      description: description || undefined,
      storyPoints: hours ? Number(hours) : undefined,
      acceptanceCriteriaItems: criteriaToSend(criteria),
    };
    return write("createTasks", { projectUuid, tasks: [task] }, ({ tasks: [made] }) => made && onCreated(made.uuid));
  }
  openDialog(<TaskDialog keptAs={`task.${projectUuid}`} base={{ ...BLANK, title }} onSave={create} />);
}

/** Sends only what the person changed, so that marks and others' edits survive. */
export function editTask(task: Task): void {
  const base: Values = {
    title: task.title,
    description: task.description ?? "",
    priority: task.priority,
    hours: String(task.storyPoints ?? ""),
    criteria: task.acceptanceCriteriaItems.map(({ description, required, check }) => ({
      description,
      required,
      check,
    })),
  };
  function save(_: Values, { hours, criteria, ...fields }: Partial<Values>): Promise<unknown> {
    return write("updateTask", {
      taskUuid: task.uuid,
      ...fields,
      storyPoints: hours ? Number(hours) : undefined,
      clearStoryPoints: hours === "",
      acceptanceCriteriaItems: criteria && criteriaToSend(criteria),
    });
  }
  openDialog(<TaskDialog keptAs={`task.${task.uuid}`} task={task} base={base} onSave={save} />);
}

interface TaskDialogProps {
  keptAs: string;
  task?: Task;
  base: Values;
  onSave(values: Values, edits: Partial<Values>): unknown;
}

function TaskDialog({ keptAs, task, base, onSave }: TaskDialogProps): ReactNode {
  const { t } = useTranslation(["tasks", "ui"]);
  const { values, edits, bind, set } = useFields(base, keptAs);
  const isNew = !task;
  const criteria = criteriaToSend(values.criteria);
  const replacesCriteria = JSON.stringify(criteria) !== JSON.stringify(criteriaToSend(base.criteria));

  function save(): unknown {
    if (!criteria.some(({ required }) => required)) throw new Error(t("form.needsCriterion"));
    return onSave(values, { ...edits, criteria: replacesCriteria ? criteria : undefined });
  }

  return (
    <FormDialog
      wide
      title={t(isNew ? "form.new" : "form.edit")}
      action={t(isNew ? "form.create" : "ui:save")}
      onSubmit={save}
    >
      <Field label={t("fields.title")}>
        <Input required {...bind("title")} />
      </Field>
      <Field label={t("fields.description")} optional>
        <Editor eager entity={task && { entityType: "task", entityUuid: task.uuid }} {...bind("description")} />
      </Field>
      <EffortFields priority={bind("priority")} hours={bind("hours")} />
      {task?.actions?.includes("reopen") ? (
        <Notice>{t("form.criteriaFixed")}</Notice>
      ) : (
        <CriteriaEditor value={values.criteria} onChange={(rows) => set({ criteria: rows })} />
      )}
      {!isNew && replacesCriteria && <Notice>{t("form.replacesMarks")}</Notice>}
    </FormDialog>
  );
}
