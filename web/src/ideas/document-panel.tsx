import type { ReactNode } from "react";
import { useRead } from "../api/hooks.ts";
import { DocumentTypeBadge } from "../shared/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { Markdown } from "../shared/markdown.tsx";
import { SidePanel } from "../ui/side-panel.tsx";
import { Loaded } from "../ui/states.tsx";
import { useWords } from "./words.ts";

export function DocumentPanel({ documentUuid, onClose }: { documentUuid: string; onClose(): void }): ReactNode {
  const t = useWords();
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
