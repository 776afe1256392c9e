import { type Query, QueryClient } from "@tanstack/react-query";
import { hasCode } from "./client.ts";

/** Each key starts with an operation's name and its input. The event stream, not a clock, makes an entry stale. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      // A server on this machine answers while the browser is offline.
      networkMode: "always",
      retry: (failures, error) => failures < 2 && hasCode(error, "UNREACHABLE", "DATABASE_ERROR"),
    },
    mutations: { networkMode: "always" },
  },
});

// A key's use and a session's silence leave no event behind.
for (const name of ["listAgents", "listAgentSessions"])
  queryClient.setQueryDefaults([name], { staleTime: 0, refetchInterval: 30_000 });

// Nor does a worker that falls quiet.
queryClient.setQueryDefaults(["listDesks"], { staleTime: 0, refetchInterval: 5000 });

const queued = new WeakMap<Query, Promise<void>>();

/** What `invalidateQueries` does, without its search of the whole cache for each key. A failure shows in the read's state. */
async function refetch(query: Query): Promise<void> {
  query.invalidate();
  if (query.isActive()) await query.fetch().catch(() => {});
}

/**
 * A request under way may have read the old state, yet cancelling it would starve a page under steady changes.
 * So it finishes, and one more follows it, however many changes came meanwhile.
 */
function refreshQuery(query: Query): Promise<void> {
  if (query.state.fetchStatus !== "fetching") return refetch(query);
  const next =
    queued.get(query) ??
    Promise.allSettled([query.promise]).then(() => {
      queued.delete(query);
      return refetch(query);
    });
  queued.set(query, next);
  return next;
}

/** Refetches the matching reads that are on screen, and marks the others stale. */
export async function refresh(matches?: (query: Query) => boolean): Promise<void> {
  await Promise.all(queryClient.getQueryCache().findAll({ predicate: matches }).map(refreshQuery));
}
