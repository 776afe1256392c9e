import { sql } from "kysely";
import { z } from "zod";
import { type Caller, can } from "../../core/caller.ts";
import { unlisted, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../core/paging.ts";
import type { RowOf } from "../../db/tables.ts";
import { findProject } from "../projects/lookup.ts";
import { recordKeyOf } from "../targets.ts";

export function newestActivities({ db }: Context) {
  return db
    .selectFrom("activities")
    .select(["uuid", "projectUuid", "targetType", "targetUuid", "targetTitle", "actorType", "actorUuid", "actorName"])
    .select(recordKeyOf(sql.ref("activities.targetUuid")).as("targetKey"))
    .select(["action", "value", "sessionUuid", "sessionName", "createdAt"])
    .orderBy("seq", "desc");
}

/** An edit's old text is for those who may read the record. */
export function readableBy<Row extends Pick<RowOf<"activities">, "targetType" | "value">>(
  caller: Caller,
  row: Row,
): Row {
  if (!row.value?.before || can(caller, row.targetType === "idea" ? "idea:read" : "task:read")) return row;
  return { ...row, value: { ...row.value, before: undefined } };
}

export const listActivity = operation({
  tool: "chorus_get_activity",
  route: "GET /projects/:projectUuid/activity",
  description: "Read a project's audit trail, newest first.",
  permission: "project:read",
  effect: "read",
  input: z.object({
    projectUuid: uuidOf("Project"),
    targetUuid: unlisted(uuidOf("Target").optional().describe("Only what happened to this record.")),
    ...paged,
  }),
  list: "activities",
  async run(context, { projectUuid, targetUuid, ...paging }) {
    await findProject(context, projectUuid);
    const activities = newestActivities(context).where((eb) => eb.and({ projectUuid, targetUuid }));
    return mapRows(await pageOf(activities, paging), (row) => readableBy(context.caller, row));
  },
});
