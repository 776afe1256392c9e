import { type Expression, type RawBuilder, sql } from "kysely";
import type { JobKindName, ReviewJob } from "../../../contract/delivery.ts";
import { effectivePermissions } from "../../../contract/permissions.ts";
import type { Policy } from "../../../contract/vocabulary.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, sub } from "../../../db/sql.ts";
import { isOpenToCompany } from "../conversations/waiting-wakes.ts";
import { accepts } from "../hosts/availability.ts";
import { isBudgetSpent } from "../limits/budgets.ts";
import { takesProject } from "./site.ts";

/** The hosts that are online in a repository, and which of them may review what. */

export async function readCrew({ db }: Context, repositoryUuids: string[]) {
  const hosts = await db
    .selectFrom("hosts")
    .innerJoin("agents", "agents.uuid", "hosts.agentUuid")
    .innerJoin("actors", "actors.uuid", "agents.uuid")
    .select([
      "hosts.uuid",
      "agentUuid",
      "ownerUuid",
      "repositoryUuid",
      "clone",
      "sharedBases",
      "kinds",
      "projectUuids",
      "codeReviewRounds",
      "roles",
      "permissions",
    ])
    .select([
      isOpenToCompany(sql.ref("hosts.agentUuid")).as("isOpen"),
      isBudgetSpent(sql.ref("hosts.agentUuid")).as("isSpent"),
    ])
    .where("hosts.status", "=", "online")
    .where("repositoryUuid", "=", anyOf(repositoryUuids))
    .where("removedAt", "is", null)
    .execute();
  return hosts.map(({ roles, permissions, ...host }) => ({
    ...host,
    permissions: effectivePermissions(roles, permissions),
  }));
}

export type CrewMember = Awaited<ReturnType<typeof readCrew>>[number];

/** Something that waits for a review. */
export interface Reviewable {
  type: ReviewJob["subject"]["type"];
  projectUuid: string;
  /** The clone that has its code, if only one does, and whether the remote has it too. */
  clone: string | null;
  isShared?: boolean | null;
  /** The agents that built or wrote it. */
  authors: string[];
  /** The person whose side asks for the review. */
  ownerUuid: string | null;
  /** The agents whose conversation on it is paused. */
  pausedFor: string[];
}

export function worksOn(
  host: CrewMember,
  kind: JobKindName,
  { projectUuid, clone, isShared }: Pick<Reviewable, "projectUuid" | "clone" | "isShared">,
): boolean {
  const hasCode = clone === null || clone === host.clone || Boolean(isShared && host.sharedBases.length > 0);
  return accepts(host, kind) && takesProject(host, projectUuid) && hasCode;
}

/** The hosts that may review it: those of other agents than its authors, and only without any, the authors' own. */
export function reviewersOf(subject: Reviewable, policy: Policy, crew: CrewMember[]): CrewMember[] {
  const { type, authors, ownerUuid, pausedFor } = subject;
  const fit = crew.filter(
    (host) =>
      worksOn(host, "review", subject) &&
      host.permissions.includes(type === "proposal" ? "proposal:admin" : "task:admin") &&
      (type !== "idea" || host.codeReviewRounds !== null) &&
      (host.ownerUuid === ownerUuid || host.isOpen) &&
      !host.isSpent &&
      !pausedFor.includes(host.agentUuid),
  );
  const others = fit.filter(({ agentUuid }) => !authors.includes(agentUuid));
  return others.length > 0 || (type === "task" && policy.verifier === "other_agent") ? others : fit;
}

export function ownerOf(actorUuid: Expression<string | null>): RawBuilder<string | null> {
  const actor = sub.selectFrom("actors as side").select(sql`coalesce(side."ownerUuid", side.uuid)`.as("uuid"));
  return sql`${actor.where("side.uuid", "=", actorUuid)}`;
}

export function pausedOn(entityUuid: Expression<string>): RawBuilder<string[]> {
  const paused = sub
    .selectFrom("conversations")
    .select(sql`"agentUuid"::text`.as("uuid"))
    .where("pauseReason", "is not", null);
  return sql`array${paused.where("conversations.entityUuid", "=", entityUuid)}`;
}

/** For a query over `idea_branches`. */
export const WHERE_KEPT = [
  sql<string | null>`idea_branches.clone`.as("clone"),
  sql<boolean | null>`idea_branches."isShared"`.as("isShared"),
] as const;

const workers = sub
  .selectFrom("attempts")
  .select(sql`"agentUuid"::text`.as("uuid"))
  .where("attempts.taskUuid", "=", sql.ref<string>("tasks.uuid"));

/** For a query over `tasks` with their latest `round` and their `idea_branches`. */
export const REVIEWABLE_TASK = [
  sql.lit("task" as const).as("type"),
  ...WHERE_KEPT,
  sql<string[]>`array${workers}`.as("authors"),
  ownerOf(sql.ref("round.submittedBy")).as("ownerUuid"),
  pausedOn(sql.ref("tasks.uuid")).as("pausedFor"),
] as const;

const built = sub
  .selectFrom("tasks")
  .where("tasks.ideaBranchUuid", "=", sql.ref<string>("idea_branches.uuid"))
  .where("tasks.status", "=", "done");

/** For a query over `idea_branches`. */
export const REVIEWABLE_IDEA = [
  sql.lit("idea" as const).as("type"),
  ...WHERE_KEPT,
  sql<string[]>`array${built.select(sql`tasks."assigneeUuid"::text`.as("uuid")).distinct()}`.as("authors"),
  ownerOf(sql`${built.select("tasks.assigneeUuid").orderBy("tasks.seq").limit(1)}`).as("ownerUuid"),
  pausedOn(sql.ref("idea_branches.ideaUuid")).as("pausedFor"),
] as const;
