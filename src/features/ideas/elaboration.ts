import { randomUUID } from "node:crypto";
import { z } from "zod";
import { distinct, firstRepeated } from "../../contract/collections.ts";
import { isBlank, quoted } from "../../contract/text.ts";
import { DEPTHS, QUESTION_CATEGORIES } from "../../contract/vocabulary.ts";
import { can, selfAndOwner } from "../../core/caller.ts";
import { conflict, FOR_PROGRAMS, findOne, found, invalid } from "../../core/errors.ts";
import { listOf, longText, nonBlank, note, otherwise, textUpTo, title, unlisted, uuidOf } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { anyOf, json } from "../../db/sql.ts";
import type { Question } from "../../db/tables.ts";
import { actorOf } from "../accounts/actors.ts";
import { targetOf } from "../targets.ts";
import { assignedAgent, type IdeaRow, ideaUuid, lockIdea, requireIdeaAssignee, updateIdea } from "./lookup.ts";
import { ideaMachine } from "./machine.ts";

export const MAX_ROUNDS = 10;
const MAX_QUESTIONS = 15;

const id = nonBlank(textUpTo(128)).trim();
const hasDistinctIds = (items: { id: string }[]): boolean => firstRepeated(items.map((item) => item.id)) === undefined;

export const questionInput = z.object({
  id,
  text: note,
  category: z.enum(QUESTION_CATEGORIES),
  options: listOf(z.object({ id, label: title, description: longText.optional() }), 5)
    .refine(({ length }) => length !== 1, otherwise(FOR_PROGRAMS, "must have 2 to 5 items, or none"))
    .refine(hasDistinctIds, otherwise(FOR_PROGRAMS, "must have distinct ids"))
    .default([])
    .describe("2 to 5, or none for free text. The web app adds a free-text choice."),
  required: z.boolean().default(true).describe("Default true."),
});

export function questionList<Item extends z.ZodType<{ id: string }>>(item: Item): z.ZodArray<Item> {
  return listOf(item, MAX_QUESTIONS).min(1).refine(hasDistinctIds, otherwise(FOR_PROGRAMS, "must have distinct ids"));
}

export const answerFields = { selectedOptionId: textUpTo(128).trim().optional(), customText: longText.optional() };

const answerInput = z.object({ questionId: id, ...answerFields });

const answerList = listOf(answerInput, 100);

function roundsOf({ db }: Context, ideaUuid: string) {
  return db
    .selectFrom("elaboration_rounds")
    .select((eb) => [
      "uuid",
      "roundNumber",
      "status",
      "isAppended",
      actorOf(eb.ref("createdBy")).as("createdBy"),
      "questions",
      "createdAt",
    ])
    .where("ideaUuid", "=", ideaUuid)
    .orderBy("roundNumber");
}

type Round = Awaited<ReturnType<ReturnType<typeof roundsOf>["execute"]>>[number];

/** Names who gave each answer. Where none is on record, `answeredBy` is null. */
async function withAnswerers({ db }: Context, rounds: Round[]) {
  const uuids = rounds.flatMap(({ questions }) => questions.flatMap(({ answer }) => answer?.answeredBy?.uuid ?? []));
  const named = db
    .selectFrom("actors")
    .select(["type", "uuid", "name"])
    .where("uuid", "=", anyOf(distinct(uuids)));
  const actors = uuids.length > 0 ? await named.execute() : [];
  return rounds.map((round) => ({
    ...round,
    questions: round.questions.map(({ answer, ...question }) => ({
      ...question,
      answer: answer && { ...answer, answeredBy: actors.find(({ uuid }) => uuid === answer.answeredBy?.uuid) ?? null },
    })),
  }));
}

async function readElaboration(context: Context, ideaUuid: string) {
  const query = context.db
    .selectFrom("ideas")
    .select(["elaborationDepth", "elaborationStatus"])
    .where("uuid", "=", ideaUuid);
  const idea = await findOne(query, "Idea");
  const rounds = await withAnswerers(context, await roundsOf(context, ideaUuid).execute());
  const questions = rounds.flatMap((round) => round.questions);
  return {
    ideaUuid,
    depth: idea.elaborationDepth,
    status: idea.elaborationStatus,
    rounds,
    summary: {
      totalQuestions: questions.length,
      answeredQuestions: questions.filter((question) => question.answer).length,
      validatedRounds: rounds.filter((round) => round.status === "answered").length,
      pendingRound: rounds.find((round) => round.status === "pending_answers")?.roundNumber ?? null,
    },
  };
}

export const getElaboration = operation({
  tool: "chorus_get_elaboration",
  route: "GET /ideas/:ideaUuid/elaboration",
  description: "Read an idea's rounds of questions, with their answers and who gave each.",
  permission: "idea:read",
  effect: "read",
  input: z.object({ ideaUuid }),
  run: (context, input) => readElaboration(context, input.ideaUuid),
});

export const startElaboration = operation({
  tool: "chorus_pm_start_elaboration",
  route: "POST /ideas/:ideaUuid/elaboration",
  description: "Ask a round of 1 to 15 questions about your idea. A person answers later; do not wait.",
  permission: "idea:write",
  effect: "write",
  input: z.object({
    ideaUuid,
    depth: z.enum(DEPTHS),
    questions: questionList(questionInput),
  }),
  async run(context, { ideaUuid: uuid, depth, questions: asked }) {
    const { db, caller, emit } = context;
    const idea = await lockIdea(context, uuid);
    ideaMachine.after("ask about", idea);
    requireIdeaAssignee(context, idea);
    const roundNumber = (await roundsOf(context, uuid).execute()).length + 1;
    if (roundNumber > MAX_ROUNDS)
      throw conflict(
        FOR_PROGRAMS,
        `The idea has had the limit of ${MAX_ROUNDS} rounds. Ask anything further in a comment.`,
      );

    const isAppended = idea.status === "elaborated";
    const questions = asked.map(
      ({ id, ...question }): Question => ({ uuid: randomUUID(), questionId: id, ...question, answer: null }),
    );
    await db
      .insertInto("elaboration_rounds")
      .values({ ideaUuid: uuid, roundNumber, isAppended, questions: json(questions), createdBy: caller.uuid })
      .execute();
    await updateIdea(context, uuid, {
      elaborationDepth: depth,
      elaborationStatus: isAppended ? undefined : "pending_answers",
    });
    const subject = targetOf("idea", idea);
    emit({ type: "idea.questions_asked", subject, roundNumber, depth, questionCount: questions.length });
    return roundsOf(context, uuid).where("roundNumber", "=", roundNumber).executeTakeFirstOrThrow();
  },
});

function applyAnswer(
  { caller }: Context,
  questions: Question[],
  { questionId, selectedOptionId, customText }: z.output<typeof answerInput>,
): void {
  const question = questions.find((candidate) => candidate.questionId === questionId);
  if (!question)
    throw invalid(
      FOR_PROGRAMS,
      `Question not found: ${quoted(questionId)}. This round has ${questions.map((known) => known.questionId).join(", ")}.`,
    );
  const optionIds = question.options.map((option) => option.id);
  if (optionIds.length === 0 && (selectedOptionId || isBlank(customText)))
    throw invalid(
      { id: "answer_missing" },
      `The question ${quoted(questionId)} has no options, so answer it with a customText alone.`,
    );
  if (selectedOptionId ? !optionIds.includes(selectedOptionId) : isBlank(customText)) {
    throw invalid(
      { id: "answer_missing" },
      `The answer to ${quoted(questionId)} needs a selectedOptionId (one of ${optionIds.join(", ")}) or, without one, a customText.`,
    );
  }
  question.answer = {
    selectedOptionId: selectedOptionId || null,
    customText: customText ?? null,
    answeredAt: new Date().toISOString(),
    answeredBy: { type: caller.type, uuid: caller.uuid },
  };
}

function findRound(context: Context, ideaUuid: string, uuid: string): Promise<Round> {
  return findOne(roundsOf(context, ideaUuid).where("uuid", "=", uuid), "Round");
}

function requireOpen(round: Round | undefined): Round {
  if (round?.status === "pending_answers") return round;
  throw conflict(
    { id: "round_answered" },
    "No such round waits for answers. To change or add something, comment on the idea.",
  );
}

/** The round is answered once no required question is left. */
async function storeAnswers(context: Context, round: Round, answers: z.output<typeof answerList>): Promise<void> {
  for (const answer of answers) applyAnswer(context, round.questions, answer);
  if (round.questions.every((question) => question.answer || !question.required)) round.status = "answered";
  await context.db
    .updateTable("elaboration_rounds")
    .set({ questions: json(round.questions), status: round.status })
    .where("uuid", "=", round.uuid)
    .execute();
}

export const answerElaboration = operation({
  tool: "chorus_answer_elaboration",
  route: "POST /ideas/:ideaUuid/elaboration/answers",
  description: "Answer questions of an open round, each with an option, with text, or with an option and a note.",
  permission: "idea:read",
  effect: "overwrite",
  input: z.object({
    ideaUuid,
    roundUuid: uuidOf("Round").optional().describe("Needed when several rounds are open."),
    answers: answerList,
  }),
  async run(context, { ideaUuid: uuid, roundUuid, answers }) {
    const idea = await lockIdea(context, uuid);
    const rounds = await roundsOf(context, uuid).execute();
    const open = rounds.filter(({ status }) => status === "pending_answers");
    if (!roundUuid && open.length > 1)
      throw conflict(
        FOR_PROGRAMS,
        `${open.length} rounds are open. Name one as roundUuid; chorus_get_elaboration lists them.`,
      );
    const round = requireOpen(roundUuid ? await findRound(context, uuid, roundUuid) : open[0]);

    await storeAnswers(context, round, answers);
    const isComplete = round.status === "answered";
    if (!isComplete && answers.length === 0)
      throw invalid({ id: "answer_missing" }, "answers must not be empty while a required question is open.");
    if (isComplete && open.length === 1 && idea.status === "elaborating")
      await updateIdea(context, uuid, { elaborationStatus: "validating" });

    const answered = { roundNumber: round.roundNumber, answerCount: answers.length, isComplete };
    context.emit({ type: "idea.questions_answered", subject: targetOf("idea", idea), ...answered });
    return found((await withAnswerers(context, [round]))[0], "Round");
  },
});

/** Only a skipped elaboration has a reason. */
async function announceEnding(context: Context, idea: IdeaRow, reason?: string): Promise<void> {
  const { caller, emit } = context;
  const ending = { subject: targetOf("idea", idea), skipped: reason !== undefined, reason };
  if (idea.assigneeUuid && selfAndOwner(caller).includes(idea.assigneeUuid))
    emit({ type: "idea.elaboration_ended", ...ending });
  else emit({ type: "idea.elaboration_verified", ...ending, agentUuid: await assignedAgent(context, idea) });
}

export const resolveElaboration = operation({
  tool: "chorus_pm_validate_elaboration",
  route: "POST /ideas/:ideaUuid/elaboration/resolve",
  description: "End an idea's elaboration once every round is answered, so that a proposal can be submitted.",
  permission: "idea:admin",
  effect: "write",
  input: z.object({ ideaUuid }),
  async run(context, { ideaUuid: uuid }) {
    const idea = await lockIdea(context, uuid);
    const status = ideaMachine.after("resolve", idea);
    const elaboration = await readElaboration(context, uuid);
    const { pendingRound } = elaboration.summary;
    if (elaboration.rounds.length === 0)
      throw conflict(
        { id: "no_questions_asked" },
        "The idea has had no round of questions. Ask one, or skip the elaboration with a reason.",
      );
    if (pendingRound)
      throw conflict(
        { id: "round_unanswered", round: pendingRound },
        `Round ${pendingRound} is not answered yet. Resolve the elaboration once it is.`,
      );
    await updateIdea(context, uuid, { status, elaborationStatus: "resolved" });
    await announceEnding(context, idea);
    return { ...elaboration, status: "resolved" as const };
  },
});

export const skipElaboration = operation({
  tool: "chorus_pm_skip_elaboration",
  route: "POST /ideas/:ideaUuid/elaboration/skip",
  description: "End your idea's elaboration without questions, when it is already clear.",
  permission: "idea:write",
  effect: "overwrite",
  idempotent: true,
  input: z.object({
    ideaUuid,
    reason: note,
    answered: unlisted(
      listOf(z.object({ roundUuid: uuidOf("Round"), answers: answerList }), MAX_ROUNDS)
        .optional()
        .describe("Answers to save in open rounds first, even if they leave required questions open."),
    ),
  }),
  async run(context, { ideaUuid: uuid, reason, answered = [] }) {
    const idea = await lockIdea(context, uuid);
    const status = ideaMachine.after("skip", idea);
    if (!can(context.caller, "idea:admin")) requireIdeaAssignee(context, idea);
    for (const { roundUuid, answers } of answered)
      await storeAnswers(context, requireOpen(await findRound(context, uuid, roundUuid)), answers);
    await updateIdea(context, uuid, { status, elaborationStatus: "resolved", elaborationDepth: "minimal" });
    await announceEnding(context, idea, reason);
    return { ideaUuid: uuid, reason };
  },
});
