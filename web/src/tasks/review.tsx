import { ChevronRight, FileDiff } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { useTranslation } from "react-i18next";
import { useRead } from "../api/hooks.ts";
import { Branch } from "../delivery/badges.tsx";
import { ChecksSection } from "../delivery/checks.tsx";
import { HeldNotice, ProgressNotice, RoundFindings } from "../delivery/notices.tsx";
import { roundOf } from "../review/pending.ts";
import { UnsentComments } from "../review/unsent.tsx";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { ReviewPanes } from "../shared/review-panes.tsx";
import { Verdicts } from "../shared/verdicts.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Section } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { CriteriaSection } from "./criteria.tsx";
import { DecisionButtons } from "./decision-buttons.tsx";
import { NeedsHumanNotice } from "./flags.tsx";
import { ChangeLinks, RoundDiff, RoundReport } from "./round-parts.tsx";
import { NewRoundNotice, useSeenRound } from "./seen-round.tsx";
import type { History, Round, Task } from "./types.ts";
import { Warnings } from "./warnings.tsx";

const QuestionBox = lazy(async () => ({ default: (await import("../question/question-box.tsx")).QuestionBox }));
const AttemptsSection = lazy(async () => ({ default: (await import("./attempts.tsx")).AttemptsSection }));
const RoundsSection = lazy(async () => ({ default: (await import("./rounds.tsx")).RoundsSection }));
const Comments = lazy(async () => ({ default: (await import("../shared/comments.tsx")).Comments }));
const Remedies = lazy(() => import("./remedies.tsx"));

export interface TaskReviewProps {
  taskUuid: string;
  /** Runs after a decision, before the reads on screen are refetched. */
  onDecided?(): void;
}

/** All that a person needs to decide on a task that is to verify, or that needs them. It fills a flex column. */
export function TaskReview({ taskUuid, ...props }: TaskReviewProps): ReactNode {
  const task = useRead("getTask", { taskUuid });
  const history = useRead("getTaskHistory", { taskUuid });
  return (
    <Loaded query={task}>
      {(data) => (
        <Loaded query={history}>{(past) => <Review key={taskUuid} task={data} history={past} {...props} />}</Loaded>
      )}
    </Loaded>
  );
}

type ReviewProps = Omit<TaskReviewProps, "taskUuid"> & { task: Task; history: History };

function Review({ task, history, onDecided }: ReviewProps): ReactNode {
  const { t } = useTranslation("tasks");
  const seen = useSeenRound(task);
  const isSubmitted = task.actions?.includes("verify");
  const round = isSubmitted ? history.rounds.find(({ number }) => number === task.round) : undefined;

  return (
    <ReviewPanes
      title={task.title}
      version={task.round}
      changes={round && <Changes taskUuid={task.uuid} round={round} />}
      footer={
        <>
          <NewRoundNotice {...seen} keys="n" />
          <Suspense>{task.needsHuman && <Remedies task={task} onClosed={onDecided} />}</Suspense>
          {!task.needsHuman && !isSubmitted && <p className="py-1.5 text-muted">{t("review.notWaiting")}</p>}
          <DecisionButtons
            task={task}
            hasKeys
            disabledReason={(Boolean(seen.unseen) || !round) && t("review.unread")}
            onDecided={onDecided}
          />
        </>
      }
    >
      <Evidence task={task} history={history} round={round} onDecided={onDecided} />
    </ReviewPanes>
  );
}

function Evidence({ task, history, round, onDecided }: ReviewProps & { round?: Round }): ReactNode {
  const { t } = useTranslation("tasks");
  const earlier = history.rounds.filter((one) => one !== round);
  const attempts = task.needsHuman && task.needsHuman !== "question" && history.attempts.length > 0 && (
    <Suspense>
      <AttemptsSection task={task} attempts={history.attempts} />
    </Suspense>
  );
  // The box outlasts its question, since it may hold an unsent answer.
  const [hasAsked, setAsked] = useState(false);
  if (task.needsHuman === "question" && !hasAsked) setAsked(true);
  const isAbandoned = task.needsHuman === "attempts_abandoned" || task.needsHuman === "worker_gave_up";
  return (
    <div className="flex flex-col gap-5">
      <Suspense>{hasAsked && <QuestionBox taskUuid={task.uuid} hasKeys onDecided={onDecided} />}</Suspense>
      <HeldNotice taskUuid={task.uuid} />
      {task.needsHuman && <NeedsHumanNotice reason={task.needsHuman} />}
      {round && <ProgressNotice task={task} round={round} />}
      {round && <RoundFindings round={round} />}
      {round && (
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted">
          <Badge tone="amber">{t("round", { number: round.number })}</Badge>
          {t("review.submittedBy")}
          {round.submittedBy && <ActorName actor={round.submittedBy} className="text-fg" />}
          <Time value={round.submittedAt} />
        </p>
      )}
      {task.branch && <Branch name={task.branch} className="-mt-3 text-muted" />}
      {!round?.hasDiff && <UnsentComments reviewed={roundOf(task.uuid, task.round)} />}
      <Warnings task={task} history={history} />
      {task.description && (
        <FoldedMarkdown height={task.needsHuman === "question" ? 240 : 96}>{task.description}</FoldedMarkdown>
      )}
      {isAbandoned && attempts}
      {round && (
        <>
          <ChecksSection checks={round.checks} />
          <Section title={t("review.verdicts")}>
            {round.verdicts.length === 0 && <p className="text-muted">{t("review.noVerdicts")}</p>}
            <Verdicts verdicts={round.verdicts} />
          </Section>
          <Section title={t("review.report")}>
            <RoundReport taskUuid={task.uuid} round={round} />
          </Section>
        </>
      )}
      <CriteriaSection task={task} />
      <Suspense>
        {earlier.length > 0 && <RoundsSection title={t("review.earlier")} taskUuid={task.uuid} rounds={earlier} />}
      </Suspense>
      {!isAbandoned && attempts}
      <Discussion task={task} />
    </div>
  );
}

/** Folded, since the Inbox shows the recent comments above the review, and the changes may come below it. */
function Discussion({ task }: { task: Task }): ReactNode {
  const { t } = useTranslation("shared");
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex items-center gap-2 font-semibold">
        <ChevronRight className={cn("-ml-1 size-3.5 text-muted", isOpen && "rotate-90")} />
        {t("comments.title")}
        <span className="font-normal text-muted text-xs">{task.commentCount}</span>
      </summary>
      <div className="pt-3">
        <Suspense>{isOpen && <Comments targetType="task" targetUuid={task.uuid} />}</Suspense>
      </div>
    </details>
  );
}

function Changes({ taskUuid, round }: { taskUuid: string; round: Round }): ReactNode {
  const { t } = useTranslation(["tasks", "delivery"]);
  return (
    <Section
      title={t("review.changes")}
      actions={
        <div className="flex min-w-0 flex-wrap items-center justify-end gap-x-3">
          <ChangeLinks round={round} />
        </div>
      }
    >
      {round.build?.changesNothing ? (
        <Empty icon={FileDiff} title={t("delivery:round.changesNothing")} className="py-8" />
      ) : round.hasDiff ? (
        <RoundDiff taskUuid={taskUuid} round={round} />
      ) : (
        <Empty icon={FileDiff} title={t("review.noDiff")} hint={t("review.noDiffHint")} className="py-8" />
      )}
    </Section>
  );
}
