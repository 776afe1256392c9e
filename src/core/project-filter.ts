import { type Expression, type RawBuilder, sql } from "kysely";
import { anyOf } from "../db/sql.ts";
import type { Context } from "./operation.ts";

/** Whether the request's filter headers let the project through. */
export function passesFilter({ projectFilter }: Context, projectUuid: Expression<string>): RawBuilder<boolean> {
  return projectFilter ? sql`${projectUuid} = ${anyOf(projectFilter)}` : sql.lit(true);
}
