import { type Expression, type Insertable, type OnConflictBuilder, type RawBuilder, sql } from "kysely";
import type { WakeAction } from "../contract/host-protocol.ts";
import type { NotificationKind, TargetType } from "../contract/vocabulary.ts";
import { prepared, type Slots } from "../db/prepared.ts";
import { json, type Records, recordsOf, sub } from "../db/sql.ts";
import type { Db, Tables } from "../db/tables.ts";
import type { Caller } from "./caller.ts";
import { ring } from "./hosting.ts";
import type { Journal, Notice, WakeCause } from "./journal.ts";
import type { Addressee } from "./notices.ts";

/** Stores a call's wakes. What becomes of them is in features/wakes. */

const WAKING_KINDS = [
  "task_assigned",
  "task_reopened",
  "task_verified",
  "task_lease_lapsed",
  "idea_claimed",
  "proposal_approved",
  "proposal_rejected",
  "proposal_revoked",
  "proposal_closed",
  "elaboration_answered",
  "elaboration_verified",
  "mentioned",
  "start_development",
  "yolo_requested",
] as const satisfies (NotificationKind & WakeAction)[];

/** How much is kept of the mentions and replies that merge into one wake. */
const MERGED_MESSAGE_LENGTH = 4000;

/** The ideas of a proposal, or of its tasks and documents. */
function ideasOf(entity: Expression<string>) {
  const proposalOf = (table: "tasks" | "documents") =>
    sub.selectFrom(table).select("proposalUuid").where("uuid", "=", entity);
  return sub
    .selectFrom("proposals")
    .innerJoin("ideas", (join) => join.on(sql<boolean>`ideas.uuid = any(proposals."inputUuids")`))
    .where("proposals.uuid", "=", sql<string>`coalesce(${proposalOf("tasks")}, ${proposalOf("documents")}, ${entity})`);
}

/** What an agent's conversation about an entity is on: its idea, by preference one that the agent holds, or itself. */
export function topicOf(entity: Expression<string>, agent: Expression<string>): RawBuilder<string> {
  const idea = ideasOf(entity)
    .select("ideas.uuid")
    .orderBy((eb) => eb("ideas.assigneeUuid", "is not distinct from", agent), "desc")
    .orderBy("ideas.seq")
    .limit(1);
  return sql`coalesce(${idea}, ${entity})`;
}

function causeOf({ kind, subject, to, wakes = to, detail, unprompted }: Notice): WakeCause[] {
  const action = WAKING_KINDS.find((waking) => waking === kind);
  return action ? [{ action, subject, to: wakes, message: action === "idea_claimed" ? null : detail, unprompted }] : [];
}

/** The journal's own wakes and those that its notices imply. An actor's own action never wakes it. */
export function wakeCausesIn(caller: Caller, journal: Journal): WakeCause[] {
  const causes = [...journal.wakes, ...journal.notices.flat().flatMap(causeOf)];
  return causes.map((cause) => ({ ...cause, to: cause.to.filter((uuid) => uuid !== caller.uuid || cause.unprompted) }));
}

/** A cause that comes again while its wake waits is the same wake, which bounds what can pile up. */
export function sameCause(existing: OnConflictBuilder<Tables, "wakes">): OnConflictBuilder<Tables, "wakes"> {
  return existing
    .columns(["agentUuid", "entityUuid", "action", "actorUuid"])
    .where("action", "!=", sql.lit("instruction"));
}

export const WAKE_COLUMNS = [
  "agentUuid",
  "action",
  "entityType",
  "entityUuid",
  "actorUuid",
  "message",
  "fromOutside",
] as const;
type NewWake = Pick<Insertable<Tables["wakes"]>, (typeof WAKE_COLUMNS)[number]>;

const conversationOfCause = sub
  .selectFrom("conversations as known")
  .where("known.agentUuid", "=", sql.ref<string>("cause.agentUuid"))
  .where("known.entityUuid", "=", sql.ref<string>("cause.topicUuid"));

const upsertWakes = prepared((db, { wakes }: Slots<{ wakes: Records<NewWake> }>) =>
  db
    .with("cause", (cte) =>
      cte
        .selectFrom(recordsOf<NewWake>("wakes", wakes).as("given"))
        .select(WAKE_COLUMNS)
        .select(topicOf(sql.ref("given.entityUuid"), sql.ref("given.agentUuid")).as("topicUuid")),
    )
    .with("opened", (cte) =>
      cte
        .insertInto("conversations")
        .columns(["agentUuid", "entityUuid", "entityType"])
        .expression((eb) =>
          eb
            .selectFrom("cause")
            .select(["agentUuid", "topicUuid"])
            .select(sql`case when "topicUuid" = "entityUuid" then "entityType" else 'idea' end`.as("entityType"))
            // A conflict would wait for whoever is changing the conversation.
            .where(sql<boolean>`not exists ${conversationOfCause}`),
        )
        .onConflict((existing) => existing.doNothing()),
    )
    .insertInto("wakes")
    .columns([...WAKE_COLUMNS, "topicUuid"])
    .expression((eb) => eb.selectFrom("cause").select([...WAKE_COLUMNS, "topicUuid"]))
    .onConflict((existing) =>
      sameCause(existing as unknown as OnConflictBuilder<Tables, "wakes">).doUpdateSet((eb) => ({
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

/** Opens each wake's conversation if need be. It is one statement, and sent `later`. */
export function insertWakes(db: Db, wakes: NewWake[]): Promise<void> {
  return upsertWakes.later(db, { wakes: json(wakes) });
}

/** Wakes the agents among those whom the causes name, whatever notifications they have switched off. */
export async function storeWakes(
  db: Db,
  caller: Caller,
  journal: Journal,
  causes: WakeCause[],
  addressees: Map<string, Addressee>,
): Promise<void> {
  const wakes = new Map<string, NewWake>();
  const hosted = new Set<Addressee>();
  for (const { action, subject, to, message } of causes) {
    for (const uuid of to) {
      const agent = uuid ? addressees.get(uuid) : undefined;
      if (agent?.type !== "agent" || agent.removedAt) continue;
      if (agent.hasHadHost) hosted.add(agent);
      wakes.set(`${agent.uuid}/${subject.uuid}/${action}`, {
        agentUuid: agent.uuid,
        action,
        entityType: subject.type as TargetType,
        entityUuid: subject.uuid,
        actorUuid: caller.uuid,
        message: message || null,
        fromOutside: agent.ownerUuid !== (caller.ownerUuid ?? caller.uuid),
      });
    }
  }
  if (wakes.size > 0) await insertWakes(db, [...wakes.values()]);
  for (const { uuid, ownerUuid } of hosted) {
    journal.agentUpdated(uuid, ownerUuid);
    await ring(db, { agentUuid: uuid });
  }
}
