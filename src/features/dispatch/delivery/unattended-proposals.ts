import { sql } from "kysely";
import type { Context } from "../../../core/operation.ts";
import { sub } from "../../../db/sql.ts";
import { ideasBehind } from "../../ideas/building.ts";
import { ownerOf, pausedOn, readCrew, reviewersOf } from "./crew.ts";
import { mandateOfIdea } from "./mandated.ts";

const uuid = sql.ref<string>("pending.uuid");

const finishedReviews = sub
  .selectFrom("conversations")
  .innerJoin("turns", "turns.conversationUuid", "conversations.uuid")
  .where("conversations.entityUuid", "=", uuid)
  .where("turns.kind", "=", sql.lit("review"))
  .where("turns.deliveredAt", "is not", null)
  .where(sql<boolean>`turns.job ->> 'round' = pending.submission::text`);

/** Whether a review job is yet to decide on this pending proposal, so that for now no person has to. */
export async function isLeftToReviewer(context: Context, proposalUuid: string): Promise<boolean> {
  const proposal = await context.db
    .selectFrom("proposals as pending")
    .innerJoin("projects", "projects.uuid", "pending.projectUuid")
    .innerJoin("repositories", "repositories.uuid", "projects.repositoryUuid")
    .select(["pending.projectUuid", "pending.createdBy", "editedBy", "policy", "repositories.uuid as repositoryUuid"])
    .select([ownerOf(sql.ref("pending.createdBy")).as("ownerUuid"), pausedOn(uuid).as("pausedFor")])
    .where("pending.uuid", "=", proposalUuid)
    .where("heldAt", "is", null)
    .where(sub.exists(ideasBehind(uuid).where(mandateOfIdea, "=", "yolo_requested")))
    .where(sub.not(sub.exists(finishedReviews)))
    .executeTakeFirst();
  if (!proposal || proposal.policy.approver === "human") return false;
  const { createdBy, editedBy, policy, repositoryUuid } = proposal;
  const subject = { ...proposal, type: "proposal" as const, clone: null, authors: [createdBy, ...editedBy] };
  return reviewersOf(subject, policy, await readCrew(context, [repositoryUuid])).length > 0;
}
