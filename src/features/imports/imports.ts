import { z } from "zod";
import { BACKLOG_KINDS } from "../../contract/backlog.ts";
import { TARGET_TYPES } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import { uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { findProject } from "../projects/lookup.ts";
import { requireNoImportSince } from "./earlier.ts";
import { importUuid, itemsOf, lockImport } from "./hidden.ts";

const SILENT_SECONDS = 15 * 60;
const DELETED_AT_ONCE = 100;

/** Otherwise every task would wait in the Inbox for its own approval. */
export async function requireMayImport(context: Context, projectUuid: string) {
  const project = await findProject(context, projectUuid);
  if (project.policy.approver !== "human" || isPerson(context.caller)) return project;
  throw refusal(
    "people_only",
    FOR_PROGRAMS,
    "In this project a person approves new work, so only a person may import. Use Import on its Tasks page.",
  );
}

export const startImport = operation({
  route: "POST /projects/:projectUuid/imports",
  description:
    "Start an import. It adds nothing until it is finished, and is given up after 15 minutes without a call.",
  permission: "task:write",
  effect: "write",
  input: z.object({
    projectUuid: uuidOf("Project"),
    kind: z.enum(BACKLOG_KINDS),
    importCount: z.int32().min(0).describe("As the list of imported items gave it."),
  }),
  async run(context, { projectUuid, kind, importCount }) {
    await requireMayImport(context, projectUuid);
    await requireNoImportSince(context, projectUuid, importCount);
    return context.db
      .insertInto("imports")
      .values({ projectUuid, kind, earlierCount: importCount, createdBy: context.caller.uuid })
      .returning("uuid")
      .executeTakeFirstOrThrow();
  },
});

export const allowFinishedItems = operation({
  route: "POST /imports/:importUuid/allow-finished",
  description: "Let an import, yours or another's, bring tasks that are done or closed.",
  permission: "task:admin",
  effect: "write",
  input: z.object({ importUuid }),
  async run(context, input) {
    const { uuid } = await lockImport(context, input.importUuid, "anyone");
    await context.db.updateTable("imports").set({ allowsFinished: true }).where("uuid", "=", uuid).execute();
    return { uuid };
  },
});

export const abandonImport = operation({
  route: "DELETE /imports/:importUuid",
  description: "Give up your import. It adds nothing.",
  permission: "task:write",
  effect: "destroy",
  input: z.object({ importUuid }),
  async run(context, input) {
    const { uuid } = await lockImport(context, input.importUuid);
    await context.db.updateTable("imports").set({ state: "abandoned" }).where("uuid", "=", uuid).execute();
    return { uuid };
  },
});

/** Deletes what unfinished imports have stored, in every company, a little at a time. */
export async function clearAbandonedImports(db: Db): Promise<void> {
  await db
    .updateTable("imports")
    .set({ state: "abandoned" })
    .where("state", "=", "receiving")
    .where("heardAt", "<", secondsFromNow(-SILENT_SECONDS))
    .execute();
  const abandoned = await db
    .selectFrom("imports")
    .select(["uuid", "itemCount"])
    .where("state", "=", "abandoned")
    .execute();
  for (const { uuid, itemCount } of abandoned) {
    for (let first = 0; first < itemCount; first += DELETED_AT_ONCE) {
      const some = itemsOf({ uuid })
        .select("recordUuid")
        .where((eb) => eb.between("position", first, first + DELETED_AT_ONCE - 1));
      for (const type of TARGET_TYPES)
        await db.deleteFrom(`${type}s`).where("uuid", "in", some).where("companyUuid", "=", uuid).execute();
    }
    await db.deleteFrom("imports").where("uuid", "=", uuid).execute();
  }
}
