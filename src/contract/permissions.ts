/** The permission grid. */

export const RESOURCES = ["idea", "proposal", "document", "task", "project"] as const;
export const ACTIONS = ["read", "write", "admin"] as const;

export type Resource = (typeof RESOURCES)[number];
export type Action = (typeof ACTIONS)[number];
export type Permission = `${Resource}:${Action}`;

/** The permission that reading a kind of record takes. Groups count as projects. */
export function permissionToRead(type: Resource | "project_group"): Permission {
  return `${type === "project_group" ? "project" : type}:read`;
}

function onEveryResource(actions: readonly Action[]): Permission[] {
  return RESOURCES.flatMap((resource) => actions.map((action): Permission => `${resource}:${action}`));
}

export const PERMISSIONS: Permission[] = onEveryResource(ACTIONS);

export const PRESETS = {
  developer_agent: [...onEveryResource(["read"]), "task:write"],
  pm_agent: onEveryResource(["read", "write"]),
  admin_agent: PERMISSIONS,
} satisfies Record<string, Permission[]>;

export type Preset = keyof typeof PRESETS;

/** The least with which an agent can read all that it judges, and give a pass that counts. */
export const REVIEWER_PERMISSIONS: Permission[] = [...onEveryResource(["read"]), "task:admin"];

/** The preset that a role names, in its full or its short form. */
export function presetOf(role: string): Preset | undefined {
  return (Object.keys(PRESETS) as Preset[]).find((preset) => preset === role || preset === `${role}_agent`);
}

/** The union of presets and extras, in grid order. A string that names neither counts for nothing. */
export function effectivePermissions(roles: readonly string[], extras: readonly string[]): Permission[] {
  const presets = roles.flatMap((role) => presetOf(role) ?? []);
  const granted = new Set([...extras, ...presets.flatMap((preset) => PRESETS[preset])]);
  return PERMISSIONS.filter((permission) => granted.has(permission));
}
