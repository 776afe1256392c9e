import { createParser } from "eventsource-parser";
import { expect, onTestFinished } from "vitest";
import { hostOf } from "../../../test/support/hosts.ts";
import { test, type World } from "../../../test/support/world.ts";
import { secondsFromNow } from "../../db/sql.ts";

async function running(world: World) {
  const agent = await world.agent("pm");
  const { api } = world.lead;
  const ideaUuid = await world.idea();
  const host = await hostOf(agent);
  const instruct = () =>
    api.instructAgent({ agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuid, text: "Go" });
  await instruct();
  return { agent, api, ideaUuid, host, instruct, turn: await host.take() };
}

/** The frames of a stream, as they arrive. */
async function framesOf(world: World, path: string, headers: Record<string, string>) {
  const frames = [];
  const parser = createParser({ onEvent: ({ data }) => frames.push(JSON.parse(data)) });
  const leave = new AbortController();
  onTestFinished(() => leave.abort());
  const { body } = await world.send(`/api/${path}`, { headers });
  const sink = new WritableStream({ write: (text) => parser.feed(text) });
  body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(sink, { signal: leave.signal })
    .catch(() => {});
  return frames;
}

const said = (...texts: string[]) => texts.map((text) => ({ type: "text", text }));
const PATIENTLY = { timeout: 15_000 };

test("output is stored once, masked and paged, for the agent's owner alone", async ({ world }) => {
  const { agent, api, turn } = await running(world);
  const turnUuid = turn.uuid;
  const straddling = `${"x ".repeat(3990)}${agent.key}`;
  const output = [...said("one", straddling), { type: "tool_call", tool: "Bash", text: `echo ${agent.key}\0` }];
  for (const _ of [1, 2]) await agent.api.reportTurn({ turnUuid, number: 1, output });
  await agent.api.reportTurn({ turnUuid, number: 2, output: said("four") });

  const { entries, first, last } = await api.getTurnOutput({ turnUuid });
  expect([entries.length, first, last]).toEqual([4, 1, 4]);
  expect(entries[2]).toMatchObject({ type: "tool_call", tool: "Bash", text: "echo cho_[masked]\uFFFD" });
  expect(JSON.stringify(entries)).not.toContain(agent.key.slice(0, 10));
  const positions = async (page) => (await api.getTurnOutput({ turnUuid, ...page })).entries.map((one) => one.position);
  expect(await positions({ limit: 2 })).toEqual([3, 4]);
  expect(await positions({ limit: 2, before: 4 })).toEqual([2, 3]);
  expect(await positions({ limit: 2, after: 0 })).toEqual([1, 2]);

  const admin = await world.person({ isAdmin: true });
  const { conversationUuid } = turn;
  for (const read of ["getTurnOutput", "listTurns", "getConversation", "interruptConversation"])
    await expect(admin.api[read]({ turnUuid, conversationUuid }), read).rejects.toMatchObject({ status: 404 });
  expect((await admin.api.listConversations()).rows).toEqual([]);
});

test("a turn keeps its newest 2,000 entries, each of 8,000 characters at most", async ({ world }) => {
  const { api, turn } = await running(world);
  for (let n = 0; n < 10; n++) await turn.report({ output: said(...Array(200).fill("x")) });
  await turn.report({ output: said("y".repeat(50_000)) });
  const { entries, ...kept } = await api.getTurnOutput({ turnUuid: turn.uuid, limit: 1 });
  expect([kept, entries[0].text.length]).toEqual([{ first: 2, last: 2001 }, 8000]);
});

test("tokens and time add up per turn, conversation and idea", async ({ world }) => {
  const { agent, api, ideaUuid, host, instruct, turn } = await running(world);
  await turn.report({ usage: { inputTokens: 10, cachedTokens: 20, outputTokens: 3 } });
  await turn.end();
  await instruct();
  const second = await host.take();
  await second.report({ usage: { inputTokens: 5, outputTokens: 1 } });
  await second.end();
  await world.db
    .updateTable("turns")
    .set({ startedAt: secondsFromNow(-90), endedAt: secondsFromNow(-60) })
    .execute();

  const { conversationUuid } = turn;
  expect((await api.listTurns({ conversationUuid })).rows).toMatchObject([
    { number: 2, status: "ended", seconds: 30, usage: { inputTokens: 5, cachedTokens: 0, outputTokens: 1 } },
    { number: 1, wakes: [{ action: "instruction", message: "Go" }] },
  ]);
  const total = { turns: 2, seconds: 60, usage: { inputTokens: 15, cachedTokens: 20, outputTokens: 4 } };
  expect(await api.getConversation({ conversationUuid })).toMatchObject(total);
  expect(await (await world.person()).api.getIdeaUsage({ ideaUuid })).toMatchObject({
    ...total,
    agents: [{ ...total, agent: { uuid: agent.uuid } }],
  });
});

test("a host's stream rings for work and for a stop, and output reaches only the owner's, unstored", async ({
  world,
}) => {
  const { agent, api, host, instruct, turn } = await running(world);
  const [colleague, stranger] = [await world.person(), await world.agent()];
  const path = `hosts/${host.hostUuid}/events`;
  const doorbell = await framesOf(world, path, { authorization: `Bearer ${agent.key}` });
  expect((await world.send(`/api/${path}`, { headers: { authorization: `Bearer ${stranger.key}` } })).status).toBe(404);
  const own = await framesOf(world, "events/notifications", { cookie: world.lead.cookie });
  const others = await framesOf(world, "events/notifications", { cookie: colleague.cookie });
  const changes = await framesOf(world, "events", { cookie: colleague.cookie });

  const { lastEventId } = await api.getMe();
  await turn.report({ output: said("Hello") });
  expect(await api.getMe()).toMatchObject({ lastEventId });
  await instruct();
  await api.interruptConversation({ conversationUuid: turn.conversationUuid });
  await expect.poll(() => doorbell, PATIENTLY).toContainEqual({ type: "report", turnUuid: turn.uuid });
  expect(doorbell.slice(0, 2)).toEqual([{ type: "ready" }, { type: "wake" }]);
  await turn.end("stopped");

  await expect.poll(() => changes.slice(1), PATIENTLY).toMatchObject([{ type: "change", entityUuid: agent.uuid }]);
  await expect.poll(() => own, PATIENTLY).toContainEqual({ type: "agent_update", agentUuid: agent.uuid });
  await expect
    .poll(() => own, PATIENTLY)
    .toContainEqual(expect.objectContaining({ type: "output", turnUuid: turn.uuid, position: 1 }));
  expect(others).toEqual([{ type: "ready" }]);
});

test("each desk shows what its worker is really doing", async ({ world }) => {
  const { agent, api, turn } = await running(world);
  const { projectUuid } = world;
  const [crew, solo] = [await world.agent("admin"), await world.agent()];
  const session = async (name: string) => (await crew.api.createSession({ name })).uuid;
  const [builder, reviewer, sleeper] = [await session("Builder"), await session("Reviewer"), await session("Sleeper")];
  const [built, _slept, alone] = [await world.task(), await world.task(), await world.task()];
  for (const sessionUuid of [builder, sleeper]) await crew.api.claimNextTask({ projectUuid, sessionUuid });
  await solo.api.claimNextTask({ projectUuid });
  await crew.api.checkInToTask({ sessionUuid: reviewer, taskUuid: alone });
  await world.db
    .updateTable("sessions")
    .set("lastActiveAt", secondsFromNow(-600))
    .where("uuid", "=", sleeper)
    .execute();

  const desks = async (viewer = world.lead) => (await viewer.api.listDesks({ projectUuid })).desks;
  expect(await desks()).toMatchObject([
    {
      key: agent.uuid,
      state: "looking",
      online: true,
      topic: { title: "Idea" },
      conversationUuid: turn.conversationUuid,
    },
    { key: builder, state: "typing", session: { name: "Builder" }, tasks: [{ uuid: built }], online: false },
    { key: reviewer, state: "looking" },
    { key: sleeper, state: "idle" },
    { key: solo.uuid, state: "typing", session: null, tasks: [{ uuid: alone }] },
  ]);
  await turn.end();
  await solo.api.submitTask({ taskUuid: alone });
  const later = await desks(await world.person());
  expect(later[0]).toMatchObject({ key: agent.uuid, state: "idle", topic: null, conversationUuid: null });
  expect(later.at(-1)).toMatchObject({ key: solo.uuid, state: "celebrate" });
  expect((await api.listAgentStates()).agents[0]).toMatchObject({ uuid: agent.uuid, online: true, running: 0 });
});
