import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite } from "../api/hooks.ts";
import type { Actor } from "../api/types.ts";
import { Markdown } from "../shared/markdown.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { cn } from "../ui/style.ts";
import type { Question, Round } from "./idea.ts";
import { isGiven, type Picks } from "./picks.ts";
import { useWords } from "./words.ts";

function labelOf({ options }: Question, optionId: string | null): string | undefined {
  return options.find(({ id }) => id === optionId)?.label;
}

/** Everyone who gave one of these rounds' answers, once. */
export function answerersOf(rounds: Round[]): Actor[] {
  const actors = rounds.flatMap(({ questions }) => questions.flatMap(({ answer }) => answer?.answeredBy ?? []));
  return [...new Map(actors.map((actor) => [actor.uuid, actor])).values()];
}

/** An agent's answer stands out, because no person may have decided it. */
export function AnsweredBy({ actor, asker }: { actor: Actor | null; asker: Actor }): ReactNode {
  const t = useWords();
  if (!actor) return null;
  const who = actor.type === "user" ? "person" : actor.uuid === asker.uuid ? "asker" : "agent";
  return (
    <span className={cn("flex items-center gap-1.5 text-xs", who === "person" ? "text-muted" : "text-amber")}>
      <Avatar actor={actor} className="size-4" />
      <span className="min-w-0">{t(`elaboration.answeredBy.${who}`, { name: actor.name })}</span>
    </span>
  );
}

export function Answers({ round }: { round: Round }): ReactNode {
  const t = useWords();
  return (
    <dl className="flex flex-col gap-3">
      {round.questions.map((question) => {
        const { uuid, text, answer } = question;
        return (
          <div key={uuid}>
            <dt className="text-muted">
              <Markdown>{text}</Markdown>
            </dt>
            <dd className="mt-0.5 flex gap-2">
              {answer ? (
                <>
                  <Check className="mt-0.5 text-green" />
                  <span className="flex min-w-0 flex-col gap-1">
                    <span className="whitespace-pre-wrap font-medium">
                      {[labelOf(question, answer.selectedOptionId), answer.customText].filter(Boolean).join("\n")}
                    </span>
                    <AnsweredBy actor={answer.answeredBy} asker={round.createdBy} />
                  </span>
                </>
              ) : (
                t("elaboration.noAnswer")
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

/** What the person had picked for a round that someone else has answered or skipped meanwhile. */
export function UnsentAnswers({ ideaUuid, round, picks }: { ideaUuid: string; round: Round; picks: Picks }): ReactNode {
  const t = useWords();
  const comment = useWrite("addComment", { onDone: () => picks.forget(round) });
  const unsent = round.questions.flatMap((question) => {
    const pick = picks.of(question);
    if (!isGiven(pick)) return [];
    const { answer } = question;
    const isStored = pick.optionId ? pick.optionId === answer?.selectedOptionId : pick.text === answer?.customText;
    return isStored ? [] : { question, words: labelOf(question, pick.optionId) ?? pick.text };
  });
  if (unsent.length === 0) return null;
  const content = unsent.map(({ question, words }) => `${question.text.replace(/^/gm, "> ")}\n\n${words}`).join("\n\n");
  return (
    <Notice tone="amber">
      <p className="font-medium">{t("elaboration.unsent", { number: round.roundNumber })}</p>
      <Markdown className="my-2 text-fg">{content}</Markdown>
      <div className="flex flex-wrap justify-end gap-2">
        <Button size="sm" variant="ghost" onClick={() => picks.forget(round)}>
          {t("elaboration.discardUnsent")}
        </Button>
        <Button
          size="sm"
          pending={comment.isPending}
          onClick={() => comment.mutate({ targetType: "idea", targetUuid: ideaUuid, content })}
        >
          {t("elaboration.postUnsent")}
        </Button>
      </div>
    </Notice>
  );
}
