import { sql } from "kysely";
import { groupBy } from "../../../contract/collections.ts";
import type { Context } from "../../../core/operation.ts";
import { causeOfPause } from "../limits/pauses.ts";
import { ownConversations } from "./conversations.ts";

/** For each of the caller's paused conversations, the pauses with its cause. No later pause has the same name. */
export async function pausesBehind({ db, caller }: Context): Promise<Map<string, string[]>> {
  const pauses = await ownConversations(db, caller.uuid)
    .select(["conversations.uuid", causeOfPause.as("cause")])
    .select(sql<string>`conversations.uuid || '/' || extract(epoch from "pausedAt")`.as("name"))
    .where("pauseReason", "is not", null)
    .execute();
  return new Map(
    [...groupBy(pauses, ({ cause }) => cause ?? "").values()].flatMap((alike) => {
      const names = alike.map(({ name }) => name);
      return alike.map(({ uuid }) => [uuid, names] as const);
    }),
  );
}
