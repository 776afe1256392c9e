import { expect } from "vitest";
import { LONG_ENOUGH, question, taskInput, test } from "../support/world.ts";

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** The results of the calls that won. Every other one must be a refusal that matches `lost`, and never a fault. */
async function winners<T>(calls: Promise<T>[], lost: RegExp): Promise<T[]> {
  const outcomes = await Promise.allSettled(calls);
  for (const outcome of outcomes) if (outcome.status === "rejected") expect(outcome.reason.message).toMatch(lost);
  return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
}

test("of 50 agents that claim one task or one idea, one wins", async ({ world }) => {
  const agents = await Promise.all(times(50, () => world.agent("pm")));
  const [taskUuid, ideaUuid] = [await world.task(), await world.idea()];

  for (const [tool, args, read] of [
    ["chorus_claim_task", { taskUuid }, world.lead.api.getTask],
    ["chorus_claim_idea", { ideaUuid }, world.lead.api.getIdea],
  ] as const) {
    const won = await winners(
      agents.map((agent) => agent.call(tool, args).then(() => agent.uuid)),
      /^already_claimed/,
    );
    const { uuid, assignee } = await read(args);
    expect(won).toEqual([assignee.uuid]);
    expect(await world.actions(uuid)).toEqual(["created", "assigned"]);
  }
});

test("80 parallel comments all survive, each with its activity, notification and event", async ({ world }) => {
  const agents = await Promise.all(times(4, () => world.agent()));
  const target = { targetType: "task", targetUuid: await world.task() };
  await world.lead.api.setNotificationPreferences({ agentComments: true });
  const texts = times(80, (index) => `Comment ${index}`);

  await Promise.all(
    texts.map((content, index) => agents[index % 4].call("chorus_add_comment", { ...target, content })),
  );

  const { comments } = await agents[0].call(
    "chorus_get_comments",
    { ...target, pageSize: 100 },
    { "x-chorus-reply-bytes": "all" },
  );
  expect(comments.map(({ content }) => content).sort()).toEqual(texts.sort());
  expect(await world.activity(target.targetUuid)).toHaveLength(81);
  expect(await world.lead.api.getUnreadCount()).toEqual({ count: 80 });
  const events = await world.db.selectFrom("events").select("position").orderBy("position").execute();
  expect(events.length).toBeGreaterThan(160);
  expect(events.map(({ position }) => position)).toEqual(times(events.length, (index) => index + 1));
});

test("40 parallel draft edits all survive", async ({ world }) => {
  const pm = await world.agent("pm");
  const taskDrafts = times(15, (index) => taskInput(`Old ${index}`, { uuid: `t${index}` }));
  const { proposalUuid } = await world.draftProposal(pm, { taskDrafts, documentDrafts: [] });
  const edit = (tool: string, args: object) => pm.call(`chorus_pm_${tool}_draft`, { proposalUuid, ...args });

  await Promise.all([
    ...times(10, (index) => edit("add_task", taskInput(`New ${index}`))),
    ...times(5, (index) => edit("add_document", { type: "prd", title: `Document ${index}`, content: LONG_ENOUGH })),
    ...times(10, (index) => edit("update_task", { draftUuid: `t${index}`, title: `Renamed ${index}` })),
    ...times(10, (index) => edit("update_task", { draftUuid: `t${index}`, storyPoints: index })),
    ...times(5, (index) => edit("remove_task", { draftUuid: `t${10 + index}` })),
  ]);

  const drafts = await pm.call("chorus_get_proposal", { proposalUuid, section: "full" });
  expect(drafts.documentDrafts).toHaveLength(5);
  expect(drafts.taskDrafts.slice(0, 10)).toMatchObject(
    times(10, (index) => ({ title: `Renamed ${index}`, storyPoints: index })),
  );
  expect(
    drafts.taskDrafts
      .slice(10)
      .map(({ title }) => title)
      .sort(),
  ).toEqual(times(10, (index) => `New ${index}`));
});

test.for([2, 4])("racing edits never close a ring of %i tasks, or of as many parents", async (size, { world }) => {
  const pm = await world.agent("pm");
  for (let round = 0; round < 5; round++) {
    const tasks = await Promise.all(times(size, () => world.task()));
    const ideas = await Promise.all(times(size, () => world.idea()));
    const next = (ring: string[], index: number) => ring[(index + 1) % size];

    const edits = await Promise.all(
      tasks.map((taskUuid, index) => pm.call("chorus_update_task", { taskUuid, addDependsOn: [next(tasks, index)] })),
    );
    const stored = await Promise.all(tasks.map((taskUuid) => pm.call("chorus_get_task", { taskUuid })));
    expect(edits.flatMap(({ warnings = [] }) => warnings)).toEqual([expect.stringContaining("cycle")]);
    expect(stored.flatMap(({ dependsOn }) => dependsOn)).toHaveLength(size - 1);

    const adoptions = ideas.map((ideaUuid, index) =>
      pm.call("chorus_edit_idea", { ideaUuid, parentUuid: next(ideas, index) }),
    );
    expect(await winners(adoptions, /cycle/)).toHaveLength(size - 1);
  }
});

test("racing approvals create the tasks and documents once", async ({ world }) => {
  const [pm, admin] = [await world.agent("pm"), await world.agent("admin")];
  const { proposalUuid } = await world.pendingProposal(pm, { taskDrafts: [taskInput("One"), taskInput("Two")] });

  const approvals = times(3, () => [
    admin.call("chorus_admin_approve_proposal", { proposalUuid }),
    world.lead.api.approveProposal({ proposalUuid }),
  ]);

  expect(await winners(approvals.flat(), /it is approved/)).toHaveLength(1);
  expect(await world.lead.api.getProjectStats({ projectUuid: world.projectUuid })).toMatchObject({
    tasks: 2,
    documents: 1,
  });
});

test("of racing decisions on a proposal, one wins and only its effects remain", async ({ world }) => {
  const pm = await world.agent("pm");
  const decisions = ["approveProposal", "rejectProposal", "closeProposal"];
  for (const first of decisions) {
    const { proposalUuid } = await world.pendingProposal(pm);
    const order = [first, ...decisions.filter((name) => name !== first)];

    const won = await winners(
      order.map((name) => world.lead.api[name]({ proposalUuid, reviewNote: "Note" })),
      /not pending/,
    );

    const { status } = await pm.api.getProposal({ proposalUuid });
    expect(won).toMatchObject([{ status }]);
    const tasks = await pm.api.listTasks({ projectUuid: world.projectUuid, proposalUuids: [proposalUuid] });
    expect(tasks.total).toBe(status === "approved" ? 1 : 0);
  }
});

test("a draft that races the submission is validated with it or refused", async ({ world }) => {
  const pm = await world.agent("pm");
  for (let round = 0; round < 5; round++) {
    const { proposalUuid } = await world.draftProposal(pm);
    const calls = [
      () => pm.api.submitProposal({ proposalUuid }),
      () => pm.api.addDocumentDraft({ proposalUuid, type: "prd", title: "Stub", content: "Too short" }),
    ];
    const started = (round % 2 ? calls : calls.toReversed()).map((start) => start());
    expect(await winners(started, /it is pending|cannot be submitted/)).toHaveLength(1);
  }
});

test("parallel saves each get a version, and of those that expect one version, one wins", async ({ world }) => {
  const pm = await world.agent("pm");
  const { uuid: documentUuid } = await pm.api.createDocument({
    projectUuid: world.projectUuid,
    type: "adr",
    title: "ADR",
  });
  const save = (content: string, expectedVersion?: number) =>
    pm.call("chorus_pm_update_document", { documentUuid, content, expectedVersion });

  expect(
    await winners(
      times(5, () => save("Careful", 1)),
      /version 2/,
    ),
  ).toMatchObject([{ version: 2 }]);
  const saves = await Promise.all(times(10, (index) => save(`Text ${index}`)));
  for (const [index, { version }] of saves.entries()) {
    expect(await pm.call("chorus_get_document", { documentUuid, version })).toMatchObject({ content: `Text ${index}` });
  }
});

test("parallel answers all survive, and parallel rounds stop at ten", async ({ world }) => {
  const pm = await world.agent("pm");
  const ideaUuid = await world.idea();
  await pm.api.claimIdea({ ideaUuid });
  const ask = (questions: object[]) =>
    pm.call("chorus_pm_start_elaboration", { ideaUuid, depth: "standard", questions });
  await ask(times(15, (index) => question(`q${index}`)));

  await Promise.all(
    times(15, (index) =>
      world.lead.api.answerElaboration({ ideaUuid, answers: [{ questionId: `q${index}`, selectedOptionId: "a" }] }),
    ),
  );
  expect(await pm.api.getElaboration({ ideaUuid })).toMatchObject({
    status: "validating",
    summary: { answeredQuestions: 15 },
  });

  const rounds = await winners(
    times(12, () => ask([question("q")])),
    /limit of 10 rounds/,
  );
  expect(rounds.map(({ roundNumber }) => roundNumber).sort((a, b) => a - b)).toEqual(times(9, (index) => index + 2));
});

test("what happens once happens once: a report, a first check-in", async ({ world }) => {
  const pm = await world.agent("pm");
  const { proposalUuid } = await world.approvedProposal(pm);

  const reports = times(5, () => pm.call("chorus_create_report", { proposalUuid, title: "Report", content: "Done" }));
  expect(await winners(reports, /already has a report/)).toHaveLength(1);

  await Promise.all(times(5, () => pm.call("chorus_checkin")));
  const { notifications } = await world.lead.api.listNotifications();
  expect(notifications.filter(({ action }) => action === "agent_checkin")).toHaveLength(1);
});

test("workers that share a key and pull at once are each handed different notifications", async ({ world }) => {
  const pm = await world.agent("pm");
  const { uuid: targetUuid } = await pm.api.createIdea({ projectUuid: world.projectUuid, title: "Idea" });
  for (let index = 0; index < 10; index++)
    await world.lead.api.addComment({ targetType: "idea", targetUuid, content: "Hi" });

  const pulls = await Promise.all(times(5, () => pm.call("chorus_get_notifications", { limit: 2 })));

  expect(new Set(pulls.flatMap(({ notifications }) => notifications.map(({ uuid }) => uuid))).size).toBe(10);
});

test("a comment that races a revocation is kept with its document, or refused", async ({ world }) => {
  const pm = await world.agent("pm");
  const documentDrafts = times(8, (index) => ({ type: "prd", title: `Document ${index}`, content: LONG_ENOUGH }));
  const { proposalUuid, documentUuids } = await world.approvedProposal(pm, { documentDrafts });
  const comment = (targetUuid: string) =>
    pm.api.addComment({ targetType: "document", targetUuid, content: "Keep this" });

  const early = documentUuids.slice(0, 4).map(comment);
  const revocation = pm.api.revokeProposal({ proposalUuid });
  const posted = await winners([...early, ...documentUuids.slice(4).map(comment)], /Document not found/);

  expect((await revocation).keptDocuments.map(({ uuid }) => uuid)).toEqual(posted.map(({ targetUuid }) => targetUuid));
});

test("what is approved while an idea moves ends up in its new project", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid, lead } = world;
  const { uuid: targetProjectUuid } = await lead.api.createProject({ name: "Target" });
  for (let round = 0; round < 4; round++) {
    const { proposalUuid, ideaUuid } = await world.pendingProposal(pm);
    await Promise.all([lead.api.moveIdea({ ideaUuid, targetProjectUuid }), lead.api.approveProposal({ proposalUuid })]);
  }
  expect(await lead.api.getProjectStats({ projectUuid: targetProjectUuid })).toMatchObject({ tasks: 4, documents: 4 });
  expect((await lead.api.listActivity({ projectUuid })).rows).toEqual([]);
});

test("writes that race the deletion of their project land before it or find it gone", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const { ideaUuid, proposalUuid } = await world.pendingProposal(pm);
  const writes = () => [
    pm.api.createIdea({ projectUuid, title: "Idea" }),
    pm.api.editIdea({ ideaUuid, title: "Renamed" }),
    pm.api.createDocument({ projectUuid, type: "adr", title: "ADR" }),
    pm.api.addComment({ targetType: "proposal", targetUuid: proposalUuid, content: "Hi" }),
  ];

  await winners([...writes(), world.lead.api.deleteProject({ projectUuid }), ...writes()], /not found/);

  expect((await pm.api.listProjects()).total).toBe(0);
});
