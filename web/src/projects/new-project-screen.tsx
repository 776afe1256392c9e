import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { FileText, X } from "lucide-react";
import type { ReactNode } from "react";
import { refresh } from "../api/cache.ts";
import { call } from "../api/client.ts";
import { FilePicker } from "../documents/file-picker.tsx";
import type { MarkdownFile } from "../documents/markdown-file.ts";
import { type CreatableType, TypeSelect } from "../documents/type-select.tsx";
import { buttonClass, IconButton } from "../ui/button.tsx";
import { Field, Textarea } from "../ui/fields.tsx";
import { Form, SubmitButton, useDiscard } from "../ui/form.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { useFields } from "../ui/use-fields.ts";
import { GroupField, NameFields } from "./fields.tsx";
import { NewPrefixField } from "./prefix-field.tsx";
import { useWords } from "./words.ts";

type Upload = MarkdownFile & { type: CreatableType };

export function NewProjectScreen(): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { group = "" } = useSearch({ from: "/app/projects/new" });
  const fields = useFields(
    { name: "", prefix: "", description: "", group, ideas: "", uploads: [] as Upload[], createdUuid: "" },
    "newProject",
  );
  const { values, bind, set } = fields;
  const discard = useDiscard(fields);
  const { name, description, uploads } = values;

  /** A second try, after a refused idea or document, goes on with the project of the first. */
  async function saveProject(): Promise<string> {
    const projectUuid = values.createdUuid;
    const prefix = values.prefix.trim() || undefined;
    if (!projectUuid)
      return (await call("createProject", { name, prefix, description, groupUuid: values.group || undefined })).uuid;
    await call("updateProject", { projectUuid, name, prefix, description });
    await call("moveProjectToGroup", { projectUuid, groupUuid: values.group || null });
    return projectUuid;
  }

  async function create(): Promise<void> {
    const projectUuid = await saveProject();
    const ideas = values.ideas
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    const documents = [...uploads];
    try {
      for (; ideas[0]; ideas.shift()) await call("createIdea", { projectUuid, title: ideas[0] });
      for (; documents[0]; documents.shift()) await call("createDocument", { projectUuid, ...documents[0] });
    } catch (error) {
      set({ ideas: ideas.join("\n"), uploads: documents, createdUuid: projectUuid });
      throw new Error(t("new.partly", { reason: (error as Error).message }));
    }
    refresh();
    await navigate({ to: "/projects/$projectUuid/dashboard", params: { projectUuid }, replace: true });
  }

  return (
    <>
      <PageHeader title={t("newProject")} parent={<Link to="/projects">{t("title")}</Link>} />
      <PageBody className="max-w-xl">
        <Form
          draft={fields}
          onSubmit={create}
          className="gap-5"
          footer={
            <>
              <Link to="/projects" onClick={discard} className={buttonClass()}>
                {t("ui:cancel")}
              </Link>
              <SubmitButton>{t("new.action")}</SubmitButton>
            </>
          }
        >
          <NameFields name={{ ...bind("name"), autoFocus: true }} description={bind("description")}>
            <NewPrefixField projectName={name} {...bind("prefix")} />
          </NameFields>
          <GroupField {...bind("group")} />
          <Field label={t("new.ideas")} hint={t("new.ideasHint")} optional>
            <Textarea {...bind("ideas")} />
          </Field>
          <Field label={t("new.documents")} hint={t("new.documentsHint")} optional>
            <FilePicker
              multiple
              onRead={(files) =>
                set({ uploads: [...uploads, ...files.map((file): Upload => ({ ...file, type: "prd" }))] })
              }
            />
            <Uploads uploads={uploads} onChange={(next) => set({ uploads: next })} />
          </Field>
        </Form>
      </PageBody>
    </>
  );
}

function Uploads({ uploads, onChange }: { uploads: Upload[]; onChange(uploads: Upload[]): void }): ReactNode {
  const t = useWords();
  if (uploads.length === 0) return null;
  return (
    <ul className="card divide-y">
      {uploads.map((upload, index) => (
        <li key={index} className="flex items-center gap-2 py-1.5 pr-1.5 pl-3">
          <FileText className="text-muted" />
          <span className="min-w-0 flex-1 truncate">{upload.title}</span>
          <TypeSelect
            id={undefined}
            aria-label={t("new.typeOf", { title: upload.title })}
            value={upload.type}
            onChange={(type) => onChange(uploads.with(index, { ...upload, type }))}
          />
          <IconButton
            icon={X}
            label={t("new.remove", { title: upload.title })}
            onClick={() => onChange(uploads.toSpliced(index, 1))}
          />
        </li>
      ))}
    </ul>
  );
}
