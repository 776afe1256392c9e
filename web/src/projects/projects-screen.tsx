import { Link } from "@tanstack/react-router";
import { ChevronRight, FolderKanban, FolderPlus, LayoutGrid, List } from "lucide-react";
import type { ReactNode } from "react";
import { useAll } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { usePreference } from "../ui/stored-state.ts";
import { cn } from "../ui/style.ts";
import { GroupDialog } from "./group-dialogs.tsx";
import { type Layout, NewProjectLink, ProjectList } from "./project-list.tsx";
import { useWords } from "./words.ts";

export function ProjectsScreen(): ReactNode {
  const t = useWords();
  const projects = useAll("listProjects", {});
  const groups = useAll("listProjectGroups", {});
  const [layout, setLayout] = usePreference<Layout>("projects.layout", "list");

  function sections(allProjects: Row<"listProjects">[], allGroups: Row<"listProjectGroups">[]): ReactNode {
    if (allProjects.length + allGroups.length === 0) {
      return (
        <Empty icon={FolderKanban} title={t("empty.title")} hint={t("empty.hint")}>
          <NewProjectLink />
        </Empty>
      );
    }
    if (allGroups.length === 0) return <ProjectList projects={allProjects} layout={layout} />;
    const ungrouped = allProjects.filter(({ groupUuid }) => !allGroups.some(({ uuid }) => uuid === groupUuid));
    return (
      <>
        {allGroups
          .toSorted((a, b) => a.name.localeCompare(b.name))
          .map(({ uuid, name }) => (
            <Group
              key={uuid}
              uuid={uuid}
              name={name}
              layout={layout}
              projects={allProjects.filter(({ groupUuid }) => groupUuid === uuid)}
            />
          ))}
        {ungrouped.length > 0 && <Group name={t("ungrouped")} layout={layout} projects={ungrouped} />}
      </>
    );
  }

  return (
    <>
      <PageHeader title={t("title")}>
        <Segmented
          label={t("layout.label")}
          value={layout}
          onChange={setLayout}
          className="max-sm:hidden"
          options={[
            { value: "list", label: t("layout.list"), icon: List },
            { value: "grid", label: t("layout.grid"), icon: LayoutGrid },
          ]}
        />
        <Button icon={FolderPlus} onClick={() => openDialog(<GroupDialog />)}>
          {t("newGroup")}
        </Button>
        <NewProjectLink />
      </PageHeader>
      <PageBody className="flex flex-col gap-5">
        <Loaded query={projects}>
          {(allProjects) => <Loaded query={groups}>{(allGroups) => sections(allProjects, allGroups)}</Loaded>}
        </Loaded>
      </PageBody>
    </>
  );
}

interface GroupProps {
  uuid?: string;
  name: string;
  projects: Row<"listProjects">[];
  layout: Layout;
}

function Group({ uuid, name, projects, layout }: GroupProps): ReactNode {
  const t = useWords();
  const [isOpen, setOpen] = usePreference(`projects.open.${uuid ?? "ungrouped"}`, true);
  return (
    <section aria-label={name}>
      <div className="mb-1.5 flex items-center justify-between gap-2">
        <h2 className="min-w-0">
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
            className="flex h-7 max-w-full items-center gap-1.5 rounded-md pr-2"
          >
            <ChevronRight className={cn("text-muted transition-transform", isOpen && "rotate-90")} />
            <span className="truncate font-semibold">{name}</span>
            <span className="text-muted tabular-nums">{projects.length}</span>
          </button>
        </h2>
        {uuid && (
          <Link
            to="/project-groups/$groupUuid"
            params={{ groupUuid: uuid }}
            aria-label={t("group.openLabel", { name })}
            className={buttonClass({ variant: "ghost", size: "sm" })}
          >
            {t("group.open")}
          </Link>
        )}
      </div>
      {isOpen && <ProjectList projects={projects} layout={layout} groupUuid={uuid} />}
    </section>
  );
}
