import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { DocumentType } from "../../../src/db/vocabulary.ts";
import { useRead } from "../api/hooks.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { DocumentTypeBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { SidePanel } from "../ui/side-panel.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { useAddress } from "./address.ts";

interface ListedDocument {
  uuid: string;
  title: string;
  type: DocumentType;
  updatedAt: string;
}

/** Each row opens its document beside the idea. */
export function DocumentList({ documents }: { documents: ListedDocument[] }): ReactNode {
  const { document, openBeside } = useAddress();
  return (
    <ul className="card divide-y">
      {documents.map(({ uuid, title, type, updatedAt }) => (
        <li key={uuid} className="first:rounded-t-lg last:rounded-b-lg">
          <button
            type="button"
            aria-current={uuid === document || undefined}
            onClick={() => openBeside({ document: uuid })}
            className="relative flex w-full items-center gap-2 rounded-[inherit] px-3 py-2 text-left hover:bg-subtle aria-[current]:bg-subtle"
          >
            <DocumentTypeBadge type={type} />
            <span className="min-w-0 flex-1">{title}</span>
            <Time value={updatedAt} className="text-muted text-xs" />
            <PresenceOutline uuid={uuid} />
          </button>
        </li>
      ))}
    </ul>
  );
}

export function DocumentPanel({ documentUuid, onClose }: { documentUuid: string; onClose(): void }): ReactNode {
  const { t } = useTranslation(["ideas", "shared"]);
  const query = useRead("getDocument", { documentUuid });
  return (
    <SidePanel title={query.data?.title ?? t("shared:entity.document")} presenceUuid={documentUuid} onClose={onClose}>
      <Loaded query={query}>
        {({ type, version, content, project }) => (
          <>
            <div className="mb-4 flex items-center gap-2 text-muted">
              <DocumentTypeBadge type={type} />
              {t("document.version", { number: version })}
              <EntityLink type="document" uuid={documentUuid} projectUuid={project.uuid} className="link ml-auto">
                {t("document.open")}
              </EntityLink>
            </div>
            <Markdown className="text-base">{content}</Markdown>
          </>
        )}
      </Loaded>
    </SidePanel>
  );
}
