import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { usePages } from "../api/hooks.ts";
import { LoadMore } from "../ui/load-more.tsx";
import { Loaded } from "../ui/states.tsx";
import { Comment } from "./comment.tsx";
import { useLinkedComment } from "./comment-address.ts";
import { type CommentTarget, Composer } from "./comment-composer.tsx";

/** The composer, and below it the comments, newest first. */
export function Comments({ targetType, targetUuid }: CommentTarget): ReactNode {
  const { t } = useTranslation("shared");
  const comments = usePages("listComments", { targetType, targetUuid });
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = comments;

  const linked = useLinkedComment();
  const isFurtherDown = linked !== undefined && hasNextPage && !data?.rows.some(({ uuid }) => uuid === linked);
  useEffect(() => {
    if (isFurtherDown && !isFetching && !isError) fetchNextPage();
  }, [isFurtherDown, isFetching, isError, fetchNextPage]);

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
                <Comment key={comment.uuid} comment={comment} isLinked={comment.uuid === linked} />
              ))}
            </ol>
          )
        }
      </Loaded>
      <LoadMore query={comments} />
    </div>
  );
}
