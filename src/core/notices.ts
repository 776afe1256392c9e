import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { distinct } from "../contract/collections.ts";
import type { Actor } from "../contract/vocabulary.ts";
import { NOTIFICATION_SWITCH, type NotificationKind } from "../contract/vocabulary.ts";
import { prepared, type Slots } from "../db/prepared.ts";
import { anyOf } from "../db/sql.ts";
import type { Db, RowOf } from "../db/tables.ts";
import { hasHadHost } from "./hosting.ts";
import type { Notice, WakeCause } from "./journal.ts";

export type NewNotification = Omit<
  RowOf<"notifications">,
  "seq" | "companyUuid" | "createdAt" | "readAt" | "archivedAt"
>;

/** What stands between the actor's name and the subject's title. */
const PREDICATE: Record<NotificationKind, string> = {
  task_assigned: "assigned you the task",
  task_status_changed: "changed the status of",
  task_submitted_for_verify: "asks for verification of",
  task_verified: "verified",
  task_reopened: "reopened",
  task_closed: "asks you to stop work, and has closed",
  task_lease_lapsed: "went silent, and lost the task",
  task_needs_human: "left a decision to a person on",
  proposal_submitted: "submitted the proposal",
  proposal_approved: "approved the proposal",
  proposal_rejected: "rejected the proposal",
  proposal_revoked: "revoked the approval of the proposal",
  proposal_closed: "closed the proposal",
  idea_claimed: "set who holds the idea",
  elaboration_requested: "has questions about",
  elaboration_answered: "moved the elaboration forward on",
  elaboration_verified: "ended the elaboration of",
  start_development: "asks you to start development of",
  yolo_requested: "asks you to carry through to done",
  report_created: "filed a report on",
  comment_added: "commented on",
  mentioned: "mentioned you in",
  agent_checkin: "checked in for the first time as",
};

function present(uuids: Notice["toOwnersOf"]): string[] {
  return (uuids ?? []).filter((uuid) => typeof uuid === "string");
}

export interface Addressee
  extends Pick<RowOf<"actors">, "uuid" | "type" | "ownerUuid" | "mutedNotifications" | "removedAt"> {
  hasHadHost: boolean;
}

function mayHear(actor: Actor, notice: Notice, uuid: string): boolean {
  return uuid !== actor.uuid || notice.unprompted === true;
}

const withOwners = prepared((db, { named }: Slots<{ named: string[] }>) => {
  const owners = db.selectFrom("actors as owned").select("owned.ownerUuid").where("owned.uuid", "=", anyOf(named));
  return db
    .selectFrom("actors")
    .select(["uuid", "type", "ownerUuid", "mutedNotifications", "removedAt"])
    .select((eb) => hasHadHost(eb.ref("actors.uuid")).as("hasHadHost"))
    .where("uuid", "=", sql<string>`any(${named}::uuid[] || array${owners})`);
});

/** Everyone whom a call's notices and wakes name, with their owners. With nobody named, it costs no statement. */
export async function findAddressees(
  db: Db,
  actor: Actor,
  notices: readonly Notice[],
  causes: readonly WakeCause[],
): Promise<Map<string, Addressee>> {
  const named = distinct([
    ...notices.flatMap((notice) => present(notice.to).filter((uuid) => mayHear(actor, notice, uuid))),
    ...notices.flatMap(({ toOwnersOf }) => present(toOwnersOf)),
    ...causes.flatMap(({ to }) => present(to)),
  ]);
  if (named.length === 0) return new Map();

  const involved = await withOwners.rows(db, { named });
  return new Map(involved.map((row) => [row.uuid, row]));
}

/** Decides who hears of each event: never the actor, nobody twice, and nobody who switched that kind off. */
export function addressNotices(
  actor: Actor,
  events: readonly Notice[][],
  actors: Map<string, Addressee>,
): NewNotification[] {
  return events.flatMap((notices) => {
    const addressed = new Map<string, NewNotification>();
    for (const notice of notices) {
      const { kind, subject, to, toOwnersOf, detail, wording = detail } = notice;
      const owners = present(toOwnersOf).map((uuid) => actors.get(uuid)?.ownerUuid);
      for (const uuid of present([...to, ...owners])) {
        const recipient = actors.get(uuid);
        if (!recipient || recipient.removedAt || !mayHear(actor, notice, uuid) || addressed.has(uuid)) continue;
        if (recipient.mutedNotifications.some((muted) => muted === NOTIFICATION_SWITCH[kind])) continue;
        addressed.set(uuid, {
          uuid: randomUUID(),
          projectUuid: subject.projectUuid,
          recipientType: recipient.type,
          recipientUuid: uuid,
          entityType: subject.type,
          entityUuid: subject.uuid,
          entityTitle: subject.title,
          action: kind,
          message: `${actor.name} ${PREDICATE[kind]} "${subject.title}"${wording ? `: ${wording}` : ""}`,
          detail: detail ?? null,
          actorType: actor.type,
          actorUuid: actor.uuid,
          actorName: actor.name,
        });
      }
    }
    return [...addressed.values()];
  });
}
