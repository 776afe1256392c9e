import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { DialogControls, FormDialog, type FormDialogProps } from "./dialog.tsx";
import { Field, Textarea } from "./fields.tsx";
import { useFields } from "./use-fields.ts";

let setOpen: ((change: (open: ReactNode[]) => ReactNode[]) => void) | undefined;
let lastId = 0;

export function DialogHost(): ReactNode {
  const [open, set] = useState<ReactNode[]>([]);
  useEffect(() => {
    setOpen = set;
    const closeAll = (): void => set([]);
    window.addEventListener("popstate", closeAll);
    return () => window.removeEventListener("popstate", closeAll);
  }, []);
  return open;
}

/** Shows a dialog from the shell, where it and its text outlive a live update that removes its opener. */
export function openDialog(dialog: ReactNode): void {
  const close = (): void => setOpen?.((open) => open.filter((other) => other !== shown));
  const shown = (
    <DialogControls key={++lastId} value={{ close, reopen: () => openDialog(dialog) }}>
      {dialog}
    </DialogControls>
  );
  setOpen?.((open) => [...open, shown]);
}

export function confirm(question: FormDialogProps): void {
  openDialog(<FormDialog {...question} />);
}

interface ReasonQuestion extends Omit<FormDialogProps, "onSubmit"> {
  /** Names the question and its record, under which the text is kept as a draft. */
  keptAs: string;
  label?: string;
  placeholder?: string;
  optional?: boolean;
  onSubmit(reason: string): unknown;
}

function ReasonDialog({
  keptAs,
  label,
  placeholder,
  optional,
  onSubmit,
  children,
  ...dialog
}: ReasonQuestion): ReactNode {
  const { t } = useTranslation();
  const fields = useFields({ reason: "" }, keptAs);
  return (
    <FormDialog {...dialog} draft={fields} onSubmit={() => onSubmit(fields.values.reason.trim())}>
      {children}
      <Field label={label ?? t("reason")} optional={optional}>
        <Textarea required={!optional} placeholder={placeholder} {...fields.bind("reason")} />
      </Field>
    </FormDialog>
  );
}

export function askReason(question: ReasonQuestion): void {
  openDialog(<ReasonDialog {...question} />);
}
