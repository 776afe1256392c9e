import { Fragment, type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog, type FormDialogProps } from "./dialog.tsx";
import { Field, Textarea } from "./fields.tsx";
import { useFormState } from "./stored-state.ts";

interface OpenDialog {
  id: number;
  node: ReactNode;
}

let setOpen: ((change: (open: OpenDialog[]) => OpenDialog[]) => void) | undefined;
let lastId = 0;

export function DialogHost(): ReactNode {
  const [open, set] = useState<OpenDialog[]>([]);
  useEffect(() => {
    setOpen = set;
    const closeAll = (): void => set([]);
    window.addEventListener("popstate", closeAll);
    return () => window.removeEventListener("popstate", closeAll);
  }, []);
  return open.map(({ id, node }) => <Fragment key={id}>{node}</Fragment>);
}

/** Shows a dialog from the shell, where it and its text outlive a live update that removes its opener. */
export function openDialog(render: (close: () => void) => ReactNode): void {
  const id = ++lastId;
  const node = render(() => setOpen?.((open) => open.filter((dialog) => dialog.id !== id)));
  setOpen?.((open) => [...open, { id, node }]);
}

type Question = Omit<FormDialogProps, "onClose">;

export function confirm(question: Question): void {
  openDialog((close) => <FormDialog {...question} onClose={close} />);
}

interface ReasonQuestion extends Omit<Question, "onSubmit"> {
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
}: ReasonQuestion & { onClose(): void }): ReactNode {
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
  openDialog((close) => <ReasonDialog {...question} onClose={close} />);
}
