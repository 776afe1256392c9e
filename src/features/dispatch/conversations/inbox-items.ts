import { sql } from "kysely";
import type { Entity } from "../../../contract/host-protocol.ts";
import type { PauseReason } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { opaque, sub } from "../../../db/sql.ts";
import { entityField } from "../../targets.ts";
import { hasHadHost } from "../hosts/availability.ts";
import { needsConsent, waitingWakes } from "./waiting-wakes.ts";

export interface ConversationItem extends Entity {
  kind: "agent_stopped" | "allow_wake";
  projectUuid: string;
  since: string;
  conversationUuid: string;
  agentName: string;
  reason: PauseReason | null;
}

const askedFromOutside = sub
  .selectFrom("wakes")
  .select(["agentUuid", "topicUuid"])
  .where(sql.ref<boolean>("fromOutside"));

const waiting = waitingWakes.select([
  sql<string | null>`min(wakes."createdAt") filter (where ${needsConsent})`.as("askedAt"),
  sql<boolean | null>`bool_or(not ${needsConsent})`.as("hasWork"),
]);

const candidates = prepared((db, { ownerUuid }: Slots<{ ownerUuid: string }>) =>
  db
    .selectFrom((eb) =>
      eb
        .selectFrom("conversations")
        .innerJoin("actors as agent", "agent.uuid", "conversations.agentUuid")
        .selectAll("conversations")
        .select("agent.name as agentName")
        .where("agent.ownerUuid", "=", opaque(ownerUuid, "uuid"))
        .where("agent.removedAt", "is", null)
        .where((eb) =>
          eb("pauseReason", "is not", null).or(
            sql<boolean>`${hasHadHost(eb.ref("agent.uuid"))} and (agent.uuid, "entityUuid") in ${askedFromOutside}`,
          ),
        )
        // Keeps the planner from judging the wakes of every conversation first.
        .offset(sql.lit(0))
        .as("conversations"),
    )
    .innerJoinLateral(waiting.as("waiting"), (join) => join.onTrue())
    .select(["conversations.uuid as conversationUuid", "entityType", "entityUuid", "agentName"])
    .select(entityField("conversations", "title").as("title"))
    .select(entityField("conversations", "projectUuid").as("projectUuid"))
    .select(["pauseReason", "pausedAt", "askedAt", "hasWork"]),
);

/** What the caller's agents wait for them to decide: each pause, and each conversation with wakes to allow. */
export async function conversationItems({ db, caller }: Context): Promise<ConversationItem[]> {
  const items: ConversationItem[] = [];
  for (const row of await candidates.rows(db, { ownerUuid: caller.uuid })) {
    const { pauseReason, pausedAt, askedAt, hasWork, ...about } = row;
    // Their own interruption is no news to them, until something waits behind it.
    if (pausedAt && (pauseReason !== "person" || hasWork))
      items.push({ ...about, kind: "agent_stopped", reason: pauseReason, since: pausedAt });
    if (askedAt) items.push({ ...about, kind: "allow_wake", reason: null, since: askedAt });
  }
  return items;
}
