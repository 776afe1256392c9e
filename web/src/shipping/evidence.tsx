import { ChevronRight, FileDiff, ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { NotMergedBadge } from "../delivery/badges.tsx";
import { ChecksSection } from "../delivery/checks.tsx";
import { useWords as useDeliveryWords } from "../delivery/words.ts";
import { DiffView } from "../review/diff-view.tsx";
import { commitOf } from "../review/pending.ts";
import { VerdictBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { Verdicts } from "../shared/verdicts.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Fold } from "../ui/fold.tsx";
import { Notice } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";
import { Spent } from "../workspace/usage.tsx";
import type { Shipment } from "./shippable.ts";
import { baseName, useWords } from "./words.ts";

interface EvidenceProps {
  shipment: Shipment;
  projectUuid: string;
}

function ListNotice({ tone, title, lines }: { tone: "red" | "amber"; title: string; lines: string[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <Notice tone={tone}>
      <p className="font-medium">{title}</p>
      <Fold height={120}>
        <ul className="list-disc pl-4 text-fg">
          {lines.map((line, index) => (
            <li key={index}>{line}</li>
          ))}
        </ul>
      </Fold>
    </Notice>
  );
}

/** What a person would not expect of a finished branch, and so must see before they ship it. */
export function Surprises({ shipment }: { shipment: Shipment }): ReactNode {
  const t = useWords();
  const ofDelivery = useDeliveryWords();
  const { trial, brings, tasks, closedTasks } = shipment;
  const weakenings = tasks.flatMap(({ guarded }) => guarded);
  const base = baseName(shipment);
  const titlesOf = (some: { title: string }[]): string[] => some.map(({ title }) => title);
  return (
    <>
      <ListNotice tone="red" title={t("trial.conflicts", { base })} lines={trial?.conflicts ?? []} />
      {trial?.fault && <Notice tone="red">{t(`trial.fault.${trial.fault}`, { base })}</Notice>}
      <ListNotice
        tone="red"
        title={t("surprise.weakened")}
        lines={weakenings.map(({ kind, names }) => ofDelivery(`round.weakening.${kind}`, { names }))}
      />
      <ListNotice
        tone="red"
        title={t("surprise.overridden")}
        lines={titlesOf(tasks.filter(({ checksOverridden }) => checksOverridden))}
      />
      <ListNotice
        tone="amber"
        title={t("surprise.notMerged")}
        lines={titlesOf(tasks.filter(({ mergedCommit }) => !mergedCommit))}
      />
      <ListNotice
        tone="amber"
        title={t("surprise.closed")}
        lines={titlesOf(closedTasks.filter(({ isMerged }) => isMerged))}
      />
      <ListNotice
        tone="amber"
        title={t("surprise.brings")}
        lines={brings.map(({ title, ideaTitle }) => (ideaTitle ? t("surprise.ofIdea", { title, ideaTitle }) : title))}
      />
      <ListNotice tone="amber" title={t("surprise.otherCommits")} lines={trial?.otherCommits ?? []} />
    </>
  );
}

/** The checks, the review, the tasks and the cost. */
export function Evidence({ shipment, projectUuid }: EvidenceProps): ReactNode {
  const t = useWords();
  const { trial, review, verdict, tasks, closedTasks, cost } = shipment;
  return (
    <>
      {trial?.conflicts.length === 0 && <ChecksSection title={t("trial.checks")} checks={trial.checks} />}
      {!trial && <Notice tone="amber">{t("trial.none")}</Notice>}
      {review && (
        <Section title={t("review.title")}>
          {verdict ? (
            <Verdicts verdicts={[verdict]} />
          ) : review === "not_run" ? (
            <Notice tone="amber">{t("review.not_run")}</Notice>
          ) : (
            <p className="text-muted">{t(`review.${review}`)}</p>
          )}
        </Section>
      )}
      <Section title={t("tasks.title")} actions={<span className="text-muted text-xs">{tasks.length}</span>}>
        <ul className="divide-y rounded-lg border empty:hidden">
          {tasks.map((task) => (
            <TaskItem key={task.uuid} task={task} projectUuid={projectUuid} />
          ))}
        </ul>
      </Section>
      {closedTasks.length > 0 && (
        <Section title={t("tasks.closed")}>
          <ul className="divide-y rounded-lg border">
            {closedTasks.map(({ uuid, key, title }) => (
              <li key={uuid} className="px-3 py-2">
                <EntityLink type="task" uuid={uuid} projectUuid={projectUuid} className="hover:underline">
                  <KeyedTitle recordKey={key} title={title} />
                </EntityLink>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title={t("cost")} actions={<Spent {...cost} />} />
    </>
  );
}

function TaskItem({ task, projectUuid }: { task: Shipment["tasks"][number]; projectUuid: string }): ReactNode {
  const t = useWords();
  const { uuid, key, title, verifiedBy, verdicts, checksOverridden, guarded, mergedCommit, criteria } = task;
  return (
    <li>
      <details className="group/task">
        <summary className="flex items-start gap-2 rounded-lg px-3 py-2 -outline-offset-2">
          <ChevronRight className="mt-0.75 -ml-1 size-3.5 text-muted group-open/task:rotate-90" />
          <span className="flex min-w-0 flex-1 flex-col gap-1">
            <span className="font-medium">
              <KeyedTitle recordKey={key} title={title} />
            </span>
            <span className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs">
              {verifiedBy && (
                <>
                  {t("tasks.verifiedBy")}
                  <ActorName actor={verifiedBy} className="text-fg" />
                </>
              )}
              {verdicts.map(({ verdict }, index) => (
                <VerdictBadge key={index} verdict={verdict} />
              ))}
              {verdicts.length === 0 && <Badge>{t("tasks.noVerdict")}</Badge>}
              {checksOverridden && <Badge tone="red">{t("tasks.overridden")}</Badge>}
              {guarded.length > 0 && (
                <Badge tone="red" icon={ShieldAlert}>
                  {t("tasks.weakened")}
                </Badge>
              )}
              {!mergedCommit && <NotMergedBadge />}
            </span>
          </span>
        </summary>
        <div className="flex flex-col items-start gap-2 pr-3 pb-2.5 pl-7.5 *:max-w-full">
          <ul className="list-disc pl-4 empty:hidden">
            {criteria.map(({ description, status }, index) => (
              <li key={index}>
                {description} {status !== "passed" && <Badge tone="amber">{t("tasks.unmet")}</Badge>}
              </li>
            ))}
          </ul>
          <Verdicts verdicts={verdicts} />
          <EntityLink type="task" uuid={uuid} projectUuid={projectUuid} className="link text-xs">
            {t("tasks.open")}
          </EntityLink>
        </div>
      </details>
    </li>
  );
}

export function Changes({ shipment, entityUuid }: { shipment: Shipment; entityUuid: string }): ReactNode {
  const { diff, trial, head } = shipment;
  const t = useWords();
  return (
    <Section title={t("changes.title", { base: baseName(shipment) })}>
      {diff ? (
        <DiffView diff={diff} reviewed={commitOf(entityUuid, head ?? "")} takesComments />
      ) : (
        <Empty icon={FileDiff} title={t(trial ? "changes.none" : "changes.unknown")} className="py-8" />
      )}
    </Section>
  );
}

/** The clone whose base a merge moves. */
export function Destination({ shipment }: { shipment: Shipment }): ReactNode {
  const place = shipment.triedIn;
  const t = useWords();
  return place && <p className="text-muted text-xs">{t("destination", { base: baseName(shipment), place })}</p>;
}
