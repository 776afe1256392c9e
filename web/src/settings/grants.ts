import { type Permission, PRESETS, type Preset, presetOf } from "../../../src/contract/permissions.ts";
import type { Row } from "../api/types.ts";

export type Agent = Row<"listAgents">;
export type Grants = Pick<Agent, "roles" | "permissions">;

/** Each holds all that the one before it does. */
export const PRESET_NAMES = Object.keys(PRESETS) as Preset[];

export function widestPreset(roles: string[]): Preset | undefined {
  return PRESET_NAMES.findLast((preset) => roles.some((role) => presetOf(role) === preset));
}

export function isAdminCell(permission: Permission): boolean {
  return permission.endsWith(":admin");
}
