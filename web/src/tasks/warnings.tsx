import { lazy, type ReactNode, Suspense } from "react";
import { useTranslation } from "react-i18next";
import { VerdictNotes } from "../shared/verdicts.tsx";
import { Notice } from "../ui/notice.tsx";
import type { History, Task } from "./types.ts";

const GoalChanges = lazy(() => import("./goal-changes.tsx"));

/** What a person must know before trusting a task: a FAIL that no new change answers, and a goal that has moved. */
export function Warnings({ task, history }: { task: Task; history: History }): ReactNode {
  const { t } = useTranslation("tasks");
  const { carriedFailures, changes } = history;
  return (
    <>
      {task.status === "to_verify" &&
        carriedFailures.map(({ uuid, round, author, content }) => (
          <Notice key={uuid ?? round} tone="red">
            <p className="font-medium">{t("review.carried", { name: author.name, number: round })}</p>
            <div className="text-fg">
              <VerdictNotes content={content} />
            </div>
          </Notice>
        ))}
      <Suspense>{changes.length > 0 && <GoalChanges task={task} changes={changes} />}</Suspense>
    </>
  );
}
