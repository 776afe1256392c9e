import type { ReactNode } from "react";
import { ACTIONS, effectivePermissions, type Permission, RESOURCES } from "../../../src/contract/permissions.ts";
import { Radio } from "../ui/fields.tsx";
import { type Grants, PRESET_NAMES, widestPreset } from "./grants.ts";
import { permissionName } from "./permission-name.ts";
import { useWords } from "./words.ts";

export function PermissionGrid({
  grants: { roles, permissions },
  onChange,
}: {
  grants: Grants;
  onChange(grants: Grants): void;
}): ReactNode {
  const t = useWords();
  const held = effectivePermissions(roles, permissions);
  const chosen = widestPreset(roles) ?? "custom";

  /** A cell adds to the preset. Taking away one of the preset's own leaves a custom set. */
  function toggle(cell: Permission): void {
    const without = (cells: string[]): string[] => cells.filter((other) => other !== cell);
    if (!held.includes(cell)) onChange({ roles, permissions: [...permissions, cell] });
    else if (effectivePermissions(roles, []).includes(cell)) onChange({ roles: [], permissions: without(held) });
    else onChange({ roles, permissions: without(permissions) });
  }

  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{t("permissions.title")}</legend>
      <div className="grid gap-3 sm:grid-cols-[13.5rem_1fr]">
        <div className="grid content-between gap-1.5 max-sm:grid-cols-2">
          {[...PRESET_NAMES, "custom" as const].map((preset) => (
            <Radio
              key={preset}
              name="preset"
              label={t(`permissions.presets.${preset}.name`)}
              hint={t(`permissions.presets.${preset}.hint`)}
              checked={preset === chosen}
              onChange={() =>
                onChange(preset === "custom" ? { roles: [], permissions: held } : { roles: [preset], permissions: [] })
              }
              className="rounded-md border px-2.5 py-1.5 has-checked:border-primary has-checked:bg-accent-soft"
            />
          ))}
        </div>
        <div className="rounded-md border">
          <table className="size-full table-fixed">
            <thead>
              <tr className="h-8 text-muted text-xs *:font-medium">
                <th className="w-1/3 pl-3 text-left">{t("permissions.resource")}</th>
                {ACTIONS.map((action) => (
                  <th key={action}>{t(`permissions.actions.${action}`)}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {RESOURCES.map((resource) => (
                <tr key={resource} className="border-t">
                  <th scope="row" className="pl-3 text-left font-normal">
                    {t(`permissions.resources.${resource}`)}
                  </th>
                  {ACTIONS.map((action) => (
                    <td key={action}>
                      <label className="flex cursor-pointer justify-center py-2">
                        <input
                          type="checkbox"
                          aria-label={permissionName(`${resource}:${action}`)}
                          checked={held.includes(`${resource}:${action}`)}
                          onChange={() => toggle(`${resource}:${action}`)}
                          className="size-4"
                        />
                      </label>
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </div>
    </fieldset>
  );
}
