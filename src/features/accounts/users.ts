import type { Db } from "../../db/tables.ts";

interface NewUser {
  email: string;
  name: string;
  passwordHash: string | null;
  isAdmin?: boolean;
  isDefault?: boolean;
  oidcIssuer?: string;
  oidcSubject?: string;
}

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
