import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { distinct } from "../../contract/collections.ts";
import type { RecordRef } from "../../contract/events.ts";
import { type Actor, NOTIFICATIONS } from "../../contract/vocabulary.ts";
import { applyRule, handledBy } from "../../core/events.ts";
import type { Subscriber } from "../../core/transaction.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { anyOf, insertAll } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import { type Audience, NOTICES, type Notice } from "./rules.ts";

type NoticeOn = Notice & { subject: RecordRef & { title: string } };
type Recipient = Pick<RowOf<"actors">, "uuid" | "type" | "ownerUuid" | "mutedNotifications" | "removedAt">;
type NewNotification = Omit<RowOf<"notifications">, "seq" | "companyUuid" | "createdAt" | "readAt" | "archivedAt">;

function present(uuids: Audience = []): string[] {
  return uuids.filter((uuid) => typeof uuid === "string");
}

function mayHear(actor: Actor, notice: Notice, uuid: string): boolean {
  return uuid !== actor.uuid || notice.unprompted === true;
}

const withOwners = prepared((db, { named }: Slots<{ named: string[] }>) => {
  const owners = db.selectFrom("actors as owned").select("owned.ownerUuid").where("owned.uuid", "=", anyOf(named));
  return db
    .selectFrom("actors")
    .select(["uuid", "type", "ownerUuid", "mutedNotifications", "removedAt"])
    .where("uuid", "=", sql<string>`any(${named}::uuid[] || array${owners})`);
});

/** Decides who hears of each notice: never the actor, nobody twice, and nobody who switched that kind off. */
function address(actor: Actor, notices: NoticeOn[], actors: Map<string, Recipient>): NewNotification[] {
  const addressed = new Map<string, NewNotification>();
  for (const [index, notice] of notices.entries()) {
    const { kind, subject, to, toOwnersOf, detail, wording = detail, about = index } = notice;
    const owners = present(toOwnersOf).map((uuid) => actors.get(uuid)?.ownerUuid);
    for (const uuid of present([...to, ...owners])) {
      const recipient = actors.get(uuid);
      if (!recipient || recipient.removedAt || !mayHear(actor, notice, uuid)) continue;
      if (recipient.mutedNotifications.some((muted) => muted === NOTIFICATIONS[kind].switch)) continue;
      if (addressed.get(`${about}/${uuid}`)?.action === kind) continue;
      addressed.set(`${about}/${uuid}`, {
        uuid: randomUUID(),
        projectUuid: subject.projectUuid,
        recipientType: recipient.type,
        recipientUuid: uuid,
        entityType: subject.type,
        entityUuid: subject.uuid,
        entityTitle: subject.title,
        action: kind,
        message: `${actor.name} ${NOTIFICATIONS[kind].says} "${subject.title}"${wording ? `: ${wording}` : ""}`,
        detail: detail ?? null,
        actorType: actor.type,
        actorUuid: actor.uuid,
        actorName: actor.name,
      });
    }
  }
  return [...addressed.values()];
}

export const notifier: Subscriber = {
  async handle({ db, caller, emit }, events) {
    const notices = events.filter(handledBy(NOTICES)).flatMap((event) => {
      const notice = applyRule(NOTICES, event, caller);
      return notice ? { ...notice, subject: event.subject } : [];
    });
    const named = notices.flatMap((notice) => [
      ...present(notice.to).filter((uuid) => mayHear(caller, notice, uuid)),
      ...present(notice.toOwnersOf),
    ]);
    if (named.length === 0) return;

    const involved = await withOwners.rows(db, { named: distinct(named) });
    const notifications = address(caller, notices, new Map(involved.map((actor) => [actor.uuid, actor])));
    await insertAll(db, "notifications", notifications);
    for (const { uuid, message, detail, recipientType, actorType, actorUuid, ...shown } of notifications)
      emit({ type: "notification.sent", frame: { type: "new_notification", notificationUuid: uuid, ...shown } });
  },
};
