import { Link, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { History, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead, write } from "../api/hooks.ts";
import { ExportMenu } from "../export/export-menu.tsx";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { DocumentTypeBadge } from "../shared/badges.tsx";
import { Comments } from "../shared/comments.tsx";
import { EntityLink } from "../shared/links.tsx";
import { MainText } from "../shared/markdown/inner-links.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { buttonClass } from "../ui/button.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { PageBody, PageHeader, Section } from "../ui/page.tsx";
import { confirm } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import type { Document } from "./document.ts";
import { Editor, useDocumentEdit } from "./editor.tsx";
import { Versions } from "./versions.tsx";
import { useWords } from "./words.ts";

const ROUTE = "/app/projects/$projectUuid/documents/$documentUuid";

export function DocumentScreen(): ReactNode {
  const t = useWords();
  const { projectUuid, documentUuid } = useParams({ from: ROUTE });
  const { from, to } = useSearch({ from: ROUTE });
  const query = useRead("getDocument", { documentUuid });

  const parent = (
    <Link to="/projects/$projectUuid/documents" params={{ projectUuid }}>
      {t("title")}
    </Link>
  );

  function body(document: Document): ReactNode {
    if (to) return <Versions document={document} from={from} to={to} parent={parent} />;
    return <ReaderOrEditor key={documentUuid} document={document} parent={parent} />;
  }

  return (
    <>
      <Loaded query={query}>{body}</Loaded>
      <PresenceOutline uuid={documentUuid} inset />
    </>
  );
}

/** Unsaved text opens the editor. Saving it does not close the editor by itself. */
function ReaderOrEditor(props: { document: Document; parent: ReactNode }): ReactNode {
  const edit = useDocumentEdit(props.document);
  const [isEditing, setEditing] = useState(false);
  if (edit.isEdited && !isEditing) setEditing(true);
  return isEditing ? (
    <Editor {...props} edit={edit} onEnd={() => setEditing(false)} />
  ) : (
    <Reader {...props} onEdit={() => setEditing(true)} />
  );
}

function Reader({ document, parent, onEdit }: { document: Document; parent: ReactNode; onEdit(): void }): ReactNode {
  const t = useWords();
  const navigate = useNavigate();
  const { uuid: documentUuid, title, version, proposalUuid } = document;
  const projectUuid = document.project.uuid;

  function remove(): void {
    confirm({
      danger: true,
      title: t("deleteTitle", { title }),
      description: t("deleteHint"),
      action: t("ui:delete"),
      onSubmit: () =>
        write("deleteDocument", { documentUuid }, () =>
          navigate({ to: "/projects/$projectUuid/documents", params: { projectUuid } }),
        ),
    });
  }

  return (
    <>
      <PageHeader title={title} parent={parent}>
        <Link to="." search={{ to: version }} className={buttonClass({ variant: "ghost" })}>
          <History />
          {t("versions.title")}
        </Link>
        <ExportMenu source={document} />
        <KeyedButton icon={Pencil} keys="e" onPress={onEdit}>
          {t("ui:edit")}
        </KeyedButton>
        <Menu>
          <MenuItem icon={Trash2} danger onSelect={remove}>
            {t("ui:delete")}
          </MenuItem>
        </Menu>
      </PageHeader>
      <PageBody width="narrow">
        <div className="mb-6 flex flex-wrap items-center gap-x-4 gap-y-2 text-muted text-xs">
          <DocumentTypeBadge type={document.type} />
          <ActorName actor={document.createdBy} />
          <span>{t("version", { version })}</span>
          <span>
            {t("updated")} <Time value={document.updatedAt} />
          </span>
          {proposalUuid && (
            <EntityLink type="proposal" uuid={proposalUuid} projectUuid={projectUuid} className="link">
              {t("sourceProposal")}
            </EntityLink>
          )}
        </div>
        <MainText>
          {document.content.trim() ? (
            <Markdown className="text-base/relaxed">{document.content}</Markdown>
          ) : (
            <p className="text-muted">{t("blank")}</p>
          )}
        </MainText>
        <Section title={t("shared:comments.title")} className="mt-10 border-t pt-5">
          <Comments targetType="document" targetUuid={documentUuid} />
        </Section>
      </PageBody>
    </>
  );
}
