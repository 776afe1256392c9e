import { useMutation } from "@tanstack/react-query";
import { CircleQuestionMark, Play, SendHorizontal } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { Question } from "../../../src/contract/vocabulary.ts";
import { showError, useRead, useWrite, write } from "../api/hooks.ts";
import { Markdown } from "../shared/markdown.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Textarea } from "../ui/fields.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { Kbd, useHotkey } from "../ui/keyboard.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMessageDraft } from "../ui/stored-state.ts";
import { toast } from "../ui/toast.tsx";
import { useWords } from "./words.ts";

interface QuestionBoxProps {
  taskUuid: string;
  hasKeys?: boolean;
  /** Runs after an answer, before the reads on screen are refetched. */
  onDecided?(): void;
}

/** What a task's worker has asked, and the ways to answer. Unsent text keeps the box open if the question goes. */
export function QuestionBox({ taskUuid, hasKeys, onDecided }: QuestionBoxProps): ReactNode {
  const t = useWords();
  const progress = useRead("getTaskProgress", { taskUuid }).data;
  const question = progress?.question;
  const [text, setText, dropSent] = useMessageDraft(`answer.${taskUuid}`);
  const isBlank = text.trim() === "";
  const field = useRef<HTMLTextAreaElement>(null);
  const choose = useMutation({ mutationFn: (send: () => Promise<unknown>) => send(), onError: showError });
  const leave = useWrite("resumeTask", { onDone: () => onDecided?.() });
  const isSending = choose.isPending || leave.isPending;
  const target = { targetType: "task", targetUuid: taskUuid } as const;
  useHotkey("a", () => field.current?.focus(), Boolean(hasKeys && question));

  function finish(): void {
    dropSent();
    toast.success(question ? t("answered", { name: question.askedBy.name }) : t("commented"));
    if (question) onDecided?.();
  }

  function sendOption(option: string): void {
    const content = isBlank ? option : `${option}\n\n${text}`;
    if (!isSending) choose.mutate(() => write("addComment", { ...target, content }, finish));
  }

  if (!progress || (!question && isBlank)) return null;
  return (
    <section aria-label={t("title")} className="card flex flex-col gap-3 p-4">
      {question ? (
        <Asked question={question} hasKeys={hasKeys} onChoose={sendOption} />
      ) : (
        <Notice tone="blue">{t("gone")}</Notice>
      )}
      <Form
        blocked={isSending || (isBlank && t("blank"))}
        onSubmit={() => write("addComment", { ...target, content: text }, finish)}
        className="gap-2"
        footer={
          <>
            {!isBlank && Boolean(question?.options.length) && (
              <span className="min-w-0 flex-1 basis-48 text-muted text-xs">{t("withOption")}</span>
            )}
            {!question && <Button onClick={dropSent}>{t("discard")}</Button>}
            {question && isBlank && (
              <KeyedButton
                icon={Play}
                keys={hasKeys ? "r" : undefined}
                tooltip={t("leaveHint")}
                pending={leave.isPending}
                onPress={() => isSending || leave.mutate({ taskUuid })}
              >
                {t("leave")}
              </KeyedButton>
            )}
            <SubmitButton variant={isBlank ? "secondary" : "primary"} icon={SendHorizontal} keys="mod+enter">
              {t(question ? "send" : "comment")}
            </SubmitButton>
          </>
        }
      >
        <div className="relative">
          <Textarea
            ref={field}
            aria-label={t("answer")}
            placeholder={t(question?.options.length ? "otherPlaceholder" : "placeholder")}
            value={text}
            onChange={(event) => setText(event.target.value)}
            onKeyDown={({ key, currentTarget }) => hasKeys && key === "Escape" && currentTarget.blur()}
            className="peer min-h-16"
          />
          {hasKeys && isBlank && <Kbd keys="a" className="absolute top-2 right-2 peer-focus:invisible" />}
        </div>
      </Form>
    </section>
  );
}

interface AskedProps {
  question: Question;
  hasKeys?: boolean;
  onChoose(option: string): void;
}

function Asked({ question: { text, options, askedBy }, hasKeys, onChoose }: AskedProps): ReactNode {
  const t = useWords();
  return (
    <>
      <p className="flex items-center gap-1.5 text-muted">
        <ActorName actor={askedBy} className="font-medium text-fg" />
        <span className="shrink-0">{t("asks")}</span>
        <CircleQuestionMark className="ml-auto text-blue" />
      </p>
      <Markdown className="text-base">{text}</Markdown>
      {options.length > 0 && (
        <ul aria-label={t("options")} className="flex flex-col gap-2">
          {options.map((option, index) => (
            <li key={index}>
              <KeyedButton
                keys={hasKeys ? String(index + 1) : undefined}
                onPress={() => onChoose(option)}
                className="h-auto min-h-9 w-full justify-between gap-3 whitespace-normal py-1.5 text-left"
              >
                <span className="min-w-0">{option}</span>
              </KeyedButton>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
