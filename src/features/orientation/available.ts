import { z } from "zod";
import { can } from "../../core/caller.ts";
import { uuidOf } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { listAvailableIdeas } from "../ideas/reading.ts";
import { findProject } from "../projects/lookup.ts";
import { listAvailableTasks } from "../tasks/reading.ts";

export const getAvailableWork = operation({
  route: "GET /projects/:projectUuid/available",
  description: "The first 50 open ideas and the first 50 open tasks, as far as you may read them.",
  permission: "project:read",
  effect: "read",
  input: z.object({ projectUuid: uuidOf("Project") }),
  async run(context, input) {
    await findProject(context, input.projectUuid);
    return {
      ideas: can(context.caller, "idea:read") ? (await listAvailableIdeas.run(context, input)).rows : [],
      tasks: can(context.caller, "task:read") ? (await listAvailableTasks.run(context, input)).rows : [],
    };
  },
});
