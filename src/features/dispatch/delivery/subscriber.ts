import { sql } from "kysely";
import type { ChorusEvent, EventType, Target } from "../../../contract/events.ts";
import { isPerson } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import type { Subscriber } from "../../../core/transaction.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { ideaBranchFor, ideaToBuildOn, updateIdeaBranch } from "../../delivery/idea-branches.ts";
import { lastConversationJob } from "../conversations/beside-workers.ts";
import { ownConversations } from "../conversations/conversations.ts";
import { ring } from "../hosts/doorbell.ts";
import { UNPAUSED } from "../limits/pauses.ts";
import { orderNewDependencies } from "../orders/ordered-tasks.ts";
import { markDelivered } from "./site.ts";
import { takeVerdict } from "./verdicts.ts";

/** Whether an event may give a repository's hosts a job, and whether it may take the purpose from one that runs. */
const NEWS: Partial<Record<EventType, "starts" | "stops">> = {
  "record.created": "starts",
  "record.deleted": "starts",
  "project.linked": "starts",
  "project.imported": "starts",
  "project.policy_changed": "starts",
  "project.development_started": "starts",
  "branch.ship_ordered": "starts",
  "idea.start_development": "starts",
  "idea.yolo_requested": "starts",
  "idea.moved": "starts",
  "proposal.submitted": "starts",
  "proposal.approved": "stops",
  "proposal.rejected": "stops",
  "proposal.closed": "stops",
  "task.ready": "starts",
  "task.resumed": "starts",
  "task.answered": "starts",
  "task.lease_lapsed": "starts",
  "task.change_attached": "starts",
  "task.merged": "starts",
  "task.checked": "starts",
  "task.submitted": "starts",
  "task.status_changed": "starts",
  "task.assigned": "stops",
  "task.released": "stops",
  "task.verified": "stops",
  "task.reopened": "stops",
  "task.closed": "stops",
};

function mayStartJob(event: ChorusEvent): boolean {
  // A hold has been lifted.
  if (event.type === "record.touched") return event.subject.type === "project";
  return event.type === "task.status_changed" ? event.to === "to_verify" : event.type in NEWS;
}

/** The host then hears at once, and not at its next report, that a job has to stop. */
async function askForReports({ db, caller }: Context, entityUuids: string[]): Promise<void> {
  const running = await db
    .selectFrom("conversations")
    .innerJoin("turns", "turns.conversationUuid", "conversations.uuid")
    .select(["agentUuid", "turns.uuid as turnUuid"])
    .where("turns.status", "=", sql.lit("running"))
    .where("entityUuid", "=", anyOf(entityUuids))
    .where("job", "is not", null)
    .execute();
  for (const turn of running) if (turn.turnUuid !== caller.turnUuid) await ring(db, turn);
}

/** The spec files that its planner wrote under a daemon are now due on the idea branch. */
async function queueSpecs(context: Context, { uuid, projectUuid, createdBy }: Target): Promise<void> {
  const conversation = sub
    .selectFrom("conversations")
    .select("uuid")
    .where("agentUuid", "=", createdBy)
    .where("entityUuid", "=", ideaToBuildOn(sql.val(uuid)));
  const planned = await lastConversationJob(context.db, conversation.$asScalar());
  if (!planned?.clone) return;
  const branch = await ideaBranchFor(context, uuid, projectUuid);
  if (branch.clone && branch.clone !== planned.clone && !branch.isShared) return;
  await updateIdeaBranch(context, branch.uuid, {
    specs: "written",
    specsClone: planned.clone,
    specsFrom: planned.branch,
  });
}

/** An owner who has given up their agent's work on a task, and assigns the task to it again, has changed their mind. */
async function takeUpAgain(context: Context, { subject, assignee }: ChorusEvent<"task.assigned">): Promise<void> {
  const { db, caller } = context;
  if (!isPerson(caller)) return;
  const givenUp = ownConversations(db, caller.uuid)
    .select("conversations.uuid")
    .where((eb) => eb.and({ agentUuid: assignee.uuid, entityUuid: subject.uuid, pauseReason: "person" }))
    .where(
      sub.exists(sub.selectFrom("tasks").where("tasks.uuid", "=", subject.uuid).where("branchName", "is not", null)),
    );
  await later(db, db.updateTable("conversations").set(UNPAUSED).where("uuid", "in", givenUp));
}

/** Acts on what jobs deliver, and tells the hosts that have a repository when to look for work. */
export const foreman: Subscriber = {
  async handle(context, events) {
    const { db, caller } = context;
    const { job, turnUuid } = caller;
    // A verdict may lead to more events, which this loop then meets too.
    for (const event of events) {
      if (event.type === "comment.added" && job?.kind === "review" && turnUuid)
        await takeVerdict(context, turnUuid, event);
      if (["task.released", "task.asked"].includes(event.type) && job && turnUuid)
        await markDelivered(context, turnUuid);
      if (event.type === "task.assigned") await takeUpAgain(context, event);
      if (event.type === "task.edited" || event.type === "task.status_changed")
        await orderNewDependencies(context, event);
      if (event.type === "proposal.approved") await queueSpecs(context, event.subject);
    }
    if (events.some(mayStartJob)) await ring(db, { companyUuid: caller.companyUuid });
    const decided = events.flatMap((event) =>
      NEWS[event.type] === "stops" && "subject" in event ? event.subject.uuid : [],
    );
    if (decided.length > 0) await askForReports(context, decided);
  },
};
