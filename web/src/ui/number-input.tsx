import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Input } from "./fields.tsx";

/** NaN for anything but digits and a point. A Chinese keyboard may type them full-width. */
function numberIn(text: string): number {
  const plain = text.normalize("NFKC").trim();
  return /^(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : Number.NaN;
}

/** Undefined for a field that is blank or was not edited. */
export function numberOrNone(text: string | undefined): number | undefined {
  return text?.trim() ? numberIn(text) : undefined;
}

/** Not `type="number"`, which drops letters as they are typed, and so reads "2h" of minutes as 2 and "1,5" as 15. */
export function NumberInput({ isWhole, ...props }: ComponentProps<"input"> & { isWhole?: boolean }): ReactNode {
  const { t } = useTranslation();
  const number = numberOrNone(String(props.value)) ?? 0;
  const isValid = isWhole ? Number.isInteger(number) : !Number.isNaN(number);
  const fault = isValid ? "" : t(isWhole ? "invalid.wholeNumber" : "invalid.number");
  return (
    <Input ref={(input) => input?.setCustomValidity(fault)} inputMode={isWhole ? "numeric" : "decimal"} {...props} />
  );
}
