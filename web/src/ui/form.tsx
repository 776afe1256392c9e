import { useMutation } from "@tanstack/react-query";
import { History } from "lucide-react";
import {
  createContext,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type SubmitEvent,
  use,
  useEffect,
  useRef,
  useState,
} from "react";
import { useTranslation } from "react-i18next";
import { Button, type ButtonProps } from "./button.tsx";
import { errorText } from "./error-text.ts";
import { checkControls, type ErrorsById, FieldErrors, fieldIdOf, placeErrors } from "./field-errors.ts";
import { isPressed } from "./keyboard.tsx";
import { Failure, Notice } from "./notice.tsx";
import { cn } from "./style.ts";
import { toast } from "./toast.tsx";
import type { FormDraft } from "./use-fields.ts";

export interface FormProps {
  /** What it throws is shown in the form, which keeps its text. An error's `fields` are shown at those fields. */
  onSubmit(): unknown;
  /** The buttons, below the fields and the error. */
  footer: ReactNode;
  /** While set, no key or button submits. If it is a text, the SubmitButton gives it as the reason. */
  blocked?: string | boolean | null;
  /** The result of `useFields` or of `useEdit`, whose `conflict` stops the form until the person has settled it. */
  draft?: FormDraft & { conflict?: ReactNode };
  /** Where the form's fields stand in the operation's input, such as "policy". */
  errorsUnder?: string;
  className?: string;
  children?: ReactNode;
}

/** What a form's footer knows of it. */
export const FormStatus = createContext<Pick<ButtonProps, "pending" | "disabledReason">>({});

export function SubmitButton(props: ButtonProps): ReactNode {
  return <Button type="submit" variant="primary" {...use(FormStatus)} {...props} />;
}

/** For a form, or a dialog that holds one. React also bubbles keys here from a dialog or menu that it rendered. */
export function submitOnShortcut(event: KeyboardEvent<HTMLElement>): void {
  const frame = event.currentTarget;
  if (event.defaultPrevented || !isPressed(event.nativeEvent, "mod+enter") || !frame.contains(event.target as Node))
    return;
  event.preventDefault();
  (frame instanceof HTMLFormElement ? frame : frame.querySelector("form"))?.requestSubmit();
}

/** Discards a draft, with a way back for a slip of the hand. */
export function useDiscard(
  draft: Pick<FormDraft, "isEdited" | "reset"> | undefined,
  onUndone?: () => void,
): () => void {
  const { t } = useTranslation();
  return function discard() {
    if (!draft?.isEdited) return;
    const undo = draft.reset();
    function onClick({ currentTarget }: MouseEvent<HTMLElement>): void {
      // A toast hands the focus back when it loses it, which would take it out of a dialog that has opened by then.
      currentTarget.blur();
      undo();
      onUndone?.();
    }
    toast.message(t("draft.discarded"), { id: "discarded", action: { label: t("draft.undo"), onClick } });
  };
}

export function RestoredNotice({ draft }: { draft: FormDraft | undefined }): ReactNode {
  const { t } = useTranslation();
  const discard = useDiscard(draft);
  return (
    draft?.isRestored && (
      <Notice icon={History} role="status">
        {t("draft.restored")}{" "}
        <button type="button" onClick={discard} className="font-medium underline">
          {t("draft.startOver")}
        </button>
      </Notice>
    )
  );
}

export function Form({ onSubmit, footer, blocked, draft, errorsUnder, className, children }: FormProps): ReactNode {
  const { t } = useTranslation();
  const form = useRef<HTMLFormElement>(null);
  const isRunning = useRef(false);
  const [errors, setErrors] = useState<ErrorsById>({});
  const [failure, setFailure] = useState<Error | null>(null);
  const { mutate, isPending } = useMutation({
    async mutationFn() {
      await onSubmit();
      draft?.dropSent();
    },
    onError(error) {
      const placed = form.current && placeErrors(form.current, error, errorsUnder);
      if (placed) show(placed.errors, placed.isWhollyPlaced ? null : error);
      // The person has closed the form meanwhile, and takes it for sent.
      else toast.error(errorText(error));
    },
    onSettled() {
      isRunning.current = false;
    },
  });
  // The form's own save changes the record too, and is no conflict.
  const conflict = !isPending && draft?.conflict;
  const conflictFrame = useRef<HTMLDivElement>(null);
  const wasStopped = Boolean(conflict && failure);
  useEffect(() => {
    if (!wasStopped) return;
    setFailure(null);
    conflictFrame.current?.focus();
  }, [wasStopped]);

  // In a long form that a key has sent, the failure may be out of sight.
  useEffect(() => {
    if (failure) form.current?.lastElementChild?.scrollIntoView({ block: "nearest" });
  }, [failure]);

  function show(atFields: ErrorsById, general: Error | null): void {
    setErrors(atFields);
    setFailure(general);
    const first = [...(form.current?.querySelectorAll("[data-field-id]") ?? [])]
      .map(fieldIdOf)
      .find((id) => id && atFields[id]);
    if (first) document.getElementById(first)?.focus();
  }

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    // React bubbles events out of a dialog into a form that rendered it.
    event.stopPropagation();
    conflictFrame.current?.focus();
    if (blocked || conflict || isRunning.current) return;
    const faults = checkControls(event.currentTarget);
    show(faults, null);
    if (Object.keys(faults).length > 0) return;
    isRunning.current = true;
    mutate();
  }

  function clearErrorAt(control: Element): void {
    const id = fieldIdOf(control);
    if (id && errors[id]) setErrors({ ...errors, [id]: "" });
  }

  const disabledReason = conflict ? t("draft.settleFirst") : blocked !== true && blocked;
  return (
    <form
      ref={form}
      noValidate
      onSubmit={submit}
      onKeyDown={submitOnShortcut}
      onInput={(event) => clearErrorAt(event.target as Element)}
      className={cn("flex flex-col gap-4", className)}
    >
      <RestoredNotice draft={draft} />
      <FieldErrors value={errors}>{children}</FieldErrors>
      {conflict && (
        <div ref={conflictFrame} tabIndex={-1} className="outline-none">
          {conflict}
        </div>
      )}
      <Failure error={failure} />
      <FormStatus value={{ pending: isPending, disabledReason }}>
        <div className="flex flex-wrap items-center justify-end gap-2 empty:hidden">{footer}</div>
      </FormStatus>
    </form>
  );
}
