import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { type Proposal, useProposal } from "./proposal.ts";
import { TitleAndDescription, useTitleAndDescriptionLooks } from "./title-and-description.tsx";
import { useWords } from "./words.ts";

export function ProposalDialog({ opened }: { opened: Proposal }): ReactNode {
  const t = useWords();
  const { uuid: proposalUuid, title, description } = useProposal(opened.uuid).data ?? opened;
  const fields = useEdit(
    { title, description: description ?? "" },
    `proposal.${proposalUuid}`,
    useTitleAndDescriptionLooks(),
  );
  const { edits, expected, bind } = fields;
  return (
    <FormDialog
      wide
      title={t("edit")}
      action={t("ui:save")}
      draft={fields}
      onSubmit={() => write("updateProposal", { proposalUuid, ...edits, expected })}
    >
      <TitleAndDescription title={bind("title")} description={bind("description")} />
    </FormDialog>
  );
}
