import { sql } from "kysely";
import type { ChorusEvent } from "../../contract/events.ts";
import type { NotificationKind } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { later } from "../../db/sending.ts";
import { isProposalLeft } from "../dispatch/delivery/left-to-agents.ts";
import type { NoticeOn } from "./rules.ts";

/**
 * What looks routine now may need a person later. Its task or proposal then stores the notice that is due, and
 * `late-notices.ts` sends it if it comes to that.
 */

const storeOnTask = prepared((db, { uuid, kind }: Slots<{ uuid: string; kind: NotificationKind }>) =>
  db.updateTable("tasks").set({ dueNotice: kind }).where("uuid", "=", uuid),
);

/** A round that has no step waits for a person from the start, so nothing is due any more. */
const storeOnSubmitted = prepared((db, { uuid }: Slots<{ uuid: string }>) =>
  db
    .updateTable("tasks")
    .set({ dueNotice: sql`case when step is not null then 'task_submitted_for_verify' end` })
    .where("uuid", "=", uuid)
    .where((eb) => eb("step", "is not", null).or("dueNotice", "is not", null))
    .returning("dueNotice"),
);

/** Whether the notice is of a submission that Chorus reviews by itself. If so, it is now due. */
async function putOffSubmission(context: Context, { kind, subject: { uuid } }: NoticeOn): Promise<boolean> {
  const { db } = context;
  if (kind === "task_submitted_for_verify") return (await storeOnSubmitted.first(db, { uuid }))?.dueNotice === kind;
  if (kind !== "proposal_submitted") return false;
  const isRoutine = await isProposalLeft(context, uuid);
  await later(
    db,
    db
      .updateTable("proposals")
      .set({ dueNotice: isRoutine ? kind : null })
      .where("uuid", "=", uuid),
  );
  return isRoutine;
}

/** After each of these, a task may come to wait for a person who has no unread notification of it. */
function dueAfter(event: ChorusEvent): NotificationKind | undefined {
  if (event.type === "task.lease_lapsed") return "task_lease_lapsed";
  const goesOn = event.type === "task.verified" ? event.awaitsMerge : event.type === "task.resumed" && event.reason;
  return goesOn ? "task_submitted_for_verify" : undefined;
}

/** Returns the notices, with those that can wait made routine. The call already holds the locks of their records. */
export async function putOff(
  context: Context,
  events: readonly ChorusEvent[],
  notices: NoticeOn[],
): Promise<NoticeOn[]> {
  for (const event of events) {
    const kind = dueAfter(event);
    if (kind && "subject" in event) await storeOnTask.later(context.db, { uuid: event.subject.uuid, kind });
  }
  const judged: NoticeOn[] = [];
  for (const notice of notices)
    judged.push((await putOffSubmission(context, notice)) ? { ...notice, routine: "automaticReviews" } : notice);
  return judged;
}
