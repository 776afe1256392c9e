import { Check } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { TONES } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { cn } from "../ui/style.ts";
import type { FormDraft } from "../ui/use-fields.ts";
import { STEPS, type Step } from "./steps.ts";
import { useWords } from "./words.ts";

export function StepList({ current }: { current: Step }): ReactNode {
  const t = useWords();
  return (
    <ol aria-label={t("progress")} className="mb-6 flex items-center justify-between gap-2">
      {STEPS.map((step, index) => {
        const isPast = index < STEPS.indexOf(current);
        const isCurrent = step === current;
        return (
          <li
            key={step}
            aria-current={isCurrent ? "step" : undefined}
            className="flex items-center gap-1.5 whitespace-nowrap font-medium text-muted text-xs aria-[current]:text-fg"
          >
            <span
              aria-hidden
              className={cn(
                "flex size-5.5 items-center justify-center rounded-full",
                isCurrent ? "bg-primary text-white" : TONES[isPast ? "accent" : "gray"],
              )}
            >
              {isPast ? <Check className="size-3" /> : index + 1}
            </span>
            <span className={cn(!isCurrent && "max-lg:sr-only")}>{t(`steps.${step}`)}</span>
          </li>
        );
      })}
    </ol>
  );
}

interface StepCardProps {
  title: string;
  text: string;
  buttons?: ReactNode;
  children?: ReactNode;
}

export function StepCard({ title, text, buttons, children }: StepCardProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // The button that led here is gone, and a field of this step may have taken the focus.
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  return (
    <div className="card flex flex-col gap-4 rounded-xl p-4 md:p-6">
      <div>
        <h2 ref={heading} tabIndex={-1} className="font-semibold text-lg tracking-tight outline-none">
          {title}
        </h2>
        <p className="mt-1 text-muted">{text}</p>
      </div>
      {children}
      {buttons && <div className="mt-1 flex flex-wrap justify-end gap-2">{buttons}</div>}
    </div>
  );
}

export function BackButton({ onClick }: { onClick(): void }): ReactNode {
  const t = useWords();
  return (
    <Button className="mr-auto" onClick={onClick}>
      {t("back")}
    </Button>
  );
}

interface StepFormProps {
  /** The words on the button that submits. */
  action: string;
  disabledReason?: string | false;
  draft?: FormDraft;
  onSubmit(): Promise<void>;
  onBack(): void;
  children: ReactNode;
}

export function StepForm({ action, disabledReason, draft, onSubmit, onBack, children }: StepFormProps): ReactNode {
  return (
    <Form
      blocked={disabledReason}
      draft={draft}
      onSubmit={onSubmit}
      footer={
        <>
          <BackButton onClick={onBack} />
          <SubmitButton>{action}</SubmitButton>
        </>
      }
    >
      {children}
    </Form>
  );
}
