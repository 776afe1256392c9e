import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { hasCode } from "../api/client.ts";
import { showError, write } from "../api/hooks.ts";
import { MentionMenu } from "../editor/mention-menu.tsx";
import { type Edit, useEdit } from "../forms/use-edit.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { Button } from "../ui/button.tsx";
import { Input, Textarea } from "../ui/fields.tsx";
import { RestoredNotice, useDiscard } from "../ui/form.tsx";
import { useHotkey } from "../ui/keyboard.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { toast } from "../ui/toast.tsx";
import type { Document } from "./document.ts";
import { useWords } from "./words.ts";

type DocumentEdit = Edit<Pick<Document, "title" | "content">>;

export function useDocumentEdit({ uuid, title, content }: Document): DocumentEdit {
  const t = useWords();
  return useEdit({ title, content }, `document.${uuid}`, {
    title: { label: t("fields.title") },
    content: { label: t("fields.content"), isProse: true },
  });
}

interface EditorProps {
  document: Document;
  edit: DocumentEdit;
  parent: ReactNode;
  onEnd(): void;
}

export function Editor({ document, edit, parent, onEnd }: EditorProps): ReactNode {
  const t = useWords();
  const [mode, setMode] = useState<"write" | "preview">("write");
  const { values, edits, isEdited, conflict, bind } = edit;
  const content = useRef<HTMLTextAreaElement>(null);
  const discard = useDiscard(edit);
  const update = useMutation({
    async mutationFn({ staysOpen }: { staysOpen: boolean }) {
      const { version } = await write("updateDocument", {
        documentUuid: document.uuid,
        ...edits,
        expectedVersion: document.version,
      });
      edit.dropSent();
      if (staysOpen) toast.success(t("editor.saved", { version }), { id: "saved" });
      else onEnd();
    },
    onError: (error) => (hasCode(error, "CONFLICT") ? toast.error(t("editor.stopped")) : showError(error)),
  });
  const obstacle = (conflict && t("ui:draft.settleFirst")) || (values.title.trim() === "" && t("editor.untitled"));

  // A save that is asked for during another follows it, or "Saved" would seem to cover what was typed in between.
  const [waiting, setWaiting] = useState<{ staysOpen: boolean }>();
  const saveWaiting = useEffectEvent(() => {
    setWaiting(undefined);
    if (waiting && update.isSuccess) save(waiting.staysOpen);
  });
  useEffect(() => {
    if (!update.isPending) saveWaiting();
  }, [update.isPending]);

  function save(staysOpen: boolean): void {
    if (update.isPending) setWaiting({ staysOpen });
    else if (obstacle) toast.error(obstacle, { id: "saved" });
    else if (isEdited) update.mutate({ staysOpen });
    else if (!staysOpen) onEnd();
  }

  function cancel(): void {
    discard();
    onEnd();
  }

  useHotkey("mod+s", () => save(true));
  useHotkey("mod+enter", () => save(false));

  return (
    <>
      <PageHeader title={document.title} parent={parent}>
        {mode === "write" && (
          <MentionMenu entity={{ entityType: "document", entityUuid: document.uuid }} field={content} />
        )}
        <Segmented
          label={t("editor.mode")}
          value={mode}
          onChange={setMode}
          options={(["write", "preview"] as const).map((value) => ({ value, label: t(`editor.${value}`) }))}
        />
        <Button onClick={cancel}>{t(isEdited ? "ui:cancel" : "ui:close")}</Button>
        <Button
          variant="primary"
          keys="mod+enter"
          pending={update.isPending}
          disabledReason={!update.isPending && (obstacle || (!isEdited && t("editor.unchanged")))}
          onClick={() => save(false)}
        >
          {t("ui:save")}
        </Button>
      </PageHeader>
      <PageBody width="narrow" className="flex flex-col gap-3">
        <RestoredNotice draft={edit} />
        {!update.isPending && conflict}
        <Input aria-label={t("fields.title")} {...bind("title")} className="h-9 px-3 font-semibold text-base" />
        <Textarea
          ref={content}
          autoFocus
          aria-label={t("fields.content")}
          {...bind("content")}
          className={mode === "write" ? "max-h-none min-h-[60dvh] p-3 font-mono leading-6" : "hidden"}
        />
        {mode === "preview" && <Markdown className="py-3 text-base/relaxed">{values.content}</Markdown>}
      </PageBody>
    </>
  );
}
