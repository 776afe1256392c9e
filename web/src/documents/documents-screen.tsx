import { useNavigate, useSearch } from "@tanstack/react-router";
import { FileText, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { DOCUMENT_TYPES, type DocumentType } from "../../../src/contract/vocabulary.ts";
import { usePages, write } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { ExportMenu } from "../export/export-menu.tsx";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { DocumentTypeBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { useProjectUuid } from "../shell/project.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Input } from "../ui/fields.tsx";
import { LoadMore } from "../ui/load-more.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { useFields } from "../ui/use-fields.ts";
import { FilePicker } from "./file-picker.tsx";
import type { MarkdownFile } from "./markdown-file.ts";
import { type CreatableType, TypeSelect } from "./type-select.tsx";
import { useWords } from "./words.ts";

export function DocumentsScreen(): ReactNode {
  const t = useWords();
  const projectUuid = useProjectUuid();
  const navigate = useNavigate({ from: "/projects/$projectUuid/documents" });
  const { type } = useSearch({ from: "/app/projects/$projectUuid/documents" });
  const documents = usePages("listDocuments", { projectUuid, type, pageSize: 60 }, { keepPrevious: true });

  function filterBy(choice: DocumentType | "all"): void {
    navigate({ search: { type: choice === "all" ? undefined : choice }, replace: true });
  }

  const newButton = (
    <Button
      variant="primary"
      icon={Plus}
      onClick={() =>
        openDialog(<NewDocumentDialog projectUuid={projectUuid} type={type && type !== "report" ? type : "prd"} />)
      }
    >
      {t("new")}
    </Button>
  );

  const empty = type ? (
    <Empty icon={FileText} title={t("noneOfType.title")}>
      <Button onClick={() => filterBy("all")}>{t("noneOfType.action")}</Button>
    </Empty>
  ) : (
    <Empty icon={FileText} title={t("empty.title")} hint={t("empty.hint")}>
      {newButton}
    </Empty>
  );

  return (
    <>
      <PageHeader title={t("title")}>{newButton}</PageHeader>
      <PageBody>
        {(type || documents.data?.total !== 0) && (
          <Segmented
            label={t("fields.type")}
            value={type ?? "all"}
            onChange={filterBy}
            options={[
              { value: "all", label: t("all") },
              ...DOCUMENT_TYPES.map((value) => ({ value, label: t(`shared:documentType.${value}`) })),
            ]}
            className="mb-4 max-md:*:px-1.5"
          />
        )}
        <Loaded query={documents}>
          {({ rows }) =>
            rows.length === 0 ? (
              empty
            ) : (
              <ul className="grid grid-cols-1 gap-3 sm:grid-cols-2 xl:grid-cols-3">
                {rows.map((document) => (
                  <DocumentCard key={document.uuid} document={document} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <LoadMore query={documents} />
      </PageBody>
    </>
  );
}

function DocumentCard({
  document: { uuid, projectUuid, title, type, version, updatedAt },
}: {
  document: Row<"listDocuments">;
}): ReactNode {
  const t = useWords();
  return (
    <li className="card relative flex flex-col justify-between gap-4 p-4 hover:border-line-strong">
      <EntityLink
        type="document"
        uuid={uuid}
        projectUuid={projectUuid}
        className="line-clamp-2 font-medium text-base after:absolute after:inset-0"
      >
        {title}
      </EntityLink>
      <div className="flex items-center gap-2 text-muted text-xs">
        <DocumentTypeBadge type={type} />
        {t("shortVersion", { version })}
        <Time value={updatedAt} className="ml-auto" />
        <ExportMenu source={{ documentUuid: uuid }} iconFor={title} className="relative -my-1.5 -mr-1.5" />
      </div>
      <PresenceOutline uuid={uuid} />
    </li>
  );
}

function NewDocumentDialog({ projectUuid, type }: { projectUuid: string; type: CreatableType }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const fields = useFields({ title: "", content: "", type }, `newDocument.${projectUuid}`);
  const { values, bind, set } = fields;
  const [fileTitle, setFileTitle] = useState("");

  /** A title that the person typed stays. */
  function take({ title, content }: MarkdownFile): void {
    set({ content, title: values.title === fileTitle ? title : values.title });
    setFileTitle(title);
  }

  function create(): Promise<unknown> {
    return write("createDocument", { projectUuid, ...values }, ({ uuid: documentUuid }) =>
      navigate({ to: "/projects/$projectUuid/documents/$documentUuid", params: { projectUuid, documentUuid } }),
    );
  }

  return (
    <FormDialog title={t("new")} action={t("ui:create")} draft={fields} onSubmit={create}>
      <Field label={t("fields.title")}>
        <Input required {...bind("title")} />
      </Field>
      <Field label={t("fields.type")}>
        <TypeSelect value={values.type} onChange={(chosen) => set({ type: chosen })} />
      </Field>
      <Field label={t("fields.file")} hint={t("fields.fileHint")} optional>
        <FilePicker onRead={([chosen]) => chosen && take(chosen)} />
      </Field>
    </FormDialog>
  );
}
