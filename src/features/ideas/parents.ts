import { sql } from "kysely";
import { z } from "zod";
import { LIMITS } from "../../contract/api.ts";
import { withClippedTitle } from "../../contract/text.ts";
import { textUpTo, uuidOf } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../core/paging.ts";
import { anyOf } from "../../db/sql.ts";
import { findProject } from "../projects/lookup.ts";
import { findTarget } from "../targets.ts";
import { familyOf, ideaUuid } from "./lookup.ts";
import { titleOfParent } from "./reading.ts";

export const listPossibleParents = operation({
  route: "GET /projects/:projectUuid/ideas/parents",
  description: "The ideas of a project that can become a parent: containers first, and then the newest.",
  permission: "idea:read",
  effect: "read",
  input: z.object({
    projectUuid: uuidOf("Project"),
    childUuid: ideaUuid.optional().describe("Leaves out this idea and all below it, which would form a cycle."),
    words: textUpTo(LIMITS.title).default("").describe("Each must be in the key or the title."),
    ...paged,
  }),
  list: "ideas",
  async run(context, { projectUuid, childUuid, words, ...paging }) {
    await findProject(context, projectUuid);
    const child = childUuid && (await findTarget(context, "idea", childUuid));
    const family = child ? await familyOf(context, child.uuid) : [];
    const inTitle = (word: string) => sql<boolean>`strpos(lower(key || ' ' || title), lower(${word})) > 0`;
    const ideas = context.db
      .selectFrom("ideas")
      .select(["uuid", "key", "title", "isContainer", titleOfParent.as("parentTitle")])
      .where("projectUuid", "=", projectUuid)
      .where((eb) => eb.not(eb("uuid", "=", anyOf(family))))
      .where((eb) => eb.and(words.split(/\s+/).map(inTitle)))
      .orderBy("isContainer", "desc")
      .orderBy("seq", "desc");
    return mapRows(await pageOf(ideas, paging), withClippedTitle);
  },
});
