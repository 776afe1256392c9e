import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { uuidsOf } from "../../../contract/collections.ts";
import type { ReviewJob } from "../../../contract/delivery.ts";
import { can } from "../../../core/caller.ts";
import type { Context } from "../../../core/operation.ts";
import { anyOf, countOf, sub } from "../../../db/sql.ts";
import { assembleContext } from "../../context/assemble.ts";
import { MAX_CONTEXT_BYTES, readMaterial } from "../../context/material.ts";
import { ideaToBuildOn } from "../../delivery/idea-branches.ts";
import { changeTask } from "../../tasks/change.ts";
import { leaveToPerson } from "../../tasks/rounds.ts";
import type { Host, JobKind, LockedTurn, Site, TurnPlan } from "../jobs/job-kind.ts";
import { chainOfTask } from "../limits/loops.ts";
import { pause, pauseForBudget } from "../limits/pauses.ts";
import { ownerOf, pausedOn, REVIEWABLE_IDEA, REVIEWABLE_TASK, type Reviewable, readCrew, reviewersOf } from "./crew.ts";
import { ideaReviewPrompt, proposalReviewPrompt, taskReviewPrompt } from "./prompts.ts";
import {
  conversationOn,
  isAtStep,
  isEngaged,
  isWithinReach,
  markDelivered,
  needsWholeReview,
  projectOn,
  submittedTasks,
  UNWOKEN,
} from "./site.ts";

/** The job in which a fresh session gives one verdict: on a round, a proposal, or an idea's whole change. */

const TRIES = 2;

/** The turns of one review share a key, which names the round, the submission or the commit. */
function keyOf(uuid: Expression<string>, version: Expression<unknown>): RawBuilder<string> {
  return sql`'review/' || ${uuid} || '/' || ${version}`;
}

function turnsWith(key: Expression<string> | string) {
  return sub.selectFrom("turns").where("turns.kind", "=", sql.lit("review")).where("turns.exclusionKey", "=", key);
}

/** Whether a review job has given its verdict on this round, submission or commit. */
export function wasReviewed(uuid: Expression<string>, version: Expression<unknown>): Expression<SqlBool> {
  return sub.exists(turnsWith(keyOf(uuid, version)).where("turns.deliveredAt", "is not", null));
}

/** No host has the review now, none has given it, and none waits for a person because it could not. */
function isDue({ caller }: Context, uuid: Expression<string>, key: Expression<string>): RawBuilder<boolean> {
  const settled = turnsWith(key)
    .innerJoin("conversations as held", "held.uuid", "turns.conversationUuid")
    .where(
      sql<boolean>`(turns.status = 'running' or turns."deliveredAt" is not null or held."pauseReason" = 'no_verdict')`,
    );
  return sql`not exists ${settled} and not ${isEngaged(caller.uuid, uuid, "review")}`;
}

interface Waiting extends Reviewable, Pick<ReviewJob, "round" | "commit" | "start" | "ideaBranch"> {
  uuid: string;
  title: string;
  /** Of an idea. */
  key?: string;
  exclusionKey: string;
  chainUuid: string;
}

async function waitingRounds(context: Context, site: Site): Promise<Waiting[]> {
  const uuid = sql.ref<string>("tasks.uuid");
  const key = keyOf(uuid, sql.ref("tasks.round"));
  const tasks = await submittedTasks(context, site, "reviewing")
    .select([...REVIEWABLE_TASK, key.as("exclusionKey"), chainOfTask.as("chainUuid")])
    .where("needsHuman", "is", null)
    .where(isDue(context, uuid, key))
    .orderBy("tasks.dependentCount", "desc")
    .orderBy("tasks.waitingSince")
    .execute();
  return tasks.map(({ build, ...task }) => ({ ...task, start: build?.start ?? null }));
}

async function waitingProposals(context: Context, site: Site): Promise<Waiting[]> {
  const uuid = sql.ref<string>("pending.uuid");
  const key = keyOf(uuid, sql.ref("pending.submission"));
  const proposals = await context.db
    .selectFrom("proposals as pending")
    .select(["uuid", "title", "projectUuid", "submission as round", "createdBy", "editedBy", key.as("exclusionKey")])
    .select((eb) => eb.fn.coalesce("chainUuid", "uuid").as("chainUuid"))
    .select([ownerOf(sql.ref("pending.createdBy")).as("ownerUuid"), pausedOn(uuid).as("pausedFor")])
    .select((eb) =>
      eb
        .selectFrom("idea_branches")
        .select("name")
        .where("ideaUuid", "=", ideaToBuildOn(uuid))
        .where(isWithinReach(site))
        .limit(1)
        .as("ideaBranch"),
    )
    .where("projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where("status", "=", "pending")
    .where(isDue(context, uuid, key))
    .orderBy("submittedAt")
    .execute();
  return proposals.map(({ createdBy, editedBy, ...proposal }) => ({
    ...proposal,
    type: "proposal",
    authors: [createdBy, ...editedBy],
    clone: null,
    commit: null,
    start: null,
  }));
}

async function waitingIdeas(context: Context, site: Site): Promise<Waiting[]> {
  const uuid = sql.ref<string>("ideas.uuid");
  const key = keyOf(uuid, sql.ref("idea_branches.head"));
  const ideas = await context.db
    .selectFrom("idea_branches")
    .innerJoin("ideas", "ideas.uuid", "idea_branches.ideaUuid")
    .select(["ideas.uuid", "ideas.title", "idea_branches.projectUuid", "name as ideaBranch", "head as commit"])
    .select([...REVIEWABLE_IDEA, "ideas.key", key.as("exclusionKey"), "ideas.uuid as chainUuid"])
    .where("idea_branches.projectUuid", "=", anyOf(uuidsOf(site.projects)))
    .where(isWithinReach(site))
    .where(needsWholeReview)
    .where(isDue(context, uuid, key))
    .orderBy("idea_branches.seq")
    .execute();
  return ideas.map((idea) => ({ ...idea, round: null, start: null }));
}

async function promptOf(context: Context, subject: Waiting): Promise<string> {
  if (subject.type !== "task") return (subject.type === "idea" ? ideaReviewPrompt : proposalReviewPrompt)(subject);
  const material = await readMaterial(context, subject.uuid, { withChanges: true });
  return taskReviewPrompt(material, assembleContext(material, MAX_CONTEXT_BYTES));
}

/** Whether this turn, which has not been stored as over yet, was the last try. */
async function wasLastTry({ db }: Context, { exclusionKey, deliveredAt }: LockedTurn): Promise<boolean> {
  if (deliveredAt || !exclusionKey) return false;
  const silent = countOf(turnsWith(exclusionKey).where("turns.status", "=", "ended"));
  return (await db.selectNoFrom(silent.as("count")).executeTakeFirstOrThrow()).count + 1 >= TRIES;
}

/** A review counts towards a loop and is never paused for one, since it takes another turn to ask for the next. */
async function start(context: Context, site: Site, subject: Waiting): Promise<TurnPlan | undefined> {
  const { type, uuid, round, commit, ideaBranch, chainUuid } = subject;
  const conversation = await conversationOn(context, type, uuid);
  const obstacle = await pauseForBudget(context, uuid);
  if (obstacle) {
    await pause(context, conversation.uuid, obstacle);
    return undefined;
  }
  const { base } = projectOn(site, subject.projectUuid);
  return {
    ...UNWOKEN,
    conversation,
    chainUuid,
    exclusionKey: subject.exclusionKey,
    prompt: await promptOf(context, subject),
    job: { kind: "review", base, ideaBranch, subject: { type, uuid }, round, commit, start: subject.start },
  };
}

/** What waits for this host's review, in order, as if its own agent had budget left. */
async function* queueOf(context: Context, host: Host, site: Site): AsyncGenerator<Waiting> {
  const { caller } = context;
  const sources = [
    can(caller, "task:admin") && site.waiting.includes("roundReview") && waitingRounds,
    can(caller, "proposal:admin") && site.waiting.includes("proposalReview") && waitingProposals,
    can(caller, "task:admin") && host.codeReviewRounds !== null && site.waiting.includes("ideaReview") && waitingIdeas,
  ];
  for (const source of sources) {
    const waiting = source ? await source(context, site) : [];
    const online = waiting.length > 0 ? await readCrew(context, [site.repositoryUuid]) : [];
    const crew = online.map((member) => (member.uuid === host.uuid ? { ...member, isSpent: false } : member));
    for (const subject of waiting) {
      const { policy } = projectOn(site, subject.projectUuid);
      if (uuidsOf(reviewersOf(subject, policy, crew)).includes(host.uuid)) yield subject;
    }
  }
}

export const reviewJob: JobKind = {
  async nextInLine(context, host, site) {
    for await (const { type, uuid } of queueOf(context, host, site)) return conversationOn(context, type, uuid);
    return undefined;
  },

  async take(context, host, site) {
    if (!site) return undefined;
    for await (const subject of queueOf(context, host, site)) {
      const plan = await start(context, site, subject);
      if (plan) return plan;
    }
    return undefined;
  },

  /** Somebody has decided first. */
  async isNeedless(context, { job }) {
    if (job?.kind !== "review" || job.round === null) return false;
    const { subject, round } = job;
    if (subject.type === "task") return !(await isAtStep(context, subject.uuid, round, "reviewing"));
    const pending = context.db
      .selectFrom("proposals")
      .select("uuid")
      .where((eb) => eb.and({ uuid: subject.uuid, status: "pending", submission: round }));
    return !(await pending.executeTakeFirst());
  },

  /** Silence is never a pass. A proposal is in the Inbox anyway, so its review is just given up. */
  async settle(context, turn) {
    const { job } = turn;
    if (job?.kind !== "review" || job.subject.type === "idea" || !(await wasLastTry(context, turn))) return;
    if (job.subject.type === "proposal") return markDelivered(context, turn.uuid);
    await changeTask(context, job.subject.uuid, async (task) => {
      if (task.round === job.round && task.step === "reviewing") await leaveToPerson(context, task, "no_verdict");
    });
  },

  async end(context, { uuid, entityType }, { turn, reason }) {
    if (entityType !== "idea" || reason !== null || !(await wasLastTry(context, turn))) return;
    await pause(context, uuid, { reason: "no_verdict" });
  },
};
