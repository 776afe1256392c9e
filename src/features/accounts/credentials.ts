import type { Caller } from "../../core/caller.ts";
import { ChorusError } from "../../core/errors.ts";
import { effectivePermissions, PERMISSIONS } from "../../core/permissions.ts";
import { now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { hashPassword, hashToken, passwordMatches, randomToken } from "./secrets.ts";
import { normalEmail } from "./users.ts";

/** Turns keys, cookies and passwords into callers. These lookups decide the company, so none is confined to one. */

export const SIGN_IN_SECONDS = 30 * 24 * 60 * 60;

/** A key's last use is stamped this often at most, so that reads stay reads. */
const LAST_USE_SECONDS = 60;

export async function callerForKey(db: Db, key: string): Promise<Caller | undefined> {
  const row = await db
    .selectFrom("api_keys")
    .innerJoin("agents", "agents.uuid", "api_keys.agentUuid")
    .innerJoin("actors", "actors.uuid", "agents.uuid")
    .leftJoin("actors as owner", "owner.uuid", "actors.ownerUuid")
    .select(["actors.uuid", "actors.name", "actors.companyUuid", "actors.ownerUuid", "roles", "permissions"])
    .select((eb) => [
      "api_keys.uuid as keyUuid",
      eb("lastUsedAt", ">", secondsFromNow(-LAST_USE_SECONDS)).as("stamped"),
    ])
    .where("hash", "=", hashToken(key))
    .where("revokedAt", "is", null)
    .where((eb) => eb("expiresAt", "is", null).or("expiresAt", ">", now))
    .where("actors.removedAt", "is", null)
    .where("owner.removedAt", "is", null)
    .executeTakeFirst();
  if (!row) return undefined;

  const { keyUuid, stamped, roles, permissions, ...agent } = row;
  if (!stamped) await db.updateTable("api_keys").set({ lastUsedAt: now }).where("uuid", "=", keyUuid).execute();
  return { ...agent, type: "agent", permissions: effectivePermissions(roles, permissions), isAdmin: false };
}

export async function callerForSignIn(db: Db, token: string): Promise<Caller | undefined> {
  const user = await db
    .selectFrom("sign_ins")
    .innerJoin("users", "users.uuid", "sign_ins.userUuid")
    .innerJoin("actors", "actors.uuid", "users.uuid")
    .select(["actors.uuid", "actors.name", "actors.companyUuid", "users.isAdmin"])
    .where("hash", "=", hashToken(token))
    .where("expiresAt", ">", now)
    .where("removedAt", "is", null)
    .executeTakeFirst();
  return user && { ...user, type: "user", ownerUuid: null, permissions: PERMISSIONS };
}

/** Returns the token for the cookie. Only its hash is stored. */
export async function signIn(db: Db, email: string, password: string): Promise<string> {
  const accounts = await db
    .selectFrom("users")
    .innerJoin("actors", "actors.uuid", "users.uuid")
    .select(["users.uuid", "users.companyUuid", "passwordHash"])
    .where("email", "=", normalEmail(email))
    .where("removedAt", "is", null)
    .orderBy("actors.seq")
    .execute();

  for (const { uuid, companyUuid, passwordHash } of accounts) {
    if (!passwordHash || !(await passwordMatches(password, passwordHash))) continue;
    const token = randomToken();
    await db
      .insertInto("sign_ins")
      .values({ hash: hashToken(token), companyUuid, userUuid: uuid, expiresAt: secondsFromNow(SIGN_IN_SECONDS) })
      .execute();
    return token;
  }
  // An unknown email takes as long as a wrong password.
  if (accounts.length === 0) await hashPassword(password);
  throw new ChorusError("UNAUTHORIZED", "The email or the password is wrong. Check both and try again.");
}

export async function signOut(db: Db, token: string): Promise<void> {
  await db.deleteFrom("sign_ins").where("hash", "=", hashToken(token)).execute();
}
