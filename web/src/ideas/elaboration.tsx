import { Check, ChevronRight, CircleCheck, MessageCircleQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { useRead, useWrite, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import { askReason } from "../ui/prompts.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { AnswerForm } from "./answer-form.tsx";
import { Answers, answerersOf, UnsentAnswers } from "./answers.tsx";
import type { Idea, Round } from "./idea.ts";
import { type Picks, usePicks } from "./picks.ts";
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
  const picks = usePicks(idea.uuid);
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
          {rounds
            .filter((round) => !awaitsAnswers(round))
            .map((round) => (
              <UnsentAnswers key={round.uuid} ideaUuid={idea.uuid} round={round} picks={picks} />
            ))}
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
                  picks={picks}
                  hasKeys={hasKeys && round === rounds.find(awaitsAnswers)}
                  onAnswered={onAnswered}
                />
              )}
            </RoundCard>
          ))}
          {isUnderWay && (
            <Ending
              idea={idea}
              summary={summary}
              openRounds={rounds.filter(awaitsAnswers)}
              picks={picks}
              hasKeys={hasKeys}
              onResolved={onResolved}
            />
          )}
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
        {answerersOf([round]).some(({ type }) => type === "agent") && (
          <Badge tone="amber">{t("elaboration.byAgent")}</Badge>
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

interface EndingProps extends ElaborationProps, Pick<Result<"getElaboration">, "summary"> {
  openRounds: Round[];
  picks: Picks;
}

function Ending({
  idea: { uuid: ideaUuid, title, assignee },
  summary: { pendingRound, totalQuestions },
  openRounds,
  picks,
  hasKeys,
  onResolved,
}: EndingProps): ReactNode {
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
    const answered = openRounds
      .map((round) => ({ roundUuid: round.uuid, answers: picks.answersTo(round) }))
      .filter(({ answers }) => answers.length > 0);
    const count = answered.flatMap(({ answers }) => answers).length;

    function onSkipped(): void {
      for (const round of openRounds) picks.forget(round);
      onResolved?.();
    }

    askReason({
      keptAs: `skipElaboration.${ideaUuid}`,
      title: t("elaboration.skipTitle"),
      description: count > 0 ? t("elaboration.skipKeeps", { count }) : t("elaboration.skipText"),
      action: t("elaboration.skipAction"),
      onSubmit: (reason) => write("skipElaboration", { ideaUuid, reason, answered }, onSkipped),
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
