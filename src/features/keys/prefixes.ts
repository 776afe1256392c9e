import { sql } from "kysely";
import { z } from "zod";
import { defaultPrefix } from "../../contract/default-prefix.ts";
import { KEYED_TYPES, PREFIX_LENGTH, parsePrefix } from "../../contract/keys.ts";
import { quoted } from "../../contract/text.ts";
import { conflict } from "../../core/errors.ts";
import { otherwise } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";
import { rememberKeys } from "./numbering.ts";

/**
 * A prefix belongs to the project that has or had it. Once that is deleted, a project without tasks and ideas may take
 * the prefix over, and counts on from the last number, so that no key is given twice. Every function here needs the
 * structure lock.
 */

export const prefixField = z
  .string()
  .refine(
    (text) => parsePrefix(text) !== undefined,
    otherwise(
      { id: "not_a_prefix" },
      `must be ${PREFIX_LENGTH.min} to ${PREFIX_LENGTH.max} letters A-Z and digits, starting with a letter`,
    ),
  )
  .overwrite((text) => parsePrefix(text) ?? text);

/** The last number of the deleted project that had the prefix, or 0. Refuses another project's prefix. */
async function inheritedNumber({ db }: Context, prefix: string, projectUuid?: string): Promise<number> {
  const earlier = await db
    .selectFrom("project_prefixes as earlier")
    .leftJoin("projects", "projects.uuid", "earlier.projectUuid")
    .select(["projects.uuid", "projects.name", "earlier.lastNumber"])
    .where("earlier.prefix", "=", prefix)
    .executeTakeFirst();
  if (!earlier || earlier.uuid === projectUuid) return 0;
  if (earlier.name === null) return earlier.lastNumber;
  throw conflict(
    { id: "prefix_taken", field: "prefix", name: earlier.name },
    `The prefix ${prefix} belongs to the project ${quoted(earlier.name)}, which has or had it. Choose another.`,
  );
}

/** The prefix and the counter that a new project starts with. `reservePrefix` follows, once the project is stored. */
export async function choosePrefix(
  context: Context,
  name: string,
  wanted: string | undefined,
): Promise<{ prefix: string; lastNumber: number }> {
  const held = context.db.selectFrom("project_prefixes").select("prefix").where("projectUuid", "is not", null);
  const prefix = wanted ?? defaultPrefix(name, new Set((await held.execute()).map((row) => row.prefix)));
  return { prefix, lastNumber: await inheritedNumber(context, prefix) };
}

export async function reservePrefix({ db }: Context, projectUuid: string, prefix: string): Promise<void> {
  await db
    .insertInto("project_prefixes")
    .values({ prefix, projectUuid })
    .onConflict((earlier) => earlier.columns(["companyUuid", "prefix"]).doUpdateSet({ projectUuid }))
    .execute();
}

/** Every key in the project gets the new prefix and keeps its number. */
export async function changePrefix(context: Context, projectUuid: string, prefix: string): Promise<void> {
  const { db } = context;
  const inherited = await inheritedNumber(context, prefix, projectUuid);
  // The order of locks: ideas, tasks, and then the project.
  for (const type of KEYED_TYPES) {
    const records = db.selectFrom(`${type}s`).select("uuid").where("projectUuid", "=", projectUuid);
    await records.orderBy("uuid").forNoKeyUpdate().execute();
  }
  await db
    .updateTable("projects")
    .set({ prefix, lastNumber: sql`greatest("lastNumber", ${inherited})` })
    .where("uuid", "=", projectUuid)
    .execute();
  await reservePrefix(context, projectUuid, prefix);

  for (const type of KEYED_TYPES) {
    const records = db.selectFrom(`${type}s`).select("uuid").where("projectUuid", "=", projectUuid);
    if (inherited > 0 && (await records.limit(1).executeTakeFirst())) {
      throw conflict(
        { id: "prefix_retired", field: "prefix" },
        `A deleted project had the prefix ${prefix}, and its keys are never given again. Choose another.`,
      );
    }
    await rememberKeys(context, type, "projectUuid", [projectUuid]);
    await db
      .updateTable(`${type}s`)
      .set({ key: sql`${prefix} || '-' || split_part(key, '-', 2)` })
      .where("projectUuid", "=", projectUuid)
      .execute();
  }
}

/** For a project that is about to be deleted: its prefixes keep its last number. */
export async function retirePrefixes({ db }: Context, projectUuid: string): Promise<void> {
  const lastNumber = db.selectFrom("projects").select("lastNumber").where("uuid", "=", projectUuid).forUpdate();
  await db.updateTable("project_prefixes").set({ lastNumber }).where("projectUuid", "=", projectUuid).execute();
}
