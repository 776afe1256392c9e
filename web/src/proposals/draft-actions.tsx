import { Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { IconButton } from "../ui/button.tsx";
import { confirm } from "../ui/prompts.tsx";
import { allows, type Proposal } from "./proposal.ts";
import { useWords } from "./words.ts";

interface DraftActionsProps {
  proposal: Proposal;
  draft: { uuid: string; title: string };
  removal: "removeDocumentDraft" | "removeTaskDraft";
  onEdit(): void;
}

export function DraftActions({ proposal, draft: { uuid, title }, removal, onEdit }: DraftActionsProps): ReactNode {
  const t = useWords();

  function askToRemove(): void {
    confirm({
      title: t("draft.removeTitle"),
      description: t("draft.removeText", { title }),
      action: t("ui:remove"),
      danger: true,
      onSubmit: () => write(removal, { proposalUuid: proposal.uuid, draftUuid: uuid }),
    });
  }

  return (
    allows(proposal, "edit") && (
      <div className="-my-1 -mr-1 flex shrink-0">
        <IconButton icon={Pencil} label={t("draft.edit", { title })} tooltip={null} onClick={onEdit} />
        <IconButton icon={Trash2} label={t("draft.remove", { title })} tooltip={null} onClick={askToRemove} />
      </div>
    )
  );
}
