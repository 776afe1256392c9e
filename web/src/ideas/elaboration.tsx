import { Check, ChevronRight, CircleCheck, MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { useRead, useWrite, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { Markdown } from "../shared/markdown.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import { askReason } from "../ui/prompts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { AnswerForm } from "./answer-form.tsx";
import type { Idea, Round } from "./idea.ts";
import { useWords } from "./words.ts";

interface ElaborationProps {
  idea: Idea;
  /** False while another panel has the keyboard. */
  hasKeys?: boolean;
  /** Runs once the page shows a round as answered. */
  onAnswered?(): void;
  /** Runs after a verification or a skip, before the page is refetched. */
  onResolved?(): void;
}

export function Elaboration({ idea, hasKeys = true, onAnswered, onResolved }: ElaborationProps): ReactNode {
  const t = useWords();
  const isResolved = idea.elaborationStatus === "resolved";
  const isUnderWay = idea.actions?.includes("skip");
  const isSkipped = (round: Round): boolean => isResolved && round.status !== "answered" && !round.isAppended;
  const awaitsAnswers = (round: Round): boolean => round.status !== "answered" && !isSkipped(round);
  return (
    <Loaded query={useRead("getElaboration", { ideaUuid: idea.uuid })}>
      {({ rounds, summary }) => (
        <div className="flex flex-col gap-3">
          {rounds.length === 0 && (
            <Empty
              icon={MessageCircleQuestion}
              title={t(isResolved ? "elaboration.skipped" : "elaboration.empty")}
              hint={t(`elaboration.${isResolved ? "skippedHint" : idea.assignee ? "waitingHint" : "unassignedHint"}`)}
            />
          )}
          {rounds.length > 0 && isResolved && (
            <Notice tone="green" icon={CircleCheck}>
              {t("elaboration.resolved")}
            </Notice>
          )}
          {rounds.map((round) => (
            <RoundCard
              key={round.uuid}
              round={round}
              isSkipped={isSkipped(round)}
              isOpen={awaitsAnswers(round) || round === rounds.at(-1)}
            >
              {!awaitsAnswers(round) ? (
                <Answers round={round} />
              ) : (
                <AnswerForm
                  ideaUuid={idea.uuid}
                  round={round}
                  hasKeys={hasKeys && round === rounds.find(awaitsAnswers)}
                  onAnswered={onAnswered}
                />
              )}
            </RoundCard>
          ))}
          {isUnderWay && <Ending idea={idea} summary={summary} hasKeys={hasKeys} onResolved={onResolved} />}
        </div>
      )}
    </Loaded>
  );
}

interface RoundCardProps {
  round: Round;
  isSkipped: boolean;
  isOpen: boolean;
  children: ReactNode;
}

function RoundCard({ round, isSkipped, isOpen, children }: RoundCardProps): ReactNode {
  const t = useWords();
  const { roundNumber: number, status, questions } = round;
  const answered = questions.filter(({ answer }) => answer).length;
  return (
    <details open={isOpen} aria-label={t("elaboration.round", { number })} className="card group">
      <summary className="flex list-none flex-wrap items-center gap-2 rounded-lg px-3 py-2.5">
        <ChevronRight className="text-muted transition-transform group-open:rotate-90" />
        <span className="font-semibold">{t("elaboration.round", { number })}</span>
        {round.isAppended && <Badge tone="violet">{t("elaboration.followUp")}</Badge>}
        {isSkipped ? (
          <Badge>{t("elaboration.roundSkipped")}</Badge>
        ) : (
          <Badge tone={status === "answered" ? "green" : "amber"}>{t(`elaboration.roundStatus.${status}`)}</Badge>
        )}
        {answered > 0 && (
          <span className="ml-auto text-muted text-xs">
            {t("elaboration.answeredCount", { answered, total: questions.length })}
          </span>
        )}
      </summary>
      <div className="border-t p-4">{children}</div>
    </details>
  );
}

function Answers({ round }: { round: Round }): ReactNode {
  const t = useWords();
  return (
    <dl className="flex flex-col gap-3">
      {round.questions.map(({ uuid, text, options, answer }) => (
        <div key={uuid}>
          <dt className="text-muted">
            <Markdown>{text}</Markdown>
          </dt>
          <dd className="mt-0.5 flex gap-2">
            {answer ? (
              <>
                <Check className="mt-0.5 text-green" />
                <span className="min-w-0 whitespace-pre-wrap font-medium">
                  {[options.find(({ id }) => id === answer.selectedOptionId)?.label, answer.customText]
                    .filter(Boolean)
                    .join("\n")}
                </span>
              </>
            ) : (
              t("elaboration.noAnswer")
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Ending({
  idea: { uuid: ideaUuid, title, assignee },
  summary: { pendingRound, totalQuestions },
  hasKeys,
  onResolved,
}: ElaborationProps & Pick<Result<"getElaboration">, "summary">): ReactNode {
  const t = useWords();
  const resolve = useWrite("resolveElaboration", {
    onDone() {
      toast.success(t("elaboration.verified", { title }), { id: "decided" });
      onResolved?.();
    },
  });
  const obstacle = pendingRound
    ? t("elaboration.verifyPending", { number: pendingRound })
    : totalQuestions === 0 && t("elaboration.verifyEmpty");

  function askToSkip(): void {
    askReason({
      keptAs: `skipElaboration.${ideaUuid}`,
      title: t("elaboration.skipTitle"),
      description: t("elaboration.skipText"),
      action: t("elaboration.skipAction"),
      onSubmit: (reason) => write("skipElaboration", { ideaUuid, reason }, onResolved),
    });
  }

  return (
    <div className="flex flex-wrap items-center justify-end gap-2">
      {!obstacle && (
        <p className="min-w-0 flex-1 basis-full sm:basis-48 text-muted">
          {t(assignee?.type === "agent" ? "elaboration.verifyHint" : "elaboration.verifyWithoutAgent")}
        </p>
      )}
      <Button variant="ghost" onClick={askToSkip}>
        {t("elaboration.skip")}
      </Button>
      <KeyedButton
        variant={obstacle ? "secondary" : "primary"}
        icon={Check}
        keys={hasKeys && !obstacle ? "e" : undefined}
        pending={resolve.isPending}
        disabledReason={obstacle}
        onPress={() => resolve.mutate({ ideaUuid })}
      >
        {t("elaboration.verify")}
      </KeyedButton>
    </div>
  );
}
