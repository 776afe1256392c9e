import { sql } from "kysely";
import { groupBy } from "../../../contract/collections.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf } from "../../../db/sql.ts";

/** By the conversation that stands for them in the Inbox, the pauses with its cause. No later pause has the same name. */
export async function pausesBehind(
  { db, caller }: Context,
  conversationUuids: string[],
): Promise<Map<string, string[]>> {
  if (conversationUuids.length === 0) return new Map();
  const pauses = await db
    .selectFrom("conversations as shown")
    .innerJoin("conversations as alike", (join) =>
      join.on(sql<boolean>`alike."pauseReason" = shown."pauseReason"
        and (alike.uuid = shown.uuid or alike."pauseCause" = shown."pauseCause")`),
    )
    .innerJoin("actors as agent", "agent.uuid", "alike.agentUuid")
    .select(["shown.uuid", sql<string>`alike.uuid || '/' || extract(epoch from alike."pausedAt")`.as("name")])
    .where("shown.uuid", "=", anyOf(conversationUuids))
    .where("agent.ownerUuid", "=", caller.uuid)
    .execute();
  const groups = [...groupBy(pauses, ({ uuid }) => uuid)];
  return new Map(groups.map(([uuid, alike]) => [uuid, alike.map(({ name }) => name)]));
}
