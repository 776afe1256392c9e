import { type ReactNode, useState } from "react";
import { effectivePermissions } from "../../../src/contract/permissions.ts";
import { write } from "../api/hooks.ts";
import { useEdit } from "../forms/use-edit.tsx";
import { Button } from "../ui/button.tsx";
import { Checkbox, Field, Input, Textarea } from "../ui/fields.tsx";
import type { FormDraft } from "../ui/use-fields.ts";
import { type Agent, type Grants, isAdminCell, widestPreset } from "./grants.ts";
import { PermissionGrid } from "./permission-grid.tsx";
import { permissionName } from "./permission-name.ts";
import { useWords } from "./words.ts";

const PERSONAS = ["builder", "planner", "reviewer"] as const;

interface AgentForm {
  fields: ReactNode;
  draft: FormDraft;
  disabledReason: string | false;
  save(): Promise<void>;
}

/** Edits `agent`, or creates one and hands it to `onCreated`. The caller supplies the form around the fields. */
export function useAgentForm(
  agent: Agent | undefined,
  onCreated: (agent: Agent) => Promise<void>,
  initial: Grants = { roles: ["developer_agent"], permissions: [] },
): AgentForm {
  const t = useWords();
  const draft = useEdit(
    {
      name: agent?.name ?? "",
      persona: agent?.persona ?? "",
      roles: agent?.roles ?? initial.roles,
      permissions: agent?.permissions ?? initial.permissions,
    },
    `agent.${agent?.uuid ?? ["new", ...initial.roles].join(".")}`,
    {
      name: { label: t("agents.name") },
      persona: { label: t("persona.label"), isProse: true },
      roles: {
        label: t("permissions.title"),
        describe: (role) => t(`permissions.presets.${widestPreset([role]) ?? "custom"}.name`),
      },
      permissions: { label: t("permissions.title"), describe: permissionName },
    },
  );
  const { values, edits, expected, bind, set } = draft;
  const [isWarned, setWarned] = useState(false);
  const gainsAdmin = effectivePermissions(values.roles, values.permissions).some(
    (cell) => isAdminCell(cell) && !agent?.effectivePermissions.includes(cell),
  );

  async function save(): Promise<void> {
    const persona = values.persona.trim() || null;
    if (agent)
      await write("updateAgent", { agentUuid: agent.uuid, ...edits, ...("persona" in edits && { persona }), expected });
    else await onCreated(await write("createAgent", { ...values, persona }));
  }

  const fields = (
    <>
      <Field label={t("agents.name")}>
        <Input required autoFocus {...bind("name")} />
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
    </>
  );
  return { fields, draft, disabledReason: gainsAdmin && !isWarned && t("permissions.adminUnconfirmed"), save };
}
