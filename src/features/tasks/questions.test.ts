import { describe, expect } from "vitest";
import { hostOf } from "../../../test/support/hosts.ts";
import { developing, inboxOf } from "../../../test/support/night.ts";
import { mention, test } from "../../../test/support/world.ts";

const QUESTION = "Refund to the card, or as credit?";
const comment = (taskUuid: string, content: string) => ({ targetType: "task", targetUuid: taskUuid, content });
const questions = async (world) => (await inboxOf(world)).filter(({ kind }) => kind === "question");

/** Each way in which a worker asks, given its `call`. */
const WAYS = {
  chorus_ask: (call, taskUuid) => call("ask", { taskUuid, question: QUESTION, options: ["Card", "Credit"] }),
  "a mention": (call, taskUuid, lead) => call("add_comment", comment(taskUuid, `${mention(lead, "user")} ${QUESTION}`)),
  async "a mention and a release"(call, taskUuid, lead) {
    await WAYS["a mention"](call, taskUuid, lead);
    await call("release_task", { taskUuid });
  },
};

describe.for(Object.entries(WAYS))("a question through %s", ([, ask]) => {
  test("waits in the Inbox while a daemon's other tasks go on, and the answer resumes its session", async ({
    world,
  }) => {
    const { daemon, agent, taskUuids, statuses } = await developing(world, { tasks: 2, capacity: 1 });
    const [taskUuid] = taskUuids;
    await daemon.run("build", async ({ call, report }) => {
      await report({ sessionId: "asking" });
      await ask(call, taskUuid, world.lead);
    });
    await daemon.drain();
    await world.lapse(taskUuid);
    await agent.api.addComment(comment(taskUuid, "An agent cannot answer."));
    expect([await statuses(), await daemon.take()]).toEqual([["in_progress", "done"], null]);
    const question = { text: expect.stringContaining(QUESTION), askedBy: { uuid: agent.uuid } };
    expect(await inboxOf(world)).toMatchObject([{ kind: "question", entityUuid: taskUuid, question }]);

    await world.lead.api.addComment(comment(taskUuid, "As credit."));
    expect(await inboxOf(world)).toEqual([]);
    const jobs = await daemon.drain();
    expect(jobs.map(({ kind }) => kind)).toEqual(["build", "check", "review", "merge"]);
    expect([jobs[0].resume.sessionId, jobs[0].prompt]).toEqual([
      "asking",
      expect.stringContaining('answered: "As credit."'),
    ]);
  });

  test("from a conversation does not lapse or wake it, until the answer does", async ({ world }) => {
    const agent = await world.agent("developer");
    const [host, taskUuid] = [await hostOf(agent), await world.task()];
    await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
    const turn = await host.take();
    await turn.report({ sessionId: "asking" });
    await turn.call("claim_task", { taskUuid });
    await ask(turn.call, taskUuid, world.lead);
    await turn.end();
    await world.lapse(taskUuid);
    expect([await host.take(), await questions(world)]).toMatchObject([null, [{ entityUuid: taskUuid }]]);
    expect(await agent.api.getTask({ taskUuid })).toMatchObject({ assignee: { uuid: agent.uuid }, attempt: null });

    await world.lead.api.addComment(comment(taskUuid, "As credit."));
    const wakes = [{ action: "question_answered", message: "As credit." }];
    expect(await host.take()).toMatchObject({ wakes, resume: { sessionId: "asking" } });
    await world.submit(agent, taskUuid);
  });

  test("from an agent with no host outlasts its lease, and goes back to the queue if the answer brings nobody", async ({
    world,
  }) => {
    const [agent, taskUuid] = [await world.agent("developer"), await world.task()];
    await agent.api.claimTask({ taskUuid });
    await ask((tool, args) => agent.call(`chorus_${tool}`, args), taskUuid, world.lead);
    for (let n = 0; n < 2; n++) await world.lapse(taskUuid);
    expect(await agent.api.getTask({ taskUuid })).toMatchObject({
      needsHuman: "question",
      assignee: { uuid: agent.uuid },
    });
    await (await world.person()).api.addComment(comment(taskUuid, "As credit."));
    await world.lapse(taskUuid);
    expect(await agent.api.getTask({ taskUuid })).toMatchObject({ needsHuman: null, status: "open" });
  });
});

test("a worker that mentions a person and then submits has no question, nor has a reviewer", async ({ world }) => {
  const { daemon, taskUuids, statuses } = await developing(world);
  const note = `${mention(world.lead, "user")} For your information.`;
  await daemon.drain({
    async build({ call, submit }) {
      await call("add_comment", comment(taskUuids[0], note));
      await submit({ report: note });
    },
    review: ({ call }) => call("add_comment", comment(taskUuids[0], `${note}\n\nVERDICT: PASS`)),
  });
  expect([await statuses(), await questions(world)]).toEqual([["done"], []]);
});

test("of a worker's mentions, the latest is its question", async ({ world }) => {
  const { daemon, taskUuids } = await developing(world);
  await daemon.run("build", async ({ call }) => {
    await call("add_comment", comment(taskUuids[0], `${mention(world.lead, "user")} I am starting.`));
    await WAYS["a mention"](call, taskUuids[0], world.lead);
  });
  expect(await questions(world)).toMatchObject([{ question: { text: expect.stringContaining(QUESTION) } }]);
});

test("a person may let the worker decide, and only a task's holder asks about it", async ({ world }) => {
  const { daemon, taskUuids } = await developing(world, { tasks: 2 });
  const [taskUuid, unclaimed] = taskUuids;
  const stranger = await world.agent("developer");
  await daemon.run("build", async ({ call }) => {
    await expect(stranger.api.askQuestion({ taskUuid, question: "Mine?" })).rejects.toThrow("Only the assignee");
    await expect(call("ask", { taskUuid: unclaimed, question: "That?" })).rejects.toThrow("key of a build job");
    await expect(call("ask", { taskUuid, question: " " })).rejects.toThrow("question");
    await call("ask", { taskUuid, question: QUESTION, options: ["Card", "Credit"] });
  });
  await expect(stranger.api.askQuestion({ taskUuid: unclaimed, question: "That?" })).rejects.toThrow("is open");
  expect((await world.lead.api.getTaskProgress({ taskUuid })).question.options).toEqual(["Card", "Credit"]);
  await world.lead.api.resumeTask({ taskUuid });
  expect((await daemon.take()).prompt).toContain("decide it yourself");
});
