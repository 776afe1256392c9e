import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { TASK_STATUSES, type TaskStatus } from "../../../src/contract/vocabulary.ts";
import { ActivityList } from "../activity/activity-list.tsx";
import { useRead } from "../api/hooks.ts";
import { useProjectUuid } from "../shell/project.ts";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { useWords } from "./words.ts";

const PAGE_OF_TOTAL = [
  ["ideas", "dashboard"],
  ["proposals", "proposals"],
  ["documents", "documents"],
  ["tasks", "tasks"],
] as const;

const FILLS: Record<TaskStatus, string> = {
  open: "bg-line-strong",
  assigned: "bg-muted",
  in_progress: "bg-blue",
  to_verify: "bg-amber",
  done: "bg-green",
  closed: "bg-violet",
};

export function Stats(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const stats = useRead("getProjectStats", { projectUuid });
  const activity = useRead("listActivity", { projectUuid, pageSize: 12 });
  return (
    <Loaded query={stats}>
      {(totals) => (
        <div className="flex flex-col gap-6">
          <div className="grid grid-cols-2 gap-3 md:grid-cols-4">
            {PAGE_OF_TOTAL.map(([total, page]) => (
              <Link
                key={total}
                to={`/projects/$projectUuid/${page}`}
                params={{ projectUuid }}
                className="card px-4 py-3 hover:border-line-strong"
              >
                <span className="block text-muted">{t(`stats.${total}`)}</span>
                <span className="block font-semibold text-2xl tabular-nums">{totals[total]}</span>
              </Link>
            ))}
          </div>
          <Section title={t("stats.pipeline")}>
            {totals.tasks > 0 ? (
              <Pipeline counts={totals.tasksByStatus} />
            ) : (
              <p className="text-muted">{t("stats.noTasks")}</p>
            )}
          </Section>
          <Section
            title={t("stats.activity")}
            actions={
              <Link to="/projects/$projectUuid/activity" params={{ projectUuid }} className="link">
                {t("stats.allActivity")}
              </Link>
            }
          >
            <Loaded query={activity}>{({ rows }) => <ActivityList activities={rows} />}</Loaded>
          </Section>
        </div>
      )}
    </Loaded>
  );
}

function Pipeline({ counts }: { counts: Record<TaskStatus, number> }): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <>
      <div aria-hidden className="flex h-2.5 gap-0.5 overflow-hidden rounded-full">
        {TASK_STATUSES.filter((status) => counts[status] > 0).map((status) => (
          <span key={status} style={{ flexGrow: counts[status] }} className={cn("min-w-1", FILLS[status])} />
        ))}
      </div>
      <ul className="mt-3 flex flex-wrap gap-x-5 gap-y-1">
        {TASK_STATUSES.map((status) => (
          <li key={status} className="flex items-center gap-1.5 text-muted">
            <span className={cn("size-2 rounded-full", FILLS[status])} />
            {t(`taskStatus.${status}`)} <span className="font-medium text-fg tabular-nums">{counts[status]}</span>
          </li>
        ))}
      </ul>
    </>
  );
}
