import { type Expression, sql } from "kysely";
import { hasHadHost } from "../../core/hosting.ts";
import { sub } from "../../db/sql.ts";
import type { PauseReason, TargetType } from "../../db/vocabulary.ts";
import { entityField, needsConsent, runnableWakes, waitingWakes } from "./waiting.ts";

export type ConversationItemKind = "agent_stopped" | "allow_wake";

function items(ownerUuid: string, kind: ConversationItemKind, since: Expression<string | null>) {
  return sub
    .selectFrom("conversations")
    .innerJoin("actors as agent", "agent.uuid", "conversations.agentUuid")
    .select([
      sql.lit(kind).as("kind"),
      sql.ref<TargetType>("conversations.entityType").as("entityType"),
      "conversations.entityUuid",
      entityField("conversations", "title").as("title"),
      entityField("conversations", "projectUuid").as("projectUuid"),
      sql.lit(0).$castTo<number>().as("unblocks"),
      sql<string>`${since}`.as("since"),
      sql.ref<string | null>("conversations.uuid").as("conversationUuid"),
      sql.ref<string | null>("agent.name").as("agentName"),
      sql<PauseReason | null>`${kind === "agent_stopped" ? sql.ref("pauseReason") : sql`null::text`}`.as("reason"),
    ])
    .where("agent.ownerUuid", "=", ownerUuid)
    .where("agent.removedAt", "is", null);
}

/** What an owner's agents wait for them to decide: one item for each pause, and one for each conversation with wakes to allow. */
export function conversationItems(ownerUuid: string) {
  const stops = items(ownerUuid, "agent_stopped", sql.ref("pausedAt"))
    .where("pauseReason", "is not", null)
    // Their own interruption is no news to them, until something waits behind it.
    .where((eb) => eb("pauseReason", "!=", "person").or(eb.exists(runnableWakes)));

  const held = waitingWakes.where(needsConsent);
  const outside = sub.selectFrom("wakes").select(["agentUuid", "topicUuid"]).where(sql.ref<boolean>("fromOutside"));
  const requests = items(ownerUuid, "allow_wake", held.select(sql<string>`min(wakes."createdAt")`.as("at")).$asScalar())
    .where(sql<boolean>`(conversations."agentUuid", conversations."entityUuid") in ${outside}`)
    .where(hasHadHost(sql.ref("conversations.agentUuid")))
    .where(sub.exists(held));
  return [stops, requests] as const;
}
