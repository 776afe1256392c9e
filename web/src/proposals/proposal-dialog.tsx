import type { ReactNode } from "react";
import { write } from "../api/hooks.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { useFields } from "../ui/use-fields.ts";
import { type Proposal, useProposal } from "./proposal.ts";
import { TitleAndDescription } from "./title-and-description.tsx";
import { useWords } from "./words.ts";

export function ProposalDialog({ opened }: { opened: Proposal }): ReactNode {
  const t = useWords();
  const { uuid: proposalUuid, title, description } = useProposal(opened.uuid).data ?? opened;
  const { edits, bind } = useFields({ title, description: description ?? "" }, `proposal.${proposalUuid}`);
  return (
    <FormDialog
      wide
      title={t("edit")}
      action={t("ui:save")}
      onSubmit={() => write("updateProposal", { proposalUuid, ...edits })}
    >
      <TitleAndDescription title={bind("title")} description={bind("description")} />
    </FormDialog>
  );
}
