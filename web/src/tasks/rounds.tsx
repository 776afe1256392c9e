import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { describeChecks, isRed } from "../../../src/contract/delivery.ts";
import type { RoundOutcome } from "../../../src/contract/vocabulary.ts";
import { CheckList } from "../delivery/checks.tsx";
import { RoundFindings } from "../delivery/notices.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { Verdicts } from "../shared/verdicts.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Section } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { CriteriaList } from "./criteria.tsx";
import { ChangeLinks, RoundDiff, type RoundProps, RoundReport } from "./round-parts.tsx";
import type { Round } from "./types.ts";

const TONES: Record<RoundOutcome | "open", Tone> = {
  open: "amber",
  verified: "green",
  reopened: "red",
  withdrawn: "gray",
  superseded: "gray",
  closed: "gray",
};

interface RoundsSectionProps {
  title: string;
  taskUuid: string;
  rounds: Round[];
}

/** Newest first. Each shows how it was judged, and unfolds to what was submitted. */
export function RoundsSection({ title, taskUuid, rounds }: RoundsSectionProps): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <Section title={title}>
      {rounds.length === 0 && <p className="text-muted">{t("history.noRounds")}</p>}
      <ol className="divide-y rounded-lg border empty:hidden">
        {rounds.toReversed().map((round) => (
          <RoundItem key={round.number} taskUuid={taskUuid} round={round} />
        ))}
      </ol>
    </Section>
  );
}

/** Its reason then only repeats its red checks. */
function wasFailedByChecks({ checks, reason }: Round): boolean {
  return Boolean(checks && reason === describeChecks(checks.filter(isRed)));
}

function OutcomeBadge({ round }: { round: Round }): ReactNode {
  const { t } = useTranslation(["tasks", "delivery"]);
  const outcome = round.outcome ?? "open";
  if (outcome === "open" && round.verifiedAt) return <Badge tone="green">{t("delivery:round.merging")}</Badge>;
  if (outcome === "reopened" && !round.failed)
    return <Badge title={t("delivery:round.returnedHint")}>{t("delivery:round.returned")}</Badge>;
  if (wasFailedByChecks(round)) return <Badge tone="red">{t("delivery:round.checksFailed")}</Badge>;
  return <Badge tone={TONES[outcome]}>{t(`history.roundOutcome.${outcome}`)}</Badge>;
}

/** A daemon's reason quotes the output of commands, which is no Markdown. */
function Reason({ round }: { round: Round }): ReactNode {
  const { reason, build, checks } = round;
  if (!reason || wasFailedByChecks(round)) return null;
  if (!build && !checks) return <Markdown className="border-l-2 pl-3">{reason}</Markdown>;
  return (
    <Fold height={160}>
      <p className="whitespace-pre-wrap border-l-2 pl-3">{reason}</p>
    </Fold>
  );
}

function RoundItem({ taskUuid, round }: RoundProps): ReactNode {
  const { t } = useTranslation("tasks");
  const [isOpen, setOpen] = useState(false);
  const actor = round.endedBy ?? round.verifiedBy ?? round.submittedBy;
  return (
    <li className="flex flex-col gap-2.5 px-3 py-2.5">
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} className="flex items-center gap-2">
        <ChevronRight className={cn("-ml-1 size-3.5 text-muted", isOpen && "rotate-90")} />
        <span className="shrink-0 font-medium">{t("round", { number: round.number })}</span>
        <OutcomeBadge round={round} />
        {actor && <ActorName actor={actor} />}
        <Time value={round.endedAt ?? round.submittedAt} className="ml-auto text-muted text-xs" />
      </button>
      <Verdicts verdicts={round.verdicts} />
      <Reason round={round} />
      {round.checks && <CheckList checks={isOpen ? round.checks : round.checks.filter(isRed)} />}
      {isOpen && (
        <>
          <RoundFindings round={round} />
          <Submission taskUuid={taskUuid} round={round} />
          {round.criteria && <CriteriaList criteria={round.criteria} />}
        </>
      )}
    </li>
  );
}

/** A round's report and change, where there is no room for the diff beside them. */
export function Submission({ taskUuid, round }: RoundProps): ReactNode {
  const { t } = useTranslation("tasks");
  const [showsDiff, setShowsDiff] = useState(false);
  return (
    <div className="flex flex-col gap-2.5">
      <RoundReport taskUuid={taskUuid} round={round} />
      <div className="flex flex-wrap items-center gap-3 empty:hidden">
        <ChangeLinks round={round} />
        {round.hasDiff && (
          <Button size="sm" aria-expanded={showsDiff} onClick={() => setShowsDiff(!showsDiff)}>
            {t(showsDiff ? "review.hideDiff" : "review.showDiff")}
          </Button>
        )}
      </div>
      {showsDiff && <RoundDiff taskUuid={taskUuid} round={round} />}
    </div>
  );
}
