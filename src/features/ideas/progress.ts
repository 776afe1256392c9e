import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { groupBy, uuidsOf } from "../../contract/collections.ts";
import type { ProposalStatus } from "../../contract/vocabulary.ts";
import type { Context } from "../../core/operation.ts";
import { anyOf, rowCount, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";

/** How far an idea has come past its elaboration is never stored. It is derived here. */

const STATUS_OF_BADGE = {
  open: "todo",
  answer_questions: "human_conduct_required",
  researching: "in_progress",
  review_proposal: "human_conduct_required",
  verify_work: "human_conduct_required",
  done: "done",
  closed: "closed",
  building: "in_progress",
  planning: "in_progress",
} as const;

export type BadgeHint = keyof typeof STATUS_OF_BADGE;
export type DerivedStatus = (typeof STATUS_OF_BADGE)[BadgeHint];

export interface Progress {
  derivedStatus: DerivedStatus;
  badgeHint: BadgeHint;
  /** Pending and approved ones. */
  proposalCount: number;
  approvedProposalCount: number;
  /** These three count the tasks of its approved proposals: all, the verified ones, and the closed ones. */
  taskCount: number;
  finishedTaskCount: number;
  closedTaskCount: number;
  /** Whether one of those tasks, or one of a container's children, was verified by an agent that worked on it. */
  selfVerified: boolean;
}

type TaskCount = "tasks" | "done" | "closed" | "toVerify" | "selfVerified";

interface Facts extends Pick<RowOf<"ideas">, "status" | "elaborationStatus"> {
  proposals: ({ status: ProposalStatus } & Record<TaskCount, number>)[];
}

/** Whether nothing is left to do on an idea. */
export function hasEnded(status: DerivedStatus | BadgeHint): boolean {
  return status === "done" || status === "closed";
}

/** The proposals that take an idea as input. */
export function proposalsOn(ideaUuid: Expression<string>) {
  return sub
    .selectFrom("proposals")
    .where("proposals.inputType", "=", "idea")
    .where(sql<boolean>`proposals."inputUuids" @> array[${ideaUuid}]::uuid[]`);
}

const countWhere = (condition: Expression<boolean>): RawBuilder<number> => sql`count(*) filter (where ${condition})`;

const tasksOfProposal = sub
  .selectFrom("tasks")
  .select([
    rowCount.as("tasks"),
    countWhere(sql`tasks.status = 'done'`).as("done"),
    countWhere(sql`tasks.status = 'closed'`).as("closed"),
    countWhere(sql`tasks.status = 'to_verify' and (tasks.step is null or tasks.step = 'reviewing')`).as("toVerify"),
    countWhere(sql`tasks.status = 'done' and tasks."selfVerified"`).as("selfVerified"),
  ])
  .where("tasks.proposalUuid", "=", sql.ref<string>("proposals.uuid"));

function ownProgress({ status, elaborationStatus, proposals }: Facts): Omit<Progress, "derivedStatus"> {
  const approved = proposals.filter((proposal) => proposal.status === "approved");
  const total = (count: TaskCount): number => approved.reduce((sum, proposal) => sum + proposal[count], 0);
  const firstMatch: [boolean, BadgeHint][] = [
    [status === "open", "open"],
    [status === "elaborating" && elaborationStatus === "pending_answers", "answer_questions"],
    [status === "elaborating", "researching"],
    [proposals.length > approved.length, "review_proposal"],
    [total("toVerify") > 0, "verify_work"],
    [total("tasks") > 0 && total("closed") === total("tasks"), "closed"],
    [total("tasks") > 0 && total("done") + total("closed") === total("tasks"), "done"],
    [approved.length > 0, "building"],
  ];
  const badgeHint = firstMatch.find(([holds]) => holds)?.[1] ?? "planning";
  return {
    badgeHint,
    proposalCount: proposals.length,
    approvedProposalCount: approved.length,
    taskCount: total("tasks"),
    finishedTaskCount: total("done"),
    closedTaskCount: total("closed"),
    selfVerified: total("selfVerified") > 0,
  };
}

function containerBadge(children: BadgeHint[]): BadgeHint {
  if (children.every(hasEnded)) return children.includes("done") ? "done" : "closed";
  return children.some((badge) => badge !== "open" && badge !== "closed") ? "building" : "open";
}

/** Adds each idea's progress, in one statement however many there are. */
export async function withProgress<Idea extends { uuid: string }>(
  { db }: Context,
  ideas: readonly Idea[],
): Promise<(Idea & Progress)[]> {
  if (ideas.length === 0) return [];
  const rows = await db
    .withRecursive("needed", (cte) =>
      cte
        .selectFrom("ideas")
        .select(["uuid", "isContainer", sql<number>`0`.as("depth")])
        .where("uuid", "=", anyOf(uuidsOf(ideas)))
        .unionAll((next) =>
          next
            .selectFrom("ideas as child")
            .innerJoin("needed", "needed.uuid", "child.parentUuid")
            .select(["child.uuid", "child.isContainer", sql<number>`needed.depth + 1`.as("depth")])
            .where("needed.isContainer", "=", true),
        ),
    )
    .selectFrom("needed")
    .innerJoin("ideas", "ideas.uuid", "needed.uuid")
    .select(["ideas.uuid", "ideas.parentUuid", "ideas.isContainer", "ideas.status", "ideas.elaborationStatus"])
    .select((eb) =>
      jsonArrayFrom(
        proposalsOn(eb.ref("ideas.uuid"))
          .crossJoinLateral(tasksOfProposal.as("counted"))
          .select(["proposals.status", "tasks", "done", "closed", "toVerify", "selfVerified"])
          .where("proposals.status", "in", ["pending", "approved"]),
      ).as("proposals"),
    )
    .orderBy("needed.depth", "desc")
    .execute();

  // Deepest first, so a container meets its children already derived.
  const childrenOf = groupBy(rows, (row) => row.parentUuid);
  const progress = new Map<string, Progress>();
  for (const row of rows) {
    const own = ownProgress(row);
    const children = row.isContainer
      ? (childrenOf.get(row.uuid) ?? []).flatMap(({ uuid }) => progress.get(uuid) ?? [])
      : [];
    const badgeHint = children.length > 0 ? containerBadge(children.map((child) => child.badgeHint)) : own.badgeHint;
    const selfVerified = [own, ...children].some((one) => one.selfVerified);
    progress.set(row.uuid, { ...own, badgeHint, selfVerified, derivedStatus: STATUS_OF_BADGE[badgeHint] });
  }
  return ideas.flatMap((idea) => {
    const derived = progress.get(idea.uuid);
    return derived ? { ...idea, ...derived } : [];
  });
}
