import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import type { Layout, Structure } from "./layout.ts";

/** Apart from the server's reads, which every write refetches. */
const layouts = new QueryClient({
  defaultOptions: { queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 30_000, networkMode: "always", retry: 0 } },
});

function layOutInWorker(structure: Structure, signal: AbortSignal): Promise<Layout> {
  const worker = new Worker(new URL("./layout-worker.ts", import.meta.url), { type: "module" });
  signal.addEventListener("abort", () => worker.terminate());
  return new Promise<Layout>((resolve, reject) => {
    worker.addEventListener("message", ({ data }) => resolve(data));
    worker.addEventListener("error", () => reject(new Error(t("graph:layoutFailed"))));
    worker.postMessage(structure);
  }).finally(() => worker.terminate());
}

/** Runs off the page's thread, and again only when a node or an edge comes or goes. */
export function useLayout(structure: Structure): UseQueryResult<Layout> {
  return useQuery(
    {
      queryKey: [JSON.stringify(structure)],
      queryFn: ({ signal }) => layOutInWorker(structure, signal),
      placeholderData: keepPreviousData,
    },
    layouts,
  );
}
