import type { Target } from "../../contract/events.ts";
import type { NotificationKind } from "../../contract/vocabulary.ts";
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
}

function tell(kind: NotificationKind, to: Audience, more?: Omit<Notice, "kind" | "to">): Notice {
  return { kind, to, ...more };
}

function followers({ createdBy, assigneeUuid }: Target): Audience {
  return [assigneeUuid, createdBy];
}

/** Who is told of which event. */
export const NOTICES = {
  "comment.added": ({ subject, commentUuid, content }) =>
    tell("comment_added", followers(subject), { detail: openingOf(content), about: commentUuid }),
  "mention.added": ({ mentioned, excerpt, commentUuid }) =>
    tell("mentioned", [mentioned.uuid], { detail: excerpt, about: commentUuid }),
  "agent.first_checkin": (_, agent) => tell("agent_checkin", [agent.ownerUuid]),

  "idea.assigned": ({ subject, assignee }) =>
    tell("idea_claimed", [subject.createdBy, assignee.uuid], { detail: assignee.name }),
  "idea.questions_asked": ({ subject }, actor) => tell("elaboration_requested", [subject.createdBy, actor.ownerUuid]),
  "idea.questions_answered": ({ subject }) => tell("elaboration_answered", followers(subject)),
  "idea.elaboration_ended": ({ subject, reason }) =>
    tell("elaboration_answered", followers(subject), { detail: reason }),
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
  "task.status_changed": ({ subject, to }) => tell("task_status_changed", followers(subject), { detail: to }),
  "task.submitted": ({ subject }, actor) => tell("task_submitted_for_verify", [subject.createdBy, actor.ownerUuid]),
  "task.verified": ({ subject }) => tell("task_verified", [subject.assigneeUuid]),
  "task.reopened": ({ subject, notice }) => tell("task_reopened", [subject.assigneeUuid], { detail: notice }),
  "task.closed": ({ subject, from, notice }) =>
    from === "done" ? undefined : tell("task_closed", [subject.assigneeUuid], { detail: notice }),
  "task.lease_lapsed": ({ subject }, holder) =>
    tell("task_lease_lapsed", [subject.createdBy, holder.ownerUuid], { unprompted: true }),
  "task.escalated": ({ subject, holderUuid, reason: detail, explanation: wording, unprompted }) =>
    tell("task_needs_human", [subject.createdBy], { toOwnersOf: [holderUuid], detail, wording, unprompted }),
} satisfies Rules<Notice | undefined>;
