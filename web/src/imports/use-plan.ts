import { QueryClient, skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { t } from "i18next";
import type { ImportPlan } from "../../../src/backlogs/plan.ts";
import { call } from "../api/client.ts";
import type { PlanMessage, PlanRequest } from "./plan.worker.ts";
import { remarkText } from "./remark-text.ts";

/** Apart from the server's reads, which every write refetches. A plan is made once, and forgotten with its preview. */
const plans = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: 0,
      networkMode: "always",
      retry: 0,
      structuralSharing: false,
      refetchOnWindowFocus: false,
    },
  },
});

function planInWorker(request: PlanRequest, signal: AbortSignal): Promise<ImportPlan> {
  const worker = new Worker(new URL("./plan.worker.ts", import.meta.url), { type: "module" });
  signal.addEventListener("abort", () => worker.terminate());
  return new Promise<ImportPlan>((resolve, reject) => {
    worker.addEventListener("message", ({ data, ports }: MessageEvent<PlanMessage>) => {
      if ("list" in data) call("listImportedItems", data.list).then((page) => ports[0]?.postMessage(page), reject);
      else if ("plan" in data) resolve(data.plan);
      else if ("refusal" in data) reject(new Error(remarkText(data.refusal)));
      else reject(new Error(t("imports:unreadable"), { cause: data.failure }));
    });
    worker.addEventListener("error", () => reject(new Error(t("pageFault"))));
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}

/** `serial` tells one choice of files from the next, also of the same name. */
export function usePlan(request: PlanRequest | undefined, serial: string): UseQueryResult<ImportPlan> {
  return useQuery(
    { queryKey: [serial, request?.kind], queryFn: request ? ({ signal }) => planInWorker(request, signal) : skipToken },
    plans,
  );
}
