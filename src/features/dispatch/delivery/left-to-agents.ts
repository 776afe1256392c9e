import { type Expression, sql } from "kysely";
import { distinct, uuidsOf } from "../../../contract/collections.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, exists, sub } from "../../../db/sql.ts";
import { ideasBehind } from "../../ideas/building.ts";
import { ownerOf, pausedOn, readCrew, reviewersOf } from "./crew.ts";
import { mandateOfIdea } from "./mandated.ts";
import { wasReviewed } from "./review-job.ts";

/** What is in the Inbox, and will most likely leave it without a person, because an agent is about to decide it. */

/** For a query over `ideas`. */
const isUnattended = sql<boolean>`${mandateOfIdea} = 'yolo_requested'`;

/** For a query over `ideas`: its agent is in the middle of a turn on it. */
const isInTurn = exists(
  sub
    .selectFrom("conversations as own")
    .where("own.entityUuid", "=", sql.ref<string>("ideas.uuid"))
    .where("own.agentUuid", "=", sql.ref<string>("ideas.assigneeUuid"))
    .where("own.runningTurnUuid", "is not", null),
);

function hasIdeaThat(entityUuid: string, condition: Expression<boolean>) {
  return exists(ideasBehind(sql.ref(entityUuid)).where(condition));
}

/** Under Yolo, an idea's agent answers its own questions. */
function ideasLeft({ db }: Context, uuids: string[]) {
  return db
    .selectFrom("ideas")
    .select("uuid")
    .where("uuid", "=", anyOf(uuids))
    .where(isUnattended)
    .where(isInTurn)
    .execute();
}

/** With no repository there are no review jobs, and an agent that was asked to do it all brings its own reviewers. */
function tasksLeft({ db }: Context, uuids: string[]) {
  return db
    .selectFrom("tasks")
    .innerJoin("projects", "projects.uuid", "tasks.projectUuid")
    .select("tasks.uuid")
    .where("tasks.uuid", "=", anyOf(uuids))
    .where("repositoryUuid", "is", null)
    .where(sql<boolean>`policy ->> 'verifier' != 'human'`)
    .where(hasIdeaThat("tasks.uuid", sql`${mandateOfIdea} is not null and ${isInTurn}`))
    .execute();
}

/** Only under Yolo does a verdict decide a proposal. Once its review has ended and it is still pending, it is a person's. */
async function proposalsLeft(context: Context, uuids: string[]): Promise<{ uuid: string }[]> {
  const proposals = await context.db
    .selectFrom("proposals as pending")
    .innerJoin("projects", "projects.uuid", "pending.projectUuid")
    .leftJoin("repositories", "repositories.uuid", "projects.repositoryUuid")
    .select(["pending.uuid", "projectUuid", "createdBy", "editedBy", "policy", "repositoryUuid"])
    .select([ownerOf(sql.ref("pending.createdBy")).as("ownerUuid"), pausedOn(sql.ref("pending.uuid")).as("pausedFor")])
    .select(hasIdeaThat("pending.uuid", isInTurn).as("isInTurn"))
    .where("pending.uuid", "=", anyOf(uuids))
    .where(sql<boolean>`policy ->> 'approver' != 'human'`)
    .where(hasIdeaThat("pending.uuid", isUnattended))
    .where("heldAt", "is", null)
    .where(sub.not(wasReviewed(sql.ref("pending.uuid"), sql.ref("pending.submission"))))
    .execute();
  const repositories = distinct(proposals.flatMap(({ repositoryUuid }) => repositoryUuid ?? []));
  const everyone = repositories.length > 0 ? await readCrew(context, repositories) : [];

  return proposals.filter(({ createdBy, editedBy, policy, repositoryUuid, isInTurn, ...proposal }) => {
    if (!repositoryUuid) return isInTurn;
    const crew = everyone.filter((host) => host.repositoryUuid === repositoryUuid);
    const subject = { ...proposal, type: "proposal" as const, authors: [createdBy, ...editedBy], clone: null };
    return reviewersOf(subject, policy, crew).length > 0;
  });
}

/** Whether an agent is yet to decide on this pending proposal, so that for now no person has to. */
export async function isProposalLeft(context: Context, proposalUuid: string): Promise<boolean> {
  return (await proposalsLeft(context, [proposalUuid])).length > 0;
}

const FINDERS = { idea: ideasLeft, proposal: proposalsLeft, task: tasksLeft };

/** The uuids of those among these ideas with questions, pending proposals and submitted tasks. */
export async function leftToAgents(
  context: Context,
  waiting: { entityType: string; entityUuid: string }[],
): Promise<Set<string>> {
  const left: string[] = [];
  for (const [type, find] of Object.entries(FINDERS)) {
    const uuids = waiting.flatMap(({ entityType, entityUuid }) => (entityType === type ? entityUuid : []));
    if (uuids.length > 0) left.push(...uuidsOf(await find(context, uuids)));
  }
  return new Set(left);
}
