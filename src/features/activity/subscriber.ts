import type { ChorusEvent, Subject } from "../../contract/events.ts";
import type { ActivityAction, Actor } from "../../contract/vocabulary.ts";
import { applyRule, handledBy, type Rules } from "../../core/events.ts";
import type { Subscriber } from "../../core/transaction.ts";
import { insertAll, json } from "../../db/sql.ts";

function assignment({ type, uuid, name }: Actor): object {
  return { assigneeType: type, assigneeUuid: uuid, assigneeName: name };
}

/** An event about a record of a project must be in the table below, or this does not compile. */
type Logged = Extract<ChorusEvent, { subject: Subject }>;
type Entry = [action: ActivityAction, value?: object];

/** What the audit trail keeps of each event. Its actions and the fields of their values are part of the API. */
const ENTRIES: Required<Pick<Rules<Entry | undefined>, Logged["type"]>> = {
  "record.created": () => ["created"],
  "record.deleted": () => ["deleted"],
  "reference.added": ({ referenceUuid, title, url }) => ["reference_added", { referenceUuid, title, url }],
  "comment.added": ({ commentUuid, verdict, report }) => ["comment_added", { commentUuid, verdict, ...report }],
  "mention.added": ({ mentioned: { type, uuid, name } }) => [
    "mentioned",
    { mentionedType: type, mentionedUuid: uuid, mentionedName: name },
  ],
  "verdict.overridden": ({ reason, verdictUuid }) => ["verdict_overridden", { reason, verdictUuid }],
  "checks.overridden": ({ reason }) => ["checks_overridden", { reason }],
  "project.linked": ({ repository, baseBranch }) => ["repository_linked", { repository, baseBranch }],
  "project.imported": ({ kind, taskCount }) => ["imported", { kind, taskCount }],
  "project.policy_changed": ({ change }) => ["policy_changed", change],
  "project.development_started": ({ tasks, keys, budget }) => ["tasks_queued", { tasks, keys, budget }],
  "project.development_stopped": ({ tasks, keys }) => ["tasks_unqueued", { tasks, keys }],
  "branch.ship_ordered": ({ how, head }) => ["ship_ordered", { how, head }],
  "branch.pull_request_opened": ({ url }) => ["pull_request_opened", { url }],
  "branch.shipped": ({ head }) => ["shipped", { head }],
  "document.updated": ({ version, fields }) => ["updated", { version, fields }],

  "idea.edited": ({ edit }) => ["edited", edit],
  "idea.reparented": ({ from, to }) => ["reparented", { from, to }],
  "idea.moved": ({ from, fromProjectUuid }) => ["moved", { from, fromProjectUuid }],
  "idea.assigned": ({ assignee }) => ["assigned", assignment(assignee)],
  "idea.released": () => ["released"],
  "idea.questions_asked": ({ roundNumber, depth, questionCount }) => [
    "elaboration_started",
    { roundNumber, depth, questionCount },
  ],
  "idea.questions_answered": ({ roundNumber, answerCount }) => ["elaboration_answered", { roundNumber, answerCount }],
  "idea.elaboration_ended": ({ skipped, reason }) => [`elaboration_${skipped ? "skipped" : "resolved"}`, { reason }],
  "idea.elaboration_verified": ({ skipped, reason }) => ["elaboration_verified", { skipped, reason }],
  "idea.start_development": ({ agentUuid }) => ["start_development", { agentUuid }],
  "idea.yolo_requested": ({ agentUuid }) => ["yolo_requested", { agentUuid }],
  "idea.report_filed": ({ documentUuid, title }) => ["report_created", { documentUuid, title }],
  "idea.review_failed": () => undefined,

  "proposal.submitted": ({ submission }) => ["submitted", { submission }],
  "proposal.approved": ({ reviewNote }) => ["approved", { reviewNote }],
  "proposal.approval_imported": () => ["approved", { imported: true }],
  "proposal.rejected": ({ reviewNote }) => ["rejected_to_draft", { reviewNote }],
  "proposal.revoked": ({ reviewNote }) => ["revoked", { reviewNote }],
  "proposal.closed": ({ reviewNote }) => ["closed", { reviewNote }],

  "task.edited": ({ edit }) => ["updated", edit],
  "task.assigned": ({ assignee }) => ["assigned", assignment(assignee)],
  "task.claimed": ({ attempt }, actor) => ["assigned", { ...assignment(actor), attempt }],
  "task.released": ({ from }) => ["released", { from }],
  "task.status_changed": ({ from, to, edit }) => ["status_changed", { from, to, ...edit }],
  "task.forced": ({ from, to }) => ["force_status_change", { from, to }],
  "task.self_checked": ({ count }) => ["self_checked", { count }],
  "task.submitted": ({ summary, round }) => ["submitted", { summary, round }],
  "task.change_attached": ({ round, commit }) => ["change_attached", { round, commit }],
  "task.criteria_marked": ({ passed, failed, undone }) => ["criteria_marked", { passed, failed, undone }],
  "task.checked": ({ round, passed, failed }) => ["checked", { round, passed, failed }],
  "task.merged": ({ round, commit }) => ["merged", { round, commit }],
  "task.verified": ({ round, selfVerified }) => ["verified", { round, selfVerified }],
  "task.reopened": ({ from, round, reason }) => ["reopened", { from, round, reason }],
  "task.closed": ({ from }) => ["closed", { from }],
  "task.lease_lapsed": ({ attempt }) => ["lease_lapsed", { attempt }],
  "task.lease_restored": ({ attempt }) => ["lease_restored", { attempt }],
  "task.reservation_ended": () => ["reservation_ended"],
  "task.escalated": ({ reason }) => ["needs_human", { reason }],
  "task.resumed": ({ reason }) => ["resumed", { reason }],
  "task.asked": () => undefined,
  "task.answered": () => ["resumed", { reason: "question" }],
  "task.ready": () => undefined,
};

export const auditTrail: Subscriber = {
  handle({ db, caller, session }, events) {
    const rows = events.filter(handledBy(ENTRIES)).flatMap((event) => {
      const [action, value] = applyRule(ENTRIES, event, caller) ?? [];
      if (!action) return [];
      const { subject } = event;
      return {
        projectUuid: subject.projectUuid,
        targetType: subject.type,
        targetUuid: subject.uuid,
        targetTitle: subject.title,
        actorType: caller.type,
        actorUuid: caller.uuid,
        actorName: caller.name,
        action,
        value: value && json({ ...value }),
        sessionUuid: session?.uuid,
        sessionName: session?.name,
      };
    });
    return insertAll(db, "activities", rows);
  },
};
