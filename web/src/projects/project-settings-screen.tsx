import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useRead, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { ProjectExportSection } from "../export/project-export.tsx";
import { useEdit } from "../forms/use-edit.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { writeAskingFirst } from "../stopping/ask-first.tsx";
import { Button } from "../ui/button.tsx";
import { DeleteDialog } from "../ui/delete-dialog.tsx";
import { PageBody, PageHeader, Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { NameFields, useNameLooks } from "./fields.tsx";
import { PolicyEditor } from "./policy-editor.tsx";
import { PrefixField } from "./prefix-field.tsx";
import { RepositoryEditor } from "./repository-editor.tsx";
import { SettingsForm } from "./settings-form.tsx";
import { useWords } from "./words.ts";

type Project = Result<"getProject">;

export function ProjectSettingsScreen(): ReactNode {
  const t = useWords();
  const query = useRead("getProject", { projectUuid: useProjectUuid() });
  return (
    <>
      <PageHeader title={t("settings.title")} />
      <PageBody width="narrow" className="flex flex-col gap-8">
        <Loaded query={query}>
          {(project) => (
            <>
              <General project={project} />
              <RepositoryEditor project={project} />
              <PolicyEditor project={project} />
              <ProjectExportSection />
              <Section title={t("settings.danger")}>
                <div className="card flex flex-wrap items-center justify-between gap-3 p-4">
                  <p className="flex-1 basis-64 text-muted">{t("settings.dangerHint")}</p>
                  <Button className="text-red" onClick={() => openDialog(<DeleteProjectDialog project={project} />)}>
                    {t("settings.danger")}
                  </Button>
                </div>
              </Section>
            </>
          )}
        </Loaded>
      </PageBody>
    </>
  );
}

function General({ project }: { project: Project }): ReactNode {
  const t = useWords();
  const fields = useEdit(
    { name: project.name, prefix: project.prefix, description: project.description ?? "" },
    `project.${project.uuid}`,
    { ...useNameLooks(), prefix: { label: t("prefix.label") } },
  );
  return (
    <Section title={t("settings.general")}>
      <SettingsForm
        action={t("ui:save")}
        fields={fields}
        onSave={() => write("updateProject", { projectUuid: project.uuid, ...fields.edits, expected: fields.expected })}
      >
        <NameFields name={fields.bind("name")} description={fields.bind("description")}>
          <PrefixField saved={project.prefix} {...fields.bind("prefix")} />
        </NameFields>
      </SettingsForm>
    </Section>
  );
}

function DeleteProjectDialog({ project: { uuid: projectUuid, name } }: { project: Project }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const stats = useRead("getProjectStats", { projectUuid }).data;
  const contents =
    stats &&
    (["ideas", "proposals", "documents", "tasks"] as const).map((kind) =>
      t(`shared:count.${kind}`, { count: stats[kind] }),
    );
  return (
    <DeleteDialog
      name={name}
      title={t("settings.deleteTitle", { name })}
      description={contents ? t("settings.deleteContents", { contents }) : t("settings.dangerHint")}
      action={t("settings.danger")}
      onSubmit={() => writeAskingFirst("deleteProject", { projectUuid }, () => navigate({ to: "/projects" }))}
    />
  );
}
