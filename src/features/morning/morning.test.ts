import { sql } from "kysely";
import { describe, expect } from "vitest";
import { daemonOf } from "../../../test/support/delivery.ts";
import { ageHosts, endLimits, hostOf, sweepHosts } from "../../../test/support/hosts.ts";
import { developing, woken } from "../../../test/support/night.ts";
import { mention, taskInput, test, type World } from "../../../test/support/world.ts";

const HOUR = 3600;
const hoursAgo = (hours: number) => new Date(Date.now() - hours * HOUR * 1000).toISOString();
const reportOf = (world: World, input = {}) => world.lead.api.getMorningReport(input);
const priced = (costUsd?: number) => ({ usage: { inputTokens: 90, cachedTokens: 5, outputTokens: 10, costUsd } });

/** Reads the report, and marks it as read. */
async function read(world: World) {
  const report = await reportOf(world);
  await world.lead.api.markMorningReportSeen({ until: report.until });
  return report;
}

/** Sets the times of a turn, each in hours after `origin`. */
function place(world: World, { uuid }, origin: string, hours: Record<string, number>) {
  const times = Object.entries({ settledAt: hours.endedAt, ...hours }).map(([column, after]) => [
    column,
    new Date(Date.parse(origin) + after * HOUR * 1000).toISOString(),
  ]);
  return world.db.updateTable("turns").set(Object.fromEntries(times)).where("uuid", "=", uuid).execute();
}

test("it lists what was merged by idea, and counts failed and stopped jobs in money or else in tokens", async ({
  world,
}) => {
  expect(await reportOf(world)).toMatchObject({ hasNews: false, timeline: null, cost: { jobs: 0 } });
  const { agent, daemon, ideaUuid, taskUuids } = await developing(world, { tasks: 2 });
  const stray = await world.task({ title: "Stray" });
  const crashed = await daemon.take();
  await crashed.report(priced(0.25));
  await crashed.end("crashed");
  await world.lead.api.assignTask({ taskUuid: stray, agentUuid: agent.uuid });
  await daemon.drain({
    async build(job) {
      await job.report(priced(job.job.taskUuid === stray ? undefined : 0.1));
      await job.submit();
    },
  });

  const { merged, cost, hasNews } = await read(world);
  expect(hasNews).toBe(true);
  expect(merged).toMatchObject({ tasks: 3, total: 2, rows: [{ ideaUuid, tasksLeft: 0 }, { ideaUuid: null }] });
  expect(merged.rows[0].tasks.rows.map(({ uuid }) => uuid).sort()).toEqual(taskUuids.sort());
  expect(merged.rows[1].tasks.rows).toMatchObject([
    { title: "Stray", commit: (await agent.api.getTask({ taskUuid: stray })).mergedCommit },
  ]);
  const usage = { inputTokens: 360, cachedTokens: 20, outputTokens: 40, costUsd: 0.45, unpricedTokens: 100 };
  expect(cost).toMatchObject({ jobs: 7, usage, byAgent: { rows: [{ agent: { uuid: agent.uuid }, jobs: 7, usage }] } });
  const ofIdea = await world.lead.api.getIdeaUsage({ ideaUuid });
  expect(cost.byIdea.rows.map((row) => [row.ideaUuid, row.jobs, row.usage])).toEqual([
    [ideaUuid, ofIdea.turns, ofIdea.usage],
    [null, 2, { inputTokens: 90, cachedTokens: 5, outputTokens: 10 }],
  ]);
  expect(await reportOf(world)).toMatchObject({ hasNews: false, merged: { tasks: 0 }, cost: { jobs: 0 } });
  expect(await reportOf(world, { since: hoursAgo(1) })).toMatchObject({ merged, cost });
});

describe("since you last looked", () => {
  test("only marking it moves the start, as far as was shown, and never back or into the future", async ({ world }) => {
    const { host } = await woken(world, 2);
    await (await host.take()).end();
    const shown = await reportOf(world);
    await (await host.take()).end();
    expect(await reportOf(world)).toMatchObject({ since: shown.since, cost: { jobs: 2 } });

    for (const until of [shown.until, hoursAgo(5)]) await world.lead.api.markMorningReportSeen({ until });
    expect(await reportOf(world)).toMatchObject({ since: shown.until, cost: { jobs: 1 } });
    const { since } = await world.lead.api.markMorningReportSeen({ until: hoursAgo(-5) });
    expect(Date.parse(since)).toBeLessThan(Date.parse(hoursAgo(-1)));
    const longest = await reportOf(world, { since: "2001-01-01T00:00:00Z" });
    expect(Date.parse(longest.until) - Date.parse(longest.since)).toBe(31 * 24 * HOUR * 1000);
    await expect(reportOf(world, { since: "yesterday" })).rejects.toThrow(/ISO 8601/);
  });

  test("a job that runs across the mark costs once, even if its host was lost before it", async ({ world }) => {
    const { host } = await woken(world, 2);
    const [ending, lost] = [await host.take(), await host.take()];
    await ending.report(priced(1));
    await lost.report(priced(10));
    expect((await read(world)).cost).toMatchObject({ jobs: 0, running: { jobs: 2, usage: { costUsd: 11 } } });

    await ending.report(priced(2));
    await ending.end();
    await ageHosts(world);
    await sweepHosts();
    expect((await read(world)).cost).toMatchObject({ jobs: 2, usage: { costUsd: 12 }, running: { jobs: 0 } });
    expect((await read(world)).cost.jobs).toBe(0);
  });
});

test("the timeline has a lane for each worker, counts only the period, and ends a hold at a restart", async ({
  world,
}) => {
  const { daemon } = await developing(world, { tasks: 2 });
  const since = hoursAgo(12);
  const [straddling, crashed] = [await daemon.take(), await daemon.take()];
  await crashed.end("crashed");
  const limited = await daemon.take();
  await limited.end("limited", "Limit reached", { retryAfterSeconds: 60 });
  await straddling.submit();
  await straddling.end();
  const checked = await daemon.run("check");
  await endLimits(world);
  const reviewed = await daemon.run("review");
  await place(world, straddling, since, { startedAt: -1, endedAt: 4 });
  await place(world, crashed, since, { startedAt: 1, endedAt: 2 });
  await place(world, limited, since, { startedAt: 2, endedAt: 3, heldUntil: 11 });
  await place(world, checked, since, { startedAt: 4, endedAt: 5 });
  await place(world, reviewed, since, { startedAt: 8, endedAt: 10 });

  const { timeline } = await reportOf(world, { since });
  const hours = { planning: 0, building: 5, checking: 1, reviewing: 2, merging: 0, held: 9, lost: 1, idle: 3 };
  expect(timeline.seconds).toEqual(Object.fromEntries(Object.entries(hours).map(([name, n]) => [name, n * HOUR])));
  expect(timeline).toMatchObject({ from: since, rows: [{ workers: 2 }] });
  expect(
    [...timeline.rows[0].lanes, timeline.rows[0].chores].map((lane) =>
      lane.map(({ activity, start, end }) => `${activity} ${start / 24}-${end / 24}`),
    ),
  ).toEqual([
    ["building 0-4", "held 4-8", "reviewing 8-10"],
    ["lost 1-2", "building 2-3", "held 3-8"],
    ["checking 4-5"],
  ]);
});

test("with many agents and workers the picture stays small, and its totals exact", async ({ world }) => {
  const since = hoursAgo(3);
  for (let agents = 0; agents < 17; agents++) {
    const { host } = await woken(world, 3);
    await host.drain();
  }
  const endedAt = sql<string>`${since}::timestamptz + interval '1 hour'`;
  await world.db.updateTable("turns").set({ startedAt: since, endedAt }).execute();
  const { rows, seconds } = (await reportOf(world, { since })).timeline;
  expect(seconds).toMatchObject({ planning: 51 * HOUR, idle: 0 });
  expect([rows.length, rows.flatMap(({ lanes }) => lanes).length]).toEqual([16, 32]);
  expect(rows.at(-1)).toMatchObject({ agent: null, agents: 2, workers: 6 });
});

describe("what is stuck", () => {
  test("an item of the Inbox says why, and counts the whole chain of tasks behind it", async ({ world }) => {
    const agent = await world.agent("admin");
    const taskDrafts = ["a", "b", "c"].map((uuid, index, all) =>
      taskInput(uuid, { uuid, dependsOnDraftUuids: all.slice(Math.max(0, index - 1), index) }),
    );
    const { ideaUuid } = await world.approvedProposal(agent, { taskDrafts });
    const daemon = await daemonOf(agent);
    await world.lead.api.startDevelopment({ ideaUuid });
    await daemon.run("build", ({ call, job }) => call("ask", { taskUuid: job.taskUuid, question: "Which rate?" }));
    expect(await reportOf(world)).toMatchObject({
      stuck: { total: 1, rows: [{ kind: "question", title: "a", question: { text: "Which rate?" }, tasksBehind: 2 }] },
      holdups: { total: 0 },
    });
  });

  test("a question that mentions a person shows their name, and not the mention's markup", async ({ world }) => {
    const { daemon } = await developing(world);
    const content = `${mention(world.lead, "user")} Which rate?`;
    await daemon.run("build", ({ call, job }) =>
      call("add_comment", { targetType: "task", targetUuid: job.taskUuid, content }),
    );
    expect((await reportOf(world)).stuck.rows).toMatchObject([
      { question: { text: `@${world.lead.name} Which rate?` } },
    ]);
  });

  test("a usage limit, a spent budget and a missing daemon are told, though no Inbox has them", async ({ world }) => {
    const { agent, daemon, ideaUuid } = await developing(world, { tasks: 2, press: { budget: { usd: 1 } } });
    await world.task({ title: "Nobody has asked for this one" });
    await world.lead.api.setWakeSettings({ agentUuid: agent.uuid, dailyUsdBudget: 1 });
    const job = await daemon.take();
    await job.end("limited", "Limit reached", { retryAfterSeconds: 600 });
    await job.report(priced(2));
    const budgets = [
      { cause: "idea_budget", topic: { ideaUuid } },
      { cause: "budget", agent: { uuid: agent.uuid } },
    ];
    expect(await read(world)).toMatchObject({
      stuck: { total: 0 },
      holdups: { rows: [...budgets, { cause: "usage_limit", machine: "laptop" }] },
    });

    await agent.api.removeHost({ hostUuid: daemon.hostUuid });
    const { rows } = (await reportOf(world)).holdups;
    expect(rows.filter(({ cause }) => cause !== "offline")).toMatchObject([
      { cause: "no_daemon", tasks: 2 },
      ...budgets,
    ]);
  });

  test("work for an agent that is offline is news once, and is listed for as long as it waits", async ({ world }) => {
    const { agent, host, wake } = await woken(world, 0);
    await agent.api.removeHost({ hostUuid: host.hostUuid });
    await wake(await world.idea());
    const holdups = { rows: [{ cause: "offline", conversations: 1 }] };
    expect(await read(world)).toMatchObject({ hasNews: true, holdups });
    expect(await read(world)).toMatchObject({ hasNews: false, holdups });
  });
});

test("an agent reads its owner's report, without a word from a conversation; a job's key and a colleague do not", async ({
  world,
}) => {
  const { agent, daemon } = await developing(world);
  const other = await woken(world);
  const failed = await other.host.take();
  await failed.report({ ...priced(3), output: [{ type: "text", text: "PRIVATE output" }] });
  await failed.end("failed", "PRIVATE error");
  const build = await daemon.take();
  await expect(agent.api.getMorningReport({}, { authorization: `Bearer ${build.key}` })).rejects.toThrow(/job's key/);
  await build.end("limited", "PRIVATE limit");

  const { until: _, timeline: __, ...owners } = await reportOf(world);
  const agents = await agent.api.getMorningReport();
  expect(agents).toMatchObject({ ...owners, stuck: { rows: [{ reason: "failed" }] }, holdups: { total: 1 } });
  expect(JSON.stringify(agents)).not.toContain("PRIVATE");
  await expect(agent.api.markMorningReportSeen()).rejects.toThrow(/Only a person/);
  await expect((await world.agent(["task:read"])).api.getMorningReport()).rejects.toThrow(/idea:read/);

  const nothing = { stuck: { total: 0 }, cost: { jobs: 0 }, timeline: null };
  const { uuid: elsewhere } = await world.lead.api.createProject({ name: "Elsewhere" });
  expect(await agent.api.getMorningReport({}, { "x-chorus-project": elsewhere })).toMatchObject(nothing);
  const colleagues = await world.agent("admin", { owner: await world.person() });
  await hostOf(colleagues);
  expect(await colleagues.api.getMorningReport({ since: hoursAgo(1) })).toMatchObject({
    ...nothing,
    holdups: { total: 0 },
  });
});
