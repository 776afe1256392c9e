import { describe, expect } from "vitest";
import { commitOf, daemonOf, TRIAL } from "../../../../test/support/delivery.ts";
import { taskInput, test } from "../../../../test/support/world.ts";
import { JOB_KIND_NAMES } from "../../../contract/delivery.ts";

const CONFLICT = { trial: { ...TRIAL, conflicts: ["a.js"], checks: [] } };
const URL = "https://forge.example.test/shop/pulls/7";
const ASKED = { id: "review-1", kind: "changes_requested", source: "reviewer", text: "Use cents.", url: null };

/** An idea of one merged task, whose trial is the next job. */
async function scene(world, { title = "Tax", ...registration } = {}) {
  const { api } = world.lead;
  const agent = await world.agent("admin");
  const { ideaUuid } = await world.approvedProposal(agent, { taskDrafts: [taskInput(title)] });
  const daemon = await daemonOf(agent, { kinds: JOB_KIND_NAMES, ...registration });
  const delivery = () => api.getIdeaDelivery({ ideaUuid });
  const survey = (host = daemon, isShared = false) =>
    agent.api.surveyRepository({ hostUuid: host.hostUuid, bases: [{ name: "main", hasChecks: true, isShared }] });
  const scene = {
    api,
    agent,
    daemon,
    ideaUuid,
    delivery,
    survey,
    kinds: async () => (await api.getInbox()).rows.map(({ kind }) => kind),
    ship: async (how = "merge") => api.shipIdea({ ideaUuid, how, head: (await delivery()).head }),
    async build() {
      const built = await daemon.run("build");
      for (const kind of ["check", "review", "merge"]) await daemon.run(kind);
      return built;
    },
    tried: (report = {}) =>
      daemon.run("ship", ({ uuid: turnUuid }) =>
        agent.api.reportShipment({ turnUuid, baseCommit: commitOf("base"), trial: TRIAL, diff: "+a", ...report }),
      ),
    async news(news) {
      const [{ name, head }] = (await survey()).watched;
      return agent.api.reportBranchNews({ hostUuid: daemon.hostUuid, name, head, ...news });
    },
    async openPullRequest() {
      const { head: pushed } = await scene.ship("pull_request");
      const pullRequest = { number: 7, url: URL, state: "open", pushed, objections: [] };
      return { pullRequest, body: (await scene.tried({ pullRequest })).job.body };
    },
  };
  await api.startDevelopment({ ideaUuid });
  await scene.build();
  return scene;
}

describe("a finished idea", () => {
  test("is ready after its trial and its review, and ships once however often it is asked", async ({ world }) => {
    const { api, daemon, ideaUuid, delivery, kinds, ship, tried } = await scene(world, { codeReviewRounds: 3 });
    await expect(ship()).rejects.toThrow(/not yet tried/);
    await tried();
    expect([await delivery(), await kinds()]).toMatchObject([{ state: "building", waitsFor: "review" }, []]);
    await daemon.run("review");
    expect([await delivery(), await kinds()]).toMatchObject([{ state: "ready", review: "passed" }, ["ready_to_ship"]]);

    for (const _ of [1, 2]) expect(await ship()).toMatchObject({ state: "shipping", how: "merge" });
    await expect(ship("pull_request")).rejects.toThrow(/other way/);
    expect([(await tried({ fate: "shipped" })).job.how, await ship(), await daemon.take()]).toMatchObject([
      "merge",
      { state: "shipped" },
      null,
    ]);
    expect((await world.actions(ideaUuid)).filter((action) => action.startsWith("ship")).sort()).toEqual([
      "ship_ordered",
      "shipped",
    ]);
    expect((await api.listIdeaDeliveries({ projectUuid: world.projectUuid })).deliveries).toMatchObject([
      { ideaUuid, state: "shipped" },
    ]);
  });

  test("is ready, and says so, when its reviewer stays silent twice", async ({ world }) => {
    const { daemon, delivery, ship, tried } = await scene(world, { codeReviewRounds: 3 });
    await tried();
    for (const _ of [1, 2]) await daemon.run("review", () => {});
    expect(await delivery()).toMatchObject({ state: "ready", review: "not_run" });
    await ship();
    expect((await daemon.take()).job).toMatchObject({ kind: "ship", how: "merge" });
  });

  test.for(["done", "failed"])(
    "is not tried for ever by a host whose job ends %s with no report",
    async (outcome, { world }) => {
      const { daemon, delivery } = await scene(world);
      await (await daemon.take()).end(outcome);
      expect([await daemon.take(), await delivery()]).toMatchObject([
        null,
        { state: "ready", problem: expect.any(String) },
      ]);
    },
  );

  test("that is set aside leaves the Inbox, stops the job that would ship it, and gets no worker", async ({
    world,
  }) => {
    const { api, daemon, ideaUuid, delivery, kinds, ship, tried, news } = await scene(world);
    await tried();
    await ship();
    const job = await daemon.take();
    await api.dismissIdeaDelivery({ ideaUuid });
    expect((await job.report()).stop).toBe("not_needed");
    await job.end("stopped");
    await news({ fate: "base_moved" });
    expect([await daemon.take(), await kinds(), await delivery()]).toMatchObject([null, [], { isSetAside: true }]);
  });

  test("is shipped from a person's machine only on the word of that person, unless they let everyone", async ({
    world,
  }) => {
    const { api, agent, ideaUuid, delivery, tried } = await scene(world);
    await tried();
    const colleague = await world.person();
    const order = { ideaUuid, how: "merge", head: (await delivery()).head };
    await expect(colleague.api.shipIdea(order)).rejects.toThrow(/another person's/);
    await api.setWakeSettings({ agentUuid: agent.uuid, openToCompany: true });
    await colleague.api.shipIdea(order);
    expect((await tried({ fate: "shipped" })).job.how).toBe("merge");
  });
});

test("a word to ship is refused over a comment on the idea that was not read", async ({ world }) => {
  const { api, ideaUuid, delivery, tried } = await scene(world);
  await tried();
  const target = { targetType: "idea", targetUuid: ideaUuid };
  const { total } = await api.listComments(target);
  await api.addComment({ ...target, content: "Not before Monday." });
  const order = { ideaUuid, how: "merge", head: (await delivery()).head };
  await expect(api.shipIdea({ ...order, commentsSeen: total })).rejects.toThrow(/not read/);
  expect((await api.shipIdea({ ...order, commentsSeen: total + 1 })).state).toBe("shipping");
});

test("a word to ship is void once the project has another base", async ({ world }) => {
  const { api, tried, ship } = await scene(world);
  await tried();
  await ship();
  const { repositoryUuid } = await api.getProject({ projectUuid: world.projectUuid });
  await api.linkRepository({ projectUuid: world.projectUuid, repositoryUuid, baseBranch: "release" });
  expect((await tried()).job).toMatchObject({ base: "release", how: null });
});

test("an idea that moves within its repository takes its branch along", async ({ world }) => {
  const { api, ideaUuid, tried, delivery } = await scene(world);
  await tried();
  const { repositoryUuid } = await api.getProject({ projectUuid: world.projectUuid });
  const { uuid: projectUuid } = await api.createProject({ name: "Other" });
  const inTarget = async () => (await api.previewIdeaMove({ ideaUuid, targetProjectUuid: projectUuid })).inTarget;
  expect(await inTarget()).toMatchObject({ changesRepository: true, branches: [{ fate: "stays" }] });
  await api.linkRepository({ projectUuid, repositoryUuid, baseBranch: "release" });
  expect(await inTarget()).toMatchObject({ changesRepository: false, branches: [{ fate: "gets_new_base" }] });
  await api.linkRepository({ projectUuid, repositoryUuid, baseBranch: "main" });
  expect(await inTarget()).toMatchObject({ branches: [{ fate: "moves" }] });
  await api.moveIdea({ ideaUuid, targetProjectUuid: projectUuid });
  await api.deleteProject({ projectUuid: world.projectUuid });
  expect(await delivery()).toMatchObject({ state: "ready" });
});

test("another clone tries a branch while its home is away, and the home ships it once it is back", async ({
  world,
}) => {
  const repository = { remote: "forge/shop" };
  const { agent, daemon, survey, ship } = await scene(world, { repository });
  await agent.api.surveyRepository({
    hostUuid: daemon.hostUuid,
    shared: [(await survey(daemon, true)).unshared[0].name],
  });
  const far = await daemonOf(agent, {
    kinds: JOB_KIND_NAMES,
    machine: "far",
    repository: { ...repository, clone: "far" },
  });
  await survey(far, true);
  expect(await far.take()).toBeNull();
  await agent.api.removeHost({ hostUuid: daemon.hostUuid });
  await far.run("ship", ({ uuid: turnUuid }) =>
    agent.api.reportShipment({ turnUuid, baseCommit: commitOf("base"), trial: TRIAL }),
  );
  expect(await daemon.take()).toBeNull();
  await ship();
  expect([await far.take(), (await daemon.take()).job.how]).toEqual([null, "merge"]);
});

test("a person's line comments on the whole change become a task, until the branch is being shipped", async ({
  world,
}) => {
  const { api, ideaUuid, kinds, build, tried, ship } = await scene(world);
  await tried();
  const lineComments = [{ path: "src/tax.js", line: 7, text: "Round down." }];
  await api.fixIdea({ ideaUuid, lineComments });
  expect(await kinds()).toEqual([]);
  expect((await build()).prompt).toContain("`src/tax.js:7`\\n\\nRound down.");

  await tried();
  expect(await kinds()).toEqual(["ready_to_ship"]);
  await ship();
  await expect(api.fixIdea({ ideaUuid, notes: "One more thing." })).rejects.toThrow(/is being shipped/);
});

describe("a clash with the base", () => {
  test("gets a worker once for each commit of the base, and then asks a person", async ({ world }) => {
    const { api, ideaUuid, delivery, kinds, build, tried, news } = await scene(world);
    await tried(CONFLICT);
    expect((await build()).job).toMatchObject({ title: "Resolve the conflicts with main", brings: commitOf("base") });
    await tried(CONFLICT);
    expect([await delivery(), await kinds()]).toMatchObject([{ state: "ready", hasFault: true }, ["ready_to_ship"]]);

    await news({ fate: "base_moved" });
    await tried({ ...CONFLICT, baseCommit: commitOf("newer") });
    expect((await build()).job.brings).toBe(commitOf("newer"));
    await tried();
    await expect(api.fixIdea({ ideaUuid })).rejects.toThrow(/Nothing is to be fixed/);
  });

  test("gets no second task unasked after a person has closed the first", async ({ world }) => {
    const { api, daemon, ideaUuid, build, tried, news } = await scene(world);
    await tried(CONFLICT);
    const job = await daemon.take();
    await api.closeTask({ taskUuid: job.job.taskUuid });
    await job.end("stopped");
    await news({ fate: "base_moved" });
    await tried({ ...CONFLICT, baseCommit: commitOf("newer") });
    expect(await daemon.take()).toBeNull();
    const { task } = await api.fixIdea({ ideaUuid });
    expect((await build()).job.taskUuid).toBe(task.uuid);
  });
});

describe("a pull request", () => {
  test("has a body in which an agent's words mention nobody and close no issue", async ({ world }) => {
    const { tried, openPullRequest } = await scene(world, { title: "Fixes #1 for @all ``` <img>" });
    await tried();
    const { body } = await openPullRequest();
    expect(body).toContain("- PROJ-2: ```` Fixes #1 for @all ``` <img> ````, verified by ");
    expect(body).toMatch(/\n {2}- \[x\] .+\n {2}- Verdict: PASS, by /);
  });

  test("that asks for changes is one item, which a fix task or a dismissal answers for good", async ({ world }) => {
    const { api, ideaUuid, delivery, kinds, build, tried, news, openPullRequest } = await scene(world);
    await tried();
    const { pullRequest } = await openPullRequest();
    expect([await delivery(), await kinds()]).toMatchObject([{ state: "pull_request", pullRequestUrl: URL }, []]);
    await news({ pullRequest: { ...pullRequest, objections: [ASKED] } });
    expect(await kinds()).toEqual(["fix_pull_request"]);
    await api.fixIdea({ ideaUuid });
    await expect(api.fixIdea({ ideaUuid })).rejects.toThrow(/Nothing is to be fixed/);
    expect((await build()).prompt).toContain("Use cents.");

    const pushed = { ...pullRequest, pushed: (await delivery()).head };
    expect((await tried({ pullRequest: pushed })).job).toMatchObject({ how: null, pullRequest: { number: 7 } });
    expect(await news({ pullRequest: { ...pullRequest, state: "closed" } })).toEqual({ accepted: false });
    const failed = { ...ASKED, id: "run-1", kind: "ci_failed" };
    await news({ pullRequest: { ...pushed, objections: [ASKED, failed] } });
    expect((await delivery()).objections).toEqual([failed]);
    await api.dismissIdeaDelivery({ ideaUuid });
    expect([await delivery(), await kinds()]).toMatchObject([{ state: "pull_request", objections: [] }, []]);
  });

  test("that is merged without its last fix leaves that to be tried before it is ready", async ({ world }) => {
    const { api, ideaUuid, delivery, build, tried, news, openPullRequest } = await scene(world);
    await tried();
    const { pullRequest } = await openPullRequest();
    await news({ pullRequest: { ...pullRequest, objections: [ASKED] } });
    await api.fixIdea({ ideaUuid });
    await build();
    await tried({ trial: undefined, pullRequest: { ...pullRequest, state: "merged" } });
    expect(await delivery()).toMatchObject({ state: "building", waitsFor: "trial" });
    await tried();
    expect(await delivery()).toMatchObject({ state: "ready", pullRequestUrl: null });
  });

  test("that cannot be read says why, and one that is closed returns its idea to the Inbox", async ({ world }) => {
    const { delivery, kinds, tried, news, openPullRequest } = await scene(world);
    await tried();
    const { pullRequest } = await openPullRequest();
    await news({ pullRequest: { ...pullRequest, problem: "Renew the token." } });
    expect(await delivery()).toMatchObject({ state: "pull_request", problem: "Renew the token." });
    await news({ pullRequest: { ...pullRequest, state: "closed" } });
    await tried();
    expect([await delivery(), await kinds()]).toMatchObject([
      { state: "ready", pullRequestUrl: null, problem: expect.stringContaining("closed without") },
      ["ready_to_ship"],
    ]);
  });
});

test("another clone takes a branch's jobs once both have a remote, and cannot merge past what it has not seen", async ({
  world,
}) => {
  const { api, agent, daemon, survey } = await scene(world, {
    repository: { remote: "forge/shop" },
    kinds: ["build", "check", "review", "merge"],
  });
  const far = await daemonOf(agent, { machine: "far", repository: { clone: "clone-2", remote: "forge/shop" } });
  const [{ name, head }] = (await survey(daemon, true)).unshared;
  const { proposalUuid } = await api.getTask({
    taskUuid: (await api.listTasks({ projectUuid: world.projectUuid })).rows[0].uuid,
  });
  const taskUuid = await world.task({}, { proposalUuid });
  await api.assignTask({ taskUuid, agentUuid: agent.uuid });
  await survey(far, true);
  expect(await far.take()).toBeNull();
  await agent.api.surveyRepository({ hostUuid: daemon.hostUuid, shared: [name] });
  await survey(far, false);
  expect(await far.take()).toBeNull();

  await survey(far, true);
  for (const kind of ["build", "check", "review"]) await far.run(kind);
  const landing = {
    hostUuid: far.hostUuid,
    head: commitOf("far"),
    rounds: [{ taskUuid, round: 1, commit: commitOf("far") }],
  };
  expect(await agent.api.reportLanding({ ...landing, after: null })).toEqual({ accepted: false });
  expect(await agent.api.reportLanding({ ...landing, after: head })).toEqual({ accepted: true });
});
