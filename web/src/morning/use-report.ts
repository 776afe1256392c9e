import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { MorningReport } from "../../../src/contract/morning.ts";
import { queryClient } from "../api/cache.ts";
import { readOptions } from "../api/hooks.ts";

const [SHORTEST_REST_MS, LONGEST_REST_MS] = [2000, 10_000];
/** After a read it rests this many times as long as that took, so a large report is read less often. */
const REST_FACTOR = 10;
/** A usage limit ends, and a running job goes on, without any event. */
const OLDEST_MS = 60_000;

/**
 * A large report is too slow a read to repeat after each change of a busy night, or to make each decision in the Inbox
 * wait for. So changes only mark it as stale, and it is read again at its own pace.
 */
export function useReport(since?: string): UseQueryResult<MorningReport> {
  const query = useQuery({
    ...readOptions("getMorningReport", { since }),
    enabled: false,
    placeholderData: keepPreviousData,
  });
  useEffect(() => {
    const options = { ...readOptions("getMorningReport", { since }), staleTime: OLDEST_MS };
    let timer: number | undefined;
    let isShown = true;
    async function readIfStale(): Promise<void> {
      const startedAt = performance.now();
      // The first read does not wait for the tab to come forward.
      if (!document.hidden || timer === undefined) await queryClient.prefetchQuery(options);
      const rest = Math.max(SHORTEST_REST_MS, REST_FACTOR * (performance.now() - startedAt));
      if (isShown) timer = window.setTimeout(readIfStale, Math.min(rest, LONGEST_REST_MS));
    }
    readIfStale();
    return () => {
      isShown = false;
      clearTimeout(timer);
    };
  }, [since]);
  return query;
}
