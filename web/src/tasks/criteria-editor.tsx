import { Plus, Terminal, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "../ui/button.tsx";
import { Checkbox, FieldFrame, Textarea } from "../ui/fields.tsx";
import { isPressed } from "../ui/keyboard.tsx";
import type { CriterionText } from "./types.ts";

const LIST = "acceptanceCriteriaItems";

export const BLANK_CRITERION: CriterionText = { description: "", required: true };

/** The rows as a write takes them. Each names its check, since the server keeps a stored one that is left out. */
export function criteriaToSend(rows: CriterionText[]): (CriterionText & { check: string })[] {
  return rows
    .filter(({ description }) => description.trim() !== "")
    .map(({ description, required, check }) => ({ description, required, check: check ?? "" }));
}

interface CriteriaEditorProps {
  /** Blank rows stay in it. A row shows the field for a check if it has one, even an empty one. */
  value: CriterionText[];
  onChange(rows: CriterionText[]): void;
}

export function CriteriaEditor({ value, onChange }: CriteriaEditorProps): ReactNode {
  const { t } = useTranslation("tasks");
  const fieldset = useRef<HTMLFieldSetElement>(null);

  function changeAndFocus(rows: CriterionText[], index: number): void {
    flushSync(() => onChange(rows));
    const fields = fieldset.current?.querySelectorAll<HTMLElement>("[data-description], [data-add]");
    fields?.[index]?.focus();
  }

  /** Where a row's field stands in the write, which leaves out the blank rows. */
  function pathOf(index: number, field: keyof CriterionText): string | undefined {
    const isSent = criteriaToSend(value.slice(index, index + 1)).length > 0;
    return isSent ? `${LIST}[${criteriaToSend(value.slice(0, index)).length}].${field}` : undefined;
  }

  function add(index: number): void {
    changeAndFocus(value.toSpliced(index, 0, BLANK_CRITERION), index);
  }

  function showCheck(row: CriterionText, index: number): void {
    flushSync(() => onChange(value.with(index, { ...row, check: row.check ?? "" })));
    fieldset.current?.querySelector<HTMLElement>(`[data-check="${index}"]`)?.focus();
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
        <div key={index} className="mb-2 flex flex-col gap-1">
          <div className="flex items-start gap-2">
            <FieldFrame name={pathOf(index, "description")} className="flex-1">
              <Textarea
                data-description
                rows={1}
                aria-label={t("criteria.row", { number: index + 1 })}
                placeholder={t("criteria.placeholder")}
                value={row.description}
                onChange={({ target }) => onChange(value.with(index, { ...row, description: target.value }))}
                onKeyDown={(event) => addOnEnter(event, index)}
                className="min-h-8 resize-none py-1.25"
              />
            </FieldFrame>
            <Checkbox
              label={t("criteria.required")}
              aria-label={t("criteria.requiredRow", { number: index + 1 })}
              checked={row.required}
              onChange={({ target }) => onChange(value.with(index, { ...row, required: target.checked }))}
              className="mt-1.5 shrink-0 text-muted"
            />
            <IconButton
              icon={Terminal}
              label={t("criteria.addCheck", { number: index + 1 })}
              onClick={() => showCheck(row, index)}
              className="mt-0.5 -mr-2"
            />
            <IconButton
              icon={X}
              label={t("criteria.remove", { number: index + 1 })}
              tooltip={null}
              onClick={() => changeAndFocus(value.toSpliced(index, 1), index)}
              className="mt-0.5"
            />
          </div>
          {typeof row.check === "string" && (
            <div className="flex gap-2 pl-2">
              <Terminal className="mt-2 text-muted" />
              <FieldFrame name={pathOf(index, "check")} className="flex-1">
                <Textarea
                  data-check={index}
                  rows={1}
                  spellCheck={false}
                  autoCapitalize="off"
                  aria-label={t("criteria.check", { number: index + 1 })}
                  placeholder={t("criteria.checkPlaceholder")}
                  value={row.check}
                  onChange={({ target }) => onChange(value.with(index, { ...row, check: target.value }))}
                  className="min-h-8 resize-none font-mono md:text-xs md:leading-4.5"
                />
              </FieldFrame>
            </div>
          )}
        </div>
      ))}
      <FieldFrame name={LIST}>
        <Button
          data-add
          variant="ghost"
          size="sm"
          icon={Plus}
          onClick={() => add(value.length)}
          className="-ml-2 self-start"
        >
          {t("criteria.add")}
        </Button>
      </FieldFrame>
    </fieldset>
  );
}
