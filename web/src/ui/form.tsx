import { useMutation } from "@tanstack/react-query";
import { createContext, type KeyboardEvent, type ReactNode, type SubmitEvent, use, useRef } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { isPressed } from "./keyboard.tsx";
import { Failure } from "./notice.tsx";
import { cn } from "./style.ts";

interface FormProps {
  /** What it throws is shown in the form, which keeps its text. */
  onSubmit(): unknown;
  /** The buttons, below the fields and the error. */
  footer: ReactNode;
  /** While set, no key or button submits. If it is a text, the SubmitButton gives it as the reason. */
  blocked?: string | boolean | null;
  className?: string;
  children?: ReactNode;
}

/** What a form's footer knows of it. */
export const FormStatus = createContext<Pick<ButtonProps, "pending" | "disabledReason">>({});

export function SubmitButton(props: ButtonProps): ReactNode {
  return <Button type="submit" variant="primary" {...use(FormStatus)} {...props} />;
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
      <Failure error={error} />
      <FormStatus value={{ pending: isPending, disabledReason: blocked !== true && blocked }}>
        <div className="flex flex-wrap items-center justify-end gap-2 empty:hidden">{footer}</div>
      </FormStatus>
    </form>
  );
}
