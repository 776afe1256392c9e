import type { Insertable } from "kysely";
import type { Db, Tables } from "../../db/tables.ts";

type NewUser = Omit<Insertable<Tables["users"]>, "uuid"> & { name: string };

export function isEmail(text: string): boolean {
  return /^[^\s@]+@[^\s@]+$/.test(text);
}

export function normalEmail(email: string): string {
  return email.trim().toLowerCase();
}

/** `db` is confined to the company that the user joins. */
export async function createUser(db: Db, { name, email, ...account }: NewUser): Promise<string> {
  const { uuid } = await db
    .insertInto("actors")
    .values({ type: "user", name })
    .returning("uuid")
    .executeTakeFirstOrThrow();
  await db
    .insertInto("users")
    .values({ uuid, email: normalEmail(email), ...account })
    .execute();
  return uuid;
}
