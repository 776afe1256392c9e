import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import type { ChorusEvent, Target } from "../../contract/events.ts";
import type { WakeAction } from "../../contract/host-protocol.ts";
import { clip } from "../../contract/text.ts";
import type { Rules } from "../../core/events.ts";
import { literals, sub } from "../../db/sql.ts";
import { hasAskedFollowUp, isIdeaInHand } from "../ideas/building.ts";
import { conditionsOnProposal } from "../proposals/lookup.ts";
import { conditionsOnTask } from "../tasks/ready.ts";

type Agents = (string | null | undefined)[];

/** An idea behind a task. `developerUuid` is its assignee, if a person pressed Start Development or Yolo. */
export interface BuiltIdea {
  uuid: string;
  assigneeUuid: string | null;
  developerUuid: string | null;
}

export interface WakeCause {
  action: WakeAction;
  subject: Target & { proposalUuid?: string | null };
  /** For a task, this may depend on the ideas behind it. People among them are skipped. */
  to: Agents | ((ideas: BuiltIdea[]) => Agents);
  /** The words that the prompt quotes. */
  message?: string;
}

function wake(action: WakeAction, subject: WakeCause["subject"], to: WakeCause["to"], message?: string): WakeCause {
  return { action, subject, to, message };
}

function developersOf(ideas: BuiltIdea[], otherwise?: string): Agents {
  const developers = ideas.flatMap(({ developerUuid }) => developerUuid ?? []);
  return developers.length > 0 ? developers : [otherwise];
}

function wakeForDoneTask({ subject, hasDependents }: ChorusEvent<"task.verified" | "task.merged">): WakeCause {
  return wake("task_verified", subject, (ideas) => [
    subject.assigneeUuid,
    ...(hasDependents ? developersOf(ideas) : []),
  ]);
}

const QUOTED_REPLY_LENGTH = 2000;
const QUOTED_REVIEW_LENGTH = 20_000;

/** Which event wakes whom. An agent's own action never wakes it, but its silence does. */
export const WAKES: Rules<WakeCause | false> = {
  "idea.assigned": ({ subject, assignee }) => wake("idea_claimed", subject, [assignee.uuid]),
  "idea.questions_answered": ({ subject, isComplete }) =>
    isComplete && wake("elaboration_answered", subject, [subject.assigneeUuid]),
  "idea.elaboration_verified": ({ subject, agentUuid, reason }) =>
    wake("elaboration_verified", subject, [agentUuid], reason),
  "idea.start_development": ({ subject, agentUuid }) => wake("start_development", subject, [agentUuid]),
  "idea.yolo_requested": ({ subject, agentUuid }) => wake("yolo_requested", subject, [agentUuid]),
  "idea.completed": ({ ideaUuid, lastTask }) =>
    wake("task_verified", lastTask, (ideas) => developersOf(ideas.filter(({ uuid }) => uuid === ideaUuid))),
  "idea.review_failed": ({ subject, notes }) =>
    wake("code_review_failed", subject, [subject.assigneeUuid], clip(notes, QUOTED_REVIEW_LENGTH)),

  "proposal.approved": ({ subject, reviewNote }) => wake("proposal_approved", subject, [subject.createdBy], reviewNote),
  "proposal.rejected": ({ subject, reviewNote }) => wake("proposal_rejected", subject, [subject.createdBy], reviewNote),
  "proposal.revoked": ({ subject, reviewNote }) => wake("proposal_revoked", subject, [subject.createdBy], reviewNote),
  "proposal.closed": ({ subject, reviewNote }) => wake("proposal_closed", subject, [subject.createdBy], reviewNote),

  "task.assigned": ({ subject, assignee }) => wake("task_assigned", subject, [assignee.uuid]),
  "task.reopened": ({ subject, notice }) => wake("task_reopened", subject, [subject.assigneeUuid], notice),
  "task.lease_lapsed": ({ subject }) =>
    wake("task_lease_lapsed", subject, (ideas) => ideas.map((idea) => idea.assigneeUuid)),
  "task.answered": ({ subject, askerUuid, answer }) =>
    wake("question_answered", subject, [askerUuid], clip(answer, QUOTED_REPLY_LENGTH)),
  "task.verified": (event) => !event.awaitsMerge && wakeForDoneTask(event),
  "task.merged": wakeForDoneTask,
  "task.ready": ({ subject, isOpen, freedBy, lastWorkerUuid }) => {
    if (!isOpen) return wake("task_unblocked", subject, [subject.assigneeUuid]);
    // The rule above has woken the same developers.
    if (freedBy?.status === "done" && freedBy.proposalUuid === subject.proposalUuid) return false;
    return wake("task_unblocked", subject, (ideas) => developersOf(ideas, lastWorkerUuid));
  },

  "mention.added": ({ subject, mentioned, excerpt }) => wake("mentioned", subject, [mentioned.uuid], excerpt),
  "comment.added": ({ subject, answers, content }) =>
    wake("replied", subject, answers, clip(content, QUOTED_REPLY_LENGTH)),
};

const agent = sql.ref<string>("wakes.agentUuid");
const entity = sql.ref<string>("wakes.entityUuid");
const topic = sql.ref<string>("wakes.topicUuid");
const task = conditionsOnTask(entity, agent);
const proposal = conditionsOnProposal(entity);
const ideaIsInHand = isIdeaInHand(topic, agent);
const wasCutShort = sub.exists(
  sub
    .selectFrom("conversations as own")
    .where("own.agentUuid", "=", agent)
    .where("own.entityUuid", "=", topic)
    .where("own.cutShort", "is not", null),
);
const needsTakingUp = task.awaitsAgent(wasCutShort);

/** What must still hold for a wake to be worth a turn. Somebody's words always are. */
const STILL_WANTED: [WakeAction[], Expression<SqlBool>][] = [
  [["task_assigned"], sub.or([needsTakingUp, sub.and([task.isOpen, wasCutShort])])],
  [["task_reopened"], sub.or([needsTakingUp, task.isOpen])],
  [["task_unblocked"], sub.and([sub.or([needsTakingUp, task.isOpen]), task.isUnblocked])],
  [["question_answered"], task.awaitsAgent(sql.lit(true))],
  [["task_verified"], task.isDone],
  [["task_lease_lapsed"], sub.and([task.isOpen, ideaIsInHand])],
  [["proposal_approved"], proposal.isToBeBuilt],
  [["proposal_rejected", "proposal_revoked"], proposal.isDraft],
  [["idea_claimed", "elaboration_verified", "start_development", "yolo_requested"], ideaIsInHand],
  [["elaboration_answered"], sub.or([ideaIsInHand, hasAskedFollowUp(entity, agent)])],
];

/** For a query over `wakes`. */
export const causeStands: RawBuilder<boolean> = sql`(case ${sql.join(
  STILL_WANTED.map(([actions, stands]) => sql`when wakes.action in ${literals(actions)} then ${stands}`),
  sql` `,
)} else true end)`;
