import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { distinct, groupBy } from "../../contract/collections.ts";
import { type Actor, NOTIFICATIONS } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import type { Context } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { anyOf, insertAll } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import { CHOICES, type Choices, isOn } from "./preferences.ts";
import { type Audience, COVERS, type Notice, type NoticeOn } from "./rules.ts";

type Recipient = Choices & Pick<RowOf<"actors">, "uuid" | "ownerUuid" | "removedAt">;
type NewNotification = Omit<RowOf<"notifications">, "seq" | "companyUuid" | "createdAt" | "readAt" | "archivedAt">;

function present(uuids: Audience = []): string[] {
  return uuids.filter((uuid) => typeof uuid === "string");
}

function mayHear(actor: Actor, notice: Notice, uuid: string): boolean {
  return uuid !== actor.uuid || notice.unprompted === true;
}

function wants(recipient: Recipient, { kind, routine, peopleOnly }: Notice): boolean {
  if (recipient.removedAt || (peopleOnly && !isPerson(recipient))) return false;
  return [NOTIFICATIONS[kind].switch, routine].every((name) => !name || isOn(recipient, name));
}

const withOwners = prepared((db, { named }: Slots<{ named: string[] }>) => {
  const owners = db.selectFrom("actors as owned").select("owned.ownerUuid").where("owned.uuid", "=", anyOf(named));
  return db
    .selectFrom("actors")
    .select(["uuid", "ownerUuid", "removedAt", ...CHOICES])
    .where("uuid", "=", sql<string>`any(${named}::uuid[] || array${owners})`);
});

/** Decides who hears of each notice: never the actor, nobody twice, and nobody who has that kind switched off. */
function address(actor: Actor, notices: NoticeOn[], actors: Map<string, Recipient>): NewNotification[] {
  const addressed = new Map<string, NewNotification>();
  for (const [index, notice] of notices.entries()) {
    const { kind, subject, to, toOwnersOf, detail, wording = detail, about = index } = notice;
    const owners = present(toOwnersOf).map((uuid) => actors.get(uuid)?.ownerUuid);
    for (const uuid of present([...to, ...owners])) {
      const recipient = actors.get(uuid);
      if (!recipient || !mayHear(actor, notice, uuid) || !wants(recipient, notice)) continue;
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
        commentUuid: notice.commentUuid ?? null,
        actorType: actor.type,
        actorUuid: actor.uuid,
        actorName: actor.name,
      });
    }
  }
  return [...addressed.values()];
}

function withoutCovered(notifications: NewNotification[]): NewNotification[] {
  const together = groupBy(notifications, ({ recipientUuid, entityUuid }) => `${recipientUuid}/${entityUuid}`);
  return [...together.values()].flatMap((group) => {
    const covered = group.flatMap(({ recipientType, action }) => (recipientType === "user" && COVERS[action]) || []);
    return group.filter(({ action }) => !covered.includes(action));
  });
}

/** Stores a notification for each recipient of these notices, with the caller as its actor. */
export async function send({ db, caller, emit }: Context, notices: NoticeOn[]): Promise<void> {
  const named = notices.flatMap((notice) => [
    ...present(notice.to).filter((uuid) => mayHear(caller, notice, uuid)),
    ...present(notice.toOwnersOf),
  ]);
  if (named.length === 0) return;

  const involved = await withOwners.rows(db, { named: distinct(named) });
  const notifications = withoutCovered(address(caller, notices, new Map(involved.map((actor) => [actor.uuid, actor]))));
  await insertAll(db, "notifications", notifications);
  for (const { uuid, message, detail, commentUuid, recipientType, actorType, actorUuid, ...shown } of notifications)
    emit({ type: "notification.sent", frame: { type: "new_notification", notificationUuid: uuid, ...shown } });
}
