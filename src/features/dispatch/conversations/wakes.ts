import { type Expression, type Insertable, type OnConflictBuilder, type RawBuilder, sql } from "kysely";
import type { Context } from "../../../core/operation.ts";
import type { TakenWake } from "../../../db/dispatch-tables.ts";
import { prepared, type Slots } from "../../../db/prepared.ts";
import { later } from "../../../db/sending.ts";
import { insertRecords, json, type Records, recordsOf } from "../../../db/sql.ts";
import type { RowOf, Tables } from "../../../db/tables.ts";
import { ideasBehind } from "../../ideas/building.ts";
import { existingEntities } from "../../targets.ts";
import { hasHadHost } from "../hosts/availability.ts";
import { alertAgent } from "../hosts/doorbell.ts";
import { enqueue, type NewJob } from "../jobs/queue.ts";

/** A wake is one reason for a turn. All that wait in a conversation share one job, which is queued with them. */

/** How much is kept of the mentions and replies that merge into one wake. */
const MERGED_MESSAGE_LENGTH = 4000;

type Topic = Pick<RowOf<"conversations">, "agentUuid" | "entityType" | "entityUuid">;
export type NewWake = Topic & Pick<Insertable<Tables["wakes"]>, "action" | "message">;

/** What an agent's conversation about an entity is on: its idea, by preference one that the agent holds, or itself. */
export function topicOf(entity: Expression<string>, agent: Expression<string>): RawBuilder<string> {
  const idea = ideasBehind(entity)
    .select("ideas.uuid")
    .orderBy((eb) => eb("ideas.assigneeUuid", "is not distinct from", agent), "desc")
    .orderBy("ideas.seq")
    .limit(1);
  return sql`coalesce(${idea}, ${entity})`;
}

export function jobFor({ agentUuid, entityType, entityUuid }: Topic): NewJob {
  return { kind: "conversation", agentUuid, entityType, entityUuid, exclusionKey: `${agentUuid}/${entityUuid}` };
}

/** A cause that comes again while its wake waits is the same wake, which bounds what can pile up. */
function sameCause(existing: OnConflictBuilder<Tables, "wakes">): OnConflictBuilder<Tables, "wakes"> {
  return existing
    .columns(["agentUuid", "entityUuid", "action", "actorUuid"])
    .where("action", "!=", sql.lit("instruction"));
}

const COLUMNS = [
  "agentUuid",
  "topicUuid",
  "action",
  "entityType",
  "entityUuid",
  "actorUuid",
  "message",
  "fromOutside",
] as const;

/** For each wake that is for an agent: that agent, and the conversation's topic. */
const findTopics = prepared((db, { wakes }: Slots<{ wakes: Records<NewWake> }>) =>
  db
    .selectFrom(recordsOf<NewWake>("wakes", wakes).as("wake"))
    .innerJoin("actors", "actors.uuid", "wake.agentUuid")
    .select((eb) => [
      "agentUuid",
      "entityUuid",
      "ownerUuid",
      topicOf(eb.ref("wake.entityUuid"), eb.ref("wake.agentUuid")).as("topicUuid"),
      hasHadHost(eb.ref("wake.agentUuid")).as("hasHadHost"),
    ])
    .where("actors.type", "=", "agent")
    .where("removedAt", "is", null),
);

const openConversations = prepared((db, { topics }: Slots<{ topics: Records<Topic> }>) => {
  const columns = ["agentUuid", "entityType", "entityUuid"] as const;
  const known = db
    .selectFrom("conversations")
    .where("agentUuid", "=", sql.ref<string>("topic.agentUuid"))
    .where("entityUuid", "=", sql.ref<string>("topic.entityUuid"));
  // A conflict would wait for whoever is changing the conversation.
  const unknown = db
    .selectFrom(recordsOf<Topic>("conversations", topics).as("topic"))
    .select(columns)
    .where(sql<boolean>`not exists ${known}`);
  return db
    .insertInto("conversations")
    .columns(columns)
    .expression(unknown)
    .onConflict((existing) => existing.doNothing());
});

const upsertWakes = prepared((db, { wakes }: Slots<{ wakes: Records<unknown> }>) =>
  insertRecords(db, "wakes", COLUMNS, wakes).onConflict((existing) =>
    sameCause(existing).doUpdateSet((eb) => ({
      // A new uuid, so that an owner who allows the wake that they read does not allow words added since.
      uuid: eb.ref("excluded.uuid"),
      topicUuid: eb.ref("excluded.topicUuid"),
      fromOutside: eb.ref("excluded.fromOutside"),
      createdAt: eb.ref("excluded.createdAt"),
      message: sql`case when wakes.action in ('mentioned', 'replied')
        then right(wakes.message || E'\\n\\n' || excluded.message, ${sql.lit(MERGED_MESSAGE_LENGTH)})
        else excluded.message end`,
    })),
  ),
);

/** Stores wakes in the caller's name, and opens their conversations if need be. One that is not for an agent is skipped. */
export async function storeWakes(context: Context, given: NewWake[]): Promise<void> {
  const { db, caller } = context;
  const found = given.length > 0 ? await findTopics.rows(db, { wakes: json(given) }) : [];
  if (found.length === 0) return;
  const places = new Map(found.map((place) => [`${place.agentUuid}/${place.entityUuid}`, place]));
  const wakes = given.flatMap((wake) => {
    const place = places.get(`${wake.agentUuid}/${wake.entityUuid}`);
    if (!place) return [];
    const fromOutside = place.ownerUuid !== (caller.ownerUuid ?? caller.uuid);
    return { ...wake, message: wake.message || null, topicUuid: place.topicUuid, actorUuid: caller.uuid, fromOutside };
  });
  const topics = wakes.map(
    ({ agentUuid, entityType, entityUuid, topicUuid }): Topic => ({
      agentUuid,
      entityType: topicUuid === entityUuid ? entityType : "idea",
      entityUuid: topicUuid,
    }),
  );
  await openConversations.later(db, { topics: json(topics) });
  await enqueue(db, topics.map(jobFor));
  await upsertWakes.later(db, { wakes: json(wakes) });
  const hosted = new Map(
    found.filter(({ hasHadHost }) => hasHadHost).map((place) => [place.agentUuid, place.ownerUuid]),
  );
  for (const [uuid, ownerUuid] of hosted) await alertAgent(context, { uuid, ownerUuid });
}

/** Puts a turn's wakes back in the queue, but for those whose entity has been deleted. */
export async function restoreWakes(context: Context, conversation: Topic, wakes: TakenWake[]): Promise<void> {
  const { db } = context;
  const { agentUuid, entityUuid: topicUuid } = conversation;
  const existing = await existingEntities(
    context,
    wakes.map(({ entityUuid }) => entityUuid),
  );
  const rows = wakes
    .filter(({ entityUuid }) => existing.includes(entityUuid))
    .map(({ actor, title, ...wake }) => ({ ...wake, agentUuid, topicUuid, actorUuid: actor.uuid, fromOutside: false }));
  if (rows.length === 0) return;
  await enqueue(db, [jobFor(conversation)]);
  const restored = insertRecords(db, "wakes", [...COLUMNS, "createdAt"], sql.val(json(rows)));
  await later(
    db,
    restored.onConflict((waiting) => sameCause(waiting).doNothing()),
  );
}
