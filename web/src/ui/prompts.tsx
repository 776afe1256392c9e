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
  label?: string;
  placeholder?: string;
  optional?: boolean;
  onSubmit(reason: string): unknown;
}

function ReasonDialog({
  label,
  placeholder,
  optional,
  onSubmit,
  children,
  ...dialog
}: ReasonQuestion & { onClose(): void }): ReactNode {
  const { t } = useTranslation();
  // The address and the question together tell one record's reason from another's.
  const question = [dialog.title, dialog.description].filter((text) => typeof text === "string");
  const [name] = useState([location.pathname + location.search, ...question].join(" "));
  const [reason, setReason] = useFormState(name, "");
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
