import { expect } from "vitest";
import { test } from "../../../test/support/world.ts";
import { secondsFromNow } from "../../db/sql.ts";

test("closing a session ends its check-ins for good, and its tasks stay held", async ({ world }) => {
  const dev = await world.agent();
  const made = await dev.call("chorus_create_session", { name: "Worker", description: "Builds" });
  const session = { sessionUuid: made.uuid };
  const [first, second] = [await world.task(), await world.task()];
  const checkIn = (taskUuid: string) => dev.call("chorus_session_checkin_task", { ...session, taskUuid });
  const read = () => dev.call("chorus_get_session", session);

  expect(made).toEqual({ uuid: made.uuid, name: "Worker", status: "active" });
  expect(await checkIn(first)).toMatchObject({ ...session, taskUuid: first, checkedInAt: expect.any(String) });
  await checkIn(second);
  await dev.call("chorus_update_task", { ...session, taskUuid: first, status: "in_progress" });
  expect((await world.activity(first)).at(-1)).toMatchObject({ ...session, sessionName: "Worker" });
  expect(await dev.text("chorus_session_checkout_task", { ...session, taskUuid: second })).toContain(second);
  expect(await read()).toMatchObject({
    agentUuid: dev.uuid,
    description: "Builds",
    checkins: [{ taskUuid: first, checkinAt: expect.any(String), checkoutAt: null }],
  });

  for (const _ of [1, 2])
    expect(await dev.call("chorus_close_session", session)).toEqual({ uuid: made.uuid, status: "closed" });
  const closed = await read();
  await expect(checkIn(second)).rejects.toThrow("closed");
  expect(await dev.text("chorus_session_heartbeat", session)).toMatch(/\d{4}-\d\d-\d\dT/);
  expect(await read()).toEqual(closed);
  expect(await dev.api.getTask({ taskUuid: first })).toMatchObject({
    status: "in_progress",
    assignee: { uuid: dev.uuid },
  });

  for (const _ of [1, 2])
    expect(await dev.call("chorus_reopen_session", session)).toEqual({ uuid: made.uuid, status: "active" });
  expect((await read()).checkins).toEqual([]);
});

test("a session is its agent's alone, and its owner's to close and reopen", async ({ world }) => {
  const [dev, sibling, colleague] = [await world.agent(), await world.agent("admin"), await world.person()];
  const made = [];
  for (const name of ["Worker", "Worker", "worker 2"]) made.push((await dev.api.createSession({ name })).uuid);
  const args = { sessionUuid: made[0], taskUuid: await world.task() };
  const list = async (filter: object, by = dev) =>
    (await by.call("chorus_list_sessions", filter)).sessions.map(({ uuid }) => uuid);

  for (const name of ["getSession", "closeSession", "reopenSession", "checkOutOfTask"]) {
    for (const { api } of [sibling, colleague])
      await expect(api[name](args), name).rejects.toThrow("Session not found");
  }
  for (const name of ["heartbeat", "checkInToTask"])
    await expect(sibling.api[name](args), name).rejects.toThrow("Session not found");
  await expect(world.lead.api.createSession({ name: "Mine" })).rejects.toThrow("for agents");
  expect(await list({}, sibling)).toEqual([]);

  await world.lead.api.closeSession(args);
  expect(await list({ status: "closed" })).toEqual([made[0]]);
  expect(await list({ name: "Worker" })).toEqual([made[1], made[0]]);
  await world.lead.api.reopenSession(args);
  expect(await list({ status: "active" })).toHaveLength(3);
});

test("an hour's silence hides a session from people, until a call that names it succeeds", async ({ world }) => {
  const dev = await world.agent();
  const { uuid: sessionUuid } = await dev.api.createSession({ name: "Worker" });
  const taskUuid = await world.task();
  const shown = async () => (await world.lead.api.listAgentSessions({ agentUuid: dev.uuid })).total;

  for (const name of ["getSession", "heartbeat", "reopenSession", "claimTask", "checkInToTask", "checkOutOfTask"]) {
    await world.db
      .updateTable("sessions")
      .set({ lastActiveAt: secondsFromNow(-3601) })
      .execute();
    await world.lead.api.getSession({ sessionUuid });
    await expect(dev.api.claimTask({ sessionUuid, taskUuid: "none" })).rejects.toThrow("Task not found");
    expect((await dev.call("chorus_list_sessions", { status: "active" })).total).toBe(1);
    expect(await shown(), name).toBe(0);
    await dev.api[name]({ sessionUuid, taskUuid });
    expect(await shown(), name).toBe(1);
  }
});

test("a check-in claims nothing for an agent that may not write tasks", async ({ world }) => {
  const reader = await world.agent(["task:read"]);
  const { uuid: sessionUuid } = await reader.api.createSession({ name: "Watcher" });
  const taskUuid = await world.task();
  await reader.call("chorus_session_checkin_task", { sessionUuid, taskUuid });
  expect(await reader.api.getTask({ taskUuid })).toMatchObject({ status: "open", assignee: null });
});

test("a check-in shows its task's title only to an agent that may read tasks", async ({ world }) => {
  const taskUuid = await world.task({ title: "Secret" });
  const titles = [];
  for (const agent of [await world.agent(["task:read"]), await world.agent([])]) {
    const { uuid: sessionUuid } = await agent.call("chorus_create_session", { name: "Observer" });
    await agent.call("chorus_session_checkin_task", { sessionUuid, taskUuid });
    titles.push((await agent.call("chorus_get_session", { sessionUuid })).checkins[0].taskTitle);
  }
  expect(titles).toEqual(["Secret", undefined]);
});
