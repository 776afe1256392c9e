import { type RawBuilder, sql } from "kysely";
import { exists, sub } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { dropInvitationsOf } from "./membership.ts";

/**
 * Everyone knows the built-in password, so it never works on a server where an agent does. While it stands, no key
 * can be made. Where keys exist already, it is locked: it signs nobody in, and `password-codes.ts` replaces it.
 * Both rules span all companies, so their conditions are for the bare handle.
 */
export const BUILT_IN_PASSWORD = "chorus";

/** Passwords are compared in this form, in which full-width letters are the ordinary ones. */
export function isBuiltInPassword(password: string): boolean {
  return password.normalize("NFKC") === BUILT_IN_PASSWORD;
}

export const builtInPasswordStands: RawBuilder<boolean> = exists(
  sub.selectFrom("users as first").where(sql<boolean>`first."isDefault" and first."hasBuiltInPassword"`),
);

const anyKey = exists(sub.selectFrom("api_keys"));

/** Of a row of `users`. Revoked and expired keys count too, since their agents still know where the server is. */
export const isLocked: RawBuilder<boolean> = sql`(users."isDefault" and users."hasBuiltInPassword" and ${anyKey})`;

/** Removes the other ways into an account that anyone could have set up with that password. `db` is confined. */
export async function dropWhatAnyoneCouldAdd(db: Db, user: { uuid: string; email: string }): Promise<void> {
  await dropInvitationsOf(db, user);
  await db.updateTable("users").set({ oidcIssuer: null, oidcSubject: null }).where("uuid", "=", user.uuid).execute();
}
