import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { createContext, type KeyboardEvent, type ReactNode, use, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Button, buttonClass } from "./button.tsx";
import { Form, type FormProps, SubmitButton, submitOnShortcut, useDiscard } from "./form.tsx";
import { isComposing, Kbd } from "./keyboard.tsx";
import { useReturnFocus } from "./return-focus.ts";
import { cn } from "./style.ts";

export const DialogControls = createContext({ close() {}, reopen() {} });

/** Closes the dialog that `openDialog` showed around the caller. */
export function useCloseDialog(): () => void {
  return use(DialogControls).close;
}

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/** The key that opened a dialog, if it is held down, must not also press the button that has the focus. */
function ignoreHeldKey(event: KeyboardEvent): void {
  const presses = event.key === "Enter" || event.key === " ";
  if (event.repeat && presses && event.target instanceof HTMLButtonElement) event.preventDefault();
}

/** Open while it is mounted. A click beside it does not close it, so that no slip loses text. */
export function Dialog({ title, description, wide, children }: DialogProps): ReactNode {
  const { t } = useTranslation();
  const content = useRef<HTMLDivElement>(null);

  function focusFirstField(event: Event): void {
    const first = content.current?.querySelector<HTMLElement>("input, textarea, select, [type=submit]");
    if (!first) return;
    event.preventDefault();
    first.focus();
  }

  return (
    <Radix.Root open onOpenChange={useCloseDialog()}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 flex animate-appear items-start justify-center overflow-y-auto bg-black/45 p-3 md:py-[10dvh]">
          <Radix.Content
            ref={content}
            data-modal
            {...(description ? {} : { "aria-describedby": undefined })}
            onKeyDownCapture={ignoreHeldKey}
            onKeyDown={submitOnShortcut}
            onOpenAutoFocus={focusFirstField}
            onCloseAutoFocus={useReturnFocus()}
            onInteractOutside={(event) => event.preventDefault()}
            onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
            className={cn(
              "relative w-full min-w-0 rounded-xl border bg-raised p-5 shadow-float outline-none",
              wide ? "max-w-2xl" : "max-w-md",
            )}
          >
            <Radix.Title className="pr-7 font-semibold text-[15px]">{title}</Radix.Title>
            {description && (
              <Radix.Description asChild>
                <div className="mt-1 text-muted">{description}</div>
              </Radix.Description>
            )}
            <div className="mt-4">{children}</div>
            <Radix.Close
              aria-label={t("close")}
              className={cn(buttonClass({ variant: "ghost", size: "sm" }), "absolute top-4 right-4 w-7 px-0")}
            >
              <X />
            </Radix.Close>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export interface FormDialogProps extends DialogProps, Pick<FormProps, "draft" | "errorsUnder"> {
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  disabledReason?: string | false | null;
  /** The dialog closes when this resolves, and shows what it throws. */
  onSubmit(): unknown;
}

/** Cancel discards the draft. Every other way out, such as Escape, keeps it. */
export function FormDialog({
  action,
  danger,
  disabledReason,
  draft,
  errorsUnder,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const { t } = useTranslation();
  const { close, reopen } = use(DialogControls);
  const discard = useDiscard(draft, reopen);

  function cancel(): void {
    close();
    discard();
  }

  return (
    <Dialog {...dialog}>
      <Form
        blocked={disabledReason}
        draft={draft}
        errorsUnder={errorsUnder}
        onSubmit={async () => {
          await onSubmit();
          close();
        }}
        footer={
          <>
            <Button onClick={cancel}>{t("cancel")}</Button>
            <SubmitButton variant={danger ? "danger" : "primary"}>
              {action}
              <Kbd keys="mod+enter" className="-mr-1 text-current not-in-[form:has(textarea,[role=textbox])]:hidden" />
            </SubmitButton>
          </>
        }
      >
        {children}
      </Form>
    </Dialog>
  );
}
