import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { AttemptOutcome } from "../../../src/contract/vocabulary.ts";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Section } from "../ui/page.tsx";
import { Time } from "../ui/time.tsx";
import type { Attempt, Task } from "./types.ts";
import { useLastReports } from "./use-last-reports.ts";

const TONES: Record<AttemptOutcome | "open", Tone> = {
  open: "blue",
  submitted: "green",
  released: "amber",
  handed_over: "gray",
  lapsed: "red",
  closed: "gray",
};

export function LeaseEnd({ at }: { at: string }): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <span className="text-muted text-xs">
      {t("history.leaseEnds")} <Time value={at} />
    </span>
  );
}

export function AttemptsSection({ task, attempts }: { task: Task; attempts: Attempt[] }): ReactNode {
  const { t } = useTranslation("tasks");
  const reports = useLastReports(task.uuid);
  return (
    <Section title={t("history.attempts")}>
      {attempts.length === 0 && <p className="text-muted">{t("history.noAttempts")}</p>}
      <ol className="divide-y rounded-lg border empty:hidden">
        {attempts.toReversed().map(({ number, agent, sessionName, outcome, startedAt, endedAt }) => {
          const report = reports?.get(number);
          return (
            <li key={number} className="flex flex-col gap-1.5 px-3 py-2.5">
              <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
                <span className="font-medium">{t("history.attempt", { number })}</span>
                <Badge tone={TONES[outcome ?? "open"]}>{t(`history.attemptOutcome.${outcome ?? "open"}`)}</Badge>
                {agent && <ActorName actor={agent} />}
                {sessionName && <span className="min-w-0 text-muted">/ {sessionName}</span>}
                <span className="ml-auto">
                  {task.attempt?.number === number ? (
                    <LeaseEnd at={task.attempt.leaseEndsAt} />
                  ) : (
                    <Time value={endedAt ?? startedAt} className="text-muted text-xs" />
                  )}
                </span>
              </div>
              {report ? (
                <FoldedMarkdown height={120}>{report}</FoldedMarkdown>
              ) : (
                reports && outcome && <p className="text-muted">{t("history.noReport")}</p>
              )}
            </li>
          );
        })}
      </ol>
    </Section>
  );
}
