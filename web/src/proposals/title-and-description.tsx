import type { ComponentProps, ReactNode } from "react";
import { Editor, type EditorProps } from "../editor/editor.tsx";
import type { FieldLooks } from "../forms/field-look.ts";
import { Field, Input } from "../ui/fields.tsx";
import { useWords } from "./words.ts";

interface TitleAndDescriptionProps {
  title: ComponentProps<"input">;
  description: Pick<EditorProps, "value" | "onChange" | "entity">;
}

/** The two fields that an idea, a proposal and a task draft start with. */
export function TitleAndDescription({ title, description }: TitleAndDescriptionProps): ReactNode {
  const t = useWords();
  return (
    <>
      <Field label={t("fields.title")}>
        <Input required {...title} />
      </Field>
      <Field label={t("fields.description")} optional>
        <Editor eager {...description} />
      </Field>
    </>
  );
}

export function useTitleAndDescriptionLooks(): FieldLooks<Record<"title" | "description", string>> {
  const t = useWords();
  return { title: { label: t("fields.title") }, description: { label: t("fields.description"), isProse: true } };
}
