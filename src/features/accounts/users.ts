import type { Insertable } from "kysely";
import type { Db, Tables } from "../../db/tables.ts";
import { createActor } from "./actors.ts";

type NewUser = Omit<Insertable<Tables["users"]>, "uuid"> & { name: string };

export function isEmail(text: string): boolean {
  return /^[^\s@]+@[^\s@]+$/.test(text);
}

export function normalEmail(email: string): string {
  return email.trim().toLowerCase();
}

/** `db` is confined to the company that the user joins. */
export async function createUser(db: Db, { name, email, ...account }: NewUser): Promise<string> {
  const uuid = await createActor(db, { type: "user", name });
  await db
    .insertInto("users")
    .values({ uuid, email: normalEmail(email), ...account })
    .execute();
  return uuid;
}
