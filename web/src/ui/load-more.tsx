import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { useInView } from "react-intersection-observer";
import { Button } from "./button.tsx";

/** Goes at the end of a `usePages` list, and fetches the next page as it scrolls into view. */
export function LoadMore({ query }: { query: UseInfiniteQueryResult<unknown> }): ReactNode {
  // A new marker for each page, so that the last one's position never asks for another.
  const { rows } = (query.data ?? {}) as { rows?: unknown[] };
  return query.hasNextPage && <Marker key={rows?.length} query={query} />;
}

function Marker({ query }: { query: UseInfiniteQueryResult<unknown> }): ReactNode {
  const { t } = useTranslation();
  const { ref, inView } = useInView({ scrollMargin: "300px" });
  const { fetchNextPage, isFetchingNextPage, isFetching, isError } = query;

  useEffect(() => {
    if (inView && !isFetching && !isError) fetchNextPage({ cancelRefetch: false });
  }, [inView, isFetching, isError, fetchNextPage]);

  return (
    <div ref={ref} className="flex justify-center py-2">
      <Button
        variant="ghost"
        size="sm"
        pending={isFetchingNextPage}
        onClick={() => fetchNextPage({ cancelRefetch: false })}
      >
        {t(isError ? "retry" : "loadMore")}
      </Button>
    </div>
  );
}
