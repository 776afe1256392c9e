import { expect, onTestFinished } from "vitest";
import { begin, commentsOn, finish, openSession, readTask, review } from "../../test/api/harness/steps.ts";
import { sharedDatabase } from "../../test/support/database.ts";
import { startReceiver } from "../../test/support/receiver.ts";
import { taskInput, test, type World } from "../../test/support/world.ts";
import { secondsFromNow } from "../db/sql.ts";
import { forgetOldRequests } from "./retries.ts";

const requestId = "one intent";

async function commenting(world: World) {
  const [agent, targetUuid] = [await world.agent(), await world.task()];
  const args = { targetType: "task", targetUuid, content: "Hello" };
  return { agent, args, count: async () => (await commentsOn(world, targetUuid)).length };
}

test("racing repeats of a request get the first result and cause nothing new", async ({ world }) => {
  const { projectUuid } = world;
  const agent = await world.agent("admin");
  async function once(call) {
    const [first, ...repeats] = await Promise.all([1, 2, 3, 4, 5].map(call));
    expect(repeats).toEqual(Array(4).fill(first));
    return first;
  }

  await once(() =>
    agent.call("chorus_create_tasks", { projectUuid, tasks: [taskInput("A"), taskInput("B")], requestId: "1" }),
  );
  const { task } = await once(() => agent.call("chorus_claim_next_task", { projectUuid, requestId: "2" }));
  await once(() => agent.text("chorus_report_work", { taskUuid: task.uuid, report: "Half.", requestId: "3" }));
  await once(() => finish(agent, task.uuid, { requestId: "4" }));
  await once(() => review(agent, task.uuid, "fail", { requestId: "5" }));
  await finish(agent, task.uuid, { requestId: "4" });

  expect((await agent.api.listTasks({ projectUuid })).rows).toMatchObject([
    { title: "B", status: "open" },
    { title: "A", status: "in_progress", round: 1, commentCount: 3 },
  ]);
});

test("Idempotency-Key is the requestId, for people too, and on writes that do not list it", async ({ world }) => {
  const { agent, args, count } = await commenting(world);
  const headers = { "idempotency-key": requestId };

  const { uuid } = await agent.api.addComment(args, headers);
  expect((await agent.call("chorus_add_comment", { requestId, ...args })).uuid).toBe(uuid);
  expect(await count()).toBe(1);
  const project = await world.lead.api.createProject({ name: "Once" }, headers);
  expect(await world.lead.api.createProject({ name: "Once" }, headers)).toEqual(project);
  await expect(agent.api.addComment({ ...args, requestId: "x".repeat(129) })).rejects.toThrow(/requestId.*128/);
});

test("the same id with other arguments or another tool is refused, but their order and spelling do not matter", async ({
  world,
}) => {
  const { agent, args, count } = await commenting(world);
  await agent.call("chorus_add_comment", { ...args, requestId });

  const { content, targetUuid } = args;
  await agent.call("chorus_add_comment", {
    requestId,
    content,
    targetUuid: targetUuid.toUpperCase(),
    targetType: "Task",
  });
  await expect(agent.call("chorus_add_comment", { ...args, content: "Other", requestId })).rejects.toThrow(
    /^request_id_reused: /,
  );
  await expect(agent.api.claimTask({ taskUuid: targetUuid, requestId })).rejects.toMatchObject({
    status: 409,
    code: "REQUEST_ID_REUSED",
  });
  expect(await count()).toBe(1);
});

test("an id belongs to one caller and session", async ({ world }) => {
  const [agent, other] = [await world.agent(), await world.agent()];
  const callers = [[other], [agent], [agent, await openSession(agent)], [agent, await openSession(agent)]];
  const claimed = new Set();
  for (const [caller, sessionUuid] of callers) {
    await world.task();
    const { task } = await caller.call("chorus_claim_next_task", {
      projectUuid: world.projectUuid,
      sessionUuid,
      requestId,
    });
    claimed.add(task.uuid);
  }

  expect(claimed.size).toBe(4);
});

test("repeating a claim whose attempt has ended is lease_lost", async ({ world }) => {
  const agent = await world.agent();
  const sessionUuid = await openSession(agent);
  for (const tool of ["chorus_claim_next_task", "chorus_claim_task", "chorus_session_checkin_task"]) {
    const taskUuid = await world.task();
    const args = { projectUuid: world.projectUuid, taskUuid, sessionUuid, requestId: tool };
    expect(await agent.call(tool, args)).toEqual(await agent.call(tool, args));
    await world.lapse(taskUuid);

    await expect(agent.call(tool, args)).rejects.toThrow(/^lease_lost: /);
    expect((await readTask(world, taskUuid)).status).toBe("open");
  }
});

test("a refusal and a secret are never stored", async ({ world }) => {
  const [agent, taskUuid] = [await world.agent(), await world.task()];
  await expect(finish(agent, taskUuid, { requestId })).rejects.toThrow(/Claim it first/);
  const { uuid, key } = await world.lead.api.createApiKey({ agentUuid: agent.uuid, requestId });

  expect(key).toMatch(/^cho_/);
  expect(await world.db.selectFrom("requests").select("outcome").execute()).toEqual([
    { outcome: { result: { uuid }, warnings: [] } },
  ]);
  await begin(agent, taskUuid);
  expect((await finish(agent, taskUuid, { requestId })).status).toBe("to_verify");
});

test("a repeated request for a secret replaces the one that never arrived", async ({ world }) => {
  const { api } = world.lead;
  const { uuid: agentUuid } = await api.createAgent({ name: "Builder" });
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const webhook = { url: receiver.url, format: "standard", requestId: "webhook" };
  const [lostKey, lostHook] = [await api.createApiKey({ agentUuid, requestId }), await api.createWebhook(webhook)];

  const [key, hook] = [await api.createApiKey({ agentUuid, requestId }), await api.createWebhook(webhook)];

  expect(key.key).not.toBe(lostKey.key);
  expect(hook.secret).not.toBe(lostHook.secret);
  expect((await api.getAgent({ agentUuid })).keys).toMatchObject([{ uuid: key.uuid }]);
  expect((await api.listWebhooks()).rows).toMatchObject([{ uuid: hook.uuid }]);
});

test("a request is remembered for 24 hours, and then forgotten", async ({ world }) => {
  const { agent, args, count } = await commenting(world);
  const { db } = await sharedDatabase();
  const age = (hours) =>
    world.db
      .updateTable("requests")
      .set({ createdAt: secondsFromNow(-hours * 3600) })
      .execute();
  const post = () => agent.call("chorus_add_comment", { ...args, requestId });

  await post();
  await age(23.9);
  await forgetOldRequests(db);
  await post();
  expect(await count()).toBe(1);
  await age(24.1);
  await Promise.all([post(), post()]);
  expect(await count()).toBe(2);
  await age(24.1);
  await forgetOldRequests(db);
  expect(await world.db.selectFrom("requests").selectAll().execute()).toEqual([]);
});
