import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { MorningReport } from "../../../src/contract/morning.ts";
import { queryClient } from "../api/cache.ts";
import { readOptions } from "../api/hooks.ts";

const PACE_MS = 3000;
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
    const readIfStale = (): unknown => document.hidden || queryClient.prefetchQuery(options);
    const timer = setInterval(readIfStale, PACE_MS);
    queryClient.prefetchQuery(options);
    return () => clearInterval(timer);
  }, [since]);
  return query;
}
