import { sql } from "kysely";
import { expect } from "vitest";
import { question, test, type World } from "../../../test/support/world.ts";

async function claimedIdea(world: World) {
  const pm = await world.agent("pm");
  const ideaUuid = await world.idea();
  await pm.api.claimIdea({ ideaUuid });
  return {
    pm,
    ideaUuid,
    ask: (questions = [question("q")], by = pm) =>
      by.call("chorus_pm_start_elaboration", { ideaUuid, depth: "standard", questions }),
    answer: (answers: object[], roundUuid?: string) =>
      pm.call("chorus_answer_elaboration", { ideaUuid, roundUuid, answers }),
    read: () => pm.call("chorus_get_elaboration", { ideaUuid }),
  };
}

const pick = (questionId: string, selectedOptionId = "a") => ({ questionId, selectedOptionId, customText: null });

test("a round is answered once its required questions are, and an admin then resolves the idea", async ({ world }) => {
  const { pm, ideaUuid, ask, answer, read } = await claimedIdea(world);
  const resolve = () => world.lead.api.resolveElaboration({ ideaUuid });
  const by = { type: "agent", uuid: pm.uuid, name: pm.name };
  await expect(resolve()).rejects.toThrow("no round");

  const { id, ...asked } = question("one");
  expect(await ask([question("one"), question("two"), question("three", { required: false })])).toMatchObject({
    roundNumber: 1,
    status: "pending_answers",
    isAppended: false,
    createdBy: by,
    questions: [
      { uuid: expect.any(String), questionId: id, ...asked, required: true, answer: null },
      {},
      { required: false },
    ],
  });
  expect(await answer([pick("one")])).toMatchObject({ status: "pending_answers" });
  expect(await read()).toMatchObject({
    ideaUuid,
    depth: "standard",
    status: "pending_answers",
    summary: { totalQuestions: 3, answeredQuestions: 1, validatedRounds: 0, pendingRound: 1 },
  });
  await expect(resolve()).rejects.toThrow("Round 1 is not answered");

  const round = await answer([
    { ...pick("one", "b"), customText: "A note" },
    { questionId: "two", selectedOptionId: null, customText: "Other" },
  ]);
  expect(round.questions.map((known) => known.answer)).toEqual([
    { selectedOptionId: "b", customText: "A note", answeredAt: expect.any(String), answeredBy: by },
    { selectedOptionId: null, customText: "Other", answeredAt: expect.any(String), answeredBy: by },
    null,
  ]);
  expect(await read()).toMatchObject({
    status: "validating",
    rounds: [round],
    summary: { validatedRounds: 1, pendingRound: null },
  });
  await expect(answer([pick("one")], round.uuid)).rejects.toThrow("No such round waits");

  expect(await resolve()).toEqual({ ...(await read()), status: "resolved" });
  expect(await pm.api.getIdea({ ideaUuid })).toMatchObject({ status: "elaborated", elaborationStatus: "resolved" });
  expect((await world.actions(ideaUuid)).slice(2)).toEqual(
    ["started", "answered", "answered", "verified"].map((end) => `elaboration_${end}`),
  );
});

test("bad questions and bad answers are refused whole", async ({ world }) => {
  const { pm, ask, answer, read } = await claimedIdea(world);
  const options = (count: number) => Array.from({ length: count }, (_, index) => ({ id: `${index}`, label: "Option" }));
  const badQuestions = [
    [[], /questions must not be empty/],
    [options(16).map(({ id }) => question(id)), /limit of 15/],
    [[question("q"), question("q")], /distinct ids/],
    [[question("q", { text: " " })], /text must not be blank/],
    [[question("q", { category: "other" })], /category must be one of/],
    [[question("q", { options: options(1) })], /options must have 2 to 5 items, or none/],
    [[question("q", { options: options(6) })], /limit of 5/],
  ];
  for (const [questions, words] of badQuestions) await expect(ask(questions)).rejects.toThrow(words);
  await expect(ask(undefined, await world.agent("admin"))).rejects.toThrow("Only the assignee");
  await expect(
    pm.api.startElaboration({ ideaUuid: await world.idea(), depth: "minimal", questions: [question("q")] }),
  ).rejects.toThrow("it is open");
  await expect(answer([pick("q")])).rejects.toThrow("No such round");

  await ask([question("q"), question("r")]);
  for (const bad of [
    pick("unknown"),
    pick("r", "c"),
    { ...pick("r", "c"), customText: "Text" },
    { questionId: "r", customText: " " },
  ])
    await expect(answer([pick("q"), bad])).rejects.toThrow(bad.questionId);
  await expect(answer([])).rejects.toThrow("must not be empty");
  expect((await read()).summary).toMatchObject({ totalQuestions: 2, answeredQuestions: 0 });
});

test("a question with no options takes free text, and nothing else", async ({ world }) => {
  const { pm, ideaUuid, ask, answer } = await claimedIdea(world);
  const { options, ...open } = question("why");
  expect((await ask([open])).questions).toMatchObject([{ options: [] }]);
  await expect(answer([pick("why")])).rejects.toThrow("has no options");
  await expect(answer([{ questionId: "why", customText: " " }])).rejects.toThrow("has no options");
  expect(await answer([{ questionId: "why", customText: "For audits." }])).toMatchObject({ status: "answered" });

  const overRest = await pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [{ ...open, options: [] }] });
  expect(overRest.questions).toMatchObject([{ options: [] }]);
});

test("each answer names who gave it, and one stored without a name claims nobody", async ({ world }) => {
  const { pm, ideaUuid, ask, answer, read } = await claimedIdea(world);
  const answerers = async () => (await read()).rounds[0].questions.map(({ answer }) => answer.answeredBy);
  await ask([question("one"), question("two")]);
  await answer([pick("one")]);
  await world.lead.api.answerElaboration({ ideaUuid, answers: [pick("two")] });
  const lead = { type: "user", uuid: world.lead.uuid, name: expect.any(String) };
  expect(await answerers()).toEqual([{ type: "agent", uuid: pm.uuid, name: pm.name }, lead]);

  await world.db
    .updateTable("elaboration_rounds")
    .set({ questions: sql`(questions::jsonb #- '{0,answer,answeredBy}')::json` })
    .where("ideaUuid", "=", ideaUuid)
    .execute();
  expect(await answerers()).toEqual([null, lead]);
});

test("a skip saves the answers that come with it, or does nothing if their round has ended", async ({ world }) => {
  const { ideaUuid, ask, answer, read } = await claimedIdea(world);
  const skip = (roundUuid: string) =>
    world.lead.api.skipElaboration({
      ideaUuid,
      reason: "Clear.",
      answered: [{ roundUuid, answers: [pick("q", "b")] }],
    });
  const ended = await ask();
  await answer([pick("q")]);
  const open = await ask([question("q"), question("r")]);

  await expect(skip(ended.uuid)).rejects.toThrow("No such round waits");
  await skip(open.uuid);
  expect(await read()).toMatchObject({
    status: "resolved",
    rounds: [
      { questions: [{ answer: { selectedOptionId: "a" } }] },
      { questions: [{ answer: { selectedOptionId: "b", answeredBy: { type: "user" } } }, { answer: null }] },
    ],
  });
});

test("with several rounds open an answer names one, and the idea waits for all", async ({ world }) => {
  const { ask, answer, read } = await claimedIdea(world);
  await ask();
  const second = await ask();

  await expect(answer([pick("q")])).rejects.toThrow("roundUuid");
  await answer([pick("q")], second.uuid);
  expect(await read()).toMatchObject({ status: "pending_answers", summary: { pendingRound: 1 } });
  await answer([pick("q")]);
  expect(await read()).toMatchObject({ status: "validating" });
});

test("a skip resolves the idea, and a later round blocks nothing", async ({ world }) => {
  const { pm, ideaUuid, ask, answer, read } = await claimedIdea(world);
  const skip = (reason: string) => pm.call("chorus_pm_skip_elaboration", { ideaUuid, reason });

  await expect(skip(" ")).rejects.toThrow("reason must not be blank");
  expect(await skip("Clear")).toEqual({ ideaUuid, reason: "Clear" });
  expect(await read()).toMatchObject({ status: "resolved", depth: "minimal", rounds: [] });
  await expect(skip("Again")).rejects.toThrow("it is elaborated");

  expect(await ask()).toMatchObject({ isAppended: true });
  await world.pendingProposal(pm, { inputUuids: [ideaUuid] });
  await answer([pick("q")]);
  expect(await pm.api.getIdea({ ideaUuid })).toMatchObject({ status: "elaborated", elaborationStatus: "resolved" });
});

test("an ending by the assignee is logged as such, and by another as verified", async ({ world }) => {
  const [admin, other] = [await world.agent("admin"), await world.agent("admin")];
  const endings = [
    [admin, "chorus_pm_validate_elaboration", "elaboration_resolved"],
    [admin, "chorus_pm_skip_elaboration", "elaboration_skipped"],
    [other, "chorus_pm_validate_elaboration", "elaboration_verified"],
    [other, "chorus_pm_skip_elaboration", "elaboration_verified"],
  ];
  for (const [caller, tool, action] of endings) {
    const ideaUuid = await world.idea();
    await admin.api.claimIdea({ ideaUuid });
    await admin.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
    await other.api.answerElaboration({ ideaUuid, answers: [pick("q")] });
    await caller.call(tool, { ideaUuid, reason: "Enough" });
    expect((await world.actions(ideaUuid)).at(-1)).toBe(action);
  }
});
