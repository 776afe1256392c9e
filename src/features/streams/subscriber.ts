import { sql } from "kysely";
import type { ChorusEvent } from "../../contract/events.ts";
import type { ChangeFrame, StoredEvent } from "../../contract/frames.ts";
import type { Subscriber } from "../../core/transaction.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { signal } from "../../db/sending.ts";
import { json, type Records } from "../../db/sql.ts";

/** Carries a company's uuid after each commit that stored events for it. The event table holds the news. */
export const EVENTS_CHANNEL = "chorus_events";

const appendEvents = prepared((db, { events, count }: Slots<{ events: Records<StoredEvent>; count: number }>) =>
  db
    .with("counter", (cte) =>
      cte
        .insertInto("event_counters")
        .values({ position: count })
        .onConflict((existing) =>
          existing.column("companyUuid").doUpdateSet({ position: sql`event_counters.position + excluded.position` }),
        )
        .returning("position"),
    )
    .insertInto("events")
    .columns(["position", "payload"])
    .expression((eb) =>
      eb
        .selectFrom(["counter", sql`json_array_elements(${events}) with ordinality`.as("event")])
        .select([sql`counter.position - ${count} + event.ordinality`.as("position"), sql`event.value`.as("payload")]),
    ),
);

export function actionOf(event: ChorusEvent): ChangeFrame["action"] {
  if (event.type === "record.created") return "created";
  if (event.type === "record.deleted") return "deleted";
  return (event.type === "record.touched" && event.action) || "updated";
}

/** Each event says that its subject changed. A call announces a record once, however much happened to it. */
function framesOf(actorUuid: string, events: readonly ChorusEvent[]): StoredEvent[] {
  const changes = new Map<string, StoredEvent>();
  const personal = new Map<string, StoredEvent>();
  for (const event of events) {
    if ("subject" in event) {
      const { type: entityType, uuid: entityUuid, projectUuid } = event.subject;
      const [key, action] = [`${projectUuid}/${entityUuid}`, actionOf(event)];
      if (action !== "updated" || !changes.has(key))
        changes.set(key, { type: "change", projectUuid, entityType, entityUuid, action, actorUuid });
    } else if (event.type === "notification.sent") personal.set(event.frame.notificationUuid, event.frame);
    else if (event.type === "notification.read")
      personal.set(`count/${event.recipientUuid}`, { type: "count_update", recipientUuid: event.recipientUuid });
    else if (event.type === "agent.dispatch_changed" && event.ownerUuid)
      personal.set(event.agentUuid, {
        type: "agent_update",
        recipientUuid: event.ownerUuid,
        agentUuid: event.agentUuid,
      });
  }
  return [...changes.values(), ...personal.values()];
}

/**
 * The company's counter stays locked until the commit, so the positions of its frames follow commit order, and a
 * cursor over them misses nothing.
 */
export const streams: Subscriber = {
  async handle({ db, caller }, events) {
    const frames = framesOf(caller.uuid, events);
    if (frames.length === 0) return;
    await appendEvents.later(db, { events: json(frames), count: frames.length });
    await signal(db, EVENTS_CHANNEL, caller.companyUuid);
  },
};
