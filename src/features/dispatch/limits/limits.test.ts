import { randomUUID } from "node:crypto";
import { describe, expect } from "vitest";
import { daemonOf } from "../../../../test/support/delivery.ts";
import { endLimits, hostOf } from "../../../../test/support/hosts.ts";
import { developing, inboxOf, woken } from "../../../../test/support/night.ts";
import { taskInput, test } from "../../../../test/support/world.ts";

/** The seconds for which the lead's only agent is still held. */
async function heldFor(world): Promise<number | null> {
  const { limit } = (await world.lead.api.listAgentStates()).agents[0].hosts[0];
  return limit && (Date.parse(limit.until) - Date.now()) / 1000;
}
const about = (seconds: number) => expect.closeTo(seconds, -1.3);

describe("a usage limit", () => {
  test("holds the host until the reset, pauses nothing, and then all go on in their sessions", async ({ world }) => {
    const { host, agent, ideaUuids } = await woken(world, 4);
    const first = await host.take();
    await first.report({ sessionId: "s1" });
    const ended = await first.end("limited", "You've hit your limit", { retryAfterSeconds: 3500 });
    expect(ended).toEqual({ status: "interrupted", reason: "usage_limit", runsAgain: true });
    expect([await host.take(), await inboxOf(world), await heldFor(world)]).toEqual([null, [], about(3500)]);
    const instruction = { agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuids[1], text: "Go" };
    expect(await world.lead.api.instructAgent(instruction)).toMatchObject({ waitsFor: "usage_limit" });

    await endLimits(world);
    const turns = await host.drain();
    expect(turns.map(({ topic }) => topic.entityUuid)).toEqual(ideaUuids);
    expect([turns[0].resume.sessionId, await heldFor(world)]).toEqual(["s1", null]);
  });

  test("with no reset backs off, once for turns side by side, and is never a failure or a loop", async ({ world }) => {
    const { host, wake, ideaUuids } = await woken(world, 2);
    const waits = [];
    for (let n = 0; n < 22; n++) {
      for (const turn of [await host.take(), await host.take()]) await turn.end("limited", "Overloaded");
      waits.push(await heldFor(world));
      await endLimits(world);
    }
    expect(waits.slice(0, 7)).toEqual([30, 60, 120, 240, 480, 900, 900].map(about));
    expect([await host.woken(), await inboxOf(world)]).toEqual([["mentioned", "mentioned"], []]);

    await wake(ideaUuids[0]);
    await (await host.take()).end("limited");
    expect(await heldFor(world)).toEqual(about(30));
  });

  test("holds the reviewer that shares the builder's account, and no other", async ({ world }) => {
    const accountUuid = randomUUID();
    const { daemon } = await developing(world, { tasks: 2, accountUuid });
    const reviewer = await daemonOf(await world.agent("admin"), { kinds: ["review"], accountUuid });
    const [built, limited] = [await daemon.take(), await daemon.take()];
    await built.submit();
    await built.end();
    await limited.end("limited", "429", { retryAfterSeconds: 600 });
    await daemon.run("check");
    expect(await reviewer.take()).toBeNull();

    const other = await daemonOf(await world.agent("admin"), { kinds: ["review"], accountUuid: randomUUID() });
    await (await other.take()).end("limited", "429", { retryAfterSeconds: 600 });
    await endLimits(world);
    expect(await reviewer.take()).toMatchObject({ kind: "review" });
  });

  test("holds one model of a client, and nothing waits or shows as held while a stand-in can work", async ({
    world,
  }) => {
    const { daemon, agent, taskUuids } = await developing(world, { tasks: 1, model: "large" });
    const standIn = await daemonOf(agent, { model: "small", kinds: ["build"], standsInFor: ["build"] });
    await daemonOf(agent, { client: "codex", kinds: ["review"] });
    const heldBy = async () => (await world.lead.api.getTaskProgress({ taskUuid: taskUuids[0] })).heldBy?.cause;
    const first = await daemon.take();
    await first.report({ sessionId: "s1" });
    await first.end("limited", "429", { retryAfterSeconds: 600 });
    const asked = await agent.api.takeTurn({ hostUuid: daemon.hostUuid, turnUuid: randomUUID() });
    expect([asked, await heldBy()]).toEqual([{ turn: null, heldSeconds: about(600) }, undefined]);

    expect(await standIn.take({ skips: ["build"] })).toBeNull();
    const second = await standIn.take();
    expect(second.resume.sessionId).toBe("s1");
    await second.end("limited", "429", { retryAfterSeconds: 900 });
    // The host that only reviews is free, and is of no use to this task.
    expect(await heldBy()).toBe("usage_limit");
    const { rows: turns } = await world.lead.api.listTurns({ conversationUuid: first.conversationUuid });
    expect(turns.map(({ model }) => model)).toEqual(["small", "large"]);
  });

  test("gives a conversation back to the first choice, whose session is told that it has missed turns", async ({
    world,
  }) => {
    const { daemon, agent, ideaUuid } = await developing(world, { tasks: 1 });
    const standIn = await daemonOf(agent, { client: "codex", kinds: ["conversation"], standsInFor: ["conversation"] });
    const instruct = () =>
      world.lead.api.instructAgent({ agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuid, text: "Hi" });
    async function talk(host, sessionId: string, outcome = "done") {
      const turn = await host.take({ skips: ["build"] });
      await turn.report({ sessionId });
      await turn.end(outcome);
      return [turn.resume?.sessionId, turn.prompt.includes("Another session has worked on this")];
    }
    const holdups = async () => (await world.lead.api.getMorningReport({})).holdups.rows;

    await instruct();
    await talk(daemon, "first", "limited");
    expect(await talk(standIn, "second")).toEqual([undefined, false]);
    // Builds have no stand-in.
    expect(await holdups()).toMatchObject([{ cause: "usage_limit", machine: "laptop" }]);
    await daemonOf(agent, { client: "opencode", kinds: ["build", "review"], standsInFor: ["build", "review"] });
    expect(await holdups()).toEqual([]);

    await endLimits(world);
    await instruct();
    expect(await talk(daemon, "first")).toEqual(["first", true]);
    await instruct();
    expect(await talk(daemon, "first")).toEqual(["first", false]);
  });

  test("is not needed for another model in the same place to go on with a conversation", async ({ world }) => {
    const { daemon, agent, ideaUuid } = await developing(world, { tasks: 1, model: "large" });
    const instruct = () =>
      world.lead.api.instructAgent({ agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuid, text: "Hi" });
    await instruct();
    await daemon.run("conversation", (turn) => turn.report({ sessionId: "s1" }));
    const [beside, elsewhere] = [await daemonOf(agent, { model: "small" }), await daemonOf(agent, { machine: "far" })];
    await instruct();

    expect(await elsewhere.take({ skips: ["build"] })).toBeNull();
    const turn = await beside.take({ skips: ["build"] });
    expect(turn).toMatchObject({ resume: { sessionId: "s1" } });

    await turn.end();
    await instruct();
    const withOwnModel = await daemonOf(agent);
    expect(await withOwnModel.take({ skips: ["build"] })).toMatchObject({ resume: null });
  });

  test("lets another host take the conversation, and another agent the task, while checks and merges go on", async ({
    world,
  }) => {
    const { daemon, agent, taskUuids, ideaUuid, statuses } = await developing(world, { tasks: 2 });
    const [built, limited] = [await daemon.take(), await daemon.take()];
    await world.lead.api.instructAgent({ agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuid, text: "Hi" });
    const talk = await daemon.take();
    await built.submit();
    await built.end();
    for (const job of [limited, talk]) await job.end("limited", "429", { retryAfterSeconds: 600 });
    expect((await daemon.drain()).map(({ kind }) => kind)).toEqual(["check"]);
    const { heldBy } = await world.lead.api.getTaskProgress({ taskUuid: taskUuids[1] });
    const { desks } = await world.lead.api.listDesks({ projectUuid: world.projectUuid });
    expect(heldBy).toMatchObject({ cause: "usage_limit", until: desks[0].limitedUntil });

    await (await daemonOf(await world.agent("admin"))).drain();
    expect(await statuses()).toEqual(["done", "done"]);
    expect(await (await daemonOf(agent, { client: "codex" })).drain()).toMatchObject([{ kind: "conversation" }]);
  });
});

test("a session that has failed twice running is not offered again", async ({ world }) => {
  const { host } = await woken(world);
  const offered = [];
  for (let n = 0; n < 3; n++) {
    const turn = await host.take();
    offered.push(turn.resume?.sessionId);
    await turn.report({ sessionId: "s1" });
    await turn.end("failed", "API Error: 400");
    await world.lead.api.resumeConversation({ conversationUuid: turn.conversationUuid });
  }
  expect(offered).toEqual([undefined, "s1", undefined]);
});

test("a job that changed files goes on past the time limit twice, and one that changed none does not", async ({
  world,
}) => {
  const { daemon } = await developing(world, { tasks: 2 });
  const [busy, stalled] = [await daemon.take(), await daemon.take()];
  const stop = async (job, changedFiles) => (await job.end("stopped", undefined, { changedFiles })).runsAgain;
  expect([await stop(stalled, false), await stop(busy, true)]).toEqual([false, true]);
  const second = await daemon.take();
  expect([second.job.taskUuid, second.prompt]).toEqual([busy.job.taskUuid, expect.stringContaining("time limit")]);
  expect([await stop(second, true), await stop(await daemon.take(), true)]).toEqual([true, false]);
  expect(await daemon.take()).toBeNull();
  expect((await inboxOf(world)).map(({ reason }) => reason)).toEqual(["time_limit", "time_limit"]);
});

describe("a cause that stops many jobs", () => {
  async function failAll(world) {
    const scene = await developing(world, { tasks: 4 });
    const other = await daemonOf(await world.agent("admin"));
    const jobs = [await scene.daemon.take(), await other.take(), await other.take(), await other.take()];
    for (const [n, job] of jobs.entries())
      await job.end("failed", n < 3 ? `Invalid API key (req_01a${n}, 03:1${n})` : "The disk is full");
    return { ...scene, other, jobs, stops: await inboxOf(world) };
  }

  test("is one item and one Resume, across agents", async ({ world }) => {
    const { daemon, other, stops, statuses } = await failAll(world);
    expect(stops.map(({ reason, others }) => [reason, others])).toEqual([
      ["failed", 2],
      ["failed", 0],
    ]);
    await world.lead.api.resumeConversation({ conversationUuid: stops[0].conversationUuid });
    for (const host of [daemon, other, daemon]) await host.drain();
    expect([await statuses(), await inboxOf(world)]).toEqual([["done", "done", "done", "in_progress"], [stops[1]]]);
  });

  test("keeps no task from the agents that it does not stop, and stays in the Inbox", async ({ world }) => {
    const { daemon, statuses } = await developing(world, { tasks: 3 });
    const broken = await daemonOf(await world.agent("developer"));
    const first = await daemon.take();
    for (let job = await broken.take(); job; job = await broken.take()) await job.end("failed", "Invalid API key");
    await first.submit();
    await first.end();
    await daemon.drain();
    expect([await statuses(), await inboxOf(world)]).toMatchObject([
      ["done", "done", "done"],
      [{ reason: "failed", others: 1 }],
    ]);
  });

  test("is given up one by one unless asked otherwise, and leaves the Inbox with its task", async ({ world }) => {
    const { jobs, statuses, taskUuids } = await failAll(world);
    const { api } = world.lead;
    await api.dismissPause({ conversationUuid: jobs[0].conversationUuid });
    await api.closeTask({ taskUuid: taskUuids[3] });
    expect(await inboxOf(world)).toMatchObject([{ others: 1 }]);
    await api.dismissPause({ conversationUuid: jobs[1].conversationUuid, withOthers: true });
    expect([await statuses(), await inboxOf(world)]).toEqual([["open", "open", "open", "closed"], []]);
  });
});

describe("Interrupt and then Dismiss", () => {
  test("frees the task that a conversation held", async ({ world }) => {
    const { api } = world.lead;
    const agent = await world.agent("admin");
    const { ideaUuid, taskUuids } = await world.approvedProposal(agent);
    const [taskUuid] = taskUuids;
    const host = await hostOf(agent);
    await api.startDevelopment({ ideaUuid });
    const { conversationUuid, call, end } = await host.take();
    await call("claim_next_task", { projectUuid: world.projectUuid });
    await api.interruptConversation({ conversationUuid });
    await end("stopped");
    expect((await api.getTaskProgress({ taskUuid })).heldBy).toMatchObject({ cause: "paused", conversationUuid });
    await api.dismissPause({ conversationUuid });
    expect(await api.getTask({ taskUuid })).toMatchObject({ status: "open", assignee: null });
    expect([await host.take(), (await api.getTaskProgress({ taskUuid })).heldBy]).toEqual([null, null]);
  });

  test.for(["startDevelopment", "assignTask"])(
    "frees a worker's task, which says why it waits until %s asks for it again",
    async (ask, { world }) => {
      const { api } = world.lead;
      const { daemon, agent, ideaUuid, statuses } = await developing(world);
      const { conversationUuid, job, end } = await daemon.take();
      const { taskUuid } = job;
      await api.interruptConversation({ conversationUuid });
      await end("stopped");
      await api.dismissPause({ conversationUuid });
      expect([await statuses(), await daemon.take(), await inboxOf(world)]).toEqual([["open"], null, []]);
      expect((await api.getTaskProgress({ taskUuid })).heldBy).toMatchObject({ cause: "paused", conversationUuid });
      const colleague = await world.person();
      expect((await colleague.api.getTaskProgress({ taskUuid })).heldBy.conversationUuid).toBeNull();

      await api[ask](ask === "assignTask" ? { taskUuid, agentUuid: agent.uuid } : { ideaUuid });
      await daemon.drain();
      expect(await statuses()).toEqual(["done"]);
    },
  );
});

describe("a task that a worker gives back", () => {
  const release = ({ call, job }) => call("release_task", { taskUuid: job.taskUuid });

  test("is tried once by each agent, and then waits for a person", async ({ world }) => {
    const { daemon, taskUuids, statuses } = await developing(world);
    const other = await daemonOf(await world.agent("admin"));
    expect([(await daemon.drain({ build: release })).length, await inboxOf(world)]).toEqual([1, []]);
    expect((await other.drain({ build: release })).length).toBe(1);
    expect([await daemon.take(), await inboxOf(world)]).toMatchObject([null, [{ kind: "needs_human" }]]);

    await world.lead.api.resumeTask({ taskUuid: taskUuids[0] });
    for (const host of [other, daemon, other]) await host.drain();
    expect(await statuses()).toEqual(["done"]);
  });

  test.for(["released", "done", "crashed"])(
    "behind a dependency that nobody was asked to build waits for a person (%s)",
    async (outcome, { world }) => {
      const { daemon, agent, taskUuids, statuses } = await developing(world);
      const [taskUuid] = taskUuids;
      const build = await daemon.take();
      const { tasks } = await build.call("create_tasks", {
        projectUuid: world.projectUuid,
        tasks: [taskInput("First")],
      });
      await build.call("update_task", { taskUuid, addDependsOn: [tasks[0].uuid] });
      if (outcome === "released") await release(build);
      await build.end(outcome === "crashed" ? outcome : "done");
      expect([await daemon.take(), await inboxOf(world)]).toMatchObject([
        null,
        [{ kind: "needs_human", entityUuid: taskUuid }],
      ]);

      await world.lead.api.assignTask({ taskUuid: tasks[0].uuid, agentUuid: agent.uuid });
      await world.lead.api.resumeTask({ taskUuid });
      await daemon.drain();
      expect(await statuses()).toEqual(["done"]);
    },
  );

  test("because it has found a dependency is built again once that is done", async ({ world }) => {
    const { daemon, taskUuids, statuses } = await developing(world, { tasks: 2 });
    await daemon.run("build", async (build) => {
      await build.call("update_task", { taskUuid: taskUuids[0], addDependsOn: [taskUuids[1]] });
      await release(build);
    });
    const builds = (await daemon.drain()).filter(({ kind }) => kind === "build");
    expect(builds.map(({ job }) => job.taskUuid)).toEqual(taskUuids.toReversed());
    expect([await statuses(), await inboxOf(world)]).toEqual([["done", "done"], []]);
  });
});

describe("a round that a person verifies is merged", () => {
  async function reviewing(world, costUsd = 0) {
    const scene = await developing(world, { press: { budget: { usd: 1 } } });
    await scene.daemon.run("build", async ({ submit, report }) => [
      await submit(),
      await report({ usage: { costUsd } }),
    ]);
    await scene.daemon.run("check");
    return { ...scene, review: await scene.daemon.take() };
  }

  test.for(["interrupted", "dismissed", "over its budget"])("though its review was %s", async (how, { world }) => {
    const { api } = world.lead;
    const { daemon, review, taskUuids, statuses } = await reviewing(world, how === "over its budget" ? 2 : 0);
    if (how === "interrupted") await api.interruptConversation({ conversationUuid: review.conversationUuid });
    await review?.end("failed");
    if (how === "dismissed") await api.dismissPause({ conversationUuid: review.conversationUuid });
    await world.verify(taskUuids[0]);
    expect((await api.getTaskProgress({ taskUuid: taskUuids[0] })).heldBy).toBeNull();
    await daemon.drain();
    expect([await statuses(), await inboxOf(world)]).toEqual([["done"], []]);
  });

  test("only after a Resume, once the merge itself has failed", async ({ world }) => {
    const { daemon, review, taskUuids, statuses } = await reviewing(world);
    await review.end("failed");
    await world.verify(taskUuids[0]);
    await (await daemon.take()).end("failed", "The disk is full");
    expect([await daemon.take(), await inboxOf(world)]).toMatchObject([null, [{ reason: "failed" }]]);
    const [{ api }, { conversationUuid }] = [world.lead, review];
    await api.dismissPause({ conversationUuid });
    expect(await daemon.take()).toBeNull();
    expect((await api.getTaskProgress({ taskUuid: taskUuids[0] })).heldBy).toMatchObject({
      cause: "paused",
      conversationUuid,
    });
    await api.resumeConversation({ conversationUuid });
    await daemon.drain();
    expect(await statuses()).toEqual(["done"]);
  });
});
