import { sql } from "kysely";
import { z } from "zod";
import { pick } from "../../contract/collections.ts";
import { permissionToRead } from "../../contract/permissions.ts";
import { type ExportedProject, type ExportPage, LISTS_OF } from "../../contract/project-export.ts";
import { TARGET_TYPES } from "../../contract/vocabulary.ts";
import { textUpTo, uuidOf } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { countFinishedImports } from "../imports/earlier.ts";
import { findProject } from "../projects/lookup.ts";
import { withoutMentionedAddresses } from "./addresses.ts";
import { pageOfList, pageOfRecords } from "./pages.ts";

const projectUuid = uuidOf("Project");

/** The runner reads every enumeration in lower case. */
const LIST_NAMED = new Map(
  Object.values(LISTS_OF)
    .flat()
    .map((list) => [list.toLowerCase(), list]),
);

export const getExportHead = operation({
  route: "GET /projects/:projectUuid/export",
  description:
    "The project as an export names it, and a stamp. If the stamp differs after the last page, a change to many records fell between two pages: read them again.",
  permission: "project:read",
  effect: "read",
  input: z.object({ projectUuid }),
  async run(context, input): Promise<{ project: ExportedProject; stamp: string }> {
    const project = await findProject(context, input.projectUuid);
    const { approvals } = await context.db
      .selectFrom("proposals")
      .select(sql<string | null>`md5(string_agg(uuid || '/' || submission, '' order by seq))`.as("approvals"))
      .where((eb) => eb.and({ projectUuid: project.uuid, status: "approved" }))
      .executeTakeFirstOrThrow();
    return {
      project: withoutMentionedAddresses(pick(project, "uuid", "prefix", "name", "description")),
      stamp: [project.prefix, approvals, await countFinishedImports(context, project.uuid)].join("/"),
    };
  },
});

export const getExportPage = operation({
  route: "GET /projects/:projectUuid/export/:type",
  description: "A page of the project's records of one type, or of one of their lists, oldest first.",
  permission: { for: ({ type }) => permissionToRead(type) },
  effect: "read",
  input: z.object({
    projectUuid,
    type: z.enum(TARGET_TYPES),
    list: z
      .enum([...LIST_NAMED.keys()])
      .optional()
      .describe("Each of its rows names its record in `of`."),
    after: textUpTo(256).optional().describe("The last page's next. If rows is null, ask for that last page again."),
  }),
  async run(context, { list: name = "", after, ...records }): Promise<ExportPage> {
    const list = LIST_NAMED.get(name);
    const { db } = context;
    await findProject(context, records.projectUuid);
    return withoutMentionedAddresses(
      await (list ? pageOfList(db, records, list, after) : pageOfRecords(db, records, after)),
    );
  },
});
