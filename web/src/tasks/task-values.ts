import { useTranslation } from "react-i18next";
import type { Priority } from "../../../src/contract/vocabulary.ts";
import type { FieldLooks } from "../forms/field-look.ts";
import { numberOrNone } from "../ui/number-input.tsx";
import { BLANK_CRITERION, criteriaToSend } from "./criteria-editor.tsx";
import type { CriterionText } from "./types.ts";

/** What the forms of a task and of a task draft have in common. */
export interface TaskValues {
  title: string;
  description: string;
  /** A task draft may have none yet. */
  priority: Priority | "";
  storyPoints: string;
  acceptanceCriteriaItems: CriterionText[];
}

interface Stored {
  title: string;
  description?: string | null;
  priority?: Priority;
  storyPoints?: number | null;
  acceptanceCriteriaItems?: CriterionText[];
}

export function valuesOf(task: Stored | undefined): TaskValues {
  const criteria = task?.acceptanceCriteriaItems ?? [];
  return {
    title: task?.title ?? "",
    description: task?.description ?? "",
    priority: task ? (task.priority ?? "") : "medium",
    storyPoints: String(task?.storyPoints ?? ""),
    acceptanceCriteriaItems: task
      ? criteria.map(({ description, required, check }) => ({ description, required, check }))
      : [BLANK_CRITERION],
  };
}

/** The given fields, as a write takes them. */
function inputOf({ title, description, priority, storyPoints, acceptanceCriteriaItems }: Partial<TaskValues>) {
  return {
    title,
    description,
    priority: priority || undefined,
    storyPoints: numberOrNone(storyPoints),
    acceptanceCriteriaItems: acceptanceCriteriaItems && criteriaToSend(acceptanceCriteriaItems),
  };
}

export function newInputOf(values: TaskValues) {
  const { title, description, acceptanceCriteriaItems: criteria } = values;
  return {
    ...inputOf(values),
    title,
    description: description || undefined,
    acceptanceCriteriaItems: criteriaToSend(criteria),
  };
}

export function editInputOf(edits: Partial<TaskValues>) {
  return { ...inputOf(edits), clearStoryPoints: edits.storyPoints?.trim() === "" };
}

export function useTaskLooks(): FieldLooks<TaskValues> {
  const { t } = useTranslation(["tasks", "shared", "ui"]);
  return {
    title: { label: t("fields.title") },
    description: { label: t("fields.description"), isProse: true },
    priority: { label: t("fields.priority"), describe: (priority) => t(`shared:priority.${priority}`) },
    storyPoints: { label: t("fields.hours") },
    acceptanceCriteriaItems: {
      label: t("criteria.title"),
      describe: ({ description, required, check }) =>
        [description, !required && `(${t("ui:optional")})`, check && `$ ${check}`].filter(Boolean).join(" "),
    },
  };
}
