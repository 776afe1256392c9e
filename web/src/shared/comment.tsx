import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Row } from "../api/types.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { reveal } from "../ui/reveal.ts";
import { cn } from "../ui/style.ts";
import { Time } from "../ui/time.tsx";
import { VerdictBadge } from "./badges.tsx";
import { commentHref } from "./comment-address.ts";
import { FoldedMarkdown } from "./markdown.tsx";
import { VerdictNotes } from "./verdicts.tsx";

interface CommentProps {
  comment: Row<"listComments">;
  /** The address names it, so it is marked, unfolded and scrolled to. */
  isLinked?: boolean;
}

function revealOnMount(item: HTMLElement | null): void {
  if (item) reveal(item);
}

/** One item of a list of comments. */
export function Comment({ comment, isLinked }: CommentProps): ReactNode {
  const { t } = useTranslation(["shared", "ui"]);
  const { author, authorOwner, importedAuthor, kind, attempt, verdict, round } = comment;
  const writer = importedAuthor ? { type: "user" as const, name: importedAuthor } : author;
  const role = authorOwner ? t("comments.agentOf", { owner: authorOwner.name }) : t(`ui:${author.type}`);
  const marks = [
    attempt && t("comments.attempt", { number: attempt }),
    round && t(comment.targetType === "proposal" ? "comments.submission" : "comments.round", { number: round }),
  ];
  const href = commentHref(comment.targetType, comment.targetUuid, comment.projectUuid, comment.uuid);
  return (
    <li
      ref={isLinked ? revealOnMount : undefined}
      aria-current={isLinked ? "location" : undefined}
      className={cn(
        "flex gap-2.5",
        isLinked && "-m-2 scroll-mt-4 rounded-lg bg-amber-soft/50 p-2 outline-none ring-1 ring-amber/50",
      )}
    >
      <Avatar actor={writer} className="size-6" />
      <div className="min-w-0 flex-1">
        <div className="mb-0.5 flex min-h-6 flex-wrap items-center gap-x-2 text-muted text-xs">
          <span className="max-w-full truncate font-medium text-fg text-sm">{writer.name}</span>
          <span className="max-w-full truncate">
            {importedAuthor ? t("comments.importedBy", { name: author.name }) : role}
          </span>
          {kind === "report" && <Badge tone="blue">{t("comments.report")}</Badge>}
          {kind === "late_report" && (
            <Badge tone="amber" title={t("comments.lateHint")}>
              {t("comments.late_report")}
            </Badge>
          )}
          {verdict && <VerdictBadge verdict={verdict} />}
          {marks.map((mark) => mark && <span key={mark}>{mark}</span>)}
          <span className="ml-auto flex items-center gap-1">
            <Time value={comment.createdAt} />
            <CopyButton icon={Link2} label={t("comments.copyLink")} text={location.origin + href} className="size-6" />
          </span>
        </div>
        {verdict ? <VerdictNotes content={comment.content} /> : <FoldedMarkdown>{comment.content}</FoldedMarkdown>}
      </div>
    </li>
  );
}
