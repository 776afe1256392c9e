import { now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { hashToken, randomToken, type SuperAdmin } from "./secrets.ts";
import { accountsOpenedBy, type PasswordAttempt, wrongLogin } from "./throttle.ts";
import { normalEmail } from "./users.ts";

export const ADMIN_SIGN_IN_SECONDS = 24 * 60 * 60;

/** The login is part of what is hashed, so changing either variable ends every session. */
function hashOf(token: string, { email, passwordHash }: SuperAdmin): string {
  return hashToken(`${token} ${email} ${passwordHash}`);
}

/** Returns the token for the cookie. */
export async function signInSuperAdmin(db: Db, admin: SuperAdmin, attempt: PasswordAttempt): Promise<string> {
  const accounts = attempt.email === normalEmail(admin.email) ? [admin] : [];
  const opened = await accountsOpenedBy(db, attempt, accounts, "super admins");
  if (opened.length === 0) throw wrongLogin();
  const token = randomToken();
  await db.deleteFrom("admin_sign_ins").where("expiresAt", "<=", now).execute();
  await db
    .insertInto("admin_sign_ins")
    .values({ hash: hashOf(token, admin), expiresAt: secondsFromNow(ADMIN_SIGN_IN_SECONDS) })
    .execute();
  return token;
}

export async function isSuperAdminSignIn(db: Db, admin: SuperAdmin, token: string): Promise<boolean> {
  const signIn = db.selectFrom("admin_sign_ins").select("hash").where("hash", "=", hashOf(token, admin));
  return (await signIn.where("expiresAt", ">", now).executeTakeFirst()) !== undefined;
}

export async function signOutSuperAdmin(db: Db, admin: SuperAdmin, token: string): Promise<void> {
  await db.deleteFrom("admin_sign_ins").where("hash", "=", hashOf(token, admin)).execute();
}
