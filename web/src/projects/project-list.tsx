import { Link, useNavigate } from "@tanstack/react-router";
import { FolderInput, Plus, SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import type { Row } from "../api/types.ts";
import { ProjectMark } from "../shared/project-mark.tsx";
import { RecordKey } from "../shared/record-key.tsx";
import { withClosed } from "../shared/with-closed.ts";
import { buttonClass } from "../ui/button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Progress } from "../ui/progress.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { cn } from "../ui/style.ts";
import { MoveProjectDialog } from "./group-dialogs.tsx";
import { useWords } from "./words.ts";

export type Layout = "list" | "grid";
type Project = Row<"listProjects">;

export function NewProjectLink({ groupUuid, quiet }: { groupUuid?: string; quiet?: boolean }): ReactNode {
  const t = useWords();
  return (
    <Link
      to="/projects/new"
      search={{ group: groupUuid }}
      className={buttonClass(quiet ? { size: "sm" } : { variant: "primary" })}
    >
      <Plus />
      {t("newProject")}
    </Link>
  );
}

export function ProjectList({
  projects,
  layout,
  groupUuid,
}: {
  projects: Project[];
  layout: Layout;
  groupUuid?: string;
}): ReactNode {
  const t = useWords();
  if (projects.length === 0) {
    return (
      <div className="flex flex-wrap items-center justify-between gap-2 rounded-lg border border-dashed px-4 py-2.5 text-muted">
        {t("group.empty")}
        <NewProjectLink groupUuid={groupUuid} quiet />
      </div>
    );
  }
  return (
    <ul className={layout === "grid" ? "grid grid-cols-1 gap-3 sm:grid-cols-2 xl:grid-cols-3" : "card divide-y"}>
      {projects.map((project) => (
        <ProjectItem key={project.uuid} project={project} isCard={layout === "grid"} />
      ))}
    </ul>
  );
}

function ProjectItem({ project, isCard }: { project: Project; isCard: boolean }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { name, counts } = project;
  const params = { projectUuid: project.uuid };
  const { tasks: total, completedTasks: done, closedTasks: closed } = counts;
  return (
    <li
      className={cn(
        "relative grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1.5 py-2.5 pr-2 pl-4 hover:bg-subtle/50",
        isCard ? "card gap-y-2.5 pt-3 pb-4" : "lg:grid-cols-[minmax(0,1fr)_16rem_15rem_auto]",
      )}
    >
      <Link
        to="/projects/$projectUuid/dashboard"
        params={params}
        className="flex items-center gap-2.5 font-medium after:absolute after:inset-0"
      >
        <ProjectMark name={name} className="size-6 rounded-md text-xs" />
        <span className="truncate">{name}</span>
        <RecordKey value={project.prefix} />
      </Link>
      <div className={cn("relative", !isCard && "lg:order-last")}>
        <Menu label={t("actions", { name })}>
          <MenuItem icon={FolderInput} onSelect={() => openDialog(<MoveProjectDialog project={project} />)}>
            {t("move.menu")}
          </MenuItem>
          <MenuItem
            icon={SlidersHorizontal}
            onSelect={() => navigate({ to: "/projects/$projectUuid/settings", params })}
          >
            {t("settings.title")}
          </MenuItem>
        </Menu>
      </div>
      <p className={cn("col-span-2 text-muted text-xs", !isCard && "lg:col-span-1")}>
        {(["ideas", "proposals", "documents"] as const)
          .map((kind) => t(`shared:count.${kind}`, { count: counts[kind] }))
          .join(" · ")}
      </p>
      <div
        className={cn(
          "col-span-2 flex items-center gap-3 pr-2 text-muted text-xs tabular-nums",
          !isCard && "lg:col-span-1",
        )}
      >
        <Progress value={done} closed={closed} max={total} label={t("progress", { name })} className="flex-1" />
        <span className="min-w-24 text-right">
          {total > 0 ? withClosed(t("completed", { done, total }), closed) : t("noTasks")}
        </span>
      </div>
    </li>
  );
}
