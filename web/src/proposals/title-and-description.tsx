import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Field, Input, Textarea } from "../ui/fields.tsx";

interface TitleAndDescriptionProps {
  title: ComponentProps<"input">;
  description: ComponentProps<"textarea">;
}

/** The two fields that an idea, a proposal and a task draft start with. */
export function TitleAndDescription({ title, description }: TitleAndDescriptionProps): ReactNode {
  const { t } = useTranslation("proposals");
  return (
    <>
      <Field label={t("fields.title")}>
        <Input required {...title} />
      </Field>
      <Field label={t("fields.description")} optional>
        <Textarea placeholder={t("fields.markdown")} {...description} />
      </Field>
    </>
  );
}
