import { sql } from "kysely";
import type { Entity } from "../../../contract/host-protocol.ts";
import { type PauseReason, RESOLVED } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { exists, literals, opaque, sub } from "../../../db/sql.ts";
import { entityField } from "../../targets.ts";
import { hasHadHost } from "../hosts/availability.ts";
import { causeOfPause, isAgentsFault } from "../limits/pauses.ts";
import { needsConsent, waitingWakes } from "./waiting-wakes.ts";

export interface ConversationItem extends Entity {
  kind: "agent_stopped" | "allow_wake";
  projectUuid: string;
  since: string;
  conversationUuid: string;
  agentName: string;
  reason: PauseReason | null;
  /** How many more conversations the same cause has paused. */
  others: number;
}

const askedFromOutside = sub
  .selectFrom("wakes")
  .select(["agentUuid", "topicUuid"])
  .where(sql.ref<boolean>("fromOutside"));

const waiting = waitingWakes.select([
  sql<string | null>`min(wakes."createdAt") filter (where ${needsConsent})`.as("askedAt"),
  sql<boolean | null>`bool_or(not ${needsConsent})`.as("hasWork"),
]);

/** Somebody else has finished the task that it was paused on. A spent budget or a broken agent holds up more. */
const isMoot = sql<boolean>`"pauseReason" <> 'token_budget' and not ${isAgentsFault} and ${exists(
  sub
    .selectFrom("tasks")
    .where("tasks.uuid", "=", sql.ref<string>("conversations.entityUuid"))
    .where("tasks.status", "in", literals(RESOLVED)),
)}`;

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
    .select(["pauseReason", "pausedAt", "askedAt", "hasWork", causeOfPause.as("cause"), isMoot.as("isMoot")])
    .orderBy("pausedAt")
    .orderBy("conversations.seq"),
);

/**
 * What the caller's agents wait for them to decide: each cause of a pause, under the conversation that it paused first,
 * and each conversation with wakes to allow.
 */
export async function conversationItems({ db, caller }: Context): Promise<ConversationItem[]> {
  const pauses = new Map<string | null, ConversationItem>();
  const consents: ConversationItem[] = [];
  for (const row of await candidates.rows(db, { ownerUuid: caller.uuid })) {
    const { pauseReason, pausedAt, askedAt, hasWork, cause, isMoot, ...about } = row;
    if (askedAt) consents.push({ ...about, kind: "allow_wake", reason: null, others: 0, since: askedAt });
    // Their own interruption is no news to them, until something waits behind it.
    if (!pausedAt || (!hasWork && (pauseReason === "person" || isMoot))) continue;
    const first = pauses.get(cause);
    if (first) first.others++;
    else pauses.set(cause, { ...about, kind: "agent_stopped", reason: pauseReason, others: 0, since: pausedAt });
  }
  return [...pauses.values(), ...consents];
}
