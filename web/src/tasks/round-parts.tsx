import { GitCommitHorizontal, GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useMe, useRead } from "../api/hooks.ts";
import { DiffView } from "../review/diff-view.tsx";
import { roundOf } from "../review/pending.ts";
import { ExternalLink } from "../shared/links.tsx";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { Loaded } from "../ui/states.tsx";
import type { Round } from "./types.ts";
import { useLastReports } from "./use-last-reports.ts";

const FULL_HASH = /^[0-9a-f]{40,}$/i;

export interface RoundProps {
  taskUuid: string;
  round: Round;
}

export function Commit({ commit }: { commit: string }): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <span title={t("review.commit", { commit })} className="inline-flex min-w-0 items-center gap-1">
      <GitCommitHorizontal className="text-muted" />
      <code className="truncate text-xs">{FULL_HASH.test(commit) ? commit.slice(0, 10) : commit}</code>
    </span>
  );
}

export function ChangeLinks({ round: { commit, prUrl } }: { round: Round }): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <>
      {commit && <Commit commit={commit} />}
      {prUrl && (
        <ExternalLink href={prUrl} className="link inline-flex items-center gap-1">
          <GitPullRequest />
          {t("review.pullRequest")}
        </ExternalLink>
      )}
    </>
  );
}

/** A worker that submitted with no summary is quoted by its last report. */
export function RoundReport({ taskUuid, round }: RoundProps): ReactNode {
  const { t } = useTranslation("tasks");
  const reports = useLastReports(round.summary ? null : taskUuid);
  const report = round.summary || reports?.get(round.attempt);
  if (!report) return reports && <p className="text-muted">{t("review.noReport")}</p>;
  return <FoldedMarkdown>{report}</FoldedMarkdown>;
}

function wasJudgedBy(uuid: string, { verdicts, verifiedBy, endedBy, outcome }: Round): boolean {
  const decidedBy = outcome === "reopened" || outcome === "verified" ? endedBy : null;
  return [decidedBy, verifiedBy, ...verdicts.map(({ author }) => author)].some((judge) => judge?.uuid === uuid);
}

export function RoundDiff({ taskUuid, round }: RoundProps): ReactNode {
  const query = useRead("getRoundDiff", { taskUuid, round: round.number });
  const me = useMe();
  const judged = useRead("getTaskHistory", { taskUuid }).data?.rounds.findLast(
    (earlier) => earlier.number < round.number && wasJudgedBy(me.uuid, earlier),
  );
  return (
    <Loaded query={query}>
      {({ diff }) => (
        <DiffView
          key={round.number}
          diff={diff ?? ""}
          reviewed={roundOf(taskUuid, round.number)}
          takesComments={round.outcome === null}
          lastJudged={judged?.hasDiff ? judged.number : undefined}
        />
      )}
    </Loaded>
  );
}
