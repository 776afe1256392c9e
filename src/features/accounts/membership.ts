import { forbidden } from "../../core/errors.ts";
import { touch } from "../../core/events.ts";
import type { Context } from "../../core/operation.ts";
import { lockStructure, type Store, write } from "../../core/transaction.ts";
import type { Db } from "../../db/tables.ts";

/** Changes to who belongs to a company take its structure lock, so each sees the outcome of the one before. */

const NOBODY = "00000000-0000-0000-0000-000000000000";

/** A write in a company by someone who is no actor there: the super admin, or a person on their way in. */
export async function writeInCompany<Result>(
  store: Store,
  companyUuid: string,
  body: (context: Context) => Promise<Result>,
): Promise<Result> {
  const outsider = { uuid: NOBODY, name: "Chorus", ownerUuid: null, permissions: [], isAdmin: false };
  const { result } = await write({ ...store, caller: { ...outsider, type: "user", companyUuid } }, async (context) => {
    await lockStructure(context);
    return body(context);
  });
  return result;
}

export function requireAdmin({ caller }: Context): void {
  if (!caller.isAdmin) throw forbidden({ id: "admin_only" }, "Only the workspace's admin can do this. Ask them.");
}

/** Also makes the member's open streams check that their session still stands. */
export function memberChanged(context: Context, uuid: string, action?: "created"): void {
  touch(context, { type: "user", uuid, projectUuid: null }, action);
}

export function accountsIn(db: Db) {
  return db
    .selectFrom("users")
    .innerJoin("actors", "actors.uuid", "users.uuid")
    .select(["users.uuid", "actors.name", "email", "isAdmin", "isDefault", "actors.removedAt as disabledAt"]);
}

/** Links that would let someone back in: the one for this member's email, and those that they made. */
export async function dropInvitationsOf(db: Db, { uuid, email }: { uuid: string; email: string }): Promise<void> {
  await db
    .deleteFrom("invitations")
    .where((eb) => eb.or({ email, createdBy: uuid }))
    .execute();
}
