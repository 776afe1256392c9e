import { ListChecks, Lock, Radio } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { keyedTitle } from "../../../src/contract/keys.ts";
import { RESOLVED } from "../../../src/contract/vocabulary.ts";
import { Branch, ChecksBadge, NotMergedBadge, StepBadge } from "../delivery/badges.tsx";
import { QueuedBadge } from "../queue/queued.tsx";
import { Badge } from "../ui/badge.tsx";
import { cn } from "../ui/style.ts";
import { ImportedBadge, NeedsHumanBadge, SelfVerifiedBadge } from "./flags.tsx";
import type { Card } from "./types.ts";

/** What the board's cards and the list's rows share. */

export function Flags({ card }: { card: Card }): ReactNode {
  const { t } = useTranslation("tasks");
  const { status, needsHuman, selfVerified, workers, blockers, round, step, checks, branch, notMerged } = card;
  const isFinished = RESOLVED.includes(status);
  const names = workers.map(({ name }) => name).join(", ");
  const titles = blockers.map(keyedTitle).join(", ");
  return (
    <>
      {needsHuman && <NeedsHumanBadge reason={needsHuman} />}
      {card.queuedBy && <QueuedBadge by={card.queuedBy} />}
      {step && <StepBadge step={step} />}
      {checks && <ChecksBadge {...checks} />}
      {selfVerified && <SelfVerifiedBadge />}
      {card.importedDone && <ImportedBadge />}
      {notMerged && <NotMergedBadge />}
      {round > 1 && !isFinished && !needsHuman && <Badge>{t("round", { number: round })}</Badge>}
      {workers.length > 0 && (
        <Badge tone="blue" icon={Radio} title={t("card.workers", { names })} className="min-w-0 shrink">
          <span className="truncate">{names}</span>
        </Badge>
      )}
      {blockers.length > 0 && !isFinished && (
        <Badge icon={Lock} title={t("card.waitsFor", { titles })} className="min-w-0 shrink font-normal">
          {blockers.length > 1 && <span className="font-medium">{blockers.length}</span>}
          <span className="truncate">{blockers.length > 1 ? blockers.map(({ key }) => key).join(", ") : titles}</span>
        </Badge>
      )}
      {branch && !isFinished && <Branch short name={branch} className="ml-0.5 flex-1 basis-0 overflow-hidden" />}
    </>
  );
}

export function CriteriaCount({ card }: { card: Card }): ReactNode {
  const { t } = useTranslation("tasks");
  const { criteriaPassed: passed, criteriaTotal: total, criteriaSelfChecked: selfChecked } = card;
  return (
    <span
      title={t("card.criteria", { passed, total, selfChecked })}
      className={cn("inline-flex shrink-0 items-center gap-1 tabular-nums", passed === total && "text-green")}
    >
      <ListChecks className="size-3.5" />
      {passed}/{total}
    </span>
  );
}

export function Hours({ hours }: { hours: number | null }): ReactNode {
  const { t } = useTranslation(["tasks", "shared"]);
  if (hours === null) return null;
  return (
    <span title={t("fields.hours")} className="shrink-0 tabular-nums">
      {t("shared:hours", { hours })}
    </span>
  );
}
