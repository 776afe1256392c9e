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
import { chainOfCall, chainOfWork } from "../limits/loops.ts";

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

const GIVEN = ["agentUuid", "action", "entityType", "entityUuid", "message"] as const;
const COLUMNS = [...GIVEN, "topicUuid", "actorUuid", "fromOutside", "chainUuid"] as const;

/** The wakes that are for agents, in order, each with its agent and its conversation. */
const placeWakes = prepared((db, { wakes }: Slots<{ wakes: Records<NewWake & { seq: number }> }>) => {
  const agent = sql.ref<string>("wake.agentUuid");
  const topic = topicOf(sql.ref("wake.entityUuid"), agent);
  return db
    .selectFrom(recordsOf<NewWake & { seq: number }>("wakes", wakes).as("wake"))
    .innerJoin("actors", "actors.uuid", "wake.agentUuid")
    .select([...GIVEN, "ownerUuid", topic.as("topicUuid"), hasHadHost(agent).as("isHosted")])
    .select(chainOfWork(sql.ref("wake.action"), sql.ref("wake.entityUuid")).as("chainUuid"))
    .where("actors.type", "=", "agent")
    .where("removedAt", "is", null)
    .orderBy("wake.seq");
});

function conversationOf({ agentUuid, entityType, entityUuid, topicUuid }: NewWake & { topicUuid: string }): Topic {
  return { agentUuid, entityType: topicUuid === entityUuid ? entityType : "idea", entityUuid: topicUuid };
}

const upsertWakes = prepared((db, { wakes }: Slots<{ wakes: Records<unknown> }>) =>
  insertRecords(db, "wakes", COLUMNS, wakes).onConflict((existing) =>
    sameCause(existing).doUpdateSet((eb) => ({
      // A new uuid, so that an owner who allows the wake that they read does not allow words added since.
      uuid: eb.ref("excluded.uuid"),
      topicUuid: eb.ref("excluded.topicUuid"),
      fromOutside: eb.ref("excluded.fromOutside"),
      chainUuid: eb.ref("excluded.chainUuid"),
      createdAt: eb.ref("excluded.createdAt"),
      message: sql`case when wakes.action in ('mentioned', 'replied')
        then right(wakes.message || E'\\n\\n' || excluded.message, ${sql.lit(MERGED_MESSAGE_LENGTH)})
        else excluded.message end`,
    })),
  ),
);

/** Stores wakes in the caller's name, with their jobs. One that is not for an agent is skipped. */
export async function storeWakes(context: Context, given: NewWake[]): Promise<void> {
  const { db, caller } = context;
  const numbered = given.map((wake, seq) => ({ ...wake, seq, message: wake.message || null }));
  const wakes = given.length > 0 ? await placeWakes.rows(db, { wakes: json(numbered) }) : [];
  if (wakes.length === 0) return;
  await enqueue(db, wakes.map(conversationOf).map(jobFor));
  const ownerOfCause = caller.ownerUuid ?? caller.uuid;
  const chainUuid = await chainOfCall(context);
  const rows = wakes.map((wake) => ({
    ...wake,
    actorUuid: caller.uuid,
    chainUuid: wake.chainUuid ?? chainUuid,
    fromOutside: wake.ownerUuid !== ownerOfCause,
  }));
  await upsertWakes.later(db, { wakes: json(rows) });
  const hosted = new Map(wakes.filter(({ isHosted }) => isHosted).map((wake) => [wake.agentUuid, wake.ownerUuid]));
  for (const [uuid, ownerUuid] of hosted) await alertAgent(context, { uuid, ownerUuid });
}

/** Puts a turn's wakes back in the queue, but for those whose entity has been deleted. */
export async function restoreWakes(context: Context, conversation: Topic, wakes: TakenWake[]): Promise<void> {
  const { db } = context;
  const { agentUuid, entityUuid: topicUuid } = conversation;
  const named = wakes.map(({ entityUuid }) => entityUuid);
  const existing = await existingEntities(context, named);
  const rows = wakes
    .filter(({ entityUuid }) => existing.includes(entityUuid))
    .map(({ actor, title, ...wake }) => ({ ...wake, agentUuid, topicUuid, actorUuid: actor.uuid, fromOutside: false }));
  if (rows.length === 0) return;
  await enqueue(db, [jobFor(conversation)]);
  const insert = insertRecords(db, "wakes", [...COLUMNS, "createdAt"], sql.val(json(rows)));
  const unlessWaiting = insert.onConflict((waiting) => sameCause(waiting).doNothing());
  await later(db, unlessWaiting);
}
