import { useRead } from "../api/hooks.ts";

/** Each attempt's last report, by the attempt's number. Undefined while that loads, and without a task. */
export function useLastReports(taskUuid: string | null): Map<number | null, string> | undefined {
  const { data } = useRead(
    "listComments",
    taskUuid ? { targetType: "task", targetUuid: taskUuid, pageSize: 100 } : null,
  );
  const reports = data?.rows.filter(({ kind, attempt }) => kind !== "comment" && attempt !== null);
  return reports && new Map(reports.reverse().map(({ attempt, content }) => [attempt, content]));
}
