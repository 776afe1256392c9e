import { describe, expect } from "vitest";
import { check, commitOf, daemonOf } from "../../../../test/support/delivery.ts";
import { ageHosts, hostOf, sweepHosts } from "../../../../test/support/hosts.ts";
import { mention, question, taskInput, test } from "../../../../test/support/world.ts";

/** An agent with a daemon, and one task that is assigned to it. */
async function scene(world, { rights = "admin", ...registration } = {}) {
  const agent = await world.agent(rights);
  const daemon = await daemonOf(agent, registration);
  const taskUuid = await world.task();
  await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
  return {
    agent,
    daemon,
    taskUuid,
    read: () => world.lead.api.getTask({ taskUuid }),
    inbox: async () => (await world.lead.api.getInbox()).rows,
    async through(...kinds: string[]) {
      for (const kind of kinds) await daemon.run(kind);
    },
  };
}

const RED = [check("test", "failed")];
const pass = (taskUuid: string, more = {}) => ({ taskUuid, verdict: "pass", notes: "Fine.", ...more });
const verdictOn = ({ job: { subject } }, verdict: string) => ({
  targetType: subject.type,
  targetUuid: subject.uuid,
  content: `VERDICT: ${verdict}`,
});

test("a task is built, checked, reviewed and merged, and only then is it done and its dependent built", async ({
  world,
}) => {
  const agent = await world.agent("admin");
  const taskDrafts = [taskInput("First", { uuid: "a" }), taskInput("Second", { dependsOnDraftUuids: ["a"] })];
  const { ideaUuid, taskUuids } = await world.approvedProposal(agent, { taskDrafts });
  const daemon = await daemonOf(agent, { codeReviewRounds: 3 });
  expect(await daemon.take()).toBeNull();
  expect(await world.lead.api.startDevelopment({ ideaUuid })).toMatchObject({ stops: [] });

  for (const taskUuid of taskUuids) {
    const states = [];
    for (const kind of ["build", "check", "review", "merge"]) {
      await daemon.run(kind);
      const { status, step } = await agent.api.getTask({ taskUuid });
      const { rows } = await world.lead.api.getInbox();
      states.push([status, step, rows.map((item) => item.step)]);
    }
    expect(states).toEqual([
      ["to_verify", "checking", ["checking"]],
      ["to_verify", "reviewing", ["reviewing"]],
      ["to_verify", "merging", []],
      ["done", null, []],
    ]);
  }
  expect((await daemon.run("review")).job.subject).toEqual({ type: "idea", uuid: ideaUuid });
  expect(await daemon.take()).toBeNull();
  expect(await world.lead.api.getIdeaUsage({ ideaUuid })).toMatchObject({ turns: 5 });
});

test("the job of an agent that has been deleted goes to another at once, without waiting out its silence", async ({
  world,
}) => {
  const [gone, other] = [await world.agent("admin"), await world.agent("admin")];
  const { ideaUuid } = await world.approvedProposal(other, { taskDrafts: [taskInput("Only")] });
  const [first, second] = [await daemonOf(gone), await daemonOf(other)];
  await world.lead.api.startDevelopment({ ideaUuid });
  await second.run("build");
  expect([(await first.take()).kind, await second.take()]).toEqual(["check", null]);
  await world.lead.api.deleteAgent({ agentUuid: gone.uuid });
  await sweepHosts();
  expect((await second.take()).kind).toBe("check");
});

describe("a project's repository", () => {
  test("is linked by itself only for a company's one project. Otherwise the Inbox asks, once there is work", async ({
    world,
  }) => {
    const { api } = world.lead;
    await api.createProject({ name: "Second" });
    const { agent, daemon, inbox } = await scene(world);
    expect(await daemon.take()).toBeNull();
    expect(await inbox()).toMatchObject([{ kind: "link_repository", entityUuid: world.projectUuid }]);

    const [{ uuid: repositoryUuid }] = (await api.listRepositories()).repositories;
    await expect(
      api.linkRepository({ projectUuid: world.projectUuid, repositoryUuid, baseBranch: "--force" }),
    ).rejects.toThrow("git branch");
    await api.linkRepository({ projectUuid: world.projectUuid, repositoryUuid, baseBranch: "develop" });
    const elsewhere = await daemonOf(
      agent,
      { directory: "/other", repository: { clone: "other" } },
      { "x-chorus-project": world.projectUuid },
    );
    expect([await inbox(), await elsewhere.take()]).toEqual([[], null]);
    expect((await daemon.take()).job).toMatchObject({ kind: "build", base: "develop" });
    await expect(api.linkRepository({ projectUuid: world.projectUuid, repositoryUuid: null })).rejects.toThrow(
      "has not been merged",
    );
  });

  test("finds its branches again after a new link, whatever the keys and names have become", async ({ world }) => {
    const { api } = world.lead;
    const { projectUuid } = world;
    const { agent, daemon } = await scene(world);
    const { ideaUuid, proposalUuid } = await world.approvedProposal(agent);
    await api.startDevelopment({ ideaUuid });
    const { repositoryUuid } = await api.getProject({ projectUuid });
    const built = async () => (await daemon.drain()).flatMap(({ job }) => (job.kind === "build" ? job.ideaBranch : []));
    async function buildMore(where: object): Promise<string[]> {
      const { tasks } = await api.createTasks({ projectUuid, tasks: [taskInput("More")], ...where });
      await api.assignTask({ taskUuid: tasks[0].uuid, agentUuid: agent.uuid });
      return built();
    }
    const [ofIdea, ofProject] = (await built()).sort();
    expect(ofIdea).toMatch(/^idea-PROJ-2-/);

    await api.updateProject({ projectUuid, name: "Store", prefix: "STORE" });
    await api.linkRepository({ projectUuid, repositoryUuid: null });
    await api.linkRepository({ projectUuid, repositoryUuid });
    expect([await buildMore({ proposalUuid }), await buildMore({})]).toEqual([[ofIdea], [ofProject]]);

    await api.createProject({ name: "Depot" });
    await api.moveIdea({ ideaUuid, targetProjectUuid: "DEPOT" });
    await api.linkRepository({ projectUuid: "DEPOT", repositoryUuid });
    expect(await buildMore({ projectUuid: "DEPOT", proposalUuid })).toEqual([ofIdea]);
  });

  test("is the same for two clones of one remote, but an idea's jobs stay with the clone that has its branch", async ({
    world,
  }) => {
    const remote = "forge.example.test/team/shop";
    const { agent, daemon } = await scene(world, { repository: { remote } });
    const other = await daemonOf(agent, { machine: "desktop", repository: { clone: "second", remote } });
    await daemon.run("build");
    await world.lead.api.assignTask({ taskUuid: await world.task(), agentUuid: agent.uuid });
    expect(await other.take()).toBeNull();
    const { ideaUuid } = await world.approvedProposal(agent);
    await world.lead.api.startDevelopment({ ideaUuid });
    expect((await other.take()).job.ideaBranch).toMatch(/^idea-/);
  });
});

describe("a build", () => {
  test("starts no model for an approval or a blocked task, and takes the longest remaining path first", async ({
    world,
  }) => {
    const agent = await world.agent("pm");
    const daemon = await daemonOf(agent);
    const taskDrafts = [
      taskInput("Alone", { priority: "high" }),
      taskInput("Head", { uuid: "head" }),
      taskInput("Tail", { dependsOnDraftUuids: ["head"] }),
      taskInput("Long", { storyPoints: 3 }),
    ];
    const { taskUuids } = await world.approvedProposal(agent, { taskDrafts });
    await world.lead.api.assignTask({ taskUuid: taskUuids[2], agentUuid: agent.uuid });
    expect(await daemon.take()).toBeNull();

    await world.setPolicy({ autoBuild: true });
    const jobs = [await daemon.take(), await daemon.take(), await daemon.take(), await daemon.take()];
    expect(jobs.map((job) => job?.topic.title)).toEqual(["Long", "Head", "Alone", undefined]);
  });

  test("goes to one worker when hosts race, and never to another owner's agent or past a host's capacity", async ({
    world,
  }) => {
    const planner = await world.agent("pm");
    const { ideaUuid } = await world.approvedProposal(planner, {
      taskDrafts: ["A", "B", "C", "D", "E"].map((title) => taskInput(title)),
    });
    const stranger = await daemonOf(await world.agent("developer", { owner: await world.person() }));
    const own = [
      await daemonOf(await world.agent(), { capacity: 2 }),
      await daemonOf(await world.agent(), { capacity: 2 }),
    ];
    await world.lead.api.startDevelopment({ ideaUuid });

    expect([await stranger.take(), await own[0].take({ skips: ["build"] })]).toEqual([null, null]);
    const jobs = await Promise.all([...own, ...own, ...own].map(({ take }) => take()));
    expect(jobs.flatMap((job) => job?.topic.title ?? []).sort()).toEqual(["A", "B", "C", "D"]);
  });

  test("that a colleague assigns waits for the owner's consent, and dismissing it builds nothing", async ({
    world,
  }) => {
    const [agent, colleague] = [await world.agent(), await world.person()];
    const daemon = await daemonOf(agent);
    for (const [decision, expected] of [
      ["dismissWakes", undefined],
      ["allowWakes", "build"],
    ]) {
      const taskUuid = await world.task();
      await colleague.api.assignTask({ taskUuid, agentUuid: agent.uuid });
      expect(await daemon.take()).toBeNull();
      const [{ uuid: conversationUuid, waiting }] = (await world.lead.api.listConversations({ entityUuid: taskUuid }))
        .rows;
      await world.lead.api[decision]({ conversationUuid, wakeUuids: [waiting[0].uuid] });
      expect((await daemon.take())?.kind).toBe(expected);
    }
  });

  test("has the decisions that bind it in its prompt, and reads under 6,000 bytes of tools and fixed words", async ({
    world,
  }) => {
    const agent = await world.agent("admin");
    const ideaUuid = await world.idea();
    await agent.api.claimIdea({ ideaUuid });
    await agent.api.startElaboration({
      ideaUuid,
      depth: "minimal",
      questions: [question("q", { text: "Which format?" })],
    });
    await agent.api.answerElaboration({ ideaUuid, answers: [{ questionId: "q", selectedOptionId: "b" }] });
    await agent.api.resolveElaboration({ ideaUuid });
    const { proposalUuid } = await world.pendingProposal(agent, { inputUuids: [ideaUuid] });
    await world.lead.api.approveProposal({ proposalUuid, reviewNote: "No new dependencies." });
    await world.setPolicy({ autoBuild: true });
    const { prompt, key } = await (await daemonOf(agent)).take();

    const [context] = /^\{"task":.*$/m.exec(prompt);
    expect(JSON.parse(context).decisions).toEqual([
      { question: "The approver's note", answer: "No new dependencies." },
      { question: "Which format?", answer: "B", answeredBy: "agent" },
    ]);
    const { tools } = await agent.rpc("tools/list", {}, { authorization: `Bearer ${key}` });
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["chorus_finish_task", "chorus_run_checks"]));
    expect(tools.find(({ name }) => name === "chorus_run_checks").annotations).toMatchObject({ readOnlyHint: false });
    // The daemon adds a few sentences about the worktree.
    expect(JSON.stringify(tools).length + prompt.length - context.length).toBeLessThan(5600);
  });

  test("has a key that writes only as its task's worker, cannot submit past the daemon, and ends with it", async ({
    world,
  }) => {
    const { daemon, taskUuid, read } = await scene(world);
    const other = await world.task();
    const { call, end } = await daemon.take();
    const { projectUuid } = world;

    expect(await call("get_task", { taskUuid: other })).toMatchObject({ uuid: other });
    await call("create_tasks", { projectUuid, tasks: [taskInput("Follow-up")] });
    for (const [tool, args] of [
      ["claim_task", { taskUuid: other }],
      ["claim_next_task", { projectUuid }],
      ["add_comment", { targetType: "task", targetUuid: other, content: "Hello" }],
      ["create_session", { name: "Another" }],
    ] as const)
      await expect(call(tool, args), tool).rejects.toThrow("key of a build job");
    await expect(call("admin_close_task", { taskUuid })).rejects.toThrow("Permission denied");
    await expect(
      call("add_comment", { targetType: "task", targetUuid: taskUuid, content: "VERDICT: PASS" }),
    ).rejects.toThrow("no verdict");
    for (const [tool, args] of [
      ["submit_for_verify", {}],
      ["update_task", { status: "to_verify" }],
      ["finish_task", { report: "Done.", criteria: [], commit: "abcdef1" }],
    ] as const)
      await expect(call(tool, { taskUuid, ...args }), tool).rejects.toThrow("the daemon gave you");
    expect(await read()).toMatchObject({ status: "in_progress", step: "building", round: 0 });
    await expect(world.lead.api.releaseTask({ taskUuid, mayEnd: [] })).rejects.toMatchObject({
      details: { attempts: [{ isBuild: true }] },
    });
    await end();
    await expect(call("get_task", { taskUuid })).rejects.toThrow();
  });

  test("that ends without submitting is started again, and goes to a person after three times", async ({ world }) => {
    const { daemon, taskUuid, read } = await scene(world);
    const jobs = [];
    for (let run = 0; run < 3; run++) jobs.push(await daemon.run("build", () => {}));
    expect(jobs.map(({ prompt }) => prompt.includes("stopped without submitting"))).toEqual([false, true, true]);
    expect([await daemon.take(), await read()]).toMatchObject([null, { needsHuman: "attempts_abandoned", step: null }]);
    await world.lead.api.resumeTask({ taskUuid });
    expect(await daemon.take()).toMatchObject({ kind: "build" });
  });

  test("whose worker gives an assigned task back goes to a person at once", async ({ world }) => {
    const { daemon, taskUuid, inbox, read } = await scene(world);
    await daemon.run("build", ({ call }) => call("release_task", { taskUuid }));
    expect([await daemon.take(), await read(), await inbox()]).toMatchObject([
      null,
      { status: "open", needsHuman: "worker_gave_up" },
      [{ entityUuid: taskUuid }],
    ]);
    await world.lead.api.resumeTask({ taskUuid });
    expect(await daemon.take()).toMatchObject({ kind: "build" });
  });

  test("counts once when its submission is repeated, and is not run again when its host then dies", async ({
    world,
  }) => {
    const { daemon, read } = await scene(world);
    const build = await daemon.take();
    expect([await build.submit(), await build.submit()]).toMatchObject([{ round: 1 }, { round: 1 }]);
    expect(await build.end("crashed")).toMatchObject({ status: "ended", runsAgain: false });
    await expect(build.submit()).rejects.toMatchObject({ code: "LEASE_LOST" });
    expect(await read()).toMatchObject({ status: "to_verify", round: 1 });
  });

  test("of a lost daemon goes to another agent's, unless a person assigned it", async ({ world }) => {
    const { agent, daemon } = await scene(world);
    const { ideaUuid, taskUuids } = await world.approvedProposal(agent);
    await world.lead.api.startDevelopment({ ideaUuid });
    await Promise.all([daemon.take(), daemon.take()]);
    await ageHosts(world);
    await sweepHosts();
    await sweepHosts();
    const other = await daemonOf(await world.agent());
    expect([(await other.take()).job, await other.take()]).toMatchObject([
      { taskUuid: taskUuids[0], attempt: 2 },
      null,
    ]);
  });

  test("is stopped when its task is taken away, and reads an instruction at its next start", async ({ world }) => {
    const { agent, daemon, taskUuid } = await scene(world);
    const first = await daemon.take();
    await world.lead.api.interruptConversation({ conversationUuid: first.conversationUuid });
    await first.end("stopped");
    expect(await daemon.take()).toBeNull();
    await world.lead.api.instructAgent({
      agentUuid: agent.uuid,
      entityType: "task",
      entityUuid: taskUuid,
      text: "Use tabs.",
    });
    const second = await daemon.take();
    expect([second.kind, second.prompt.includes("Use tabs.")]).toEqual(["build", true]);
    await world.lead.api.releaseTask({ taskUuid });
    expect(await second.report()).toMatchObject({ stop: "not_needed" });
  });

  test("is not for a conversation, whose claim hands the task to a worker; a host without kinds builds as it did", async ({
    world,
  }) => {
    const agent = await world.agent("admin");
    const [daemon, taskUuid] = [await daemonOf(agent), await world.task()];
    await world.lead.api.addComment({ targetType: "task", targetUuid: taskUuid, content: `${mention(agent)} Do it.` });
    await daemon.run("conversation", async ({ call }) => {
      await call("claim_task", { taskUuid });
      await call("update_task", { taskUuid, status: "in_progress" });
      await expect(call("submit_for_verify", { taskUuid })).rejects.toThrow("a conversation submits no task");
    });
    expect((await daemon.take()).job).toMatchObject({ kind: "build", taskUuid });

    const lead = await world.agent("pm");
    const { ideaUuid } = await world.approvedProposal(lead);
    await world.lead.api.startDevelopment({ ideaUuid });
    const turn = await (await hostOf(lead)).take();
    expect([turn.job, turn.actions, turn.prompt.includes("chorus_claim_next_task")]).toEqual([
      undefined,
      ["proposal_approved", "start_development"],
      true,
    ]);
  });
});

describe("checks", () => {
  test("must pass before an agent verifies, and a person gets past them only with a reason", async ({ world }) => {
    const { daemon, taskUuid, through } = await scene(world);
    await through("build");
    const running = await daemon.take();
    const reviewer = await world.agent("admin");
    await expect(reviewer.api.reviewTask(pass(taskUuid, { overrideReason: "Trust me." }))).rejects.toMatchObject({
      code: "CHECKS_REQUIRED",
    });
    await expect(world.verify(taskUuid)).rejects.toMatchObject({ code: "CHECKS_REQUIRED" });
    await world.lead.api.reviewTask(pass(taskUuid, { overrideReason: "They are slow." }));

    expect(await running.report()).toMatchObject({ stop: "not_needed" });
    expect(await running.checked(RED)).toMatchObject({ step: "merging" });
    expect(await world.actions(taskUuid)).toContain("checks_overridden");
  });

  test("that are red as often as allowed leave the round open, and a person's override reaches the merge", async ({
    world,
  }) => {
    await world.setPolicy({ maxReviewRounds: 2 });
    const { daemon, taskUuid, read, through } = await scene(world);
    for (let round = 0; round < 2; round++) {
      await through("build");
      await daemon.run("check", (job) =>
        job.checked([check("lint", "failed", { output: "password = hunter2-made-up" }), check()]),
      );
    }
    expect([await daemon.take(), await read()]).toMatchObject([
      null,
      { status: "to_verify", needsHuman: "review_rounds_exhausted" },
    ]);
    expect(JSON.stringify(await world.lead.api.getTaskHistory({ taskUuid }))).not.toContain("hunter2");
    await world.lead.api.reviewTask(pass(taskUuid, { overrideReason: "The linter is wrong." }));
    expect((await daemon.take()).job.rounds).toMatchObject([{ overridden: ["lint"] }]);
  });

  test("bind work from outside only where the base declares some", async ({ world }) => {
    const [worker, reviewer] = [await world.agent(), await world.agent("admin")];
    const { hostUuid } = await daemonOf(worker, { repository: { hasChecks: false } });
    const tasks = [await world.task(), await world.task()];
    for (const taskUuid of tasks) await world.submit(worker, taskUuid);
    expect(await reviewer.api.reviewTask(pass(tasks[0]))).toMatchObject({ status: "done" });
    await worker.api.surveyRepository({ hostUuid, bases: [{ name: "main", hasChecks: true }] });
    await expect(reviewer.api.reviewTask(pass(tasks[1]))).rejects.toThrow("names no commit");
  });

  test("run again when a commit is attached to a round that had none", async ({ world }) => {
    const worker = await world.agent();
    const [daemon, taskUuid] = [await daemonOf(worker), await world.task()];
    await world.submit(worker, taskUuid);
    await daemon.run("check", (job) => job.checked([], { impossible: "no_commit" }));
    await worker.api.attachChange({ taskUuid, commit: commitOf("late") });
    expect((await daemon.take()).job).toMatchObject({ kind: "check", commit: commitOf("late"), start: null });
  });

  test("of a criterion cannot be changed or dropped by the task's worker", async ({ world }) => {
    const agent = await world.agent("admin");
    const taskUuid = await world.task({ acceptanceCriteriaItems: [{ description: "It works", check: "npm test" }] });
    await agent.api.claimTask({ taskUuid });
    const edit = (check?: string) =>
      agent.api.updateTask({
        taskUuid,
        acceptanceCriteriaItems: [{ description: "It works", check }, { description: "More" }],
      });
    for (const weaker of ["true", ""]) await expect(edit(weaker)).rejects.toMatchObject({ code: "PEOPLE_ONLY" });
    await edit();
    expect((await agent.api.getTask({ taskUuid })).acceptanceCriteriaItems.map(({ check }) => check)).toEqual([
      "npm test",
      null,
    ]);
  });

  test("that find a broken base hold every job but conversations, as one item, until a person says to go on", async ({
    world,
  }) => {
    const { agent, daemon, taskUuid, inbox } = await scene(world);
    await world.lead.api.assignTask({ taskUuid: await world.task(), agentUuid: agent.uuid });
    for (const job of [await daemon.take(), await daemon.take()]) await job.hold("Setup fails.").then(() => job.end());
    expect([await daemon.take(), await inbox()]).toMatchObject([null, [{ kind: "base_broken", unblocks: 2 }]]);
    await world.lead.api.addComment({ targetType: "task", targetUuid: taskUuid, content: `${mention(agent)} Why?` });
    await daemon.run("conversation");
    await world.lead.api.resumeRepository({
      repositoryUuid: (await world.lead.api.listRepositories()).repositories[0].uuid,
    });
    expect((await daemon.take()).job).toMatchObject({ kind: "build", goOn: true });
  });
});

describe("a review", () => {
  test.for([
    ["any", "merging"],
    ["independent", "merging"],
    ["human", null],
  ])("by the builder's own agent, in a job, under %s leads to the step %s", async ([verifier, step], { world }) => {
    await world.setPolicy({ verifier });
    const { daemon, read, through } = await scene(world);
    await through("build", "check", "review");
    expect(await read()).toMatchObject({ status: "to_verify", step, selfVerified: false });
    expect((await daemon.take())?.kind).toBe(step ? "merge" : undefined);
  });

  test("goes to another agent where there is one, and under other_agent waits for one", async ({ world }) => {
    await world.setPolicy({ verifier: "other_agent" });
    const { daemon, inbox, through } = await scene(world);
    await through("build", "check");
    expect([await daemon.take(), await inbox()]).toMatchObject([null, [{ waitsBecause: "no_reviewer" }]]);
    await world.setPolicy({ verifier: "independent" });
    const other = await daemonOf(await world.agent("admin"), { kinds: ["review"] });
    expect(await world.lead.api.getInbox()).toMatchObject({ total: 1, underWay: 1 });
    expect([await daemon.take(), (await other.take()).kind]).toEqual([null, "review"]);
  });

  test("has a key that posts one verdict and nothing else, and a FAIL goes back to the same session", async ({
    world,
  }) => {
    const { daemon, taskUuid } = await scene(world);
    await daemon.run("build", (job) => job.report({ sessionId: "worker" }).then(() => job.submit()));
    await daemon.run("check");
    const review = await daemon.run("review", async ({ call, report }) => {
      await report({ sessionId: "reviewer" });
      await expect(call("admin_verify_task", { taskUuid })).rejects.toThrow("key of a review job");
      await expect(call("add_comment", { targetType: "task", targetUuid: taskUuid, content: "Hm." })).rejects.toThrow(
        "VERDICT",
      );
      await call("review_task", { taskUuid, verdict: "fail", notes: "It leaks." });
      await expect(call("review_task", pass(taskUuid))).rejects.toThrow();
    });
    const again = await daemon.take();
    expect([review.resume, again.resume.sessionId, again.prompt.includes("It leaks.")]).toEqual([null, "worker", true]);
  });

  test("with no verdict is run once more, and then a person is asked", async ({ world }) => {
    const { daemon, inbox, through } = await scene(world);
    await through("build", "check");
    await (await daemon.take()).end("crashed");
    for (let run = 0; run < 2; run++) await daemon.run("review", () => {});
    expect([await daemon.take(), await inbox()]).toMatchObject([
      null,
      [{ kind: "verify_work", waitsBecause: "no_verdict" }],
    ]);
  });

  test("stops when a person decides first, and its late verdict changes nothing", async ({ world }) => {
    const { daemon, taskUuid, read, through } = await scene(world);
    await through("build", "check");
    const review = await daemon.take();
    await world.verify(taskUuid);
    expect(await review.report()).toMatchObject({ stop: "not_needed" });
    await expect(review.call("review_task", { taskUuid, verdict: "fail", notes: "No." })).rejects.toThrow(
      "has been decided",
    );
    expect(await read()).toMatchObject({ step: "merging" });
  });

  test.for([
    [false, "any", "PASS", "pending"],
    [true, "any", "PASS", "approved"],
    [true, "any", "FAIL", "draft"],
    [true, "human", "PASS", "pending"],
    [true, "other_agent", "PASS", "pending"],
  ] as const)(
    "of a proposal, with Yolo %s and the approver %s, takes a %s to %s",
    async ([isYolo, approver, verdict, status], { world }) => {
      await world.setPolicy({ approver });
      const agent = await world.agent("admin");
      const { ideaUuid, proposalUuid } = await world.pendingProposal(agent);
      const daemon = await daemonOf(agent);
      if (isYolo)
        expect((await world.lead.api.requestYolo({ ideaUuid })).stops).toEqual(approver === "any" ? [] : ["approval"]);
      await daemon.run("review", (job) => job.call("add_comment", verdictOn(job, verdict)));
      expect(await agent.api.getProposal({ proposalUuid })).toMatchObject({ status });
      expect((await daemon.take())?.kind).toBe({ approved: "build", draft: "conversation" }[status]);
    },
  );

  test("of an idea that keeps failing wakes its planner up to the limit, and then asks a person", async ({ world }) => {
    const agent = await world.agent("admin");
    const { ideaUuid, proposalUuid } = await world.approvedProposal(agent);
    const daemon = await daemonOf(agent, { codeReviewRounds: 2 });
    await world.lead.api.startDevelopment({ ideaUuid });
    async function buildAndFail() {
      for (const kind of ["build", "check", "review", "merge"]) await daemon.run(kind);
      await daemon.run("review", (job) => job.call("add_comment", verdictOn(job, "FAIL")));
    }
    await buildAndFail();
    await daemon.run("conversation", ({ call }) =>
      call("create_tasks", { projectUuid: world.projectUuid, proposalUuid, tasks: [taskInput("Fix")] }),
    );
    await buildAndFail();
    expect([await daemon.take(), (await world.lead.api.getInbox()).rows]).toMatchObject([
      null,
      [{ reason: "code_review_failed" }],
    ]);
  });
});

describe("a merge", () => {
  test.for(["closeTask", "reopenTask"])(
    "is stopped and refused after %s, however often the host says it",
    async (decision, { world }) => {
      const { daemon, taskUuid, read, through } = await scene(world);
      await through("build", "check", "review");
      const merge = await daemon.take();
      await world.lead.api[decision]({ taskUuid });
      expect([(await merge.report()).stop, await merge.land(), await merge.land()]).toEqual([
        "not_needed",
        false,
        false,
      ]);
      expect(await read()).toMatchObject({ mergedCommit: null, step: null });
    },
  );

  test("takes effect once, is one at a time for a branch, and names who verified", async ({ world }) => {
    const { agent, daemon, taskUuid, through } = await scene(world, { rights: "developer" });
    const second = await world.task();
    await world.lead.api.assignTask({ taskUuid: second, agentUuid: agent.uuid });
    await through("build", "check", "build", "check");
    await world.verify(taskUuid);
    await expect(world.verify(taskUuid)).rejects.toThrow("verified already");
    const merge = await daemon.take();
    await world.verify(second);
    expect([await daemon.take(), await merge.land(), await merge.land()]).toEqual([null, true, true]);
    expect((await world.actions(taskUuid)).filter((action) => action === "merged")).toHaveLength(1);
    expect((await world.lead.api.getTaskHistory({ taskUuid })).rounds).toMatchObject([
      { outcome: "verified", endedBy: { name: "Lead" } },
    ]);
  });

  test("that conflicts fails no round, and goes to a person the fifth time", async ({ world }) => {
    const { daemon, taskUuid, read, through } = await scene(world);
    for (let round = 0; round < 5; round++) {
      await through("build", "check", "review");
      await daemon.run("merge", (job) => job.sendBack(taskUuid, "It conflicts."));
    }
    expect([await daemon.take(), await read()]).toMatchObject([null, { needsHuman: "merge_returns_exhausted" }]);
    expect((await world.lead.api.getTaskHistory({ taskUuid })).rounds.some(({ failed }) => failed)).toBe(false);
    await world.lead.api.resumeTask({ taskUuid });
    expect((await daemon.take()).kind).toBe("build");
  });
});
