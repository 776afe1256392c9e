import type { BacklogKind } from "./backlog.ts";
import type { NotificationEvent } from "./frames.ts";
import type { Budget, Mandate } from "./host-protocol.ts";
import type { ShipWay } from "./shipping.ts";
import type * as v from "./vocabulary.ts";

/** Enough of a record to say that it changed. */
export interface RecordRef {
  type: v.EntityType;
  uuid: string;
  projectUuid: string | null;
}

/** The record that something happened to, as it was at that moment. */
export interface Subject extends RecordRef {
  title: string;
  projectUuid: string;
}

/** An idea, proposal, task or document, with those who follow it. */
export interface Target extends Subject {
  type: v.TargetType;
  createdBy: string;
  assigneeUuid: string | null;
}

export interface TaskTarget extends Target {
  proposalUuid: string | null;
}

/** The fields that an edit gave, the dependencies that it changed, and the text that it replaced. */
export interface Edit {
  fields: string[];
  added?: string[];
  removed?: string[];
  before?: object;
}

/** What sets a worker's report apart from other comments. */
export interface ReportFacts {
  report?: string;
  statusUpdated?: v.TaskStatus | null;
  late?: true;
}

/** Stands for any number of tasks: how many, and the keys of the first hundred. */
export interface TaskTally {
  tasks: number;
  keys: string[];
}

type On<About, More = unknown> = { subject: About } & More;
type Decision = On<Target, { reviewNote: string | undefined }>;

/** Everything that can happen, with its facts. The actor is always the caller of the operation that emits it. */
interface Facts extends Record<`idea.${Mandate}`, On<Target, { agentUuid: string }>> {
  "record.created": On<Subject>;
  "record.deleted": On<Subject>;
  /** A change that needs no line in the audit trail. It is an update, unless `action` says otherwise. */
  "record.touched": On<RecordRef, { action?: "created" | "deleted" }>;
  "reference.added": On<Target, { referenceUuid: string; title: string; url: string }>;
  /** `answers` lists the agents that asked the author something, and that the comment does not mention. */
  "comment.added": On<Target, { commentUuid: string; content: string; verdict?: v.Verdict; answers: string[] }> & {
    report?: ReportFacts;
  };
  "mention.added": On<Target, { mentioned: v.Actor; excerpt: string; commentUuid?: string }>;
  "verdict.overridden": On<Subject, { reason: string; verdictUuid: string | null }>;
  "checks.overridden": On<Subject, { reason: string }>;
  "project.policy_changed": On<Subject, { change: Partial<v.Policy> }>;
  /** `repository` is its name, or null when the link was removed. */
  "project.linked": On<Subject, { repository: string | null; baseBranch: string | null }>;
  "project.imported": On<Subject, { kind: BacklogKind; taskCount: number }>;
  "project.development_started": On<Subject, TaskTally & { budget?: Budget }>;
  "project.development_stopped": On<Subject, TaskTally>;
  /** These three are about an idea, or about a project for its tasks that have no idea. */
  "branch.ship_ordered": On<Subject, { how: ShipWay; head: string }>;
  "branch.pull_request_opened": On<Subject, { url: string }>;
  "branch.shipped": On<Subject, { head: string }>;
  "document.updated": On<Subject, { version: number; fields: string[] }>;

  "idea.edited": On<Target, { edit: Edit }>;
  "idea.reparented": On<Target, { from: string | null; to: string | null }>;
  "idea.moved": On<Target, { from: string; fromProjectUuid: string }>;
  "idea.assigned": On<Target, { assignee: v.Actor }>;
  "idea.released": On<Target>;
  "idea.questions_asked": On<Target, { roundNumber: number; depth: v.Depth; questionCount: number }>;
  "idea.questions_answered": On<Target, { roundNumber: number; answerCount: number; isComplete: boolean }>;
  /** Its holder ended the elaboration. */
  "idea.elaboration_ended": On<Target, { skipped: boolean; reason?: string }>;
  /** Someone else did. `agentUuid` is the holder, if that is an agent. */
  "idea.elaboration_verified": On<Target, { skipped: boolean; reason?: string; agentUuid?: string }>;
  "idea.report_filed": On<Target, { documentUuid: string; title: string }>;
  /** Its last task was verified. The idea's own row does not change, so it is no subject. */
  "idea.completed": { ideaUuid: string; lastTask: TaskTarget };
  /** The review of its whole change failed. */
  "idea.review_failed": On<Target, { notes: string }>;

  "proposal.submitted": On<Target, { submission: number }>;
  "proposal.approved": Decision;
  /** It arrived approved, on the importer's authority. Unlike an approval, it tells and wakes nobody. */
  "proposal.approval_imported": On<Subject>;
  "proposal.rejected": Decision;
  "proposal.revoked": Decision;
  "proposal.closed": Decision;

  "task.edited": On<Target, { edit: Edit }>;
  "task.assigned": On<TaskTarget, { assignee: v.Actor }>;
  "task.claimed": On<TaskTarget, { attempt: number }>;
  "task.released": On<TaskTarget, { from: v.TaskStatus }>;
  /** `edit` is what the same call changed besides. */
  "task.status_changed": On<TaskTarget, { from: v.TaskStatus; to: v.TaskStatus; edit?: Edit }>;
  "task.forced": On<TaskTarget, { from: v.TaskStatus; to: v.TaskStatus }>;
  "task.self_checked": On<TaskTarget, { count: number }>;
  "task.submitted": On<TaskTarget, { round: number; summary?: string }>;
  "task.change_attached": On<TaskTarget, { round: number; commit?: string }>;
  "task.criteria_marked": On<TaskTarget, { passed: number; failed: number; undone?: number }>;
  "task.checked": On<TaskTarget, { round: number; passed: number; failed: number }>;
  /** With `awaitsMerge`, it is not done until it has been merged. */
  "task.verified": On<
    TaskTarget,
    { round: number; selfVerified: boolean; hasDependents: boolean; awaitsMerge: boolean }
  >;
  "task.merged": On<TaskTarget, { round: number; commit: string; hasDependents: boolean }>;
  /** `reason` is kept with the round. `notice` is what the assignee is told. */
  "task.reopened": On<TaskTarget, { from: v.TaskStatus; round: number; reason?: string; notice?: string }>;
  "task.closed": On<TaskTarget, { from: v.TaskStatus; notice?: string }>;
  "task.lease_lapsed": On<TaskTarget, { attempt: number }>;
  "task.lease_restored": On<TaskTarget, { attempt: number }>;
  "task.reservation_ended": On<TaskTarget>;
  "task.escalated": On<Target, Escalation & { explanation: string }>;
  /** Its worker has asked a question, and stopped until it is answered. */
  "task.asked": On<TaskTarget>;
  "task.answered": On<TaskTarget, { askerUuid: string; answer: string }>;
  "task.resumed": On<TaskTarget, { reason: v.HumanReason | null }>;
  /** It lost its last obstacle or came back to the queue, and can be worked on. */
  "task.ready": On<TaskTarget, { isOpen: boolean } & ReadyCause>;

  "agent.first_checkin": On<RecordRef & { title: string }>;
  /** The agent's hosts, wakes, conversations or turns changed. */
  "agent.dispatch_changed": { agentUuid: string; ownerUuid: string | null };
  /** One or all of the agent's keys have stopped working. */
  "agent.access_revoked": { agentUuid: string };
  "notification.sent": { frame: NotificationEvent };
  /** Some of the recipient's notifications were read, archived or deleted. */
  "notification.read": { recipientUuid: string };
}

export interface Escalation {
  reason: v.HumanReason;
  holderUuid: string | null;
  /** Set when the sweeper escalates, since the actor then did nothing. */
  unprompted?: boolean;
}

export interface ReadyCause {
  /** The blocker whose end freed it. */
  freedBy?: { status: v.TaskStatus; proposalUuid: string | null };
  /** When a person resumed it: the agent that worked on it last. */
  lastWorkerUuid?: string;
}

export type EventType = keyof Facts;

export type ChorusEvent<Type extends EventType = EventType> = { [Each in Type]: { type: Each } & Facts[Each] }[Type];
