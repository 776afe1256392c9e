import type { ComponentProps, ReactNode } from "react";
import { useAll } from "../api/hooks.ts";
import type { FieldLooks } from "../forms/field-look.ts";
import { Field, Input, recordOptions, Select, Textarea } from "../ui/fields.tsx";
import { useWords } from "./words.ts";

interface NameFieldsProps {
  name: ComponentProps<"input">;
  description: ComponentProps<"textarea">;
  /** Stands between the two. */
  children?: ReactNode;
}

export function NameFields({ name, description, children }: NameFieldsProps): ReactNode {
  const t = useWords();
  return (
    <>
      <Field label={t("name")}>
        <Input required {...name} />
      </Field>
      {children}
      <Field label={t("description")} optional>
        <Textarea {...description} />
      </Field>
    </>
  );
}

/** Its value is a group's uuid, or "" for none. */
export function GroupField(props: ComponentProps<"select">): ReactNode {
  const t = useWords();
  const groups = useAll("listProjectGroups", {});
  return (
    <Field label={t("group.label")} hint={groups.error?.message}>
      <Select {...props}>
        <option value="">{t("ungrouped")}</option>
        {recordOptions(groups.data)}
      </Select>
    </Field>
  );
}

export function useNameLooks(): FieldLooks<Record<"name" | "description", string>> {
  const t = useWords();
  return { name: { label: t("name") }, description: { label: t("description"), isProse: true } };
}
