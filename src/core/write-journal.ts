import { sql } from "kysely";
import type { StoredEvent } from "../contract/frames.ts";
import { prepared, type Slots } from "../db/prepared.ts";
import { signal } from "../db/sending.ts";
import { insertAll, json, type Records } from "../db/sql.ts";
import type { Db } from "../db/tables.ts";
import type { Caller } from "./caller.ts";
import type { Journal } from "./journal.ts";
import { addressNotices, findAddressees, type NewNotification } from "./notices.ts";
import { recordTurnWork } from "./turn-work.ts";
import { storeWakes, wakeCausesIn } from "./wakes.ts";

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

/**
 * Stores a call's wakes, activity, notifications and events, which all travel with its commit. The events come last:
 * the company's counter stays locked until that commit, so their positions follow commit order and a cursor over
 * them misses nothing.
 */
export async function writeJournal(db: Db, caller: Caller, journal: Journal): Promise<void> {
  await recordTurnWork(db, caller, journal);
  const causes = wakeCausesIn(caller, journal);
  const addressees = await findAddressees(db, caller, journal.notices.flat(), causes);
  await storeWakes(db, caller, journal, causes, addressees);
  const notifications = addressNotices(caller, journal.notices, addressees);
  const events = eventsOf(caller, journal, notifications);
  if (events.length === 0) return;

  const activities = journal.entries.map(({ subject, action, value, session }) => ({
    projectUuid: subject.projectUuid,
    targetType: subject.type,
    targetUuid: subject.uuid,
    targetTitle: subject.title,
    actorType: caller.type,
    actorUuid: caller.uuid,
    actorName: caller.name,
    action,
    value: value && json(value),
    sessionUuid: session?.uuid,
    sessionName: session?.name,
  }));

  await insertAll(db, "activities", activities);
  await insertAll(db, "notifications", notifications);
  await appendEvents.later(db, { events: json(events), count: events.length });
  await signal(db, EVENTS_CHANNEL, caller.companyUuid);
}

function eventsOf(caller: Caller, journal: Journal, notifications: NewNotification[]): StoredEvent[] {
  const events: StoredEvent[] = [...journal.changes.values()].map((change) => ({ ...change, actorUuid: caller.uuid }));
  for (const {
    uuid,
    recipientUuid,
    action,
    actorName,
    entityType,
    entityUuid,
    entityTitle,
    projectUuid,
  } of notifications) {
    const about = { action, actorName, entityType, entityUuid, entityTitle, projectUuid };
    events.push({ type: "new_notification", recipientUuid, notificationUuid: uuid, ...about });
  }
  if (journal.unreadCountChanged) events.push({ type: "count_update", recipientUuid: caller.uuid });
  for (const [agentUuid, recipientUuid] of journal.updatedAgents)
    events.push({ type: "agent_update", recipientUuid, agentUuid });
  return events;
}
