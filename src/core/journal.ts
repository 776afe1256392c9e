import type { StoredEvent } from "../contract/frames.ts";
import type { WakeAction } from "../contract/host-protocol.ts";
import type { ActivityAction, EntityType, NotificationKind } from "../contract/vocabulary.ts";

/** The record that something happened to. */
interface Subject {
  type: EntityType;
  uuid: string;
  title: string;
  projectUuid: string | null;
}

export interface ProjectSubject extends Subject {
  projectUuid: string;
}

export function subjectOf(type: EntityType, row: { uuid: string; title: string; projectUuid: string }): ProjectSubject {
  return { type, uuid: row.uuid, title: row.title, projectUuid: row.projectUuid };
}

export interface SessionLabel {
  uuid: string;
  name: string;
}

export interface LogEntry {
  subject: ProjectSubject;
  action: ActivityAction;
  value: Record<string, unknown> | undefined;
  session: SessionLabel | undefined;
}

export interface Notice {
  kind: NotificationKind;
  subject: Subject;
  to: readonly (string | null | undefined)[];
  /** Actors whose owners are told as well. */
  toOwnersOf?: readonly (string | null | undefined)[];
  /** A note or excerpt that the message quotes. */
  detail?: string | null;
  /** What the message says in place of a `detail` that is a code. */
  wording?: string;
  /** The server caused this, not the actor, who may therefore be told too. */
  unprompted?: boolean;
  /** For a kind that wakes agents: whom, if not all of `to`. */
  wakes?: Notice["to"];
}

export interface WakeCause extends Pick<Notice, "to" | "unprompted"> {
  action: WakeAction;
  subject: Pick<Subject, "type" | "uuid">;
  message?: string | null;
}

type Change = Extract<StoredEvent, { type: "change" }>;
type ChangedSubject = Omit<Subject, "title">;

/** What a call did, gathered while it runs. `writeJournal` stores it in the call's own transaction. */
export class Journal {
  readonly entries: LogEntry[] = [];
  /** One inner list for each event. */
  readonly notices: Notice[][] = [];
  /** Those that no notice implies. */
  readonly wakes: WakeCause[] = [];
  /** The owner of each agent whose hosts, wakes or turns changed. */
  readonly updatedAgents = new Map<string, string>();
  readonly changes = new Map<string, Omit<Change, "actorUuid">>();
  /** Whether the caller's own count of unread notifications changed. */
  unreadCountChanged = false;
  /** Entries logged from now on carry this session. */
  session: SessionLabel | undefined;

  /** Adds to the audit trail, and tells open pages that the subject changed. */
  log(subject: ProjectSubject, action: ActivityAction, value?: Record<string, unknown>): void {
    this.entries.push({ subject, action, value, session: this.session });
    this.changed(subject, action === "created" || action === "deleted" ? action : "updated");
  }

  /** Tells open pages of a change that needs no line in the audit trail. */
  changed({ type, uuid, projectUuid }: ChangedSubject, action: Change["action"] = "updated"): void {
    const key = `${projectUuid}/${uuid}`;
    if (action === "updated" && this.changes.has(key)) return;
    this.changes.set(key, { type: "change", projectUuid, entityType: type, entityUuid: uuid, action });
  }

  /** Announces one event. A recipient gets the first of these notices that they have not switched off. */
  notify(...notices: Notice[]): void {
    this.notices.push(notices);
  }

  wake(cause: WakeCause): void {
    this.wakes.push(cause);
  }

  agentUpdated(agentUuid: string, ownerUuid: string | null): void {
    if (ownerUuid) this.updatedAgents.set(agentUuid, ownerUuid);
  }
}
