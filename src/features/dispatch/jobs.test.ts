import { sql } from "kysely";
import { expect } from "vitest";
import { engine, sharedDatabase } from "../../../test/support/database.ts";
import { hostOf } from "../../../test/support/hosts.ts";
import { mention, taskInput, test } from "../../../test/support/world.ts";
import { JOBS_OF_CONVERSATIONS } from "../../db/migrations/0005-jobs.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { pruneWakes, queueStrayWakes } from "./prune.ts";

/** An agent with a host, and two tasks on which the lead can mention it. */
async function scene(world) {
  const agent = await world.agent();
  const tasks = [await world.task({ title: "First" }), await world.task({ title: "Second" })];
  const wake = (targetUuid: string, words = "look", whom = agent) =>
    world.lead.api.addComment({ targetType: "task", targetUuid, content: `${mention(whom)} ${words}` });
  const jobs = () => world.db.selectFrom("jobs").selectAll().orderBy("seq").execute();
  return { agent, host: await hostOf(agent), tasks, wake, jobs };
}

test("the wakes of a conversation share one job, which leaves the queue with the last of them", async ({ world }) => {
  const { agent, host, tasks, jobs } = await scene(world);
  const about = { agentUuid: agent.uuid, entityType: "task", entityUuid: tasks[0] };
  for (let count = 0; count < 31; count++) await world.lead.api.instructAgent({ ...about, text: "Go" });
  expect(await jobs()).toMatchObject([{ kind: "conversation", ...about }]);

  expect((await host.drain()).map(({ wakes }) => wakes.length)).toEqual([30, 1]);
  expect(await jobs()).toEqual([]);
});

test("a job does not run before its time, even when another wake joins it", async ({ world }) => {
  const { host, tasks, wake } = await scene(world);
  const postpone = (seconds) => world.db.updateTable("jobs").set("notBefore", secondsFromNow(seconds)).execute();
  await wake(tasks[0]);
  await postpone(600);
  for (const task of tasks) await wake(task);
  expect(await host.drain()).toMatchObject([{ topic: { title: "Second" } }]);

  await postpone(-1);
  expect(await host.drain()).toMatchObject([{ topic: { title: "First" } }]);
});

test("jobs with one exclusion key run one at a time, whichever agents' hosts race for them", async ({ world }) => {
  const { host, tasks, wake } = await scene(world);
  const other = await world.agent();
  const hosts = [host, await hostOf(other)];
  for (let round = 0; round < 10; round++) {
    await wake(tasks[0]);
    await wake(tasks[1], "look", other);
    await world.db.updateTable("jobs").set("exclusionKey", "the same branch").execute();

    const turns = await Promise.all(hosts.map(({ take }) => take()));
    expect(turns.filter(Boolean)).toHaveLength(1);
    await turns.find(Boolean).end();
    expect(await hosts[turns.indexOf(null)].woken()).toEqual(["mentioned"]);
  }
});

test("no wake is lost or run twice while hosts take turns as the wakes arrive", async ({ world }) => {
  const { agent, host, tasks, jobs } = await scene(world);
  const hosts = [host, await hostOf(agent, { machine: "another" })];
  const texts = Array.from({ length: 60 }, (_, index) => `Step ${index}`);
  const turns = [];
  const drain = () => Promise.all(hosts.map(async (one) => turns.push(...(await one.drain()))));

  for (const [index, text] of texts.entries()) {
    const about = { agentUuid: agent.uuid, entityType: "task", entityUuid: tasks[index % 2] };
    await Promise.all([world.lead.api.instructAgent({ ...about, text }), drain()]);
  }
  await drain();
  expect(turns.flatMap(({ wakes }) => wakes.map(({ message }) => message)).sort()).toEqual(texts.sort());
  expect(await jobs()).toEqual([]);
});

test("a job goes when its cause or its subject does, also for an agent with no host", async ({ world }) => {
  const { agent, host, tasks, wake, jobs } = await scene(world);
  const [hostless, { api }] = [await world.agent(), world.lead];
  for (const [index, { uuid: agentUuid }] of [agent, hostless].entries()) {
    await api.assignTask({ taskUuid: tasks[index], agentUuid });
    await api.closeTask({ taskUuid: tasks[index] });
  }
  const taskUuid = await world.task();
  await wake(taskUuid);
  await api.deleteTask({ taskUuid });

  expect(await host.take()).toBeNull();
  expect(await jobs()).toMatchObject([{ agentUuid: hostless.uuid }]);
  await pruneWakes((await sharedDatabase()).db);
  expect(await jobs()).toEqual([]);
});

test("wakes and a running turn from before there were jobs go on after the migration", async ({ world }) => {
  const { host, tasks, wake, jobs } = await scene(world);
  await wake(tasks[0], "first");
  const running = await host.take();
  await wake(tasks[0], "again");
  await wake(tasks[1]);
  const { db } = await sharedDatabase();
  await sql.raw(`delete from jobs; update turns set "exclusionKey" = null; ${JOBS_OF_CONVERSATIONS}`).execute(db);
  expect(await world.db.selectFrom("turns").select("exclusionKey").execute()).toEqual([
    { exclusionKey: (await jobs())[0].exclusionKey },
  ]);

  expect(await host.drain()).toMatchObject([{ topic: { title: "Second" } }]);
  expect(await running.end("crashed")).toMatchObject({ runsAgain: true });
  expect(await host.drain()).toMatchObject([{ topic: { title: "First" }, wakes: [{ message: "@Agent 1 again" }] }]);
});

test("a wake that an older replica stored without a job is found and run", async ({ world }) => {
  const { host, tasks, wake } = await scene(world);
  await wake(tasks[0]);
  await world.db.deleteFrom("jobs").execute();
  expect(await host.take()).toBeNull();

  await queueStrayWakes((await sharedDatabase()).db);
  expect(await host.woken()).toEqual(["mentioned"]);
});

test("jobs that one call queues run in the order of their causes", async ({ world, onTestFinished }) => {
  const { agent, host } = await scene(world);
  // The planner is free to choose a merge join, which sorts by uuid. Only one connection can be made to.
  const allowOtherJoins = async (value: string) => {
    for (const join of ["nestloop", "hashjoin"]) await sql.raw(`set enable_${join} = ${value}`).execute(world.db);
    await sql`discard plans`.execute(world.db);
  };
  if (engine === "embedded") {
    await allowOtherJoins("off");
    onTestFinished(() => allowOtherJoins("default"));
  }
  const titles = ["A", "B", "C", "D", "E", "F"];
  const tasks = titles.map((title) => taskInput(title, { description: mention(agent) }));
  await world.lead.api.createTasks({ projectUuid: world.projectUuid, tasks });
  expect((await host.drain()).map(({ topic }) => topic.title)).toEqual(titles);
});
