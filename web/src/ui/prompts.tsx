import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { CloseDialog, FormDialog, type FormDialogProps } from "./dialog.tsx";
import { Field, Textarea } from "./fields.tsx";
import { useFormState } from "./stored-state.ts";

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
    <CloseDialog key={++lastId} value={close}>
      {dialog}
    </CloseDialog>
  );
  setOpen?.((open) => [...open, shown]);
}

export function confirm(question: FormDialogProps): void {
  openDialog(<FormDialog {...question} />);
}

interface ReasonQuestion extends Omit<FormDialogProps, "onSubmit"> {
  /** Names the question and its record, so that the text outlasts an ended sign-in. */
  keptAs?: string;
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
  const [reason, setReason] = useFormState(keptAs, "");
  return (
    <FormDialog {...dialog} onSubmit={() => onSubmit(reason.trim())}>
      {children}
      <Field label={label ?? t("reason")} optional={optional}>
        <Textarea
          required={!optional}
          placeholder={placeholder}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}

export function askReason(question: ReasonQuestion): void {
  openDialog(<ReasonDialog {...question} />);
}
