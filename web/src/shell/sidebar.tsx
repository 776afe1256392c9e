import { Link, useNavigate, useParams } from "@tanstack/react-router";
import {
  Bot,
  ChevronsUpDown,
  FolderKanban,
  Inbox,
  LogOut,
  PencilLine,
  Search,
  Settings,
  ShieldAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { send } from "../api/client.ts";
import { showError, useAll, useMe, useRead } from "../api/hooks.ts";
import { Bell } from "../notifications/bell.tsx";
import { openPalette, SEARCH_KEYS } from "../search/launcher.tsx";
import { ProjectMark } from "../shared/project-mark.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { IconButton } from "../ui/button.tsx";
import { draftNames, forgetDrafts } from "../ui/drafts.ts";
import { Kbd } from "../ui/keyboard.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Notice } from "../ui/notice.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { useDraftNames } from "../ui/stored-state.ts";
import { cn } from "../ui/style.ts";
import { WORKSPACE_KEYS } from "../workspace/launcher.tsx";
import { WorkspaceLink } from "../workspace/link.tsx";
import { Logo } from "./logo.tsx";
import { PROJECT_PAGES } from "./project.ts";

const ITEM =
  "flex h-9 items-center gap-2 rounded-md px-2 font-medium text-muted hover:bg-subtle hover:text-fg aria-[current=page]:bg-line/70 aria-[current=page]:text-fg md:h-7.5";

async function signOut(): Promise<void> {
  await send("POST", "/auth/logout");
  forgetDrafts();
  location.assign("/login");
}

async function signOutAskingFirst(): Promise<void> {
  if (draftNames().length === 0) return signOut();
  const { SignOutDialog } = await import("../forms/unsent.tsx");
  openDialog(<SignOutDialog onSignOut={signOut} />);
}

export function Sidebar(): ReactNode {
  const { t } = useTranslation("shell");
  const me = useMe();
  const { projectUuid } = useParams({ strict: false });
  return (
    <div className="flex h-full flex-col gap-2 overflow-y-auto px-2.5 pb-2.5">
      <div className="flex h-12 shrink-0 items-center gap-2 pl-1.5">
        <Logo className="size-5.5" />
        <span className="truncate font-semibold text-base">{me.workspaceName}</span>
        <Bell className="mr-1.5 ml-auto max-md:hidden" />
      </div>
      <nav aria-label={t("navigation")} className="flex flex-1 flex-col gap-0.5">
        <button type="button" aria-haspopup="dialog" onClick={openPalette} className={`${ITEM} max-md:hidden`}>
          <Search />
          {t("search")}
          <Kbd keys={SEARCH_KEYS} className="ml-auto" />
        </button>
        <InboxLink />
        <Link to="/projects" activeOptions={{ exact: true }} className={ITEM}>
          <FolderKanban />
          {t("projects")}
        </Link>
        <Link to="/settings" className={ITEM}>
          <Settings />
          {t("settings")}
        </Link>
        {projectUuid && <ProjectPages projectUuid={projectUuid} />}
      </nav>
      <UnsentButton />
      {me.hasBuiltInPassword && (
        <Notice tone="amber" icon={ShieldAlert} className="px-2 text-xs [&>svg]:mt-0">
          <p className="font-semibold">{t("builtInPassword.title")}</p>
          <p className="mt-0.5">{t("builtInPassword.text")}</p>
        </Notice>
      )}
      <div className="flex items-center justify-between gap-2 pl-1.5">
        <ActorName actor={me} className="font-medium" />
        <IconButton icon={LogOut} label={t("signOut")} onClick={() => signOutAskingFirst().catch(showError)} />
      </div>
    </div>
  );
}

function UnsentButton(): ReactNode {
  const { t } = useTranslation();
  const { length } = useDraftNames();
  async function open(): Promise<void> {
    const { UnsentDialog } = await import("../forms/unsent.tsx");
    openDialog(<UnsentDialog />);
  }
  return (
    length > 0 && (
      <button
        type="button"
        aria-haspopup="dialog"
        onClick={() => open().catch(showError)}
        className={cn(ITEM, "shrink-0")}
      >
        <PencilLine />
        <span className="flex-1 text-left">{t("draft.unsent")}</span>
        <Badge className="tabular-nums">{length}</Badge>
      </button>
    )
  );
}

export function InboxLink(): ReactNode {
  const { t } = useTranslation("shell");
  const { data } = useRead("getInbox", { pageSize: 1 });
  const waiting = data && data.total - data.underWay;
  return (
    <Link to="/inbox" className={ITEM}>
      <Inbox />
      <span className="flex-1">{t("inbox")}</span>
      {Boolean(waiting) && (
        <Badge tone="accent" className="tabular-nums">
          {waiting}
        </Badge>
      )}
    </Link>
  );
}

function ProjectPages({ projectUuid }: { projectUuid: string }): ReactNode {
  const { t } = useTranslation("shell");
  const { data: project, isError } = useRead("getProject", { projectUuid });
  if (isError && !project) return null;
  return (
    <>
      <Menu
        align="start"
        trigger={
          <button
            type="button"
            title={t("switchProject")}
            className="mt-4 flex h-8 items-center gap-2 rounded-md px-1.5 text-left font-semibold hover:bg-subtle"
          >
            {project && <ProjectMark name={project.name} />}
            <span className="min-w-0 flex-1 truncate">{project?.name}</span>
            <ChevronsUpDown className="size-3.5 text-muted" />
          </button>
        }
      >
        <ProjectChoices current={projectUuid} />
      </Menu>
      {PROJECT_PAGES.map(([page, Icon]) => (
        <Link key={page} to={`/projects/$projectUuid/${page}`} params={{ projectUuid }} className={ITEM}>
          <Icon />
          {t(`pages.${page}`)}
        </Link>
      ))}
      <WorkspaceLink
        show={{ workspace: "room" }}
        aria-keyshortcuts={WORKSPACE_KEYS}
        className={`${ITEM} max-md:hidden`}
      >
        <Bot />
        {t("workspace")}
        <Kbd keys={WORKSPACE_KEYS} className="ml-auto" />
      </WorkspaceLink>
    </>
  );
}

function ProjectChoices({ current }: { current: string }): ReactNode {
  const navigate = useNavigate();
  return useAll("listProjects", {}).data?.map(({ uuid, name }) => (
    <MenuItem
      key={uuid}
      checked={uuid === current}
      onSelect={() => navigate({ to: "/projects/$projectUuid/dashboard", params: { projectUuid: uuid } })}
    >
      <span className="flex items-center gap-2">
        <ProjectMark name={name} />
        <span className="truncate">{name}</span>
      </span>
    </MenuItem>
  ));
}
