import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import type { Database } from "../../db/database.ts";
import type { Db } from "../../db/tables.ts";
import { confineTo } from "../../db/tenant.ts";
import { StartupError } from "../../startup-error.ts";
import { dropInvitationsOf } from "./membership.ts";
import { hashPassword, passwordMatches } from "./secrets.ts";
import { createUser, normalEmail } from "./users.ts";

export const DEFAULT_EMAIL = "admin@chorus.local";
export const BUILT_IN_PASSWORD = "chorus";

/** What is undefined stays as it is stored, which at the first start is the built-in value. */
export interface Login {
  email: string | undefined;
  password: string | undefined;
  /** Makes a random password wherever the built-in one would stand. */
  generatePassword?: boolean;
}

interface DefaultUser {
  email: string;
  builtInPassword: boolean;
  /** Only at the start that made it, which has to show it. */
  generatedPassword?: string;
}

/** Creates the first user and their company, or brings their login in line with the configuration. */
export function ensureDefaultUser({ db }: Database, login: Login): Promise<DefaultUser> {
  return db.transaction().execute(async (tx) => {
    // Replicas that start together take turns.
    await sql`select pg_advisory_xact_lock(hashtext('chorus default user'))`.execute(tx);
    const stored = await tx
      .selectFrom("users")
      .select(["uuid", "companyUuid", "email", "passwordHash", "hasBuiltInPassword"])
      .where("isDefault", "=", true)
      .executeTakeFirst();
    const email = normalEmail(login.email ?? stored?.email ?? DEFAULT_EMAIL);
    if (stored && email !== stored.email) await takeEmail(confineTo(stored.companyUuid, tx), email);
    const uuid = stored?.uuid ?? (await createDefaultUser(tx, email));
    const account = tx.updateTable("users").where("uuid", "=", uuid);
    await account.set({ email }).execute();

    const generates = login.generatePassword && login.password === undefined && (stored?.hasBuiltInPassword ?? true);
    const generatedPassword = generates ? randomBytes(12).toString("hex") : undefined;
    const password = login.password ?? generatedPassword;
    if (stored?.passwordHash && (password === undefined || (await passwordMatches(password, stored.passwordHash)))) {
      return { email, builtInPassword: stored.hasBuiltInPassword };
    }
    const wanted = password ?? BUILT_IN_PASSWORD;
    const builtInPassword = wanted === BUILT_IN_PASSWORD;
    await account.set({ passwordHash: await hashPassword(wanted), hasBuiltInPassword: builtInPassword }).execute();
    // Whoever knew the old password is signed out with it, and any link that they could have made stops working.
    if (stored) await dropInvitationsOf(confineTo(stored.companyUuid, tx), { uuid, email });
    await tx.deleteFrom("sign_ins").where("userUuid", "=", uuid).execute();
    return { email, builtInPassword, generatedPassword };
  });
}

async function takeEmail(db: Db, email: string): Promise<void> {
  if (await db.selectFrom("users").select("uuid").where("email", "=", email).executeTakeFirst())
    throw new StartupError(`DEFAULT_USER is ${email}, which another member has. Choose another email, or unset it.`);
  // An open invitation for it would now reset the default user's password.
  await db.deleteFrom("invitations").where("email", "=", email).execute();
}

async function createDefaultUser(tx: Db, email: string): Promise<string> {
  const company = await tx
    .insertInto("companies")
    .values({ name: "Chorus" })
    .returning("uuid")
    .executeTakeFirstOrThrow();
  return createUser(confineTo(company.uuid, tx), {
    email,
    name: "Admin",
    passwordHash: null,
    isAdmin: true,
    isDefault: true,
  });
}
