import { Link, useParams } from "@tanstack/react-router";
import i18next from "i18next";
import { Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { ActivityList } from "../activity/activity-list.tsx";
import { useAll, useRead } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { Markdown } from "../shared/markdown.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { PageBody, PageHeader, Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { DeleteGroupDialog, GroupDialog } from "./group-dialogs.tsx";
import { NewProjectLink, ProjectList } from "./project-list.tsx";
import { useWords } from "./words.ts";

const STATS = ["projectCount", "totalTasks", "completionRate", "closedTasks", "openIdeas", "activeProposals"] as const;

export function GroupScreen(): ReactNode {
  const { groupUuid } = useParams({ from: "/app/project-groups/$groupUuid" });
  return (
    <Loaded query={useRead("getGroupDashboard", { groupUuid })}>{(dashboard) => <Dashboard {...dashboard} />}</Loaded>
  );
}

function Dashboard({ group, stats, recentActivity }: Result<"getGroupDashboard">): ReactNode {
  const t = useWords();
  const projects = useAll("listProjects", {});
  return (
    <>
      <PageHeader title={group.name} parent={<Link to="/projects">{t("title")}</Link>}>
        <NewProjectLink groupUuid={group.uuid} />
        <Menu>
          <MenuItem icon={Pencil} onSelect={() => openDialog(<GroupDialog group={group} />)}>
            {t("group.edit")}
          </MenuItem>
          <MenuItem
            icon={Trash2}
            danger
            onSelect={() => openDialog(<DeleteGroupDialog group={group} projectCount={stats.projectCount} />)}
          >
            {t("group.delete")}
          </MenuItem>
        </Menu>
      </PageHeader>
      <PageBody className="flex flex-col gap-6">
        {group.description && <Markdown className="text-muted">{group.description}</Markdown>}
        <dl className="grid grid-cols-2 gap-3 sm:grid-cols-3 lg:grid-cols-6">
          {STATS.map((stat) => (
            <div key={stat} className="card px-4 py-3">
              <dt className="text-muted text-xs">{t(`group.stats.${stat}`)}</dt>
              <dd className="mt-0.5 font-semibold text-xl tabular-nums">
                {stats[stat].toLocaleString(
                  i18next.language,
                  stat === "completionRate" ? { style: "unit", unit: "percent" } : {},
                )}
              </dd>
            </div>
          ))}
        </dl>
        <Section title={t("title")}>
          <Loaded query={projects}>
            {(all) => (
              <ProjectList
                layout="list"
                groupUuid={group.uuid}
                projects={all.filter(({ groupUuid }) => groupUuid === group.uuid)}
              />
            )}
          </Loaded>
        </Section>
        <Section title={t("group.activity")}>
          <ActivityList activities={recentActivity} />
        </Section>
      </PageBody>
    </>
  );
}
