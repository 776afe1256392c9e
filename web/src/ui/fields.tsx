import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type KeyboardEvent, type ReactNode, use, useId } from "react";
import { useTranslation } from "react-i18next";
import { FieldErrors } from "./field-errors.ts";
import { isComposing } from "./keyboard.tsx";
import { cn } from "./style.ts";

const CONTROL =
  "w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-fg placeholder:text-muted focus-visible:-outline-offset-1 aria-invalid:border-red aria-invalid:outline-red disabled:opacity-60 max-md:text-[16px]";

export const TEXTAREA = `${CONTROL} block max-h-[60dvh] min-h-20 py-1.5`;

type FieldIds = { id?: string; "aria-describedby"?: string; "aria-invalid"?: true };

const FieldContext = createContext<FieldIds>({});

/** The props that tie a control to the Field around it. */
export function useField(): FieldIds {
  return use(FieldContext);
}

/** For a control that is no native one, which `htmlFor` cannot reach. */
export function labelIdOf(fieldId: string): string {
  return `${fieldId}-label`;
}

interface FieldFrameProps {
  /** Its path in the operation's input, if that is not the `name` of its control. A refusal of it is shown here. */
  name?: string;
  hint?: ReactNode;
  /** What is wrong with the value. It takes the place of the hint. */
  error?: string;
  className?: string;
  children: ReactNode;
}

/** Puts a hint or an error under the one control inside it, which names itself. */
export function FieldFrame({ name, hint, error: ownError, className, children }: FieldFrameProps): ReactNode {
  const id = useId();
  const error = use(FieldErrors)[id] || ownError;
  const hintId = error || hint ? `${id}-hint` : undefined;
  return (
    <div data-field={name} data-field-id={id} className={cn("flex min-w-0 flex-col gap-1.5", className)}>
      <FieldContext value={{ id, "aria-describedby": hintId, "aria-invalid": error ? true : undefined }}>
        {children}
      </FieldContext>
      {hintId && (
        <p id={hintId} role={error && "alert"} className={cn("text-xs", error ? "text-red" : "text-muted")}>
          {error ?? hint}
        </p>
      )}
    </div>
  );
}

interface LabelProps {
  label: string;
  optional?: boolean;
}

function Label({ label, optional }: LabelProps): ReactNode {
  const { t } = useTranslation();
  const { id = "" } = useField();
  return (
    <div className="flex items-baseline gap-1.5">
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: a keyboard reaches the control itself. */}
      <label
        id={labelIdOf(id)}
        htmlFor={id}
        onClick={() => document.getElementById(id)?.focus()}
        className="font-medium"
      >
        {label}
      </label>
      {optional && <span className="text-muted text-xs">{t("optional")}</span>}
    </div>
  );
}

/** Labels the one Input, Textarea, Editor or Select inside it. */
export function Field({ label, optional, children, ...frame }: FieldFrameProps & LabelProps): ReactNode {
  return (
    <FieldFrame {...frame}>
      <Label label={label} optional={optional} />
      {children}
    </FieldFrame>
  );
}

/** The Enter that confirms an IME's text neither submits the form nor reaches `onKeyDown`. */
export function Input({ className, onKeyDown, ...props }: ComponentProps<"input">): ReactNode {
  function handleKey(event: KeyboardEvent<HTMLInputElement>): void {
    if (!isComposing(event.nativeEvent)) onKeyDown?.(event);
    else if (event.key === "Enter") event.preventDefault();
  }
  return (
    <input
      autoComplete="off"
      {...useField()}
      {...props}
      onKeyDown={handleKey}
      className={cn(CONTROL, "h-8", className)}
    />
  );
}

/** Grows with its text. */
export function Textarea({ className, onKeyDown, ...props }: ComponentProps<"textarea">): ReactNode {
  function handleKey(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (!isComposing(event.nativeEvent)) onKeyDown?.(event);
  }
  return (
    <textarea
      {...useField()}
      {...props}
      onKeyDown={handleKey}
      className={cn(TEXTAREA, "field-sizing-content", className)}
    />
  );
}

export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return (
    <span className={cn("relative block min-w-0", className)}>
      <select {...useField()} {...props} className={cn(CONTROL, "h-8 appearance-none truncate pr-7")} />
      <ChevronDown className="pointer-events-none absolute top-2 right-2 text-muted" />
    </span>
  );
}

/** A Select's options, one for each of `values`. */
export function optionsOf<Value extends string | number>(
  values: readonly Value[],
  labelOf: (value: Value) => string,
): ReactNode {
  return values.map((value) => (
    <option key={value} value={value}>
      {labelOf(value)}
    </option>
  ));
}

/** One option for each record. */
export function recordOptions(records: { uuid: string; name?: string; title?: string }[] = []): ReactNode {
  return records.map(({ uuid, name, title }) => (
    <option key={uuid} value={uuid}>
      {name ?? title}
    </option>
  ));
}

interface ChoiceProps extends ComponentProps<"input"> {
  label: ReactNode;
  hint?: ReactNode;
}

export function Checkbox({ label, hint, className, ...props }: ChoiceProps): ReactNode {
  return (
    <label className={cn("flex cursor-pointer items-start gap-2", className)}>
      <input type="checkbox" {...props} className="mt-0.5 size-4 shrink-0" />
      <span className="min-w-0">
        {label}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </label>
  );
}

export function Radio(props: ChoiceProps): ReactNode {
  return <Checkbox type="radio" {...props} />;
}
