import { useNavigate } from "@tanstack/react-router";
import { FolderKanban, Inbox, type LucideIcon, Plus, Rocket, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { commentHref } from "../shared/comment-address.ts";
import { entityPath } from "../shared/links.tsx";
import { ProjectMark } from "../shared/project-mark.tsx";
import { useThemeChoices } from "../shared/theme-choices.ts";
import { PROJECT_PAGES } from "../shell/project.ts";
import { chooseTheme, useTheme } from "../ui/theme.ts";
import type { Found } from "./use-results.ts";
import { useWords } from "./words.ts";

/** One row of the palette. */
export interface Command {
  id: string;
  content: ReactNode;
  run(): void;
}

export const CREATABLE = ["idea", "task"] as const;

export interface Creation {
  kind: (typeof CREATABLE)[number];
  title: string;
}

interface Page {
  path: string;
  name: string;
  icon: LucideIcon;
}

export function labelled(Icon: LucideIcon, label: string): ReactNode {
  return (
    <>
      <Icon className="text-muted" />
      <span className="truncate">{label}</span>
    </>
  );
}

export function projectLabel(name: string): ReactNode {
  return (
    <>
      <ProjectMark name={name} className="size-4 text-[10px]" />
      <span className="truncate">{name}</span>
    </>
  );
}

export function pathOf({
  entityType,
  uuid,
  projectUuid,
  commentUuid,
}: Pick<Found, "entityType" | "uuid" | "projectUuid"> & { commentUuid?: string }): string {
  if (entityType === "project") return `/projects/${uuid}/dashboard`;
  if (entityType === "project_group") return `/project-groups/${uuid}`;
  return commentHref(entityType, uuid, projectUuid as string, commentUuid);
}

export function useDestinations(projectUuid: string | undefined): Page[] {
  const t = useWords();
  const { t: named } = useTranslation("shell");
  return [
    ...(projectUuid ? PROJECT_PAGES : []).map(([page, icon]) => ({
      path: `/projects/${projectUuid}/${page}`,
      name: named(`pages.${page}`),
      icon,
    })),
    { path: "/inbox", name: named("inbox"), icon: Inbox },
    { path: "/projects", name: named("projects"), icon: FolderKanban },
    { path: "/projects/new", name: t("newProject"), icon: Plus },
    { path: "/settings", name: named("settings"), icon: Settings },
    { path: "/onboarding", name: t("setupGuide"), icon: Rocket },
  ];
}

/** One command for each theme but the present one. */
export function useThemeCommands(onDone: () => void): (Command & { name: string })[] {
  const t = useWords();
  const present = useTheme();
  return useThemeChoices()
    .filter(({ value }) => value !== present)
    .map(({ value, label, icon }) => {
      const name = t("setTheme", { name: label });
      function run(): void {
        chooseTheme(value);
        onDone();
      }
      return { id: `theme ${value}`, name, content: labelled(icon, name), run };
    });
}

/** Opens the form that the project's own pages use, with the title filled in. */
export function useCreate(): (creation: Creation, projectUuid: string) => Promise<void> {
  const navigate = useNavigate();
  return async ({ kind, title }, projectUuid) => {
    if (kind === "idea") return (await import("../ideas/new-idea.tsx")).newIdea(projectUuid, title);
    const { newTask } = await import("../tasks/task-form.tsx");
    newTask(projectUuid, (uuid) => navigate({ href: entityPath("task", uuid, projectUuid) }), title);
  };
}
