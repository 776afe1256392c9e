import { useAll } from "../api/hooks.ts";

/** Each attempt's last report, by the attempt's number. Undefined while that loads, and without a task. */
export function useLastReports(taskUuid: string | null): Map<number | null, string> | undefined {
  const { data } = useAll("listComments", taskUuid ? { targetType: "task", targetUuid: taskUuid } : null);
  const reports = data?.filter(({ kind, attempt }) => kind !== "comment" && attempt !== null);
  return reports && new Map(reports.reverse().map(({ attempt, content }) => [attempt, content]));
}
