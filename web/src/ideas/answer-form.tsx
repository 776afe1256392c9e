import { Check, ChevronLeft, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef } from "react";
import { flushSync } from "react-dom";
import { write } from "../api/hooks.ts";
import { Markdown } from "../shared/markdown.tsx";
import { Badge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import { Textarea } from "../ui/fields.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { Kbd, useHotkey } from "../ui/keyboard.tsx";
import { useDraft } from "../ui/stored-state.ts";
import { cn } from "../ui/style.ts";
import type { Question, Round } from "./idea.ts";
import { useWords } from "./words.ts";

/** A null option is "Other". Its text is kept while another option is chosen, in case the person comes back. */
interface Choice {
  optionId: string | null;
  text: string;
}

interface Sheet {
  position: number;
  /** By the question's uuid. */
  choices: Record<string, Choice>;
}

interface AnswerFormProps {
  ideaUuid: string;
  round: Round;
  hasKeys: boolean;
  onAnswered?(): void;
}

function isGiven(choice: Choice | undefined): choice is Choice {
  return Boolean(choice && (choice.optionId ?? choice.text.trim()));
}

/** One question at a time: a digit chooses and moves on, and Enter sends the round. */
export function AnswerForm({ ideaUuid, round, hasKeys, onAnswered }: AnswerFormProps): ReactNode {
  const t = useWords();
  const { questions } = round;
  const textId = useId();
  const group = useRef<HTMLFieldSetElement>(null);
  const [sheet, setSheet, clearSheet] = useDraft<Sheet>(`answers.${round.uuid}`, { position: 0, choices: {} });
  const { position, choices } = sheet;
  const question = questions[position] as Question;
  const choice = choiceFor(question);
  const answered = questions.filter((one) => isGiven(choiceFor(one)));
  const missing = questions.filter((one) => one.required && !answered.includes(one));
  const isLast = position === questions.length - 1;

  function choiceFor({ uuid, answer }: Question): Choice | undefined {
    return choices[uuid] ?? (answer ? { optionId: answer.selectedOptionId, text: answer.customText ?? "" } : undefined);
  }

  function goTo(next: number, change?: Choice): void {
    setSheet({
      position: questions[next] ? next : position,
      choices: change ? { ...choices, [question.uuid]: change } : choices,
    });
  }

  function choose(index: number): void {
    const optionId = question.options[index]?.id ?? null;
    flushSync(() => goTo(optionId ? position + 1 : position, { optionId, text: choice?.text ?? "" }));
    (optionId ? group.current : group.current?.querySelector("textarea"))?.focus();
  }

  function submitOrShowMissing(): void {
    if (missing[0]) goTo(questions.indexOf(missing[0]));
    else group.current?.form?.requestSubmit();
  }

  function leaveText(event: KeyboardEvent): void {
    const isEnter = event.key === "Enter" && !event.shiftKey;
    if (!isEnter && event.key !== "Escape") return;
    event.preventDefault();
    group.current?.focus();
    if (isEnter && isLast) submitOrShowMissing();
    else if (isEnter) goTo(position + 1);
  }

  async function submit(): Promise<void> {
    const answers = questions.flatMap(({ uuid, questionId }) => {
      const given = choices[uuid];
      if (!isGiven(given)) return [];
      return { questionId, ...(given.optionId ? { selectedOptionId: given.optionId } : { customText: given.text }) };
    });
    await write("answerElaboration", { ideaUuid, roundUuid: round.uuid, answers });
    clearSheet();
    onAnswered?.();
  }

  const options = [...question.options, { id: null, label: t("elaboration.other"), description: undefined }];
  const digits = options.map((_, index) => String(index + 1));
  useHotkey(digits, ({ key }) => choose(digits.indexOf(key)), hasKeys);
  useHotkey("arrowleft", () => goTo(position - 1), hasKeys);
  useHotkey("arrowright", () => goTo(position + 1), hasKeys);
  useHotkey("enter", submitOrShowMissing, hasKeys);

  return (
    <Form
      onSubmit={submit}
      blocked={missing.length > 0 && t("elaboration.missing", { count: missing.length })}
      footer={
        <>
          <div aria-hidden className="flex flex-wrap gap-1">
            {questions.map((one) => (
              <span
                key={one.uuid}
                className={cn(
                  "size-2 rounded-full",
                  answered.includes(one) ? "bg-primary" : "bg-line-strong",
                  one === question && "w-4",
                )}
              />
            ))}
          </div>
          <span className="flex-1 whitespace-nowrap text-muted text-xs">
            {t("elaboration.answeredCount", { answered: answered.length, total: questions.length })}
          </span>
          <SubmitButton variant={missing.length > 0 ? "secondary" : "primary"} keys={hasKeys ? "enter" : undefined}>
            {t("elaboration.submit")}
          </SubmitButton>
        </>
      }
    >
      <fieldset ref={group} tabIndex={-1} aria-labelledby={textId} className="flex min-w-0 flex-col gap-2 outline-none">
        <div className="flex min-h-7 flex-wrap items-center gap-2 text-muted text-xs">
          <span>{t("elaboration.position", { number: position + 1, total: questions.length })}</span>
          <Badge>{t(`elaboration.category.${question.category}`)}</Badge>
          {!question.required && <span>{t("ui:optional")}</span>}
          <span className="ml-auto flex">
            <IconButton
              icon={ChevronLeft}
              label={t("elaboration.previous")}
              tooltip={
                <>
                  {t("elaboration.previous")} {hasKeys && <Kbd keys="arrowleft" />}
                </>
              }
              disabledReason={position === 0 && t("elaboration.isFirst")}
              onClick={() => goTo(position - 1)}
            />
            <IconButton
              icon={ChevronRight}
              label={t("elaboration.next")}
              tooltip={
                <>
                  {t("elaboration.next")} {hasKeys && <Kbd keys="arrowright" />}
                </>
              }
              disabledReason={isLast && t("elaboration.isLast")}
              onClick={() => goTo(position + 1)}
            />
          </span>
        </div>
        <div id={textId} aria-live="polite" className="mb-1">
          <Markdown className="font-medium text-[15px]">{question.text}</Markdown>
        </div>
        {options.map(({ id, label, description }, index) => (
          <button
            key={`${question.uuid}/${id}`}
            type="button"
            aria-pressed={choice?.optionId === id}
            onClick={() => choose(index)}
            className="flex items-start gap-2.5 rounded-lg border px-3 py-2 text-left hover:bg-subtle aria-pressed:border-primary aria-pressed:bg-accent-soft"
          >
            {hasKeys && <Kbd keys={String(index + 1)} className="mt-px" />}
            <span className="min-w-0 flex-1">
              <span className="block font-medium">{label}</span>
              {description && <span className="block text-muted">{description}</span>}
            </span>
            {choice?.optionId === id && <Check className="mt-0.5 text-accent" />}
          </button>
        ))}
        {choice?.optionId === null && (
          <Textarea
            aria-label={t("elaboration.otherLabel")}
            placeholder={t("elaboration.otherPlaceholder")}
            value={choice.text}
            onChange={(event) => goTo(position, { optionId: null, text: event.target.value })}
            onKeyDown={leaveText}
            className="min-h-14"
          />
        )}
      </fieldset>
    </Form>
  );
}
