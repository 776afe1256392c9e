import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { showError } from "../api/hooks.ts";
import { ExportMenu } from "../export/export-menu.tsx";
import { draftKey } from "../live/presence.ts";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { DocumentTypeBadge } from "../shared/badges.tsx";
import { FoldedMarkdown } from "../shared/markdown.tsx";
import { Button } from "../ui/button.tsx";
import { Section } from "../ui/page.tsx";
import { openDialog } from "../ui/prompts.tsx";
import { DraftActions } from "./draft-actions.tsx";
import { allows, type DocumentDraft, type Proposal } from "./proposal.ts";
import { useWords } from "./words.ts";

export function DocumentDrafts({ proposal }: { proposal: Proposal }): ReactNode {
  const t = useWords();

  function edit(draft?: DocumentDraft): void {
    import("./document-draft-dialog.tsx").then(
      ({ DocumentDraftDialog }) => openDialog(<DocumentDraftDialog proposalUuid={proposal.uuid} opened={draft} />),
      showError,
    );
  }

  return (
    <Section
      title={t("documents.title")}
      actions={
        allows(proposal, "edit") && (
          <Button size="sm" icon={Plus} onClick={() => edit()}>
            {t("documents.add")}
          </Button>
        )
      }
    >
      <div className="flex flex-col gap-3">
        {proposal.documentDrafts?.map((draft) => (
          <article key={draft.uuid} aria-label={draft.title} className="card relative animate-appear">
            <div className="flex items-start gap-2 border-b px-4 py-2.5">
              <DocumentTypeBadge type={draft.type} />
              <h3 className="min-w-0 flex-1 font-medium">{draft.title}</h3>
              <ExportMenu source={draft} iconFor={draft.title} className="-my-1" />
              <DraftActions
                proposal={proposal}
                draft={draft}
                removal="removeDocumentDraft"
                onEdit={() => edit(draft)}
              />
            </div>
            <div className="px-4 py-3">
              <FoldedMarkdown height={280}>{draft.content}</FoldedMarkdown>
            </div>
            <PresenceOutline uuid={draftKey(proposal.uuid, draft.uuid)} />
          </article>
        ))}
        {!proposal.documentDrafts?.length && <p className="text-muted">{t("documents.empty")}</p>}
      </div>
    </Section>
  );
}
