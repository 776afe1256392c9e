import type { ReactNode } from "react";
import { TASK_KINDS, type TaskKind } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { CriteriaEditor } from "../tasks/criteria-editor.tsx";
import { EffortFields } from "../tasks/effort-fields.tsx";
import { editInputOf, newInputOf, useTaskLooks, valuesOf } from "../tasks/task-values.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox, Field, optionsOf, Select } from "../ui/fields.tsx";
import { type DraftEditorProps, type TaskDraft, useProposal } from "./proposal.ts";
import { TitleAndDescription } from "./title-and-description.tsx";
import { useWords } from "./words.ts";

export function TaskDraftDialog({ proposalUuid, opened }: DraftEditorProps<TaskDraft>): ReactNode {
  const t = useWords();
  const drafts = useProposal(proposalUuid).data?.taskDrafts ?? [];
  const draft = drafts.find(({ uuid }) => uuid === opened?.uuid) ?? opened;
  const others = drafts.filter((other) => other !== draft);
  const titleOf = (uuid: string): string | undefined => others.find((other) => other.uuid === uuid)?.title;
  const fields = useEdit(
    {
      ...valuesOf(draft),
      kind: (draft ? (draft.kind ?? "") : "implementation") as TaskKind | "",
      dependsOnDraftUuids: draft?.dependsOnDraftUuids ?? [],
    },
    `taskDraft.${proposalUuid}.${opened?.uuid ?? "new"}`,
    {
      ...useTaskLooks(),
      kind: { label: t("fields.kind"), describe: (kind) => t(`kind.${kind}`) },
      dependsOnDraftUuids: { label: t("fields.dependsOn"), describe: (uuid) => titleOf(uuid) ?? t("tasks.removed") },
    },
  );
  const { values, edits, expected, bind, set } = fields;
  const dependsOn = values.dependsOnDraftUuids.filter(titleOf);

  function save(): Promise<unknown> {
    if (!draft) {
      const kind = values.kind || undefined;
      return write("addTaskDraft", { proposalUuid, ...newInputOf(values), kind, dependsOnDraftUuids: dependsOn });
    }
    const hasStrayDependency = dependsOn.length < values.dependsOnDraftUuids.length;
    return write("updateTaskDraft", {
      proposalUuid,
      draftUuid: draft.uuid,
      ...editInputOf(edits),
      kind: edits.kind || undefined,
      dependsOnDraftUuids: edits.dependsOnDraftUuids || hasStrayDependency ? dependsOn : undefined,
      expected,
    });
  }

  function tick(uuid: string, isTicked: boolean): void {
    set({ dependsOnDraftUuids: isTicked ? [...dependsOn, uuid] : dependsOn.filter((other) => other !== uuid) });
  }

  return (
    <FormDialog
      wide
      title={t(draft ? "tasks.edit" : "tasks.add")}
      action={draft ? t("ui:save") : t("tasks.add")}
      draft={fields}
      onSubmit={save}
    >
      <TitleAndDescription title={bind("title")} description={bind("description")} />
      <EffortFields priority={bind("priority")} hours={bind("storyPoints")} />
      <Field label={t("fields.kind")} className="sm:w-1/2 sm:pr-2">
        <Select {...bind("kind")}>
          {!values.kind && <option value="">{t("kind.unset")}</option>}
          {optionsOf(TASK_KINDS, (kind) => t(`kind.${kind}`))}
        </Select>
      </Field>
      <CriteriaEditor
        value={values.acceptanceCriteriaItems}
        onChange={(acceptanceCriteriaItems) => set({ acceptanceCriteriaItems })}
      />
      {others.length > 0 && (
        <fieldset className="min-w-0">
          <legend className="mb-1.5 font-medium">{t("fields.dependsOn")}</legend>
          <div className="flex max-h-44 flex-col gap-1.5 overflow-y-auto rounded-md border p-2.5">
            {others.map(({ uuid, title }) => (
              <Checkbox
                key={uuid}
                label={title}
                checked={dependsOn.includes(uuid)}
                onChange={(event) => tick(uuid, event.target.checked)}
              />
            ))}
          </div>
        </fieldset>
      )}
    </FormDialog>
  );
}
