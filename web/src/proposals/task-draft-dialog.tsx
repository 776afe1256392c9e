import { type ReactNode, useState } from "react";
import type { Priority } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { CriteriaEditor, criteriaToSend } from "../tasks/criteria-editor.tsx";
import { EffortFields } from "../tasks/effort-fields.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox } from "../ui/fields.tsx";
import { useFields } from "../ui/use-fields.ts";
import { type DraftEditorProps, type TaskDraft, useProposal } from "./proposal.ts";
import { TitleAndDescription } from "./title-and-description.tsx";
import { useWords } from "./words.ts";

export function TaskDraftDialog({ proposalUuid, opened }: DraftEditorProps<TaskDraft>): ReactNode {
  const t = useWords();
  const drafts = useProposal(proposalUuid).data?.taskDrafts ?? [];
  const draft = drafts.find(({ uuid }) => uuid === opened?.uuid) ?? opened;
  const others = drafts.filter((other) => other !== draft);
  const { values, edits, bind, set } = useFields(
    {
      title: draft?.title ?? "",
      description: draft?.description ?? "",
      priority: (draft ? draft.priority : "medium") as Priority | undefined,
      hours: String(draft?.storyPoints ?? ""),
      acceptanceCriteriaItems: draft?.acceptanceCriteriaItems ?? [{ description: "", required: true }],
    },
    `taskDraft.${proposalUuid}.${opened?.uuid ?? "new"}`,
  );
  // Kept tick by tick, so that a dependency which someone else adds meanwhile stays.
  const [ticks, setTicks] = useState<ReadonlyMap<string, boolean>>(new Map());
  const stored = draft?.dependsOnDraftUuids ?? [];
  const dependsOn = others.map(({ uuid }) => uuid).filter((uuid) => ticks.get(uuid) ?? stored.includes(uuid));
  const hasStrayDependency = stored.some((uuid) => !others.some((other) => other.uuid === uuid));

  function save(): Promise<unknown> {
    const dependsOnDraftUuids = ticks.size > 0 || hasStrayDependency ? dependsOn : undefined;
    const estimate = (hours?: string): number | undefined => (hours ? Number(hours) : undefined);
    if (!draft) {
      const { hours, ...fields } = values;
      return write("addTaskDraft", {
        proposalUuid,
        ...fields,
        acceptanceCriteriaItems: criteriaToSend(fields.acceptanceCriteriaItems),
        storyPoints: estimate(hours),
        dependsOnDraftUuids,
      });
    }
    const { hours, ...fields } = edits;
    return write("updateTaskDraft", {
      proposalUuid,
      draftUuid: draft.uuid,
      ...fields,
      acceptanceCriteriaItems: fields.acceptanceCriteriaItems && criteriaToSend(fields.acceptanceCriteriaItems),
      storyPoints: estimate(hours),
      clearStoryPoints: hours === "",
      dependsOnDraftUuids,
    });
  }

  return (
    <FormDialog
      wide
      title={t(draft ? "tasks.edit" : "tasks.add")}
      action={draft ? t("ui:save") : t("tasks.add")}
      onSubmit={save}
    >
      <TitleAndDescription title={bind("title")} description={bind("description")} />
      <EffortFields priority={bind("priority")} hours={bind("hours")} />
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
                onChange={(event) => setTicks(new Map(ticks).set(uuid, event.target.checked))}
              />
            ))}
          </div>
        </fieldset>
      )}
    </FormDialog>
  );
}
