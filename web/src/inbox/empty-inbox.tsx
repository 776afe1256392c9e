import { Link } from "@tanstack/react-router";
import { Check, ChevronRight, CircleCheck, Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useAll, useRead } from "../api/hooks.ts";
import { ProjectMark } from "../shared/project-mark.tsx";
import { TONES } from "../ui/badge.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Empty, Loading } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";

const RECENT_PROJECTS = 3;

/** Until the workspace has work in it, the empty Inbox lists the steps that lead there. */
export function EmptyInbox(): ReactNode {
  const { t } = useTranslation("inbox");
  const projects = useAll("listProjects", {});
  const actors = useRead("listActors", {});
  if (projects.isPending || actors.isPending) return <Loading />;

  const [project] = projects.data ?? [];
  const hasWork = projects.data?.some(({ counts }) => counts.ideas + counts.tasks > 0);
  const steps = [
    { name: "project", to: "/projects/new", isDone: Boolean(project) },
    { name: "agent", to: "/onboarding", isDone: actors.data?.actors.some(({ type }) => type === "agent") },
    { name: "idea", to: project ? `/projects/${project.uuid}/dashboard` : "/projects/new", isDone: hasWork },
  ] as const;
  if (projects.isError || actors.isError || steps.every(({ isDone }) => isDone)) {
    return (
      <Empty icon={CircleCheck} title={t("empty")} hint={t("emptyHint")} className="md:py-28">
        {projects.data?.slice(0, RECENT_PROJECTS).map(({ uuid, name }) => (
          <Link
            key={uuid}
            to="/projects/$projectUuid/dashboard"
            params={{ projectUuid: uuid }}
            className={cn(buttonClass(), "max-w-56 pl-1.5")}
          >
            <ProjectMark name={name} />
            <span className="truncate">{name}</span>
          </Link>
        ))}
      </Empty>
    );
  }

  return (
    <div className="mx-auto max-w-lg">
      <Empty icon={Inbox} title={t("start.title")} hint={t("start.hint")} className="pb-6" />
      <ol className="card divide-y">
        {steps.map(({ name, to, isDone }, index) => (
          <li key={name} className="first:rounded-t-lg last:rounded-b-lg">
            <Link to={to as string} className="flex items-center gap-3 rounded-[inherit] px-4 py-3 hover:bg-subtle">
              <span
                className={cn(
                  "flex size-6 shrink-0 items-center justify-center rounded-full font-semibold text-xs",
                  TONES[isDone ? "green" : "accent"],
                )}
              >
                {isDone ? <Check role="img" aria-label={t("start.done")} className="size-3.5" /> : index + 1}
              </span>
              <span className="min-w-0 flex-1">
                <span className="block font-medium">{t(`start.${name}.title`)}</span>
                <span className="block text-muted">{t(`start.${name}.text`)}</span>
              </span>
              <ChevronRight className="text-muted" />
            </Link>
          </li>
        ))}
      </ol>
    </div>
  );
}
