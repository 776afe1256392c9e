import { sql } from "kysely";
import { z } from "zod";
import { distinct } from "../../contract/collections.ts";
import type { RepositoryFacts } from "../../contract/delivery.ts";
import { findOne } from "../../core/errors.ts";
import { masked, nonBlank, textUpTo } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import type { RowOf } from "../../db/tables.ts";
import { branchName } from "./fields.ts";

export type RepositoryRow = RowOf<"repositories">;

export const repositoryFacts = z.object({
  name: masked(nonBlank(textUpTo(255))),
  clone: nonBlank(textUpTo(128)),
  remote: masked(nonBlank(textUpTo(2048))).optional(),
  defaultBase: branchName,
  hasChecks: z.boolean(),
});

export function findRepository({ db }: Context, uuid: string): Promise<RepositoryRow> {
  return findOne(db.selectFrom("repositories").selectAll().where("uuid", "=", uuid), "Repository");
}

/** Notes which of these branches declare checks now. */
export async function noteBases(
  { db }: Context,
  { uuid, uncheckedBases: before }: RepositoryRow,
  bases: { name: string; hasChecks: boolean }[],
): Promise<void> {
  if (bases.every(({ name, hasChecks }) => hasChecks !== before.includes(name))) return;
  const others = before.filter((known) => !bases.some(({ name }) => name === known));
  const uncheckedBases = [...others, ...bases.flatMap(({ name, hasChecks }) => (hasChecks ? [] : name))];
  await later(db, db.updateTable("repositories").set({ uncheckedBases }).where("uuid", "=", uuid));
}

type CloneIdentity = Pick<RepositoryFacts, "clone" | "remote">;

function keysOf({ clone, remote }: CloneIdentity): string[] {
  return remote ? [clone, remote] : [clone];
}

/** The repository that this clone is known as, or else the one that has its remote. */
export function repositoryOfClone(
  { db }: Context,
  identity: CloneIdentity,
): Promise<Pick<RepositoryRow, "uuid" | "keys"> | undefined> {
  return db
    .selectFrom("repositories")
    .select(["uuid", "keys"])
    .where("keys", "&&", sql<string[]>`${keysOf(identity)}::text[]`)
    .orderBy(sql`${identity.clone} = any(keys)`, "desc")
    .orderBy("seq")
    .executeTakeFirst();
}

/** Finds the repository that a host works in, or stores it. The caller holds the structure lock. */
export async function enrolRepository(
  context: Context,
  facts: RepositoryFacts,
  location: string,
): Promise<RepositoryRow> {
  const { db } = context;
  const { name, defaultBase, hasChecks } = facts;
  const known = await repositoryOfClone(context, facts);
  const row = { name, location, defaultBase, keys: distinct([...(known?.keys ?? []), ...keysOf(facts)]) };
  const repository = await (known
    ? db.updateTable("repositories").set(row).where("uuid", "=", known.uuid).returningAll()
    : db.insertInto("repositories").values(row).returningAll()
  ).executeTakeFirstOrThrow();
  await noteBases(context, repository, [{ name: defaultBase, hasChecks }]);
  return repository;
}

export const listRepositories = operation({
  route: "GET /repositories",
  description: "The repositories that daemons have worked in, each with the reason why it is held, if it is.",
  permission: "people",
  effect: "read",
  input: z.object({}),
  run: async ({ db }) => ({
    repositories: await db
      .selectFrom("repositories")
      .select(["uuid", "name", "location", "defaultBase", "hold", "heldAt"])
      .orderBy("name")
      .orderBy("seq")
      .execute(),
  }),
});
