import type { ReactNode } from "react";
import { pick } from "../../../src/contract/collections.ts";
import { useRead, write } from "../api/hooks.ts";
import type { Result } from "../api/types.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { CopyBox } from "../onboarding/copy-box.tsx";
import { Field, Input, recordOptions, Select } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { SettingsForm } from "./settings-form.tsx";
import { useWords } from "./words.ts";

type Project = Result<"getProject">;

export function RepositoryEditor({ project }: { project: Project }): ReactNode {
  const t = useWords();
  return (
    <Section title={t("repository.title")} description={t("repository.hint")}>
      <Loaded query={useRead("listRepositories", {})}>
        {({ repositories }) =>
          repositories.length > 0 ? (
            <LinkForm project={project} repositories={repositories} />
          ) : (
            <div className="card p-4">
              <CopyBox
                label={t("repository.none")}
                copyLabel={t("ui:copy")}
                hint={t("repository.noneHint")}
                text="chorus daemon"
              />
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}

function LinkForm({ project, repositories }: { project: Project } & Result<"listRepositories">): ReactNode {
  const t = useWords();
  const fields = useEdit(
    { repositoryUuid: project.repositoryUuid ?? "", baseBranch: project.baseBranch ?? "" },
    `repository.${project.uuid}`,
    {
      repositoryUuid: {
        label: t("repository.label"),
        describe: (uuid) => repositories.find((one) => one.uuid === uuid)?.name ?? "",
      },
      baseBranch: { label: t("repository.base") },
    },
  );
  const { values, edits, bind, set, reset } = fields;
  const repositoryUuid = values.repositoryUuid || null;

  function choose(uuid: string): void {
    if (uuid === (project.repositoryUuid ?? "")) reset();
    else set({ repositoryUuid: uuid, baseBranch: repositories.find((one) => one.uuid === uuid)?.defaultBase ?? "" });
  }

  function save(): Promise<unknown> {
    const baseBranch = edits.baseBranch?.trim() || undefined;
    const expected = pick(project, "repositoryUuid", "baseBranch");
    return write("linkRepository", { projectUuid: project.uuid, repositoryUuid, baseBranch, expected });
  }

  return (
    <SettingsForm action={t("repository.save")} fields={fields} onSave={save}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t("repository.label")} hint={t("repository.missing")}>
          <Select value={values.repositoryUuid} onChange={({ target }) => choose(target.value)}>
            <option value="">{t("repository.unlinked")}</option>
            {recordOptions(repositories.map(({ uuid, name, location }) => ({ uuid, name: `${name} (${location})` })))}
          </Select>
        </Field>
        <Field label={t("repository.base")} hint={t("repository.baseHint")}>
          <Input required disabled={!repositoryUuid} spellCheck={false} {...bind("baseBranch")} />
        </Field>
      </div>
    </SettingsForm>
  );
}
