import { sql } from "kysely";
import { groupBy } from "../../contract/collections.ts";
import type { WaitReason } from "../../contract/delivery.ts";
import type { NotificationKind } from "../../contract/vocabulary.ts";
import { subjectOf } from "../../core/events.ts";
import type { Context } from "../../core/operation.ts";
import { HOLDER, type Overdue, type Sweep } from "../../core/sweeping.ts";
import { read } from "../../core/transaction.ts";
import { secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";
import { isProposalLeft } from "../dispatch/delivery/left-to-agents.ts";
import { NO_PROGRESS, progressOf, WAIT_EXPLANATION } from "../dispatch/delivery/waiting.ts";
import type { NoticeOn } from "./rules.ts";
import { send } from "./sending.ts";
import { settle } from "./settling.ts";

/**
 * Sends the notices that `due-notices.ts` has put off, once their records wait for a person. No event could say when
 * that is, since a round also stops when its last reviewer goes offline or has spent its budget.
 */

/** A lapsed task that nobody has taken by then is not mending itself. */
const UNTAKEN_SECONDS = 10 * 60;

const FACTS = ["uuid", "title", "projectUuid", "createdBy"] as const;
type Facts = Record<(typeof FACTS)[number], string>;
type Holder = Overdue["holder"];

/** The caller is the one who submitted the record or lost it. Agents were told at the time. */
async function tellLate(
  context: Context,
  type: "task" | "proposal",
  kind: NotificationKind,
  record: Facts | undefined,
  waitsBecause: WaitReason | null = null,
): Promise<void> {
  if (!record) return;
  const { caller } = context;
  const notice: NoticeOn = {
    kind,
    subject: subjectOf(type, record),
    to: [record.createdBy, caller.uuid, caller.ownerUuid],
    peopleOnly: true,
    unprompted: true,
    ...(waitsBecause && { detail: waitsBecause, wording: WAIT_EXPLANATION[waitsBecause] }),
  };
  // It takes the place of the routine one, for those who get that.
  await settle(context, [notice]);
  await send(context, [notice]);
}

/** Of two sweeps only one finds the notice still due, and the row's lock orders it against a decision. */
function takeFromTask({ db }: Context, uuid: string, kind: NotificationKind) {
  return db
    .updateTable("tasks")
    .set({ dueNotice: null })
    .where((eb) => eb.and({ uuid, dueNotice: kind }))
    .where("needsHuman", "is", null)
    .returning(FACTS);
}

async function readAs<Result>(db: Db, holder: Holder, body: (context: Context) => Promise<Result>): Promise<Result> {
  return (await read({ db, caller: { ...holder, permissions: [], isAdmin: false } }, body)).result;
}

async function stoppedRounds(db: Db): Promise<Overdue[]> {
  const kind = "task_submitted_for_verify";
  const rounds = await db
    .selectFrom("tasks")
    .innerJoin("review_rounds as round", (join) =>
      join.onRef("round.taskUuid", "=", "tasks.uuid").onRef("round.number", "=", "tasks.round"),
    )
    .innerJoin("actors", "actors.uuid", "round.submittedBy")
    .select(["tasks.uuid as taskUuid", "tasks.round", ...HOLDER])
    .where("dueNotice", "=", sql.lit(kind))
    .where("tasks.status", "=", sql.lit("to_verify"))
    .where("needsHuman", "is", null)
    .where("step", "is distinct from", "merging")
    .execute();
  const stopped: Overdue[] = [];
  for (const ofCompany of groupBy(rounds, ({ companyUuid }) => companyUuid).values()) {
    let progress: Awaited<ReturnType<typeof progressOf>> | undefined;
    for (const { taskUuid, round, ...holder } of ofCompany) {
      progress ??= await readAs(db, holder, (context) => progressOf(context));
      const { step, waitsBecause } = progress.get(taskUuid) ?? NO_PROGRESS;
      if (step && !waitsBecause) continue;
      async function judge(context: Context): Promise<void> {
        const unchanged = takeFromTask(context, taskUuid, kind)
          .where((eb) => eb.and({ status: "to_verify", round }))
          .where("step", "is distinct from", "merging");
        await tellLate(context, "task", kind, await unchanged.executeTakeFirst(), waitsBecause);
      }
      stopped.push({ holder, judge });
    }
  }
  return stopped;
}

async function stoppedProposals(db: Db): Promise<Overdue[]> {
  const kind = "proposal_submitted";
  const proposals = await db
    .selectFrom("proposals")
    .innerJoin("actors", (join) =>
      join.on("actors.uuid", "=", (eb) =>
        eb
          .selectFrom("activities")
          .select("actorUuid")
          .whereRef("targetUuid", "=", "proposals.uuid")
          .where("action", "=", "submitted")
          .orderBy("activities.seq", "desc")
          .limit(1),
      ),
    )
    .select(["proposals.uuid as proposalUuid", "submission", ...HOLDER])
    .where("dueNotice", "=", sql.lit(kind))
    .where("status", "=", sql.lit("pending"))
    .execute();
  const stopped: Overdue[] = [];
  for (const { proposalUuid: uuid, submission, ...holder } of proposals) {
    if (await readAs(db, holder, (context) => isProposalLeft(context, uuid))) continue;
    async function judge(context: Context): Promise<void> {
      const unchanged = context.db
        .updateTable("proposals")
        .set({ dueNotice: null })
        .where((eb) => eb.and({ uuid, submission, status: "pending", dueNotice: kind }));
      await tellLate(context, "proposal", kind, await unchanged.returning(FACTS).executeTakeFirst());
    }
    stopped.push({ holder, judge });
  }
  return stopped;
}

async function untakenTasks(db: Db): Promise<Overdue[]> {
  const kind = "task_lease_lapsed";
  const tasks = await db
    .selectFrom("tasks")
    .innerJoinLateral(
      (eb) =>
        eb
          .selectFrom("attempts")
          .select(["agentUuid", "outcome", "endedAt"])
          .whereRef("taskUuid", "=", "tasks.uuid")
          .orderBy("number", "desc")
          .limit(1)
          .as("last"),
      (join) => join.on("last.outcome", "=", "lapsed").on("last.endedAt", "<", secondsFromNow(-UNTAKEN_SECONDS)),
    )
    .innerJoin("actors", "actors.uuid", "last.agentUuid")
    .select(["tasks.uuid as taskUuid", ...HOLDER])
    .where("dueNotice", "=", sql.lit(kind))
    .where("status", "=", sql.lit("open"))
    .where("needsHuman", "is", null)
    .execute();
  return tasks.map(({ taskUuid, ...holder }) => ({
    holder,
    async judge(context) {
      const unchanged = takeFromTask(context, taskUuid, kind).where("status", "=", "open");
      await tellLate(context, "task", kind, await unchanged.executeTakeFirst());
    },
  }));
}

export const lateNoticeSweep: Sweep = {
  name: "send late notices",
  intervalMs: 3000,
  findOverdue: async (db) => [
    ...(await stoppedRounds(db)),
    ...(await stoppedProposals(db)),
    ...(await untakenTasks(db)),
  ],
  /** An outage can only make a notice late. */
  grantGrace: async () => {},
};
