import { sql } from "kysely";
import { z } from "zod";
import { BACKLOG_KINDS, type BacklogKind, type KnownItem } from "../../contract/backlog.ts";
import { conflict } from "../../core/errors.ts";
import { asUuid, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { countRows } from "../../core/paging.ts";
import { findProject } from "../projects/lookup.ts";

const PAGE = 2000;

export function countFinishedImports({ db }: Context, projectUuid: string): Promise<number> {
  return countRows(db.selectFrom("imports").where((eb) => eb.and({ projectUuid, state: "finished" })));
}

/** Two runs that each found an item new would both add it, so the one that finishes second is refused. */
export async function requireNoImportSince(context: Context, projectUuid: string, earlierCount: number): Promise<void> {
  if ((await countFinishedImports(context, projectUuid)) === earlierCount) return;
  throw conflict(
    { id: "import_overtaken" },
    "Another import into this project has finished meanwhile, so this one added nothing. Run it again.",
  );
}

function importedItems({ db }: Context, projectUuid: string, kind: BacklogKind, after: string): Promise<KnownItem[]> {
  return db
    .selectFrom("imported_items as item")
    .innerJoin("imports", "imports.uuid", "item.importUuid")
    .select(["item.recordUuid as uuid", "item.origin", "item.id", "item.title"])
    .select((eb) =>
      eb
        .selectFrom("tasks")
        .select("tasks.status")
        .whereRef("tasks.uuid", "=", "item.recordUuid")
        .whereRef("tasks.projectUuid", "=", "imports.projectUuid")
        .as("status"),
    )
    .where((eb) => eb.and({ "imports.projectUuid": projectUuid, kind, state: "finished" }))
    .where("item.recordUuid", ">", after)
    .orderBy("item.recordUuid")
    .limit(PAGE)
    .execute();
}

function ownTasks({ db }: Context, projectUuid: string, kind: BacklogKind, after: string): Promise<KnownItem[]> {
  return db
    .selectFrom("tasks")
    .select([
      "uuid",
      "projectUuid as origin",
      sql.ref<string>(kind === "chorus" ? "uuid" : "key").as("id"),
      "title",
      "status",
    ])
    .where("projectUuid", "=", projectUuid)
    .where("uuid", ">", after)
    .orderBy("uuid")
    .limit(PAGE)
    .execute();
}

export const listImportedItems = operation({
  route: "GET /projects/:projectUuid/imported-items",
  description: "What earlier imports of one kind brought, as their sources named it. A second run leaves those out.",
  permission: "task:read",
  effect: "read",
  input: z.object({
    projectUuid: uuidOf("Project"),
    kind: z.enum(BACKLOG_KINDS),
    own: z.boolean().optional().describe("Instead, the project's tasks as an export of that kind names them."),
    after: z.string().optional().describe("The last page's next."),
  }),
  async run(context, { projectUuid, kind, own, after = "" }) {
    await findProject(context, projectUuid);
    // Counted first, so that an import which finishes during this read makes the count too low and never too high.
    const importCount = await countFinishedImports(context, projectUuid);
    const items = await (own ? ownTasks : importedItems)(context, projectUuid, kind, asUuid(after));
    return { items, next: items[PAGE - 1]?.uuid ?? null, importCount };
  },
});
