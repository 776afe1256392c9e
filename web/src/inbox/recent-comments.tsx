import { MessageSquareWarning } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import type { TargetType } from "../../../src/contract/vocabulary.ts";
import { isAboutShipping, useMe, usePages, useRead } from "../api/hooks.ts";
import type { Result, Row } from "../api/types.ts";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Failure } from "../ui/notice.tsx";
import { Scroller } from "../ui/page.tsx";
import { CommentsSeen, Unread } from "../ui/unread.ts";
import type { Item } from "./use-queue.ts";

const Comment = lazy(async () => ({ default: (await import("../shared/comment.tsx")).Comment }));

/** Questions and stopped agents have their discussion in view already, and a project has no comments. */
function targetOf(item: Item): { targetType: TargetType; targetUuid: string } | null {
  const { entityType, entityUuid, conversationUuid } = item;
  if (conversationUuid || entityType === "project" || (entityType === "idea" && !isAboutShipping(item))) return null;
  return { targetType: entityType, targetUuid: entityUuid };
}

/**
 * From when comments bear on the decision. On a task, that is since the round that the person last judged was
 * submitted, or else since work began: a warning often comes just before a submission, or during a send-back.
 */
function startOf(item: Item, history: Result<"getTaskHistory"> | undefined, personUuid: string): number {
  if (isAboutShipping(item)) return 0;
  if (!history || item.kind === "question") return Date.parse(item.since);
  const { rounds, attempts } = history;
  const judged = rounds.findLast(({ verdicts }) => verdicts.some(({ author }) => author?.uuid === personUuid));
  return Date.parse(judged?.submittedAt ?? attempts[0]?.startedAt ?? rounds[0]?.submittedAt ?? item.since);
}

/**
 * Shows what others have said about the item, above it, where it cannot scroll away. A comment that
 * arrives while the item is open holds the decision until the person says that they have read it.
 */
export function WithRecentComments({ item, children }: { item: Item; children: ReactNode }): ReactNode {
  const { t } = useTranslation("inbox");
  const me = useMe();
  const target = targetOf(item);
  const { data, error, hasNextPage, isFetching, fetchNextPage } = usePages("listComments", target);
  const history = useRead("getTaskHistory", target?.targetType === "task" ? { taskUuid: target.targetUuid } : null);
  const [readUpTo, setReadUpTo] = useState<number>();
  const newest = Date.parse(data?.rows[0]?.createdAt ?? "") || 0;
  if (data && readUpTo === undefined) setReadUpTo(newest);

  const start = startOf(item, history.data, me.uuid);
  // A warning may lie behind many progress reports, on a later page of the list.
  const lacksSome = hasNextPage && Date.parse(data?.rows.at(-1)?.createdAt ?? "") > start;
  useEffect(() => {
    if (lacksSome && !isFetching && !error) fetchNextPage();
  }, [lacksSome, isFetching, error, fetchNextPage]);
  const seenCount = data && !lacksSome ? data.total : 0;

  const round = history.data?.rounds.at(-1);
  /** Verdicts, and the worker's reports up to its submission, have their place in the item. */
  const isElsewhere = ({ verdict, kind, content, createdAt }: Row<"listComments">): boolean =>
    Boolean(verdict) ||
    (kind === "report" && (round?.outcome !== null || createdAt < round.submittedAt || content === round.summary));
  const others = (data?.rows ?? []).filter((comment) => comment.author.uuid !== me.uuid && !isElsewhere(comment));
  const after = (time: number): Row<"listComments">[] => others.filter(({ createdAt }) => Date.parse(createdAt) > time);
  const arrived = after(readUpTo ?? newest);
  const recent = after(Math.min(start, readUpTo ?? start));

  const notice = recent.length > 0 && (
    <section aria-label={t("comments.label")} className="shrink-0 border-amber border-b bg-amber-soft">
      <div className="flex min-h-9 items-center gap-2 px-4 py-1.5 font-medium text-amber md:px-6">
        <MessageSquareWarning />
        <p role={arrived.length > 0 ? "alert" : undefined} className="flex-1">
          {arrived.length > 0
            ? t("comments.arrived", { count: arrived.length })
            : t(isAboutShipping(item) ? "comments.onIdea" : "comments.recent", { count: recent.length })}
        </p>
        {arrived.length > 0 && (
          <Unread value={undefined}>
            <KeyedButton size="sm" keys="n" onPress={() => setReadUpTo(newest)}>
              {t("comments.read")}
            </KeyedButton>
          </Unread>
        )}
      </div>
      <Scroller key={recent[0]?.uuid} className="max-h-[25dvh] px-4 pb-2.5 md:px-6">
        <ol className="flex flex-col gap-3">
          <Suspense>
            {recent.map((comment) => (
              <Comment key={comment.uuid} comment={comment} />
            ))}
          </Suspense>
        </ol>
      </Scroller>
    </section>
  );
  return (
    <>
      {(!data || lacksSome) && <Failure error={error} className="rounded-none" />}
      {notice}
      <Unread value={arrived.length > 0 ? { reason: t("comments.readFirst"), notice } : undefined}>
        <CommentsSeen value={target ? seenCount : undefined}>{children}</CommentsSeen>
      </Unread>
    </>
  );
}
