import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DOCUMENT_TYPES } from "../../../src/contract/vocabulary.ts";
import type { Input } from "../api/types.ts";
import { optionsOf, Select } from "../ui/fields.tsx";

export type CreatableType = Input<"createDocument">["type"];

interface TypeSelectProps extends Omit<ComponentProps<"select">, "onChange"> {
  onChange(type: CreatableType): void;
}

export function TypeSelect({ onChange, ...props }: TypeSelectProps): ReactNode {
  const { t } = useTranslation("shared");
  const types: CreatableType[] = DOCUMENT_TYPES.filter((type) => type !== "report");
  return (
    <Select {...props} onChange={(event) => onChange(event.target.value as CreatableType)}>
      {optionsOf(types, (type) => t(`documentType.${type}`))}
    </Select>
  );
}
