import { expect } from "vitest";
import { question, taskInput, test } from "../../../test/support/world.ts";

const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);

test("an idea reads back whole, with its family", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const root = await world.idea({ title: "Root" });
  const made = await pm.call("chorus_pm_create_idea", {
    projectUuid,
    title: "Middle",
    content: "Text",
    parentUuid: root,
  });
  const child = await world.idea({ title: "Child", parentUuid: made.uuid });
  const grandchild = await world.idea({ parentUuid: child });

  expect(made).toEqual({ uuid: made.uuid, key: "PROJ-2", title: "Middle", parentUuid: root });
  const idea = await pm.call("chorus_get_idea", { ideaUuid: made.uuid });
  expect(idea).toMatchObject({
    ...made,
    content: "Text",
    status: "open",
    isContainer: false,
    assignee: null,
    project: { uuid: projectUuid, name: "Project" },
    parent: { uuid: root, title: "Root", status: "open" },
    children: [{ uuid: child, title: "Child", status: "open", derivedStatus: "todo" }],
    reports: [],
    references: [],
    createdBy: { type: "agent", uuid: pm.uuid, name: pm.name },
    createdAt: time,
    updatedAt: time,
  });
  expect(idea).not.toHaveProperty("elaborationStatus");
  expect(idea.descendantUuids.sort()).toEqual([child, grandchild].sort());
  expect((await pm.call("chorus_get_ideas", { projectUuid })).ideas[2]).toMatchObject({
    ...made,
    projectUuid,
    status: "open",
    derivedStatus: "todo",
    childCount: 1,
    reportCount: 0,
    createdAt: time,
    updatedAt: time,
  });
});

test("a parent is in the same project, and is neither the idea nor its descendant", async ({ world }) => {
  const admin = await world.agent("admin");
  const { uuid: elsewhere } = await admin.api.createProject({ name: "Elsewhere" });
  const [ideaUuid, parent, stranger] = [
    await world.idea(),
    await world.idea(),
    await world.idea({ projectUuid: elsewhere }),
  ];
  const child = await world.idea({ parentUuid: ideaUuid });
  const edit = (fields: object) => admin.call("chorus_edit_idea", { ideaUuid, ...fields });

  await expect(edit({})).rejects.toThrow("at least one");
  await expect(world.idea({ parentUuid: stranger })).rejects.toThrow("another project");
  await expect(edit({ parentUuid: stranger })).rejects.toThrow("another project");
  for (const parentUuid of [ideaUuid, child, await world.idea({ parentUuid: child })])
    await expect(edit({ parentUuid, title: "Lost" })).rejects.toThrow("cycle");

  expect(await edit({ parentUuid: parent })).toEqual({
    uuid: ideaUuid,
    key: "PROJ-1",
    title: "Idea",
    parentUuid: parent,
  });
  expect(await edit({ title: "New" })).toMatchObject({ title: "New", parentUuid: parent });
  for (const parentUuid of [null, "null"]) expect(await edit({ parentUuid })).toMatchObject({ parentUuid: null });
  expect(await world.actions(ideaUuid)).toEqual(["created", "reparented", "edited", "reparented"]);

  expect(await admin.text("chorus_admin_delete_idea", { ideaUuid })).toContain(`${ideaUuid} deleted`);
  await expect(admin.call("chorus_get_idea", { ideaUuid })).rejects.toThrow("Idea not found");
  expect(await admin.call("chorus_get_idea", { ideaUuid: child })).toMatchObject({ parentUuid: null, parent: null });
});

test("an idea is claimed by one agent, and a release restarts only an unfinished elaboration", async ({ world }) => {
  const [pm, rival] = [await world.agent("pm"), await world.agent("pm")];
  const args = { ideaUuid: await world.idea() };
  const available = async () => (await pm.call("chorus_get_available_ideas", { projectUuid: world.projectUuid })).total;

  expect(await available()).toBe(1);
  await expect(world.lead.api.releaseIdea(args)).rejects.toThrow("it is open");
  expect(await pm.call("chorus_claim_idea", args)).toEqual({ uuid: args.ideaUuid, status: "elaborating" });
  await pm.call("chorus_claim_idea", args);
  expect(await available()).toBe(0);
  await expect(rival.call("chorus_claim_idea", args)).rejects.toThrow(`held by ${pm.name}`);
  await expect(rival.call("chorus_release_idea", args)).rejects.toThrow("Only the assignee");

  await pm.api.startElaboration({ ...args, depth: "standard", questions: [question("q")] });
  expect(await pm.call("chorus_release_idea", args)).toMatchObject({ status: "open" });
  expect(await pm.api.getElaboration(args)).toMatchObject({ depth: null, status: null, rounds: [{ roundNumber: 1 }] });

  await rival.api.claimIdea(args);
  await rival.api.skipElaboration({ ...args, reason: "Clear" });
  await rival.call("chorus_release_idea", args);
  expect(await pm.api.getIdea(args)).toMatchObject({
    status: "elaborated",
    elaborationStatus: "resolved",
    assignee: null,
  });
  expect(await pm.call("chorus_claim_idea", args)).toMatchObject({ status: "elaborated" });
  expect((await world.actions(args.ideaUuid)).join(" ")).toBe(
    "created assigned elaboration_started released assigned elaboration_skipped released assigned",
  );
});

test("assigning replaces the holder at any stage, and a person's idea is their agents' too", async ({ world }) => {
  const colleague = await world.person();
  const [admin, pm, theirs, developer] = [
    await world.agent("admin"),
    await world.agent("pm"),
    await world.agent("pm", { owner: colleague }),
    await world.agent(),
  ];
  const ideaUuid = await world.idea();
  const assign = (assigneeType: string, { uuid }) =>
    admin.call("chorus_pm_assign_idea", { ideaUuid, assigneeType, assigneeUuid: uuid });
  const skip = { ideaUuid, reason: "Clear" };

  await expect(assign("agent", developer)).rejects.toThrow("lacks idea:write");
  await expect(assign("user", pm)).rejects.toThrow("User not found");
  expect(await assign("user", colleague)).toMatchObject({ status: "elaborating" });
  await expect(pm.call("chorus_pm_skip_elaboration", skip)).rejects.toThrow("Only the assignee");
  await theirs.call("chorus_pm_skip_elaboration", skip);

  const assignee = { type: "agent", uuid: pm.uuid };
  expect(await assign("agent", pm)).toEqual({ uuid: ideaUuid, status: "elaborated", assignee });
  await assign("agent", pm);
  expect((await pm.api.getIdea({ ideaUuid })).assignee).toEqual({
    ...assignee,
    name: pm.name,
    assignedAt: time,
    assignedBy: { type: "agent", uuid: admin.uuid, name: admin.name },
  });
  expect(await world.actions(ideaUuid)).toEqual(["created", "assigned", "elaboration_skipped", "assigned"]);
});

test("an idea's derived status follows its work from open to done", async ({ world }) => {
  const pm = await world.agent("pm");
  const { lead, projectUuid } = world;
  const ideaUuid = await world.idea();
  const { proposalUuid } = await world.draftProposal(pm);
  const { documentDrafts } = await pm.api.getProposal({ proposalUuid, section: "documents" });
  const made = {};
  async function propose() {
    const plan = { title: "Plan", inputType: "idea", inputUuids: [ideaUuid], documentDrafts };
    made.proposalUuid = (
      await pm.api.createProposal({ projectUuid, ...plan, taskDrafts: [taskInput("A"), taskInput("B")] })
    ).uuid;
  }
  const approve = async () =>
    ([made.a, made.b] = (await lead.api.approveProposal(made)).materializedTasks.map((task) => task.taskUuid));
  const steps = [
    ["todo", "open", async () => {}],
    ["in_progress", "researching", () => pm.api.claimIdea({ ideaUuid })],
    [
      "human_conduct_required",
      "answer_questions",
      () => pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] }),
    ],
    [
      "in_progress",
      "researching",
      () => lead.api.answerElaboration({ ideaUuid, answers: [{ questionId: "q", customText: "Yes" }] }),
    ],
    ["in_progress", "planning", () => lead.api.resolveElaboration({ ideaUuid })],
    ["in_progress", "planning", propose],
    ["human_conduct_required", "review_proposal", () => pm.api.submitProposal(made)],
    ["in_progress", "building", approve],
    ["human_conduct_required", "verify_work", () => world.submit(pm, made.a)],
    ["in_progress", "building", () => world.verify(made.a)],
    ["done", "done", () => lead.api.closeTask({ taskUuid: made.b })],
    ["done", "done", propose],
    ["human_conduct_required", "review_proposal", () => pm.api.submitProposal(made)],
    ["in_progress", "building", approve],
    ["done", "done", () => lead.api.revokeProposal(made)],
  ];
  for (const [derivedStatus, badgeHint, step] of steps) {
    await step();
    const { ideas } = await pm.call("chorus_get_ideas", { projectUuid });
    expect(ideas.at(-1), String(step)).toMatchObject({ uuid: ideaUuid, derivedStatus, badgeHint });
  }
});

test("a container takes its status from its children, and no other parent does", async ({ world }) => {
  const pm = await world.agent("pm");
  const top = await world.idea({ isContainer: true });
  const middle = await world.idea({ isContainer: true, parentUuid: top });
  const status = async () => {
    const { rows } = await pm.api.getIdeaTracker({ projectUuid: world.projectUuid });
    const listed = rows.find(({ uuid }) => uuid === top).derivedStatus;
    expect((await pm.api.getIdea({ ideaUuid: top })).derivedStatus).toBe(listed);
    return listed;
  };
  const { ideaUuid, taskUuids } = await world.approvedProposal(pm);

  expect(await status()).toBe("todo");
  await pm.api.editIdea({ ideaUuid, parentUuid: middle });
  expect(await status()).toBe("in_progress");
  await world.lead.api.closeTask({ taskUuid: taskUuids[0] });
  expect(await status()).toBe("closed");
  const built = await world.approvedProposal(pm);
  await pm.api.editIdea({ ideaUuid: built.ideaUuid, parentUuid: middle });
  await world.submit(pm, built.taskUuids[0]);
  await world.verify(built.taskUuids[0]);
  expect(await status()).toBe("done");
  await world.idea({ parentUuid: middle });
  expect(await status()).toBe("in_progress");
  await pm.api.editIdea({ ideaUuid: top, isContainer: false });
  expect(await status()).toBe("todo");
});

test("an idea moves with all that hangs on it, unless a dependency would cross projects", async ({ world }) => {
  const pm = await world.agent("pm");
  const { lead, projectUuid } = world;
  const { uuid: targetProjectUuid } = await lead.api.createProject({ name: "Target" });
  const ideaUuid = await world.idea({ parentUuid: await world.idea() });
  const child = await world.approvedProposal(pm, {
    taskDrafts: [taskInput("Moved", { uuid: "a" }), taskInput("Also moved", { dependsOnDraftUuids: ["a"] })],
  });
  await pm.api.editIdea({ ideaUuid: child.ideaUuid, parentUuid: ideaUuid });
  const [moved, left] = [child.taskUuids[0], await world.task({ title: "Left" })];
  const move = () => pm.call("chorus_move_idea", { ideaUuid, targetProjectUuid });

  for (const [taskUuid, dependsOnUuid, words] of [
    [moved, left, '"Moved" depends on "Left"'],
    [left, moved, '"Left" depends on "Moved"'],
  ]) {
    await lead.api.addDependency({ taskUuid, dependsOnUuid });
    expect((await lead.api.previewIdeaMove({ ideaUuid })).crossingEdges).toMatchObject([{ taskUuid, dependsOnUuid }]);
    await expect(move()).rejects.toThrow(words);
    await lead.api.removeDependency({ taskUuid, dependsOnUuid });
  }
  const counts = { ideas: 2, proposals: 1, documents: 1, tasks: 2 };
  expect(await lead.api.previewIdeaMove({ ideaUuid })).toMatchObject({ ...counts, crossingEdges: [] });
  const logged = async () => (await lead.api.listActivity({ projectUuid })).total;
  const before = await logged();

  expect(await move()).toEqual({
    uuid: ideaUuid,
    key: "TARGET-1",
    project: { uuid: targetProjectUuid, name: "Target" },
    moved: { ...counts, activities: before - (await logged()) },
  });
  expect(await lead.api.getProjectStats({ projectUuid: targetProjectUuid })).toMatchObject(counts);
  expect(await lead.api.getProjectStats({ projectUuid })).toMatchObject({
    ideas: 1,
    proposals: 0,
    documents: 0,
    tasks: 1,
  });
  expect(await pm.api.getIdea({ ideaUuid })).toMatchObject({ parentUuid: null, descendantUuids: [child.ideaUuid] });
  expect(await world.actions(child.proposalUuid, targetProjectUuid)).toEqual(["created", "submitted", "approved"]);
  await expect(move()).rejects.toThrow("already in that project");
});

test("the preview of a move names what it cuts, takes from other ideas, and leaves elsewhere", async ({ world }) => {
  const pm = await world.agent("pm");
  const { api } = world.lead;
  const [target, third] = [await api.createProject({ name: "Target" }), await api.createProject({ name: "Third" })];
  await api.updateProject({ projectUuid: target.uuid, policy: { verifier: "human" } });
  const parentUuid = await world.idea({ title: "Parent" });
  const ideaUuid = await world.elaboratedIdea(pm, { parentUuid });
  const child = await world.elaboratedIdea(pm, { title: "Child", parentUuid: ideaUuid });
  const [stays, gone] = [await world.elaboratedIdea(pm, { title: "Stays" }), await world.elaboratedIdea(pm)];
  const shared = await world.approvedProposal(pm, { title: "Shared", inputUuids: [child, stays] });
  await world.approvedProposal(pm, { inputUuids: [ideaUuid, child] });
  const away = await world.approvedProposal(pm, { title: "Away", inputUuids: [ideaUuid, gone] });
  await api.moveIdea({ ideaUuid: gone, targetProjectUuid: third.uuid });
  await pm.api.claimTask({ taskUuid: shared.taskUuids[0] });

  const counts = { ideas: 2, proposals: 2, documents: 2, tasks: 2 };
  expect(await api.previewIdeaMove({ ideaUuid, targetProjectUuid: target.uuid })).toEqual({
    ...counts,
    leavesParent: { uuid: parentUuid, title: "Parent" },
    children: [{ uuid: child, title: "Child" }],
    sharedProposals: [{ uuid: shared.proposalUuid, title: "Shared", stayingIdeas: [{ uuid: stays, title: "Stays" }] }],
    proposalsElsewhere: [{ uuid: away.proposalUuid, title: "Away", project: { uuid: third.uuid, name: "Third" } }],
    crossingEdges: [],
    tasksUnderWay: 1,
    inTarget: { branches: [], changesRepository: false, hasRepository: false, changedPolicy: ["verifier"] },
  });
  const reader = await world.agent(["idea:read"]);
  expect(await reader.api.previewIdeaMove({ ideaUuid })).toMatchObject({ sharedProposals: [], proposalsElsewhere: [] });
  expect((await api.moveIdea({ ideaUuid, targetProjectUuid: target.uuid })).moved).toMatchObject(counts);
  await pm.api.reportWork({ taskUuid: shared.taskUuids[0], attempt: 1, report: "Still mine." });
});

test("the possible parents are found by their words, and none of them would form a cycle", async ({ world }) => {
  const { lead, projectUuid } = world;
  await world.idea({ title: "Billing, 100% of it", isContainer: true });
  const childUuid = await world.idea({ title: "Billing by card" });
  await world.idea({ title: "Billing by debit card", parentUuid: await world.idea({ parentUuid: childUuid }) });
  await world.idea({ title: "Card readers" });
  await world.idea({ title: "Billing", projectUuid: (await lead.api.createProject({ name: "Other" })).uuid });
  const titles = async (input: object) =>
    (await lead.api.listPossibleParents({ projectUuid, ...input })).rows.map(({ title }) => title);

  expect(await titles({ childUuid })).toEqual(["Billing, 100% of it", "Card readers"]);
  expect(await titles({ words: " CARD  billing" })).toEqual(["Billing by debit card", "Billing by card"]);
  expect(await titles({ words: "%" })).toEqual(["Billing, 100% of it"]);
});

test("Start Development and Yolo need an agent with something left to do, and change no status", async ({ world }) => {
  const pm = await world.agent("pm");
  const { startDevelopment, requestYolo, closeTask, claimIdea } = world.lead.api;
  const [mine, planned] = [{ ideaUuid: await world.idea() }, { ideaUuid: await world.elaboratedIdea(pm) }];
  const { ideaUuid, taskUuids } = await world.approvedProposal(pm);
  await claimIdea(mine);

  await expect(startDevelopment(planned)).rejects.toThrow(/^no_approved_proposal/);
  expect((await world.lead.api.getIdea(planned)).refusals).toEqual({
    startDevelopment: { id: "no_approved_proposal" },
  });
  await requestYolo(planned);
  await startDevelopment({ ideaUuid });
  expect((await world.actions(ideaUuid)).at(-1)).toBe("start_development");
  expect(await pm.api.getTask({ taskUuid: taskUuids[0] })).toMatchObject({ status: "open" });
  await closeTask({ taskUuid: taskUuids[0] });
  for (const press of [startDevelopment, requestYolo]) {
    await expect(press(mine)).rejects.toThrow("not an agent");
    await expect(press({ ideaUuid })).rejects.toThrow(/^no_unfinished_tasks/);
  }
});

test("the available ideas are the newest 50 open ones, and all are counted", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  await Promise.all(Array.from({ length: 51 }, () => world.idea()));
  const held = await world.elaboratedIdea(pm);

  expect(await pm.call("chorus_get_available_ideas", { projectUuid })).toMatchObject({
    returned: 50,
    page: 1,
    pageSize: 50,
    total: 51,
  });
  expect((await pm.call("chorus_get_ideas", { projectUuid, status: "elaborated" })).ideas).toMatchObject([
    { uuid: held },
  ]);
});
