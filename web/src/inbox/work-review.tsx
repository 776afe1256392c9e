import { queryOptions, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { queryClient } from "../api/cache.ts";
import { readOptions } from "../api/hooks.ts";
import type { TaskReviewProps } from "../tasks/review.tsx";
import { Loaded } from "../ui/states.tsx";

/** Loaded as a query, because Suspense holds what it shows for 300 ms after a fallback, and this is the usual item. */
const reviewCode = queryOptions({
  queryKey: ["reviewCode"],
  queryFn: async () => (await import("../tasks/review.tsx")).TaskReview,
});

export function prefetchReview(taskUuid: string): void {
  queryClient.prefetchQuery(reviewCode);
  queryClient.prefetchQuery(readOptions("getTask", { taskUuid }));
  queryClient.prefetchQuery(readOptions("getTaskHistory", { taskUuid }));
  queryClient.prefetchQuery(readOptions("getTaskProgress", { taskUuid }));
}

/** The review of a task, whose code the Inbox's other items do without. */
export function WorkReview(props: TaskReviewProps): ReactNode {
  return <Loaded query={useQuery(reviewCode)}>{(TaskReview) => <TaskReview {...props} />}</Loaded>;
}
