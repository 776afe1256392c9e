import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { DOCUMENT_TYPES, type DocumentType, type Priority } from "../../../src/db/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { CriteriaEditor } from "../tasks/criteria-editor.tsx";
import { EffortFields } from "../tasks/effort-fields.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Input, Select, Textarea } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { confirm } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import { type DocumentDraft, type Proposal, type TaskDraft, useProposal } from "./proposal.ts";
import { TitleAndDescription } from "./title-and-description.tsx";

/** Each editor sends only the fields that the person changed, and its other fields follow the live proposal. */

interface EditorProps<Draft> {
  proposalUuid: string;
  /** The draft as it was when the editor opened. Without one, the editor adds a draft. */
  opened?: Draft;
  onClose(): void;
}

export function ProposalDialog({ opened, onClose }: { opened: Proposal; onClose(): void }): ReactNode {
  const { t } = useTranslation(["proposals", "ui"]);
  const { uuid: proposalUuid, title, description } = useProposal(opened.uuid).data ?? opened;
  const { edits, bind } = useFields({ title, description: description ?? "" });
  return (
    <FormDialog
      wide
      title={t("edit")}
      action={t("ui:save")}
      onSubmit={() => write("updateProposal", { proposalUuid, ...edits })}
      onClose={onClose}
    >
      <TitleAndDescription title={bind("title")} description={bind("description")} />
    </FormDialog>
  );
}

export function DocumentDraftDialog({ proposalUuid, opened, onClose }: EditorProps<DocumentDraft>): ReactNode {
  const { t } = useTranslation(["proposals", "shared", "ui"]);
  const draft = useProposal(proposalUuid).data?.documentDrafts?.find(({ uuid }) => uuid === opened?.uuid) ?? opened;
  const { values, edits, bind } = useFields<{ title: string; type: DocumentType; content: string }>({
    title: draft?.title ?? "",
    type: draft?.type ?? "tech_design",
    content: draft?.content ?? "",
  });
  const isOvertaken = edits.content !== undefined && ![opened?.content, edits.content].includes(draft?.content);
  const isSaved = useRef(false);

  async function save(): Promise<void> {
    if (draft) await write("updateDocumentDraft", { proposalUuid, draftUuid: draft.uuid, ...edits });
    else await write("addDocumentDraft", { proposalUuid, ...values });
    isSaved.current = true;
  }

  /** A document is too much to lose to one press of Escape. */
  function close(): void {
    if (isSaved.current || edits.content === undefined) onClose();
    else confirm({ title: t("discard.title"), action: t("discard.action"), danger: true, onSubmit: onClose });
  }

  return (
    <FormDialog
      wide
      title={t(draft ? "documents.edit" : "documents.add")}
      action={draft ? t("ui:save") : t("documents.add")}
      onSubmit={save}
      onClose={close}
    >
      <div className="grid gap-4 sm:grid-cols-[1fr_10rem]">
        <Field label={t("fields.title")}>
          <Input required {...bind("title")} />
        </Field>
        <Field label={t("fields.type")}>
          <Select {...bind("type")}>
            {DOCUMENT_TYPES.map((type) => (
              <option key={type} value={type}>
                {t(`shared:documentType.${type}`)}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <Field label={t("fields.content")}>
        <Textarea placeholder={t("fields.markdown")} className="min-h-64 font-mono" {...bind("content")} />
      </Field>
      {isOvertaken && <Notice tone="amber">{t("changedMeanwhile")}</Notice>}
    </FormDialog>
  );
}

export function TaskDraftDialog({ proposalUuid, opened, onClose }: EditorProps<TaskDraft>): ReactNode {
  const { t } = useTranslation(["proposals", "ui"]);
  const drafts = useProposal(proposalUuid).data?.taskDrafts ?? [];
  const draft = drafts.find(({ uuid }) => uuid === opened?.uuid) ?? opened;
  const others = drafts.filter((other) => other !== draft);
  const { values, edits, bind, set } = useFields({
    title: draft?.title ?? "",
    description: draft?.description ?? "",
    priority: (draft ? draft.priority : "medium") as Priority | undefined,
    hours: String(draft?.storyPoints ?? ""),
    acceptanceCriteriaItems: draft?.acceptanceCriteriaItems ?? [{ description: "", required: true }],
  });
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
      return write("addTaskDraft", { proposalUuid, ...fields, storyPoints: estimate(hours), dependsOnDraftUuids });
    }
    const { hours, ...fields } = edits;
    return write("updateTaskDraft", {
      proposalUuid,
      draftUuid: draft.uuid,
      ...fields,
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
      onClose={onClose}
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
