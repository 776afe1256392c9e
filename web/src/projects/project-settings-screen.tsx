import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { DECIDERS } from "../../../src/db/vocabulary.ts";
import { useRead, write } from "../api/hooks.ts";
import type { Input as InputOf, Result } from "../api/types.ts";
import { useProjectUuid } from "../shell/project.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Input, Select } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { PageBody, PageHeader, Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { useFields } from "../ui/use-fields.ts";
import { NameFields } from "./fields.tsx";

type Project = Result<"getProject">;

export function ProjectSettingsScreen(): ReactNode {
  const { t } = useTranslation("projects");
  const query = useRead("getProject", { projectUuid: useProjectUuid() });
  return (
    <>
      <PageHeader title={t("settings.title")} />
      <PageBody width="narrow" className="flex flex-col gap-8">
        <Loaded query={query}>
          {(project) => (
            <>
              <General project={project} />
              <PolicyEditor project={project} />
              <Section title={t("settings.danger")}>
                <div className="card flex flex-wrap items-center justify-between gap-3 p-4">
                  <p className="flex-1 basis-64 text-muted">{t("settings.dangerHint")}</p>
                  <Button
                    className="text-red"
                    onClick={() => openDialog((close) => <DeleteProjectDialog project={project} onClose={close} />)}
                  >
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

interface SettingsFormProps {
  action: string;
  fields: { edits: object; reset(): void };
  /** Only the edited fields, so that a colleague's change to another survives. */
  change: InputOf<"updateProject">;
  children: ReactNode;
}

function SettingsForm({ action, fields: { edits, reset }, change, children }: SettingsFormProps): ReactNode {
  const { t } = useTranslation("projects");
  const isUnchanged = Object.keys(edits).length === 0;

  async function save(): Promise<void> {
    await write("updateProject", change);
    reset();
    toast.success(t("settings.saved"));
  }

  return (
    <Form
      className="card p-4"
      blocked={isUnchanged}
      onSubmit={save}
      footer={(pending) => (
        <>
          {!isUnchanged && (
            <Button variant="ghost" onClick={reset}>
              {t("settings.discard")}
            </Button>
          )}
          <Button
            type="submit"
            variant={isUnchanged ? "secondary" : "primary"}
            pending={pending}
            disabledReason={isUnchanged && t("settings.unchanged")}
          >
            {action}
          </Button>
        </>
      )}
    >
      {children}
    </Form>
  );
}

function General({ project }: { project: Project }): ReactNode {
  const { t } = useTranslation(["projects", "ui"]);
  const fields = useFields({ name: project.name, description: project.description ?? "" });
  return (
    <Section title={t("settings.general")}>
      <SettingsForm action={t("ui:save")} fields={fields} change={{ projectUuid: project.uuid, ...fields.edits }}>
        <NameFields name={fields.bind("name")} description={fields.bind("description")} />
      </SettingsForm>
    </Section>
  );
}

function PolicyEditor({ project: { uuid, policy } }: { project: Project }): ReactNode {
  const { t } = useTranslation("projects");
  const fields = useFields({
    ...policy,
    maxReviewRounds: String(policy.maxReviewRounds),
    leaseSeconds: String(policy.leaseSeconds),
  });
  const { values, edits, bind, set } = fields;
  const asNumber = (text?: string): number | undefined => (text === undefined ? undefined : Number(text));
  const change = {
    ...edits,
    maxReviewRounds: asNumber(edits.maxReviewRounds),
    leaseSeconds: asNumber(edits.leaseSeconds),
  };
  return (
    <Section title={t("policy.title")} description={t("policy.hint")}>
      <SettingsForm action={t("policy.save")} fields={fields} change={{ projectUuid: uuid, policy: change }}>
        <div className="grid gap-4 sm:grid-cols-2">
          {(["verifier", "approver"] as const).map((key) => (
            <Field key={key} label={t(`policy.${key}.label`)} hint={t(`policy.${key}.${values[key]}`)}>
              <Select {...bind(key)}>
                {DECIDERS.map((decider) => (
                  <option key={decider} value={decider}>
                    {t(`policy.decider.${decider}`)}
                  </option>
                ))}
              </Select>
            </Field>
          ))}
        </div>
        <Checkbox
          label={<span className="font-medium">{t("policy.requireVerdict.label")}</span>}
          hint={t("policy.requireVerdict.hint")}
          checked={values.requireVerdict}
          onChange={(event) => set({ requireVerdict: event.target.checked })}
        />
        <p className="border-b pb-4 text-muted text-xs">{t("policy.guarded")}</p>
        <div className="grid gap-4 sm:grid-cols-2">
          {(["maxReviewRounds", "leaseSeconds"] as const).map((key) => (
            <Field key={key} label={t(`policy.${key}.label`)} hint={t(`policy.${key}.hint`)}>
              <Input required type="number" min={0} {...bind(key)} />
            </Field>
          ))}
        </div>
      </SettingsForm>
    </Section>
  );
}

function DeleteProjectDialog({
  project: { uuid: projectUuid, name },
  onClose,
}: {
  project: Project;
  onClose(): void;
}): ReactNode {
  const { t } = useTranslation("projects");
  const navigate = useNavigate();
  const stats = useRead("getProjectStats", { projectUuid }).data;
  const [typed, setTyped] = useState("");
  const contents =
    stats &&
    (["ideas", "proposals", "documents", "tasks"] as const).map((kind) => t(`counts.${kind}`, { count: stats[kind] }));
  return (
    <FormDialog
      danger
      title={t("settings.deleteTitle", { name })}
      description={contents ? t("settings.deleteContents", { contents }) : t("settings.dangerHint")}
      action={t("settings.danger")}
      disabledReason={comparable(typed) !== comparable(name) && t("settings.nameDiffers")}
      onClose={onClose}
      onSubmit={() => write("deleteProject", { projectUuid }, () => navigate({ to: "/projects" }))}
    >
      <Field label={t("settings.typeName")}>
        <Input value={typed} onChange={(event) => setTyped(event.target.value)} />
      </Field>
    </FormDialog>
  );
}

/** An agent may have put white space into the name that a person can neither see nor type. */
function comparable(name: string): string {
  return name.normalize().replace(/\s/g, "").toLowerCase();
}
