import { sql } from "kysely";
import { insertRows, json } from "../db/sql.ts";
import type { Db } from "../db/tables.ts";
import type { StoredEvent } from "../db/vocabulary.ts";
import type { Caller } from "./caller.ts";
import type { Journal } from "./journal.ts";
import { addressNotices, type NewNotification } from "./notices.ts";

/** Carries a company's uuid after each commit that stored events for it. The event table holds the news. */
export const EVENTS_CHANNEL = "chorus_events";

/**
 * Stores a call's activity, notifications and events in one statement, the last before its commit.
 * The company's counter stays locked until that commit, so event positions follow commit order
 * and a cursor over them misses nothing.
 */
export async function writeJournal(db: Db, caller: Caller, journal: Journal): Promise<void> {
  const notifications = await addressNotices(db, caller, journal.notices);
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

  await db
    .with("logged", () => insertRows(db, "activities", activities))
    .with("sent", () => insertRows(db, "notifications", notifications))
    .with("counter", (cte) =>
      cte
        .insertInto("event_counters")
        .values({ position: events.length })
        .onConflict((existing) =>
          existing.column("companyUuid").doUpdateSet({ position: sql`event_counters.position + excluded.position` }),
        )
        .returning(["position", sql`pg_notify(${EVENTS_CHANNEL}, "companyUuid"::text)`.as("rung")]),
    )
    .insertInto("events")
    .columns(["position", "payload"])
    .expression((eb) =>
      eb
        .selectFrom(["counter", sql`json_array_elements(${json(events)}) with ordinality`.as("event")])
        .select([
          sql`counter.position - ${events.length} + event.ordinality`.as("position"),
          sql`event.value`.as("payload"),
        ]),
    )
    .execute();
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
  return events;
}
