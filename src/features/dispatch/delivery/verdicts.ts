import { sql } from "kysely";
import type { ChorusEvent } from "../../../contract/events.ts";
import { ChorusError, conflict, FOR_PROGRAMS } from "../../../core/errors.ts";
import type { Context } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { now, sub } from "../../../db/sql.ts";
import { ideasBehind, isIdeaInHand } from "../../ideas/building.ts";
import { approveProposal, rejectProposal } from "../../proposals/deciding.ts";
import { paused } from "../limits/pauses.ts";
import { mandateOfIdea } from "./mandated.ts";

/** What follows from a review job's verdict on a proposal or an idea. The gate deals with one on a task. */

/** Under Yolo, a proposal that has been submitted this often goes to a person after a FAIL. */
const UNATTENDED_SUBMISSIONS = 3;

type Posted = ChorusEvent<"comment.added">;

/** Only under Yolo is a verdict on a proposal more than advice. What the policy refuses is left to a person. */
async function decideOnProposal(
  context: Context,
  { subject, verdict, content }: Posted,
  submission: number,
): Promise<void> {
  const { uuid: proposalUuid } = subject;
  const unattended = ideasBehind(sql.val(proposalUuid))
    .select("ideas.uuid")
    .where(mandateOfIdea, "=", "yolo_requested");
  if (!(await context.db.selectFrom(unattended.as("idea")).select("uuid").executeTakeFirst())) return;
  if (verdict === "fail" && submission >= UNATTENDED_SUBMISSIONS) return;
  const decision =
    verdict === "fail"
      ? rejectProposal.run(context, { proposalUuid, submission, reviewNote: content })
      : approveProposal.run(context, { proposalUuid, submission });
  await decision.catch((error) => {
    if (!(error instanceof ChorusError)) throw error;
    context.warn(FOR_PROGRAMS, `Your verdict is recorded, and the proposal waits for a person. ${error.message}`);
  });
}

async function concludeIdeaReview(
  context: Context,
  { subject, verdict, content }: Posted,
  head: string | null,
  limit: number,
): Promise<void> {
  const { db } = context;
  const hasFailed = verdict === "fail";
  const branch = await db
    .updateTable("idea_branches")
    .set((eb) => ({ reviewedHead: head, failedReviews: hasFailed ? eb("failedReviews", "+", 1) : 0 }))
    .where((eb) => eb.and({ ideaUuid: subject.uuid, projectUuid: subject.projectUuid }))
    .returning("failedReviews")
    .executeTakeFirst();
  const planner = db
    .updateTable("conversations")
    .where("entityUuid", "=", subject.uuid)
    .where("agentUuid", "=", subject.assigneeUuid);
  if (!hasFailed) {
    // The request is fulfilled, so a task that is added later waits for a new one.
    return later(
      db,
      planner
        .set({ mandate: null })
        .where(sub.not(isIdeaInHand(sql.val(subject.uuid), sql.ref("conversations.agentUuid")))),
    );
  }
  context.emit({ type: "idea.review_failed", subject, notes: content });
  if (limit > 0 && (branch?.failedReviews ?? 0) >= limit)
    await later(db, planner.set(paused({ reason: "code_review_failed" })));
}

/** Refuses a second verdict with the same key. */
export async function takeVerdict(context: Context, turnUuid: string, posted: Posted): Promise<void> {
  const turn = await context.db
    .updateTable("turns")
    .set({ deliveredAt: now })
    .where((eb) => eb.and({ uuid: turnUuid, status: "running" }))
    .where("deliveredAt", "is", null)
    .returning((eb) => [
      "job",
      eb.selectFrom("hosts").select("codeReviewRounds").whereRef("hosts.uuid", "=", "hostUuid").as("limit"),
    ])
    .executeTakeFirst();
  if (turn?.job?.kind !== "review") throw conflict(FOR_PROGRAMS, "You have given your verdict. End your turn.");
  const { subject, round, commit } = turn.job;
  if (subject.type === "proposal") await decideOnProposal(context, posted, round ?? 0);
  if (subject.type === "idea") await concludeIdeaReview(context, posted, commit, turn.limit ?? 0);
}
