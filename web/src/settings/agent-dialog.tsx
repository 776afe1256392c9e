import type { ReactNode } from "react";
import { showError, useAll } from "../api/hooks.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { useAgentForm } from "./agent-form.tsx";
import type { Agent } from "./grants.ts";
import { createKey } from "./new-key.tsx";
import { useWords } from "./words.ts";

/** Edits `agent`, or creates one and goes on to show its first key. */
export function AgentDialog({ agent: opened }: { agent?: Agent }): ReactNode {
  const t = useWords();
  const agent = useAll("listAgents", {}).data?.find(({ uuid }) => uuid === opened?.uuid) ?? opened;
  // The agent stands even if its key fails, so the form must not stay for a second try.
  const { fields, draft, disabledReason, save } = useAgentForm(agent, (created) => createKey(created).catch(showError));
  return (
    <FormDialog
      wide
      title={t(agent ? "agents.edit" : "agents.new")}
      description={agent && t("agents.editHint")}
      action={t(agent ? "ui:save" : "agents.create")}
      disabledReason={disabledReason}
      draft={draft}
      onSubmit={save}
    >
      {fields}
    </FormDialog>
  );
}
