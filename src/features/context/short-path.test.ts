import { expect } from "vitest";
import {
  begin,
  comment,
  commentsOn,
  deliver,
  evidenceFor,
  finish,
  openSession,
  readTask,
  review,
} from "../../../test/api/harness/steps.ts";
import { taskInput, test } from "../../../test/support/world.ts";

const claimNext = (agent, { projectUuid }, more = {}) => agent.call("chorus_claim_next_task", { projectUuid, ...more });

test("a worker needs two calls for a task, and a reviewer two", async ({ world }) => {
  const [worker, reviewer, taskUuid] = [await world.agent(), await world.agent("admin"), await world.task()];
  const next = await world.task({ title: "Next", dependsOnTaskUuids: [taskUuid] });
  const sessionUuid = await openSession(worker);
  const checkins = async () => (await worker.call("chorus_get_session", { sessionUuid })).checkins;

  const { task, ...rest } = await claimNext(worker, world, { sessionUuid });
  expect(task).toMatchObject({ uuid: taskUuid, status: "in_progress", round: 0, attempt: { number: 1, sessionUuid } });
  expect(rest).toEqual({ feedback: null, handoff: [], upstream: [], documents: [], comments: [], omitted: [] });
  expect(await checkins()).toHaveLength(1);
  const work = { report: "Built.", criteria: evidenceFor(task), commit: "abc", diff: "+a", attempt: 1 };
  expect(await worker.call("chorus_finish_task", { taskUuid, ...work })).toEqual({
    uuid: taskUuid,
    status: "to_verify",
    round: 1,
    next: expect.stringMatching(/verifies/),
  });
  expect(await checkins()).toEqual([]);

  expect(await reviewer.call("chorus_get_task_context", { taskUuid })).toMatchObject({
    task: { report: "Built.", commit: "abc", acceptanceCriteriaItems: [{ devEvidence: "Tests pass." }] },
    handoff: [],
    diff: "+a",
    omitted: [],
  });
  expect(await review(reviewer, taskUuid, "pass", { round: 1 })).toEqual({
    uuid: taskUuid,
    status: "done",
    unblocked: [{ uuid: next, key: "PROJ-2", title: "Next" }],
  });
});

test("finishing is refused, naming them, until each required criterion is passed with evidence", async ({ world }) => {
  const items = ["Met", "Failed", "Bare", "Skipped", "Extra"].map((name) => ({
    description: name,
    required: name !== "Extra",
  }));
  const [agent, taskUuid] = [await world.agent(), await world.task({ acceptanceCriteriaItems: items })];
  const [met, failed, bare, skipped] = evidenceFor((await claimNext(agent, world)).task);
  const criteria = [met, { ...failed, devStatus: "failed" }, { ...bare, devEvidence: " " }];

  const { message } = await finish(agent, taskUuid, { criteria }).catch((error) => error);
  expect(message).toMatch(/^criteria_unmet: .*"Failed".*"Bare".*"Skipped"/);
  expect(message).not.toMatch(/"Met"|"Extra"/);
  expect(await commentsOn(world, taskUuid)).toEqual([]);
  expect(await readTask(world, taskUuid)).toMatchObject({ status: "in_progress", round: 0 });
  expect((await finish(agent, taskUuid, { criteria: [met, failed, bare, skipped] })).round).toBe(1);
});

test("claims go by what waits for the agent, priority, dependents and age, and a released task comes last", async ({
  world,
}) => {
  const agent = await world.agent();
  const released = await world.task({ title: "released", priority: "high" });
  await begin(agent, released);
  await agent.call("chorus_release_task", { taskUuid: released });
  for (const title of ["low", "older", "newer"]) await world.task({ title, priority: title === "low" ? "low" : null });
  await world.task({ title: "blocked", priority: "high", dependsOnTaskUuids: [await world.task({ title: "needed" })] });
  await world.task({ title: "high", priority: "high" });
  await world.lead.api.assignTask({
    taskUuid: await world.task({ title: "mine", priority: "low" }),
    agentUuid: agent.uuid,
  });
  await world.lead.api.reopenTask({ taskUuid: await deliver(agent, await world.task({ title: "reopened" })) });

  for (const title of ["reopened", "mine", "high", "needed", "older", "newer", "low", "released", undefined])
    expect((await claimNext(agent, world)).task?.title).toBe(title);
});

test("with nothing to claim, the reason says what the project waits for", async ({ world }) => {
  await world.setPolicy({ maxReviewRounds: 1 });
  const [agent, other] = [await world.agent(), await world.agent("admin")];
  const reason = async () => (await claimNext(agent, world)).reason;
  expect(await reason()).toBe("all_done");

  const taskUuid = await world.task();
  const dependent = await world.task({ dependsOnTaskUuids: [taskUuid] });
  await begin(other, taskUuid);
  expect(await claimNext(agent, world)).toMatchObject({
    task: null,
    reason: "waiting_for_workers",
    counts: { inProgress: 1, blocked: 1 },
  });
  await finish(other, taskUuid);
  expect(await reason()).toBe("waiting_for_review");
  await review(other, taskUuid, "fail");
  expect(await reason()).toBe("needs_human");
  for (const uuid of [dependent, taskUuid]) await world.lead.api.closeTask({ taskUuid: uuid });
  expect(await reason()).toBe("all_closed");
  await world.verify(await deliver(await world.agent(), await world.task()));
  expect(await reason()).toBe("all_done");
});

test("the worker tool list holds nine tools in at most 6,000 bytes, and grants nothing", async ({ world }) => {
  const list = (agent) => agent.rpc("tools/list", {}, { "x-chorus-tools": "worker" });
  const { tools } = await list(await world.agent("admin"));

  expect(
    tools
      .map(({ name }) => name.replace("chorus_", ""))
      .sort()
      .join(" "),
  ).toBe(
    "add_comment checkin claim_next_task finish_task get_document get_task_context read_more release_task report_work",
  );
  expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThanOrEqual(6000);
  expect((await list(await world.agent(["task:read"]))).tools).toHaveLength(5);
});

function designDocument() {
  const topics = ["Billing", "Search", "Sign-in", "Exports", "Themes", "Audit", "Quotas", "Backups", "Metrics", "Mail"];
  const prose = (topic) => `${topic} is served by its own module, which each request reaches in turn. `.repeat(14);
  const sections = topics.flatMap((topic) => [1, 2, 3, 4].map((n) => `## ${topic} ${n}\n\n${prose(topic)}`));
  const matching = "## Webhook delivery\n\nA failed webhook is retried five times, with doubling backoff from 2 s.";
  return { matching, content: sections.toSpliced(29, 0, matching).join("\n\n") };
}

test("with a 40 kB design, the default context fits 8,000 bytes and holds what the worker needs", async ({ world }) => {
  const [agent, admin] = [await world.agent(), await world.agent("admin")];
  const { matching, content } = designDocument();
  const acceptanceCriteriaItems = [{ description: "A failed delivery is retried" }, { description: "Backoff doubles" }];
  const { proposalUuid, taskUuids, documentUuids } = await world.approvedProposal(admin, {
    documentDrafts: [{ type: "tech_design", title: "Design", content }],
    taskDrafts: [
      taskInput("Queue table", { uuid: "a" }),
      taskInput("HTTP client", { uuid: "b" }),
      taskInput("Retry webhooks", { acceptanceCriteriaItems, dependsOnDraftUuids: ["a", "b"] }),
    ],
  });
  const upstream = ["queue", "client"].map((name) => ({ report: `Built the ${name}. `.repeat(40), commit: name }));
  for (const [index, work] of upstream.entries()) await world.verify(await deliver(agent, taskUuids[index], work));
  const taskUuid = taskUuids[2];
  for (const notes of ["There are no tests.", "The fifth retry is never sent."])
    await review(admin, await deliver(agent, taskUuid), "fail", { notes });
  await comment(world.lead, taskUuid, "Keep the old queue.");
  await world.task({ priority: "high" });

  const text = await agent.text("chorus_claim_next_task", {
    projectUuid: world.projectUuid,
    proposalUuids: [proposalUuid],
  });

  expect(content.length).toBeGreaterThan(40_000);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8000);
  const context = JSON.parse(text);
  expect(context).toMatchObject({
    task: { uuid: taskUuid, acceptanceCriteriaItems },
    feedback: { round: 2, reason: expect.stringContaining("The fifth retry is never sent.") },
    upstream,
    documents: [{ content: matching, partial: true }],
    omitted: [{ call: `chorus_get_document documentUuid=${documentUuids[0]}` }],
  });
  expect(context.comments[0]).toEqual({ author: "Lead", content: "Keep the old queue." });
});

test("the context leaves out what its caller may not read", async ({ world }) => {
  const [taskUuid] = (await world.approvedProposal(await world.agent("pm"))).taskUuids;
  const read = async (rights) => (await world.agent(rights)).call("chorus_get_task_context", { taskUuid });
  await comment(world.lead, taskUuid, "A note.");

  expect((await read("developer")).documents).toHaveLength(1);
  expect(await read(["task:read"])).toMatchObject({ documents: [], omitted: [], comments: [{ content: "A note." }] });
  await expect(read(["task:write"])).rejects.toThrow(/task:read/);
  expect(await claimNext(await world.agent(["task:write"]), world)).toMatchObject({ documents: [], comments: [] });
});
