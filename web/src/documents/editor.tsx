import { type ReactNode, useState } from "react";
import { hasCode } from "../api/client.ts";
import { showError, useRead, useWrite } from "../api/hooks.ts";
import { Markdown } from "../shared/markdown.tsx";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Input, Textarea } from "../ui/fields.tsx";
import { useHotkey } from "../ui/keyboard.tsx";
import { Notice } from "../ui/notice.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { confirm } from "../ui/prompts.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { Comparison } from "./comparison.tsx";
import { type Document, type Draft, mergeDraft } from "./draft.ts";
import { useWords } from "./words.ts";

const PAGE_OF_TEXT = "max-h-none min-h-[60dvh] p-3 font-mono leading-6";

interface EditorProps {
  document: Document;
  draft: Draft;
  parent: ReactNode;
  onChange(draft: Draft): void;
  onEnd(): void;
}

export function Editor({ document, draft, parent, onChange, onEnd }: EditorProps): ReactNode {
  const t = useWords();
  const [mode, setMode] = useState<"write" | "preview">("write");
  const { title, content, baseVersion } = draft;
  const isUnchanged = title === document.title && content === document.content;
  const update = useWrite("updateDocument", {
    onDone: onEnd,
    onError: (error) => (hasCode(error, "CONFLICT") ? toast.error(t("conflict.stopped")) : showError(error)),
  });

  function save(expectedVersion: number): void {
    if (!isUnchanged && !update.isPending)
      update.mutate({ documentUuid: document.uuid, title, content, expectedVersion });
  }

  function cancel(): void {
    if (isUnchanged) onEnd();
    else confirm({ danger: true, title: t("editor.discardTitle"), action: t("editor.discard"), onSubmit: onEnd });
  }

  useHotkey(["mod+enter", "mod+s"], () => save(baseVersion));

  return (
    <>
      <PageHeader title={document.title} parent={parent}>
        <Segmented
          label={t("editor.mode")}
          value={mode}
          onChange={setMode}
          options={(["write", "preview"] as const).map((value) => ({ value, label: t(`editor.${value}`) }))}
        />
        <Button onClick={cancel}>{t("ui:cancel")}</Button>
        <Button
          variant="primary"
          keys="mod+enter"
          pending={update.isPending}
          disabledReason={isUnchanged && t("editor.unchanged")}
          onClick={() => save(baseVersion)}
        >
          {t("ui:save")}
        </Button>
      </PageHeader>
      <PageBody width="narrow" className="flex flex-col gap-3">
        {document.version > baseVersion && !update.isPending && (
          <Conflict newest={document} draft={draft} onMerge={onChange} onOverwrite={() => save(document.version)} />
        )}
        <Input
          aria-label={t("fields.title")}
          value={title}
          onChange={(event) => onChange({ ...draft, title: event.target.value })}
          className="h-9 px-3 font-semibold text-base"
        />
        <Textarea
          autoFocus
          aria-label={t("fields.content")}
          value={content}
          onChange={(event) => onChange({ ...draft, content: event.target.value })}
          className={mode === "write" ? PAGE_OF_TEXT : "hidden"}
        />
        {mode === "preview" && <Markdown className="py-3 text-base/relaxed">{content}</Markdown>}
      </PageBody>
    </>
  );
}

interface ConflictProps {
  newest: Document;
  draft: Draft;
  onMerge(draft: Draft): void;
  onOverwrite(): void;
}

function Conflict({ newest, draft, onMerge, onOverwrite }: ConflictProps): ReactNode {
  const t = useWords();
  const base = useRead("getDocument", { documentUuid: newest.uuid, version: draft.baseVersion });

  function merge(): void {
    const merged = base.data && mergeDraft(draft, base.data, newest);
    if (merged) onMerge(merged);
    else toast.error(t("conflict.overlaps"));
  }

  return (
    <section aria-label={t("conflict.theirs")} className="flex flex-col gap-3">
      <Notice tone="amber" role="alert">
        <p className="font-semibold">{t("conflict.title", { version: newest.version })}</p>
        <p>{t("conflict.hint")}</p>
        <div className="mt-2 mb-1 flex flex-wrap gap-2">
          <Button size="sm" pending={base.isPending} onClick={merge}>
            {t("conflict.merge")}
          </Button>
          <Button size="sm" onClick={onOverwrite}>
            {t("conflict.overwrite")}
          </Button>
        </div>
      </Notice>
      <Loaded query={base}>
        {(before) => <Comparison before={before} after={newest} label={t("conflict.theirs")} />}
      </Loaded>
    </section>
  );
}

export function OrphanedDraft({ draft }: { draft: Draft }): ReactNode {
  const t = useWords();
  return (
    <>
      <PageHeader title={draft.title}>
        <CopyButton text={draft.content} />
      </PageHeader>
      <PageBody width="narrow" className="flex flex-col gap-3">
        <Notice tone="amber" role="alert">
          {t("editor.deleted")}
        </Notice>
        <Textarea readOnly aria-label={t("fields.content")} value={draft.content} className={PAGE_OF_TEXT} />
      </PageBody>
    </>
  );
}
