import { sql } from "kysely";
import { z } from "zod";
import { BACKLOG_KINDS, type BacklogKind, type KnownItem } from "../../contract/backlog.ts";
import { permissionToRead } from "../../contract/permissions.ts";
import { TARGET_TYPES, type TargetType, type TaskStatus } from "../../contract/vocabulary.ts";
import { conflict, findOne } from "../../core/errors.ts";
import { asUuid, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { countRows } from "../../core/paging.ts";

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

interface Wanted {
  projectUuid: string;
  kind: BacklogKind;
  type: TargetType;
  after: string;
}

function recordsOfType(type: TargetType) {
  const status = sql<TaskStatus>`${type === "task" ? sql.ref("record.status") : sql.lit("open")}`;
  return { table: `${type}s as record` as "tasks as record", status: status.as("status") };
}

function importedItems({ db }: Context, { projectUuid, kind, type, after }: Wanted): Promise<KnownItem[]> {
  const { table, status } = recordsOfType(type);
  return db
    .selectFrom("imported_items as item")
    .innerJoin("imports", "imports.uuid", "item.importUuid")
    .select(["item.recordUuid as uuid", "item.origin", "item.id", "item.title"])
    .select((eb) =>
      eb
        .selectFrom(table)
        .select(status)
        .whereRef("record.uuid", "=", "item.recordUuid")
        .whereRef("record.projectUuid", "=", "imports.projectUuid")
        .as("status"),
    )
    .where((eb) => eb.and({ "imports.projectUuid": projectUuid, kind, type, state: "finished" }))
    .where("item.recordUuid", ">", after)
    .orderBy("item.recordUuid")
    .limit(PAGE)
    .execute();
}

function ownRecords({ db }: Context, { projectUuid, kind, type, after }: Wanted): Promise<KnownItem[]> {
  const { table, status } = recordsOfType(type);
  const id = sql.ref<string>(kind !== "chorus" && type === "task" ? "key" : "uuid");
  return db
    .selectFrom(table)
    .select(["uuid", "projectUuid as origin", id.as("id"), "title", status])
    .where("projectUuid", "=", projectUuid)
    .where("uuid", ">", after)
    .orderBy("uuid")
    .limit(PAGE)
    .execute();
}

export const listImportedItems = operation({
  route: "GET /projects/:projectUuid/imported-items",
  description: "What earlier imports of one kind brought, as their sources named it. A second run leaves those out.",
  permission: { for: ({ type }) => permissionToRead(type) },
  effect: "read",
  input: z.object({
    projectUuid: uuidOf("Project"),
    kind: z.enum(BACKLOG_KINDS),
    type: z.enum(TARGET_TYPES).default("task"),
    own: z.boolean().optional().describe("Instead, the project's records as an export of that kind names them."),
    after: z.string().optional().describe("The last page's next."),
  }),
  async run(context, { own, after = "", ...wanted }) {
    const { projectUuid } = wanted;
    const project = context.db
      .selectFrom("projects")
      .select(["policy", "prefix", "lastNumber"])
      .where("uuid", "=", projectUuid);
    const { policy, ...numbering } = await findOne(project, "Project");
    // Counted first, so that an import which finishes during this read makes the count too low and never too high.
    const importCount = await countFinishedImports(context, projectUuid);
    const items = await (own ? ownRecords : importedItems)(context, { ...wanted, after: asUuid(after) });
    return { items, next: items[PAGE - 1]?.uuid ?? null, importCount, autoBuild: policy.autoBuild, numbering };
  },
});
