import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { PRIORITIES } from "../../../src/contract/vocabulary.ts";
import { Field, optionsOf, Select } from "../ui/fields.tsx";
import { NumberInput } from "../ui/number-input.tsx";

interface EffortFieldsProps {
  /** A draft may have none yet. */
  priority: ComponentProps<"select">;
  hours: ComponentProps<"input">;
}

/** The priority and the agent hours of a task or a task draft. */
export function EffortFields({ priority, hours }: EffortFieldsProps): ReactNode {
  const { t } = useTranslation(["tasks", "shared"]);
  return (
    <div className="grid grid-cols-2 gap-4">
      <Field label={t("fields.priority")}>
        <Select {...priority} value={priority.value ?? ""}>
          {!priority.value && <option value="">{t("fields.unset")}</option>}
          {optionsOf(PRIORITIES, (value) => t(`shared:priority.${value}`))}
        </Select>
      </Field>
      <Field label={t("fields.hours")} optional>
        <NumberInput {...hours} />
      </Field>
    </div>
  );
}
