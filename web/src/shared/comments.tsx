import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { TargetType } from "../../../src/contract/vocabulary.ts";
import { usePages, write } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { Editor } from "../editor/editor.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Form, SubmitButton } from "../ui/form.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { Loaded } from "../ui/states.tsx";
import { useDraft } from "../ui/stored-state.ts";
import { Time } from "../ui/time.tsx";
import { VerdictBadge } from "./badges.tsx";
import { FoldedMarkdown } from "./markdown.tsx";
import { VerdictNotes } from "./verdicts.tsx";

interface Target {
  targetType: TargetType;
  targetUuid: string;
}

/** The composer, and below it the comments, newest first. */
export function Comments({ targetType, targetUuid }: Target): ReactNode {
  const { t } = useTranslation("shared");
  const comments = usePages("listComments", { targetType, targetUuid });
  return (
    <div className="flex flex-col gap-4">
      <Composer key={targetUuid} targetType={targetType} targetUuid={targetUuid} />
      <Loaded query={comments}>
        {({ rows }) =>
          rows.length === 0 ? (
            <p className="text-muted">{t("comments.empty")}</p>
          ) : (
            <ol aria-label={t("comments.title")} className="flex flex-col gap-5">
              {rows.map((comment) => (
                <Comment key={comment.uuid} comment={comment} />
              ))}
            </ol>
          )
        }
      </Loaded>
      <LoadMore query={comments} />
    </div>
  );
}

function Composer(target: Target): ReactNode {
  const { t } = useTranslation("shared");
  const [content, setContent, clear] = useDraft(`comment.${target.targetUuid}`, "");
  const isBlank = content.trim() === "";
  return (
    <Form
      className="gap-2"
      blocked={isBlank && t("comments.blank")}
      onSubmit={() => write("addComment", { ...target, content }, clear)}
      footer={
        <SubmitButton variant="secondary" size="sm" keys="mod+enter">
          {t("comments.send")}
        </SubmitButton>
      }
    >
      <Editor
        entity={{ entityType: target.targetType, entityUuid: target.targetUuid }}
        aria-label={t("comments.label")}
        placeholder={t("comments.placeholder")}
        value={content}
        onChange={(event) => setContent(event.target.value)}
        className="min-h-16"
      />
    </Form>
  );
}

function Comment({ comment }: { comment: Row<"listComments"> }): ReactNode {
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
