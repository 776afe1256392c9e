import { z } from "zod";
import { unlisted, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { paged, pageOf } from "../../core/paging.ts";
import { findProject } from "../projects/lookup.ts";

export function newestActivities({ db }: Context) {
  return db
    .selectFrom("activities")
    .select(["uuid", "projectUuid", "targetType", "targetUuid", "targetTitle", "actorType", "actorUuid", "actorName"])
    .select(["action", "value", "sessionUuid", "sessionName", "createdAt"])
    .orderBy("seq", "desc");
}

export const listActivity = operation({
  tool: "chorus_get_activity",
  route: "GET /projects/:projectUuid/activity",
  description: "Read a project's audit trail, newest first.",
  permission: "project:read",
  alwaysListed: true,
  effect: "read",
  input: z.object({
    projectUuid: uuidOf("Project"),
    targetUuid: unlisted(uuidOf("Target").optional().describe("Only what happened to this record.")),
    ...paged,
  }),
  list: "activities",
  async run(context, { projectUuid, targetUuid, ...paging }) {
    await findProject(context, projectUuid);
    const activities = newestActivities(context).where("projectUuid", "=", projectUuid);
    return pageOf(targetUuid ? activities.where("targetUuid", "=", targetUuid) : activities, paging);
  },
});
