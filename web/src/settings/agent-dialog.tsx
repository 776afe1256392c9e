import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { effectivePermissions } from "../../../src/core/permissions.ts";
import { showError, write } from "../api/hooks.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox, Field, Input, Textarea } from "../ui/fields.tsx";
import { useFields } from "../ui/use-fields.ts";
import { type Agent, isAdminCell } from "./grants.ts";
import { createKey } from "./new-key.tsx";
import { PermissionGrid } from "./permission-grid.tsx";

const PERSONAS = ["builder", "planner", "reviewer"] as const;

/** Edits `agent`, or creates one and goes on to show its first key. */
export function AgentDialog({ agent, onClose }: { agent?: Agent; onClose(): void }): ReactNode {
  const { t } = useTranslation(["settings", "ui"]);
  const { values, edits, bind, set } = useFields({
    name: agent?.name ?? "",
    persona: agent?.persona ?? "",
    roles: agent?.roles ?? ["developer_agent"],
    permissions: agent?.permissions ?? [],
  });
  const [isWarned, setWarned] = useState(false);
  const gainsAdmin = effectivePermissions(values.roles, values.permissions).some(
    (cell) => isAdminCell(cell) && !agent?.effectivePermissions.includes(cell),
  );

  async function save(): Promise<void> {
    const persona = values.persona.trim() || null;
    if (agent) await write("updateAgent", { agentUuid: agent.uuid, ...edits, ...("persona" in edits && { persona }) });
    // The agent stands even if its key fails, so the form must not stay for a second try.
    else await createKey(await write("createAgent", { ...values, persona })).catch(showError);
  }

  return (
    <FormDialog
      wide
      title={t(agent ? "agents.edit" : "agents.new")}
      description={agent && t("agents.editHint")}
      action={t(agent ? "ui:save" : "agents.create")}
      disabledReason={gainsAdmin && !isWarned && t("permissions.adminUnconfirmed")}
      onClose={onClose}
      onSubmit={save}
    >
      <Field label={t("agents.name")}>
        <Input required {...bind("name")} />
      </Field>
      <PermissionGrid grants={values} onChange={set} />
      {gainsAdmin && (
        <Checkbox
          label={t("permissions.adminWarning")}
          checked={isWarned}
          onChange={(event) => setWarned(event.target.checked)}
          className="rounded-md bg-amber-soft px-3 py-2 text-amber"
        />
      )}
      <Field label={t("persona.label")} optional>
        <Textarea placeholder={t("persona.hint")} {...bind("persona")} className="min-h-14" />
        <div className="flex flex-wrap items-center gap-1.5 text-muted text-xs">
          {t("persona.startFrom")}
          {PERSONAS.map((persona) => (
            <Button
              key={persona}
              size="sm"
              className="h-6"
              onClick={() => set({ persona: t(`persona.presets.${persona}.text`) })}
            >
              {t(`persona.presets.${persona}.name`)}
            </Button>
          ))}
        </div>
      </Field>
    </FormDialog>
  );
}
