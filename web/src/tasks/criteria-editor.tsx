import { Plus, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "../ui/button.tsx";
import { Checkbox, Textarea } from "../ui/fields.tsx";
import { isPressed } from "../ui/keyboard.tsx";
import type { CriterionText } from "./types.ts";

export const BLANK_CRITERION: CriterionText = { description: "", required: true };

interface CriteriaEditorProps {
  /** Blank rows stay in it; the server drops them. */
  value: CriterionText[];
  onChange(rows: CriterionText[]): void;
}

export function CriteriaEditor({ value, onChange }: CriteriaEditorProps): ReactNode {
  const { t } = useTranslation("tasks");
  const fieldset = useRef<HTMLFieldSetElement>(null);

  function changeAndFocus(rows: CriterionText[], index: number): void {
    flushSync(() => onChange(rows));
    const fields = fieldset.current?.querySelectorAll<HTMLElement>("textarea, [data-add]");
    fields?.[index]?.focus();
  }

  function add(index: number): void {
    changeAndFocus(value.toSpliced(index, 0, BLANK_CRITERION), index);
  }

  function addOnEnter(event: KeyboardEvent, index: number): void {
    if (event.shiftKey || !isPressed(event.nativeEvent, "enter")) return;
    event.preventDefault();
    add(index + 1);
  }

  return (
    <fieldset ref={fieldset} className="min-w-0">
      <legend className="mb-1.5 font-medium">{t("criteria.title")}</legend>
      {value.map((row, index) => (
        <div key={index} className="mb-2 flex items-start gap-2">
          <Textarea
            rows={1}
            aria-label={t("criteria.row", { number: index + 1 })}
            placeholder={t("criteria.placeholder")}
            value={row.description}
            onChange={({ target }) => onChange(value.with(index, { ...row, description: target.value }))}
            onKeyDown={(event) => addOnEnter(event, index)}
            className="min-h-8 min-w-0 flex-1 resize-none py-1.25"
          />
          <Checkbox
            label={t("criteria.required")}
            aria-label={t("criteria.requiredRow", { number: index + 1 })}
            checked={row.required}
            onChange={({ target }) => onChange(value.with(index, { ...row, required: target.checked }))}
            className="mt-1.5 shrink-0 text-muted"
          />
          <IconButton
            icon={X}
            label={t("criteria.remove", { number: index + 1 })}
            tooltip={null}
            onClick={() => changeAndFocus(value.toSpliced(index, 1), index)}
            className="mt-0.5"
          />
        </div>
      ))}
      <Button data-add variant="ghost" size="sm" icon={Plus} onClick={() => add(value.length)} className="-ml-2">
        {t("criteria.add")}
      </Button>
    </fieldset>
  );
}
