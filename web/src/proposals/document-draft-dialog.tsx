import { type ReactNode, useRef } from "react";
import { DOCUMENT_TYPES, type DocumentType } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { CloseDialog, FormDialog, useCloseDialog } from "../ui/dialog.tsx";
import { Field, Input, optionsOf, Select, Textarea } from "../ui/fields.tsx";
import { Notice } from "../ui/notice.tsx";
import { confirm } from "../ui/prompts.tsx";
import { useFields } from "../ui/use-fields.ts";
import { type DocumentDraft, type DraftEditorProps, useProposal } from "./proposal.ts";
import { useWords } from "./words.ts";

export function DocumentDraftDialog({ proposalUuid, opened }: DraftEditorProps<DocumentDraft>): ReactNode {
  const t = useWords();
  const draft = useProposal(proposalUuid).data?.documentDrafts?.find(({ uuid }) => uuid === opened?.uuid) ?? opened;
  const { values, edits, bind } = useFields<{ title: string; type: DocumentType; content: string }>(
    {
      title: draft?.title ?? "",
      type: draft?.type ?? "tech_design",
      content: draft?.content ?? "",
    },
    `documentDraft.${proposalUuid}.${opened?.uuid ?? "new"}`,
  );
  const isOvertaken = edits.content !== undefined && ![opened?.content, edits.content].includes(draft?.content);
  const isSaved = useRef(false);
  const close = useCloseDialog();

  async function save(): Promise<void> {
    if (draft) await write("updateDocumentDraft", { proposalUuid, draftUuid: draft.uuid, ...edits });
    else await write("addDocumentDraft", { proposalUuid, ...values });
    isSaved.current = true;
  }

  /** A document is too much to lose to one press of Escape. */
  function askFirst(): void {
    if (isSaved.current || edits.content === undefined) close();
    else confirm({ title: t("discard.title"), action: t("discard.action"), danger: true, onSubmit: close });
  }

  return (
    <CloseDialog value={askFirst}>
      <FormDialog
        wide
        title={t(draft ? "documents.edit" : "documents.add")}
        action={draft ? t("ui:save") : t("documents.add")}
        onSubmit={save}
      >
        <div className="grid gap-4 sm:grid-cols-[1fr_10rem]">
          <Field label={t("fields.title")}>
            <Input required {...bind("title")} />
          </Field>
          <Field label={t("fields.type")}>
            <Select {...bind("type")}>{optionsOf(DOCUMENT_TYPES, (type) => t(`shared:documentType.${type}`))}</Select>
          </Field>
        </div>
        <Field label={t("fields.content")}>
          <Textarea placeholder={t("fields.markdown")} className="min-h-64 font-mono" {...bind("content")} />
        </Field>
        {isOvertaken && <Notice tone="amber">{t("changedMeanwhile")}</Notice>}
      </FormDialog>
    </CloseDialog>
  );
}
