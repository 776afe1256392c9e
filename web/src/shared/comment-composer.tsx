import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { TargetType } from "../../../src/contract/vocabulary.ts";
import { write } from "../api/hooks.ts";
import { Editor } from "../editor/editor.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { useMessageDraft } from "../ui/stored-state.ts";

export interface CommentTarget {
  targetType: TargetType;
  targetUuid: string;
}

export function Composer(target: CommentTarget): ReactNode {
  const { t } = useTranslation("shared");
  const [content, setContent, dropSent] = useMessageDraft(`comment.${target.targetUuid}`);
  const isBlank = content.trim() === "";
  return (
    <Form
      className="gap-2"
      blocked={isBlank && t("comments.blank")}
      onSubmit={() => write("addComment", { ...target, content }, dropSent)}
      footer={
        <SubmitButton variant="secondary" size="sm" keys="mod+enter">
          {t("comments.send")}
        </SubmitButton>
      }
    >
      <Editor
        entity={{ entityType: target.targetType, entityUuid: target.targetUuid }}
        aria-label={t("comments.label")}
        placeholder={t("comments.placeholder")}
        value={content}
        onChange={(event) => setContent(event.target.value)}
        className="min-h-16"
      />
    </Form>
  );
}
