import { Check, ChevronLeft, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { write } from "../api/hooks.ts";
import { Markdown } from "../shared/markdown.tsx";
import { Badge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import { Textarea } from "../ui/fields.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { isPressed, Kbd, useHotkey } from "../ui/keyboard.tsx";
import { cn } from "../ui/style.ts";
import { AnsweredBy } from "./answers.tsx";
import type { Question, Round } from "./idea.ts";
import { type Choice, isGiven, type Picks } from "./picks.ts";
import { useWords } from "./words.ts";

interface AnswerFormProps {
  ideaUuid: string;
  round: Round;
  picks: Picks;
  hasKeys: boolean;
  onAnswered?(): void;
}

/** At the last text that the person was typing, or else after their last pick. */
function whereLeftOff(questions: Question[], picks: Picks): number {
  const choices = questions.map(picks.of);
  const last = choices.findLastIndex(Boolean);
  return choices[last]?.optionId === null ? last : Math.min(last + 1, questions.length - 1);
}

/** One question at a time. A digit chooses and moves on. Enter sends the round once every question has been shown. */
export function AnswerForm({ ideaUuid, round, picks, hasKeys, onAnswered }: AnswerFormProps): ReactNode {
  const t = useWords();
  const { questions } = round;
  const textId = useId();
  const group = useRef<HTMLFieldSetElement>(null);
  const answered = questions.filter((one) => isGiven(choiceFor(one)));
  /** The positions that have been on screen, with the present one last. */
  const [shown, setShown] = useState(() => [whereLeftOff(questions, picks)]);
  const position = shown.at(-1) ?? 0;
  const question = questions[position] as Question;
  const choice = choiceFor(question);
  const missing = questions.filter((one) => one.required && !answered.includes(one));
  const unseen = questions.filter((one, index) => !shown.includes(index) && !isGiven(picks.of(one)));
  const isLast = position === questions.length - 1;
  const isFreeText = question.options.length === 0;

  function choiceFor(one: Question): Choice | undefined {
    const { answer } = one;
    return picks.of(one) ?? (answer ? { optionId: answer.selectedOptionId, text: answer.customText ?? "" } : undefined);
  }

  function goTo(next: number): void {
    if (questions[next]) setShown([...shown.filter((earlier) => earlier !== next), next]);
  }

  function focusText(): void {
    group.current?.querySelector("textarea")?.focus();
  }

  /** Leaves the person ready to answer: with a digit, or by typing. */
  function turnTo(next: number): void {
    flushSync(() => goTo(next));
    if (questions[next]?.options.length === 0) focusText();
    else group.current?.focus();
  }

  function choose(index: number): void {
    const optionId = question.options[index]?.id ?? null;
    flushSync(() => picks.set(question, { optionId, text: choice?.text ?? "" }));
    if (optionId) turnTo(position + 1);
    else focusText();
  }

  function submitOrShowNext(): void {
    const next = questions.findIndex((one) => missing.includes(one) || unseen.includes(one));
    if (next >= 0) turnTo(next);
    else group.current?.form?.requestSubmit();
  }

  function leaveText(event: KeyboardEvent): void {
    if (isPressed(event.nativeEvent, "escape")) {
      event.preventDefault();
      group.current?.focus();
    } else if (isPressed(event.nativeEvent, "enter") && !event.shiftKey) {
      event.preventDefault();
      if (event.repeat) return;
      if (isLast) submitOrShowNext();
      else turnTo(position + 1);
    }
  }

  async function submit(): Promise<void> {
    await write("answerElaboration", { ideaUuid, roundUuid: round.uuid, answers: picks.answersTo(round) }, () =>
      picks.forget(round),
    );
    onAnswered?.();
  }

  const other = { id: null, label: t("elaboration.other"), description: undefined };
  const options = isFreeText ? [] : [...question.options, other];
  const digits = options.map((_, index) => String(index + 1));
  // A key that is held down would run through questions faster than anyone reads.
  useHotkey(digits, ({ key, repeat }) => repeat || choose(digits.indexOf(key)), hasKeys);
  useHotkey("enter", ({ repeat }) => repeat || submitOrShowNext(), hasKeys);
  useHotkey("a", focusText, hasKeys && isFreeText);
  useHotkey("arrowleft", () => goTo(position - 1), hasKeys);
  useHotkey("arrowright", () => goTo(position + 1), hasKeys);

  const obstacle =
    missing.length > 0
      ? t("elaboration.missing", { count: missing.length })
      : unseen.length > 0 && t("elaboration.unseen", { count: unseen.length });

  return (
    <Form
      onSubmit={submit}
      blocked={obstacle}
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
          <SubmitButton variant={obstacle ? "secondary" : "primary"} keys={hasKeys && !obstacle ? "enter" : undefined}>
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
        {(isFreeText || choice?.optionId === null) && (
          <Textarea
            key={question.uuid}
            aria-label={t("elaboration.otherLabel")}
            placeholder={t(isFreeText ? "elaboration.freePlaceholder" : "elaboration.otherPlaceholder")}
            value={choice?.text ?? ""}
            onChange={(event) => picks.set(question, { optionId: null, text: event.target.value })}
            onKeyDown={leaveText}
            className="min-h-14"
          />
        )}
        {isFreeText && hasKeys && (
          <p className="flex items-center gap-1.5 text-muted text-xs max-md:hidden">
            <Kbd keys="a" />
            {t("elaboration.freeKeys")}
          </p>
        )}
        {question.answer && !picks.of(question) && (
          <AnsweredBy actor={question.answer.answeredBy} asker={round.createdBy} />
        )}
      </fieldset>
    </Form>
  );
}
