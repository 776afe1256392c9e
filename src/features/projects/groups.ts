import { z } from "zod";
import { withClippedName } from "../../contract/text.ts";
import { expected, requireUnchanged } from "../../core/edit-conflicts.ts";
import { findOne } from "../../core/errors.ts";
import { touch } from "../../core/events.ts";
import { longText, title, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { countRows, mapRows, paged, pageOf } from "../../core/paging.ts";
import { indexEdited, indexNew } from "../../core/search-index.ts";
import { wholeFieldsOf } from "../../core/unread-parts.ts";
import { countOf, now } from "../../db/sql.ts";

const groupUuid = uuidOf("Project group");

function groups({ db }: Context) {
  return db
    .selectFrom("project_groups")
    .select(["uuid", "name", "description", "createdAt", "updatedAt"])
    .select((eb) =>
      countOf(eb.selectFrom("projects").whereRef("groupUuid", "=", "project_groups.uuid")).as("projectCount"),
    );
}

export function readGroup(context: Context, uuid: string) {
  return findOne(groups(context).where("uuid", "=", uuid), "Project group");
}

export const listProjectGroups = operation({
  tool: "chorus_get_project_groups",
  route: "GET /project-groups",
  description: "List the company's project groups.",
  permission: "project:read",
  effect: "read",
  input: z.object(paged),
  list: "groups",
  async run(context, paging) {
    const page = await pageOf(groups(context).orderBy("seq", "desc"), paging);
    const ungroupedCount = await countRows(context.db.selectFrom("projects").where("groupUuid", "is", null));
    return { ...mapRows(page, withClippedName), ungroupedCount };
  },
});

export const getProjectGroup = operation({
  tool: "chorus_get_project_group",
  route: "GET /project-groups/:groupUuid",
  description: "Read a group with its projects.",
  permission: "project:read",
  effect: "read",
  input: z.object({ groupUuid }),
  async run(context, input) {
    const group = await readGroup(context, input.groupUuid);
    const projects = await context.db
      .selectFrom("projects")
      .select(["uuid", "name", "description"])
      .where("groupUuid", "=", group.uuid)
      .orderBy("updatedAt", "desc")
      .execute();
    return { ...group, projects };
  },
  shows: wholeFieldsOf,
});

export const createProjectGroup = operation({
  tool: "chorus_admin_create_project_group",
  route: "POST /project-groups",
  description: "Create a project group.",
  permission: "project:write",
  effect: "write",
  input: z.object({ name: title, description: longText.optional() }),
  async run(context, fields) {
    const { uuid } = await context.db
      .insertInto("project_groups")
      .values(fields)
      .returning("uuid")
      .executeTakeFirstOrThrow();
    await indexNew(context, "project_group", [{ uuid, title: fields.name, body: fields.description }]);
    touch(context, { type: "project_group", uuid, projectUuid: null }, "created");
    return readGroup(context, uuid);
  },
});

export const updateProjectGroup = operation({
  tool: "chorus_admin_update_project_group",
  route: "PATCH /project-groups/:groupUuid",
  description: "Change the given fields of a group.",
  permission: "project:write",
  effect: "overwrite",
  input: z.object({ groupUuid, name: title.optional(), description: longText.optional(), expected }),
  async run(context, { groupUuid: uuid, expected, ...fields }) {
    const stored = context.db.selectFrom("project_groups").select(["name", "description"]).where("uuid", "=", uuid);
    requireUnchanged(expected, await findOne(stored.forNoKeyUpdate(), "Project group"));
    await context.db
      .updateTable("project_groups")
      .set({ ...fields, updatedAt: now })
      .where("uuid", "=", uuid)
      .execute();
    const group = await readGroup(context, uuid);
    await indexEdited(context, "project_group", { uuid, title: fields.name, body: fields.description });
    touch(context, { type: "project_group", uuid, projectUuid: null });
    return group;
  },
});
