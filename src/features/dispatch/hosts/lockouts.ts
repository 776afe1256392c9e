import { type RawBuilder, sql } from "kysely";
import type { Context } from "../../../core/operation.ts";
import type { Subscriber } from "../../../core/transaction.ts";
import { anyOf, exists, sub } from "../../../db/sql.ts";
import { isDeadKey, isLockedOut } from "../../accounts/credentials.ts";
import { ring, tellOwner } from "./doorbell.ts";

/** For a query over `hosts`: its agent, or the key that it last called with, is no longer let in. */
export const isHostLockedOut: RawBuilder<boolean> = sql`(${isDeadKey(sql.ref("hosts.keyUuid"))} or ${exists(
  sub.selectFrom("actors").where("actors.uuid", "=", sql.ref<string>("hosts.agentUuid")).where(isLockedOut),
)})`;

async function takeOffline(context: Context, agentUuids: string[]): Promise<void> {
  const { db, caller } = context;
  const hosts = await db
    .updateTable("hosts")
    .set({ status: "offline" })
    .where("agentUuid", "=", anyOf(agentUuids))
    .where("status", "=", "online")
    .where(isHostLockedOut)
    .returning((eb) => [
      "agentUuid as uuid",
      eb.selectFrom("actors").select("ownerUuid").whereRef("actors.uuid", "=", "hosts.agentUuid").as("ownerUuid"),
    ])
    .execute();
  for (const agent of hosts) tellOwner(context, agent);
  // Another host may now take what was kept for these.
  if (hosts.length > 0) await ring(db, { companyUuid: caller.companyUuid });
}

/** A host goes offline with the revocation that locks it out, and not only at the next sweep. */
export const lockouts: Subscriber = {
  async handle(context, events) {
    const agentUuids = events.flatMap((event) => (event.type === "agent.access_revoked" ? event.agentUuid : []));
    if (agentUuids.length > 0) await takeOffline(context, agentUuids);
  },
};
