import type { ReactNode } from "react";
import { DOCUMENT_TYPES, type DocumentType } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Input, optionsOf, Select, Textarea } from "../ui/fields.tsx";
import { type DocumentDraft, type DraftEditorProps, useProposal } from "./proposal.ts";
import { useWords } from "./words.ts";

export function DocumentDraftDialog({ proposalUuid, opened }: DraftEditorProps<DocumentDraft>): ReactNode {
  const t = useWords();
  const draft = useProposal(proposalUuid).data?.documentDrafts?.find(({ uuid }) => uuid === opened?.uuid) ?? opened;
  const nameOf = (type: DocumentType): string => t(`shared:documentType.${type}`);
  const fields = useEdit<{ title: string; type: DocumentType; content: string }>(
    { title: draft?.title ?? "", type: draft?.type ?? "tech_design", content: draft?.content ?? "" },
    `documentDraft.${proposalUuid}.${opened?.uuid ?? "new"}`,
    {
      title: { label: t("fields.title") },
      type: { label: t("fields.type"), describe: nameOf },
      content: { label: t("fields.content"), isProse: true },
    },
  );
  const { values, edits, expected, bind } = fields;

  function save(): Promise<unknown> {
    return draft
      ? write("updateDocumentDraft", { proposalUuid, draftUuid: draft.uuid, ...edits, expected })
      : write("addDocumentDraft", { proposalUuid, ...values });
  }

  return (
    <FormDialog
      wide
      title={t(draft ? "documents.edit" : "documents.add")}
      action={draft ? t("ui:save") : t("documents.add")}
      draft={fields}
      onSubmit={save}
    >
      <div className="grid gap-4 sm:grid-cols-[1fr_10rem]">
        <Field label={t("fields.title")}>
          <Input required {...bind("title")} />
        </Field>
        <Field label={t("fields.type")}>
          <Select {...bind("type")}>{optionsOf(DOCUMENT_TYPES, nameOf)}</Select>
        </Field>
      </div>
      <Field label={t("fields.content")}>
        <Textarea placeholder={t("fields.markdown")} className="min-h-64 font-mono" {...bind("content")} />
      </Field>
    </FormDialog>
  );
}
