import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Row } from "../api/types.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Time } from "../ui/time.tsx";
import { VerdictBadge } from "./badges.tsx";
import { FoldedMarkdown } from "./markdown.tsx";
import { VerdictNotes } from "./verdicts.tsx";

/** One item of a list of comments. */
export function Comment({ comment }: { comment: Row<"listComments"> }): ReactNode {
  const { t } = useTranslation(["shared", "ui"]);
  const { author, authorOwner, kind, attempt, verdict, round } = comment;
  const marks = [
    attempt && t("comments.attempt", { number: attempt }),
    round && t(comment.targetType === "proposal" ? "comments.submission" : "comments.round", { number: round }),
  ];
  return (
    <li className="flex gap-2.5">
      <Avatar actor={author} className="size-6" />
      <div className="min-w-0 flex-1">
        <div className="mb-0.5 flex min-h-6 flex-wrap items-center gap-x-2 text-muted text-xs">
          <span className="max-w-full truncate font-medium text-fg text-sm">{author.name}</span>
          <span className="max-w-full truncate">
            {authorOwner ? t("comments.agentOf", { owner: authorOwner.name }) : t(`ui:${author.type}`)}
          </span>
          {kind === "report" && <Badge tone="blue">{t("comments.report")}</Badge>}
          {kind === "late_report" && (
            <Badge tone="amber" title={t("comments.lateHint")}>
              {t("comments.late_report")}
            </Badge>
          )}
          {verdict && <VerdictBadge verdict={verdict} />}
          {marks.map((mark) => mark && <span key={mark}>{mark}</span>)}
          <Time value={comment.createdAt} className="ml-auto" />
        </div>
        {verdict ? <VerdictNotes content={comment.content} /> : <FoldedMarkdown>{comment.content}</FoldedMarkdown>}
      </div>
    </li>
  );
}
