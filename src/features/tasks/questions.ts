import { z } from "zod";
import type { ChorusEvent } from "../../contract/events.ts";
import { quoted } from "../../contract/text.ts";
import type { Question } from "../../contract/vocabulary.ts";
import { asActor, isPerson } from "../../core/caller.ts";
import { conflict, FOR_PROGRAMS, forbidden } from "../../core/errors.ts";
import { listOf, masked, nonBlank, note, textUpTo } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import type { Subscriber } from "../../core/transaction.ts";
import { postComment } from "../comments/comments.ts";
import { endAttempt, openAttemptOf } from "./attempts.ts";
import { changeTask } from "./change.ts";
import { escalate, needsHumanRefusal } from "./escalation.ts";
import { workOn } from "./holder.ts";
import { type LockedTask, secondsAfterNow, taskTarget } from "./locked-task.ts";
import { isHeld } from "./machine.ts";
import { taskUuid } from "./reading.ts";
import { announceIfReady } from "./ready.ts";
import { workerFields, workerOf } from "./worker-fields.ts";

/** A worker asks a person, and its task waits for the answer. */

const MAX_OPTIONS = 9;
const OPTION_LENGTH = 500;

function raise(context: Context, task: LockedTask, asked: Pick<Question, "text" | "options">): void {
  task.question = { ...asked, askedBy: asActor(context.caller) };
  escalate(context, task, { reason: "question", holderUuid: context.caller.uuid });
}

/** The task stays its worker's, with no lease that could lapse. */
export function awaitAnswer(context: Context, task: LockedTask): void {
  endAttempt(context, task, "handed_over");
  context.emit({ type: "task.asked", subject: taskTarget(task) });
}

/** As after a reopening, an agent without a daemon then has one lease in which to come back. */
export function stopWaiting(task: LockedTask): void {
  task.needsHuman = null;
  const awaitsAsker = task.assigneeUuid === task.question?.askedBy.uuid && !openAttemptOf(task);
  if (awaitsAsker && !task.branchName) task.reservedUntil = secondsAfterNow(task, task.policy.leaseSeconds);
}

export const askQuestion = operation({
  tool: "chorus_ask",
  route: "POST /tasks/:taskUuid/question",
  description:
    "Ask a person what only they can tell you about your task, then stop work on it. It stays yours, and their answer brings you back.",
  permission: "task:write",
  effect: "write",
  input: z.object({
    taskUuid,
    question: note,
    options: listOf(masked(nonBlank(textUpTo(OPTION_LENGTH))), MAX_OPTIONS)
      .optional()
      .describe(`Up to ${MAX_OPTIONS} answers to choose from.`),
    ...workerFields,
  }),
  async run(context, { taskUuid: uuid, question: text, options = [], ...input }) {
    if (isPerson(context.caller))
      throw forbidden(FOR_PROGRAMS, "Only an agent's worker asks in this way. Write a comment instead.");
    const worker = await workerOf(context, input);
    return changeTask(context, uuid, async (task) => {
      if (!isHeld(task.status))
        throw conflict(FOR_PROGRAMS, `${quoted(task.title)} is ${task.status}. Ask about it with chorus_add_comment.`);
      if (task.needsHuman && task.needsHuman !== "question") throw needsHumanRefusal(task.title, task.needsHuman);
      await workOn(context, task, worker, { report: text });
      const content = [text, options.map((option) => `- ${option}`).join("\n")].filter(Boolean).join("\n\n");
      await postComment(context, taskTarget(task), { content });
      raise(context, task, { text, options });
      awaitAnswer(context, task);
      return { uuid, status: task.status, needsHuman: task.needsHuman };
    });
  },
});

type Comment = ChorusEvent<"comment.added">;

/**
 * The worker keeps its attempt, since it may only be telling the person something and go on to submit. For the same
 * reason its latest mention is the question.
 */
function askByMention(context: Context, task: LockedTask, { content }: Comment): void {
  const isWorker = openAttemptOf(task)?.agentUuid === context.caller.uuid && context.caller.job?.kind !== "review";
  if (isWorker && (task.needsHuman ?? "question") === "question") raise(context, task, { text: content, options: [] });
}

function answer(context: Context, task: LockedTask, { content }: Comment): void {
  if (task.needsHuman !== "question" || !task.question) return;
  task.question = { ...task.question, answer: { text: content, by: asActor(context.caller) } };
  const { askedBy } = task.question;
  stopWaiting(task);
  context.emit({ type: "task.answered", subject: taskTarget(task), askerUuid: askedBy.uuid, answer: content });
  if (task.assigneeUuid !== askedBy.uuid) announceIfReady(context, [task]);
}

async function awaitsAnswer({ db }: Context, uuid: string): Promise<boolean> {
  const task = db.selectFrom("tasks").select("uuid").where("uuid", "=", uuid).where("needsHuman", "=", "question");
  return (await task.executeTakeFirst()) !== undefined;
}

/** On a task, a worker's comment that mentions a person is a question, and a person's next comment is the answer. */
export const questionsInComments: Subscriber = {
  async handle(context, events) {
    const mentionsPerson = ({ commentUuid }: Comment): boolean =>
      events.some(
        (event) => event.type === "mention.added" && event.commentUuid === commentUuid && isPerson(event.mentioned),
      );
    for (const event of events) {
      if (event.type !== "comment.added" || event.subject.type !== "task" || event.report?.late) continue;
      const { uuid } = event.subject;
      const reply = isPerson(context.caller)
        ? (await awaitsAnswer(context, uuid)) && answer
        : mentionsPerson(event) && askByMention;
      if (reply) await changeTask(context, uuid, (task) => reply(context, task, event));
    }
  },
};
