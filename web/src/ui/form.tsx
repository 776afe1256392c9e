import { useMutation } from "@tanstack/react-query";
import { type KeyboardEvent, type ReactNode, type SubmitEvent, useRef } from "react";
import { isPressed } from "./keyboard.tsx";
import { Notice } from "./notice.tsx";
import { cn } from "./style.ts";

interface FormProps {
  /** What it throws is shown in the form, which keeps its text. */
  onSubmit(): unknown;
  /** The buttons, below the fields and the error. */
  footer(pending: boolean): ReactNode;
  /** While true, no key or button submits. */
  blocked?: boolean;
  className?: string;
  children?: ReactNode;
}

/** From any of the form's own fields. React also bubbles keys here from a dialog or menu that the form rendered. */
function submitOnShortcut(event: KeyboardEvent<HTMLFormElement>): void {
  const form = event.currentTarget;
  if (event.defaultPrevented || !isPressed(event.nativeEvent, "mod+enter") || !form.contains(event.target as Node))
    return;
  event.preventDefault();
  form.requestSubmit();
}

export function Form({ onSubmit, footer, blocked, className, children }: FormProps): ReactNode {
  const isRunning = useRef(false);
  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => onSubmit(),
    onSettled() {
      isRunning.current = false;
    },
  });

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    // React bubbles events out of a dialog into a form that rendered it.
    event.stopPropagation();
    if (blocked || isRunning.current) return;
    isRunning.current = true;
    mutate();
  }

  return (
    <form onSubmit={submit} onKeyDown={submitOnShortcut} className={cn("flex flex-col gap-4", className)}>
      {children}
      {error && (
        <Notice tone="red" role="alert">
          {error.message}
        </Notice>
      )}
      <div className="flex flex-wrap items-center justify-end gap-2 empty:hidden">{footer(isPending)}</div>
    </form>
  );
}
