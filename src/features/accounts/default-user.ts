import { sql } from "kysely";
import type { Database } from "../../db/database.ts";
import type { Db } from "../../db/tables.ts";
import { confineTo } from "../../db/tenant.ts";
import { hashPassword, passwordMatches } from "./secrets.ts";
import { createUser, normalEmail } from "./users.ts";

export const DEFAULT_EMAIL = "admin@chorus.local";
export const BUILT_IN_PASSWORD = "chorus";

interface Login {
  email: string;
  /** Undefined keeps the stored password, which at the first start is the built-in one. */
  password: string | undefined;
}

/** Creates the first user and their company, or brings their login in line with the configuration. */
export function ensureDefaultUser({ db }: Database, { email, password }: Login): Promise<{ builtInPassword: boolean }> {
  return db.transaction().execute(async (tx) => {
    // Replicas that start together take turns.
    await sql`select pg_advisory_xact_lock(hashtext('chorus default user'))`.execute(tx);
    const stored = await tx
      .selectFrom("users")
      .select(["uuid", "passwordHash", "hasBuiltInPassword"])
      .where("isDefault", "=", true)
      .executeTakeFirst();
    const uuid = stored?.uuid ?? (await createDefaultUser(tx, email));
    await tx
      .updateTable("users")
      .set({ email: normalEmail(email) })
      .where("uuid", "=", uuid)
      .execute();

    if (stored?.passwordHash && (password === undefined || (await passwordMatches(password, stored.passwordHash)))) {
      return { builtInPassword: stored.hasBuiltInPassword };
    }
    const wanted = password ?? BUILT_IN_PASSWORD;
    const builtInPassword = wanted === BUILT_IN_PASSWORD;
    await tx
      .updateTable("users")
      .set({ passwordHash: await hashPassword(wanted), hasBuiltInPassword: builtInPassword })
      .where("uuid", "=", uuid)
      .execute();
    // Whoever knew the old password is signed out with it.
    await tx.deleteFrom("sign_ins").where("userUuid", "=", uuid).execute();
    return { builtInPassword };
  });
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
