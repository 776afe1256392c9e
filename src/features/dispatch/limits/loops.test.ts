import { expect } from "vitest";
import { daemonOf } from "../../../../test/support/delivery.ts";
import { hostOf } from "../../../../test/support/hosts.ts";
import { developing, inboxOf, woken } from "../../../../test/support/night.ts";
import { mention, taskInput, test } from "../../../../test/support/world.ts";

/** Two agents whose every turn does `play` and then mentions the other. Returns how many turns they take. */
async function players(world, targetUuid: string, first?) {
  const agents = [first ?? (await world.agent("admin")), await world.agent("admin")];
  const hosts = await Promise.all(agents.map((agent) => hostOf(agent)));
  for (const host of hosts) await host.drain();
  await world.lead.api.addComment({ targetType: "idea", targetUuid, content: mention(agents[0]) });
  let side = 0;
  return async function rally(play?: (turn, count: number) => Promise<string | undefined>): Promise<number> {
    for (let count = 0; count < 100; count++, side = 1 - side) {
      const turn = await hosts[side].take();
      if (!turn) return count;
      const on = (await play?.(turn, count)) ?? targetUuid;
      await turn.call("add_comment", { targetType: "idea", targetUuid: on, content: mention(agents[1 - side]) });
      await turn.end();
    }
    return 100;
  };
}

const stops = async (world) => (await inboxOf(world)).filter(({ kind }) => kind === "agent_stopped");

test("agents that mention each other pause at 20 though one withdraws and resubmits, and Resume allows 20 more", async ({
  world,
}) => {
  const agent = await world.agent("admin");
  const { ideaUuid, taskUuids } = await world.approvedProposal(agent);
  const [taskUuid] = taskUuids;
  await world.submit(agent, taskUuid);
  const rally = await players(world, ideaUuid, agent);
  const count = await rally(async ({ call }, n) => {
    if (n % 2 === 1) return;
    await call("update_task", { taskUuid, status: "in_progress" });
    await call("submit_for_verify", { taskUuid });
  });
  const [stop, ...more] = await stops(world);
  expect([count, stop.reason, more]).toEqual([20, "loop", []]);
  await world.lead.api.resumeConversation({ conversationUuid: stop.conversationUuid });
  expect(await rally()).toBe(20);
});

test("the count follows the causes into a new conversation at every turn", async ({ world }) => {
  const rally = await players(world, await world.idea());
  const fresh = async ({ call }) =>
    (await call("pm_create_idea", { projectUuid: world.projectUuid, title: "More" })).uuid;
  expect([await rally(fresh), await stops(world)]).toMatchObject([20, [{ reason: "loop" }]]);
});

test("a person's action restarts the count, and so does an approved task when it is first done", async ({ world }) => {
  const [agent, worker] = [await world.agent("admin"), await world.agent("developer")];
  await world.setPolicy({ verifier: "any", requireVerdict: false });
  const { ideaUuid, taskUuids } = await world.approvedProposal(await world.agent("admin"));
  const [taskUuid] = taskUuids;
  const rally = await players(world, ideaUuid, agent);
  const reviewer = await world.agent("admin");
  const count = await rally(async (_, n) => {
    if (n === 9) await world.lead.api.addComment({ targetType: "task", targetUuid: taskUuid, content: "Seen." });
    if (n === 35) await reviewer.api.reopenTask({ taskUuid });
    if (n !== 24 && n !== 35) return;
    await world.submit(worker, taskUuid);
    await reviewer.api.reviewTask({ taskUuid, verdict: "pass", notes: "Fine." });
  });
  expect(count).toBe(25 + 20);
});

test("workers that each file a follow-up task pause at 20, however the tasks branch", async ({ world }) => {
  await world.setPolicy({ autoBuild: true });
  const daemon = await daemonOf(await world.agent("admin"));
  await world.task();
  const jobs = await daemon.drain({
    async build(build) {
      await build.call("create_tasks", { projectUuid: world.projectUuid, tasks: ["A", "B"].map((x) => taskInput(x)) });
      await build.submit();
    },
  });
  // The first task was a person's, so the count began when it was done.
  expect(jobs.filter(({ kind }) => kind === "build" || kind === "review").length).toBe(2 + 20);
  expect(await inboxOf(world)).toMatchObject([{ reason: "loop", others: 11 }]);
});

test("many tasks side by side are no loop, whether they were approved or filed at a person's request", async ({
  world,
}) => {
  await world.setPolicy({ autoBuild: true });
  const { daemon, agent, ideaUuid } = await developing(world, { tasks: 21, capacity: 64 });
  await world.lead.api.instructAgent({ agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuid, text: "File" });
  const kinds = [];
  for (let job = await daemon.take(); job; job = await daemon.take()) {
    kinds.push(job.kind);
    const tasks = Array.from({ length: 21 }, (_, n) => taskInput(`Filed ${n}`));
    if (job.kind === "conversation") await job.call("create_tasks", { projectUuid: world.projectUuid, tasks });
  }
  expect([kinds.filter((kind) => kind === "build").length, await stops(world)]).toEqual([42, []]);
});

test("nor are the tasks that one turn assigns to an agent without a daemon", async ({ world }) => {
  const [{ host }, worker] = [await woken(world), await world.agent("developer")];
  const [planning, workersHost] = [await host.take(), await hostOf(worker)];
  for (let n = 0; n < 21; n++)
    await planning.call("pm_assign_task", { taskUuid: await world.task(), agentUuid: worker.uuid });
  await planning.end();
  expect([(await workersHost.drain()).length, await stops(world)]).toEqual([21, []]);
});

test("agents that each file a task and assign it to the other pause all the same", async ({ world }) => {
  const agents = [await world.agent("admin"), await world.agent("admin")];
  const hosts = await Promise.all(agents.map((agent) => hostOf(agent)));
  await world.lead.api.assignTask({ taskUuid: await world.task(), agentUuid: agents[0].uuid });
  let count = 0;
  for (let turn = await hosts[0].take(); turn && count < 30; turn = await hosts[++count % 2].take()) {
    const { tasks } = await turn.call("create_tasks", { projectUuid: world.projectUuid, tasks: [taskInput("Yours")] });
    await turn.call("pm_assign_task", { taskUuid: tasks[0].uuid, agentUuid: agents[(count + 1) % 2].uuid });
    await turn.end();
  }
  // The task that the first turn filed, at a person's request, began the chain.
  expect([count, await stops(world)]).toMatchObject([1 + 20, [{ reason: "loop" }]]);
});
