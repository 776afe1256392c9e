import type { RecordRef, Target } from "../../contract/events.ts";
import type { Actor, NotificationKind, RoutineSwitch } from "../../contract/vocabulary.ts";
import { type Caller, isPerson } from "../../core/caller.ts";
import type { Rules } from "../../core/events.ts";
import { openingOf } from "../../core/mention-syntax.ts";

/** Actors by uuid. An empty place, such as a missing assignee, is skipped. */
export type Audience = readonly (string | null | undefined)[];

export interface Notice {
  kind: NotificationKind;
  to: Audience;
  /** Actors whose owners are told as well. */
  toOwnersOf?: Audience;
  /** A note or excerpt that the message quotes. */
  detail?: string;
  /** What the message says in place of a `detail` that is a code. */
  wording?: string;
  /** The server caused this, not the actor, who may therefore be told too. */
  unprompted?: boolean;
  /** A recipient gets one notice about a comment or report. A later one of another kind replaces the earlier. */
  about?: string;
  /** The comment that the notification opens. */
  commentUuid?: string;
  /** It needs nobody, so it goes only to those who have this switch on, as well as its kind's. */
  routine?: RoutineSwitch;
  /** The agents in its audience are skipped, since another notice tells them. */
  peopleOnly?: boolean;
  /** Its detail is the opening of the comment that the same call posted. */
  quotesComment?: boolean;
}

export type NoticeOn = Notice & { subject: RecordRef & { title: string } };

function tell(kind: NotificationKind, to: Audience, more?: Omit<Notice, "kind" | "to">): Notice {
  return { kind, to, ...more };
}

function followers({ createdBy, assigneeUuid }: Target): Audience {
  return [assigneeUuid, createdBy];
}

function ifByAgent(actor: Actor, routine: RoutineSwitch): RoutineSwitch | undefined {
  return isPerson(actor) ? undefined : routine;
}

function submitted(task: Target, actor: Caller, more?: Pick<Notice, "peopleOnly">): Notice {
  return tell("task_submitted_for_verify", [task.createdBy, actor.ownerUuid], more);
}

/** Who is told of which event. A submission that Chorus reviews by itself is made routine in `due-notices.ts`. */
export const NOTICES = {
  "comment.added": ({ subject, commentUuid, content }, actor) =>
    tell("comment_added", followers(subject), {
      detail: openingOf(content),
      about: commentUuid,
      commentUuid,
      routine: ifByAgent(actor, "agentComments"),
    }),
  "mention.added": ({ subject, mentioned, excerpt, commentUuid }) =>
    tell("mentioned", [mentioned.uuid], { detail: excerpt, about: commentUuid ?? subject.uuid, commentUuid }),
  "agent.first_checkin": (_, agent) => tell("agent_checkin", [agent.ownerUuid]),

  "idea.assigned": ({ subject, assignee }, actor) =>
    tell("idea_claimed", [subject.createdBy, assignee.uuid], {
      detail: assignee.name,
      routine: isPerson(assignee) ? undefined : ifByAgent(actor, "agentProgress"),
    }),
  "idea.questions_asked": ({ subject }, actor) => tell("elaboration_requested", [subject.createdBy, actor.ownerUuid]),
  "idea.questions_answered": ({ subject }, actor) =>
    tell("elaboration_answered", followers(subject), { routine: ifByAgent(actor, "agentProgress") }),
  "idea.elaboration_ended": ({ subject, reason }, actor) =>
    tell("elaboration_answered", followers(subject), { detail: reason, routine: ifByAgent(actor, "agentProgress") }),
  "idea.elaboration_verified": ({ agentUuid, reason }) => tell("elaboration_verified", [agentUuid], { detail: reason }),
  "idea.start_development": ({ agentUuid }) => tell("start_development", [agentUuid]),
  "idea.yolo_requested": ({ agentUuid }) => tell("yolo_requested", [agentUuid]),
  "idea.report_filed": ({ subject, documentUuid, title }) =>
    tell("report_created", followers(subject), { toOwnersOf: followers(subject), detail: title, about: documentUuid }),

  "proposal.submitted": (_, actor) => tell("proposal_submitted", [actor.ownerUuid]),
  "proposal.approved": ({ subject, reviewNote: detail }) => tell("proposal_approved", [subject.createdBy], { detail }),
  "proposal.rejected": ({ subject, reviewNote: detail }) => tell("proposal_rejected", [subject.createdBy], { detail }),
  "proposal.revoked": ({ subject, reviewNote: detail }) => tell("proposal_revoked", [subject.createdBy], { detail }),
  "proposal.closed": ({ subject, reviewNote: detail }) => tell("proposal_closed", [subject.createdBy], { detail }),

  "task.assigned": ({ assignee }) => tell("task_assigned", [assignee.uuid]),
  "task.status_changed": ({ subject, to }, actor) => [
    tell("task_status_changed", followers(subject), { detail: to }),
    ...(to === "to_verify" ? [submitted(subject, actor, { peopleOnly: true })] : []),
  ],
  "task.submitted": ({ subject }, actor) => submitted(subject, actor),
  "task.verified": ({ subject }) => tell("task_verified", [subject.assigneeUuid]),
  "task.reopened": ({ subject, notice }) => tell("task_reopened", [subject.assigneeUuid], { detail: notice }),
  "task.closed": ({ subject, from, notice }) =>
    from === "done" ? [] : tell("task_closed", [subject.assigneeUuid], { detail: notice }),
  "task.lease_lapsed": ({ subject }, holder) =>
    tell("task_lease_lapsed", [subject.createdBy, holder.ownerUuid], { unprompted: true, routine: "agentProgress" }),
  "task.escalated": ({ subject, holderUuid, reason: detail, explanation: wording, unprompted }) => {
    const [to, toOwnersOf] = [[subject.createdBy], [holderUuid]];
    return [
      tell("task_needs_human", to, { toOwnersOf, detail, wording, unprompted }),
      ...(detail === "question"
        ? [tell("task_question", to, { toOwnersOf, peopleOnly: true, quotesComment: true })]
        : []),
    ];
  },
} satisfies Rules<Notice | Notice[]>;

/** One cause is one notification: a person who gets the first kind gets none of the others from that call and record. */
export const COVERS: Partial<Record<NotificationKind, NotificationKind[]>> = {
  mentioned: ["task_question"],
  proposal_approved: ["mentioned"],
  proposal_rejected: ["mentioned"],
  proposal_revoked: ["mentioned"],
  proposal_closed: ["mentioned"],
  task_question: ["task_needs_human", "comment_added"],
  task_needs_human: ["task_lease_lapsed", "task_reopened", "comment_added"],
  task_submitted_for_verify: ["task_status_changed", "comment_added"],
  task_reopened: ["comment_added"],
};

/** What a notification on a task may ask of a person, by what puts an end to it. */
const UNTIL_ROUND_ENDS: NotificationKind[] = ["task_submitted_for_verify", "task_needs_human"];
const UNTIL_TAKEN: NotificationKind[] = ["task_lease_lapsed", "task_needs_human"];
const UNTIL_ANSWERED: NotificationKind[] = ["task_question", "mentioned"];
const UNTIL_SUBMITTED: NotificationKind[] = ["task_assigned", "task_reopened", "task_question"];
const UNTIL_FINISHED = [...UNTIL_ROUND_ENDS, ...UNTIL_TAKEN, ...UNTIL_ANSWERED, ...UNTIL_SUBMITTED];

/**
 * Which event settles which kinds of notification on its subject. They are then read, for every person who has one,
 * unless `STILL_ASKS` in `settling.ts` holds. An empty list costs no statement.
 */
export const SETTLES = {
  "idea.questions_answered": () => ["elaboration_requested"],
  "idea.elaboration_ended": () => ["elaboration_requested"],
  "idea.elaboration_verified": () => ["elaboration_requested"],

  "proposal.submitted": () => ["proposal_rejected", "proposal_revoked"],
  "proposal.approved": () => ["proposal_submitted"],
  "proposal.rejected": () => ["proposal_submitted"],
  "proposal.closed": () => ["proposal_submitted"],

  "task.assigned": () => ["task_assigned", "task_reopened", "task_lease_lapsed"],
  "task.claimed": ({ attempt }) => (attempt > 1 ? UNTIL_TAKEN : []),
  "task.lease_restored": () => UNTIL_TAKEN,
  "task.released": () => [...UNTIL_ROUND_ENDS, "task_assigned", "task_reopened"],
  "task.status_changed": ({ from, to }) => [
    ...(from === "to_verify" ? UNTIL_ROUND_ENDS : []),
    ...(from === "open" ? UNTIL_TAKEN : []),
    ...(to === "to_verify" ? UNTIL_SUBMITTED : []),
  ],
  "task.submitted": () => [...UNTIL_SUBMITTED, ...UNTIL_ROUND_ENDS],
  "task.reopened": () => UNTIL_ROUND_ENDS,
  // The escalation's own notification takes their place.
  "task.escalated": () => ["task_submitted_for_verify", "task_lease_lapsed"],
  "task.answered": () => UNTIL_ANSWERED,
  "task.resumed": () => ["task_needs_human", ...UNTIL_ANSWERED],
  "task.verified": () => UNTIL_FINISHED,
  "task.closed": () => UNTIL_FINISHED,
} satisfies Rules<NotificationKind[]>;
