import { type Expression, type SqlBool, sql } from "kysely";
import { distinct } from "../../../contract/collections.ts";
import { isRed } from "../../../contract/delivery.ts";
import type { Obstacle } from "../../../contract/findings.ts";
import type { DeliveryState, Objection, ShipWay, WholeReview } from "../../../contract/shipping.ts";
import type { Context } from "../../../core/operation.ts";
import { exists, sub } from "../../../db/sql.ts";
import { openPullRequestOf, standingObjections } from "../../delivery/branch-news.ts";
import { type IdeaBranch, isBuilt } from "../../delivery/idea-branches.ts";
import { type CrewMember, REVIEWABLE_IDEA, readCrew, reviewersOf, worksOn } from "./crew.ts";
import { hasSpecsDue } from "./site.ts";

/** Where each idea branch is on its way to the base. That is never stored. It is derived here. */

export interface Delivery {
  state: DeliveryState;
  branch: string | null;
  base: string | null;
  head: string | null;
  pullRequestUrl: string | null;
  /** While it is building: what is left to do. */
  waitsFor: "tasks" | "trial" | "review" | "review_fixes" | null;
  /** Null for a project's own branch, and while tasks are left. */
  review: WholeReview | null;
  /** While it is shipping. */
  how: ShipWay | null;
  /** Whether the last trial had a conflict or a red check. */
  hasFault: boolean;
  /** The base has moved, and the branch is being tried against it again. */
  isTrialDue: boolean;
  /** Why it was not tried or shipped. */
  problem: string | null;
  /** The same as data, for the web app. */
  obstacle: Obstacle | null;
  /** What its pull request asks for, and no person has answered. */
  objections: Objection[];
  isSetAside: boolean;
  hasDaemon: boolean;
  shippedAt: string | null;
}

/** For an idea or a project of which Chorus has built nothing. */
export const NO_DELIVERY: Delivery = {
  state: "building",
  branch: null,
  base: null,
  head: null,
  pullRequestUrl: null,
  waitsFor: "tasks",
  review: null,
  how: null,
  hasFault: false,
  isTrialDue: false,
  problem: null,
  obstacle: null,
  objections: [],
  isSetAside: false,
  hasDaemon: false,
  shippedAt: null,
};

const reviewerWasSilent = exists(
  sub
    .selectFrom("conversations")
    .where("conversations.entityUuid", "=", sql.ref<string>("idea_branches.ideaUuid"))
    .where("pauseReason", "=", sql.lit("no_verdict")),
);

function branchesWhere({ db }: Context, condition: Expression<SqlBool>) {
  return db
    .selectFrom("idea_branches")
    .innerJoin("projects", "projects.uuid", "idea_branches.projectUuid")
    .leftJoin("ideas", "ideas.uuid", "idea_branches.ideaUuid")
    .select([
      "idea_branches.uuid",
      "idea_branches.projectUuid",
      "ideaUuid",
      "branch",
      "head",
      hasSpecsDue.as("hasSpecsDue"),
      "waitingSince",
    ])
    .select([
      "reviewedHead",
      "failedReviews",
      "triedHead",
      "isTrialDue",
      "trial",
      "problem",
      "obstacle",
      "orderedHow",
      "orderedHead",
    ])
    .select(["pullRequest", "answeredObjections", "setAsideHead", "shippedHead", "shippedAt"])
    .select(["baseBranch", "repositoryUuid", "policy", "ideas.projectUuid as movedTo"])
    .select(sql<string>`coalesce(ideas.title, projects.name)`.as("title"))
    .select([...REVIEWABLE_IDEA, sql<boolean>`${isBuilt}`.as("isBuilt"), reviewerWasSilent.as("reviewerWasSilent")])
    .where(condition)
    .orderBy("idea_branches.seq", "desc")
    .execute();
}

type Row = Awaited<ReturnType<typeof branchesWhere>>[number];

function reviewOf(row: Row, crew: CrewMember[]): WholeReview | null {
  if (!row.ideaUuid || !row.isBuilt) return null;
  if (row.reviewedHead === row.head) return row.failedReviews > 0 ? "failed" : "passed";
  const isWanted = row.head !== row.shippedHead && row.head !== row.setAsideHead;
  return isWanted && !row.reviewerWasSilent && reviewersOf(row, row.policy, crew).length > 0 ? "pending" : "not_run";
}

function stageOf(row: Row, review: WholeReview | null): [DeliveryState, Delivery["waitsFor"]] {
  const { head } = row;
  const firstMatch: [boolean, DeliveryState, Delivery["waitsFor"]?][] = [
    [!row.isBuilt, "building", "tasks"],
    [head === row.shippedHead, "shipped"],
    [head === row.orderedHead, "shipping"],
    [head === openPullRequestOf(row)?.pushed, "pull_request"],
    [head === row.setAsideHead, "ready"],
    [row.hasSpecsDue || head !== row.triedHead || !(row.trial || row.problem), "building", "trial"],
    [review === "pending", "building", "review"],
    [review === "failed", "building", "review_fixes"],
  ];
  const [, state, waitsFor] = firstMatch.find(([holds]) => holds) ?? [true, "ready"];
  return [state, waitsFor ?? null];
}

function deliveryOf(row: Row, crew: CrewMember[]): Delivery {
  const { branch, head, pullRequest, isTrialDue } = row;
  const review = reviewOf(row, crew);
  const [state, waitsFor] = stageOf(row, review);
  const hasShipped = state === "shipped";
  const isTried = !hasShipped && row.isBuilt && head === row.triedHead;
  const trial = isTried ? row.trial : null;
  const wasRefused = state === "ready" && pullRequest?.state === "closed" && pullRequest.pushed === head;
  const isCurrent =
    pullRequest?.state === "open" || (hasShipped && pullRequest?.state === "merged" && pullRequest.pushed === head);
  return {
    state,
    branch,
    base: row.baseBranch,
    head,
    pullRequestUrl: isCurrent ? pullRequest.url : null,
    waitsFor,
    review,
    how: state === "shipping" ? row.orderedHow : null,
    hasFault: Boolean(trial && (trial.conflicts.length > 0 || trial.checks.some(isRed))),
    isTrialDue: isTried && isTrialDue,
    ...((isTried && problemOf(row, wasRefused)) || { problem: null, obstacle: null }),
    objections: hasShipped ? [] : standingObjections(row),
    isSetAside: state === "ready" && head === row.setAsideHead,
    hasDaemon: crew.some((host) => worksOn(host, "ship", row) && host.permissions.includes("task:write")),
    shippedAt: hasShipped ? row.shippedAt : null,
  };
}

export interface BranchOnItsWay extends Pick<Row, "uuid" | "ideaUuid" | "projectUuid" | "title" | "waitingSince"> {
  delivery: Delivery;
}

/** Newest first. `condition` is for a query over `idea_branches`. */
export async function readDeliveries(context: Context, condition: Expression<SqlBool>): Promise<BranchOnItsWay[]> {
  const rows = await branchesWhere(context, condition);
  const repositories = distinct(rows.flatMap(({ repositoryUuid }) => repositoryUuid ?? []));
  const everyone = repositories.length > 0 ? await readCrew(context, repositories) : [];
  return rows.map((row) => {
    const { uuid, ideaUuid, title, waitingSince } = row;
    const crew = everyone.filter(({ repositoryUuid }) => repositoryUuid === row.repositoryUuid);
    const projectUuid = row.movedTo ?? row.projectUuid;
    return { uuid, ideaUuid, projectUuid, title, waitingSince, delivery: deliveryOf(row, crew) };
  });
}

export async function deliveryOn(context: Context, branchUuid: string | undefined): Promise<Delivery> {
  const [way] = branchUuid ? await readDeliveries(context, sql<boolean>`idea_branches.uuid = ${branchUuid}`) : [];
  return way?.delivery ?? NO_DELIVERY;
}

function problemOf(
  row: Pick<IdeaBranch, "problem" | "obstacle" | "pullRequest">,
  wasRefused: boolean,
): { problem: string; obstacle: Obstacle } | undefined {
  if (row.problem) return { problem: row.problem, obstacle: row.obstacle ?? { id: "other", detail: row.problem } };
  const detail = openPullRequestOf(row)?.problem;
  if (detail) return { problem: detail, obstacle: { id: "pull_request_unreadable", detail } };
  if (!wasRefused) return undefined;
  return { problem: "Its pull request was closed without being merged.", obstacle: { id: "pull_request_closed" } };
}
