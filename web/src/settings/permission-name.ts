import { t } from "i18next";
import type { Action, Permission, Resource } from "../../../src/contract/permissions.ts";
import "./words.ts";

/** As the grid in Settings calls it, such as "Tasks: Write". */
export function permissionName(permission: Permission): string {
  const [resource, action] = permission.split(":") as [Resource, Action];
  return t("settings:permissions.cell", {
    resource: t(`settings:permissions.resources.${resource}`),
    action: t(`settings:permissions.actions.${action}`),
  });
}
