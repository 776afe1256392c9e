import { expect } from "vitest";
import { LONG_ENOUGH, taskInput, test } from "../../../test/support/world.ts";

const documentDraft = (title: string, fields: object = {}) => ({
  type: "tech_design",
  title,
  content: LONG_ENOUGH,
  ...fields,
});

test("a proposal's inputs are its project's, and its ideas are the author's and no containers", async ({ world }) => {
  const [pm, rival] = [await world.agent("pm"), await world.agent("pm")];
  const { projectUuid } = world;
  const { uuid: elsewhere } = await pm.api.createProject({ name: "Elsewhere" });
  const mine = await world.elaboratedIdea(pm);
  const create = (inputUuids: string[], fields: object = {}) =>
    pm.call("chorus_pm_create_proposal", { projectUuid, title: "Plan", inputType: "idea", inputUuids, ...fields });
  const refusals = [
    [await world.idea(), "Claim it first"],
    [await world.elaboratedIdea(rival), "Only the assignee"],
    [await world.elaboratedIdea(pm, { isContainer: true }), "container"],
    [await world.elaboratedIdea(pm, { projectUuid: elsewhere }), "another project"],
  ];
  for (const [ideaUuid, words] of refusals) await expect(create([mine, ideaUuid])).rejects.toThrow(words);
  await expect(
    create([mine], { taskDrafts: ["A", "B"].map((title) => taskInput(title, { uuid: "same" })) }),
  ).rejects.toThrow("Two drafts");

  expect(await create([mine])).toEqual({ uuid: expect.any(String), title: "Plan", status: "draft" });
  expect((await create([mine])).warnings).toEqual([expect.stringContaining("already feeds")]);
  await world.lead.api.createProposal({
    projectUuid,
    title: "Plan",
    inputType: "idea",
    inputUuids: [mine, await world.idea()],
  });
  const document = await rival.api.createDocument({ projectUuid, type: "prd", title: "PRD" });
  await world.pendingProposal(pm, { inputType: "document", inputUuids: [document.uuid] });
});

test("drafts are added, changed and removed, and each section shows its part", async ({ world }) => {
  const pm = await world.agent("pm");
  const { proposalUuid, ideaUuid } = await world.draftProposal(pm, { documentDrafts: [], taskDrafts: [] });
  const read = (section?: string) => pm.call("chorus_get_proposal", { proposalUuid, section });
  async function edit(verb: string, kind: string, args: object) {
    const result = await pm.call(`chorus_pm_${verb}_${kind}_draft`, { proposalUuid, ...args });
    expect(result).toEqual({ proposalUuid, draftUuid: expect.any(String) });
    return result.draftUuid;
  }
  expect(await read("full")).toMatchObject({
    inputType: "idea",
    inputUuids: [ideaUuid],
    description: null,
    project: { uuid: world.projectUuid },
    createdBy: { uuid: pm.uuid },
    review: null,
    commentCount: 0,
    references: [],
    documentDrafts: [],
    taskDrafts: [],
  });

  const design = await edit("add", "document", documentDraft("Design", { content: "😀😀" }));
  const first = await edit("add", "task", taskInput("First", { priority: "low", storyPoints: 0.5, kind: "docs" }));
  const doomed = await edit("add", "task", taskInput("Doomed"));
  const last = await edit("add", "task", taskInput("Last", { dependsOnDraftUuids: [first.toUpperCase(), doomed] }));
  await edit("update", "document", { draftUuid: design, type: "prd" });
  await edit("update", "task", {
    draftUuid: first,
    acceptanceCriteriaItems: [{ description: " " }, { description: "New" }],
  });
  await edit("remove", "task", { draftUuid: doomed });
  for (const kind of ["task", "document"]) {
    await edit("remove", kind, { draftUuid: "unknown" });
    await expect(edit("update", kind, { draftUuid: "unknown", title: "New" })).rejects.toThrow("Draft not found");
  }
  for (const acceptanceCriteriaItems of [[], [{ description: " " }], [{ description: "Nice", required: false }]]) {
    await expect(edit("add", "task", { title: "Vague", acceptanceCriteriaItems })).rejects.toThrow(
      "acceptanceCriteriaItems",
    );
    await expect(edit("update", "task", { draftUuid: first, acceptanceCriteriaItems })).rejects.toThrow(
      "acceptanceCriteriaItems",
    );
  }

  const [basic, documents, tasks] = [await read(), await read("documents"), await read("tasks")];
  const firstFields = { uuid: first, title: "First", priority: "low", storyPoints: 0.5, kind: "docs" };
  expect(basic).toMatchObject({ section: "basic", documentDraftCount: 1, taskDraftCount: 2 });
  expect(basic.documentDraftIndex).toEqual([{ uuid: design, type: "prd", title: "Design", contentLength: 2 }]);
  expect(basic.taskDraftIndex).toEqual([
    { ...firstFields, acceptanceCriteriaCount: 1 },
    { uuid: last, title: "Last", acceptanceCriteriaCount: 1, dependsOnDraftUuids: [first] },
  ]);
  expect(documents.documentDrafts).toEqual([{ uuid: design, type: "prd", title: "Design", content: "😀😀" }]);
  expect(tasks.taskDrafts[0]).toEqual({
    ...firstFields,
    acceptanceCriteriaItems: [{ description: "New", required: true }],
  });
  expect([basic.taskDrafts, basic.documentDrafts, documents.taskDrafts, tasks.documentDrafts]).toEqual(
    Array(4).fill(undefined),
  );
});

test("each validation rule fires on its fault alone, and only errors block submission", async ({ world }) => {
  const pm = await world.agent("pm");
  const unresolved = await world.idea({ title: "Unclear" });
  await pm.api.claimIdea({ ideaUuid: unresolved });
  const task = (title: string, needs = "", fields: object = {}) =>
    taskInput(title, {
      uuid: title,
      description: "Text",
      priority: "low",
      storyPoints: 0,
      kind: "implementation",
      dependsOnDraftUuids: [...needs],
      ...fields,
    });
  const withTask = (fields: object) => ({ taskDrafts: [task("A", "", fields)] });
  const flawless = {
    projectUuid: world.projectUuid,
    title: "Plan",
    description: "Text",
    inputType: "idea",
    inputUuids: [await world.elaboratedIdea(pm)],
    documentDrafts: [documentDraft("Design", { content: "x".repeat(100) })],
    taskDrafts: [task("A"), task("B", "A"), task("C", "A"), task("D", "BC")],
  };
  const cases = [
    [{}, []],
    [{ documentDrafts: [] }, ["error E1", "warning W1"]],
    [
      { documentDrafts: ["X", "Y"].map((title) => documentDraft(title, { content: "😀".repeat(99) })) },
      ["error E2 X", "error E2 Y"],
    ],
    [{ taskDrafts: [] }, ["error E3"]],
    [{ inputUuids: [] }, ["error E4"]],
    [{ inputUuids: [unresolved] }, ["error E5 Unclear"]],
    [withTask({ acceptanceCriteriaItems: undefined }), ["error E-AC A"]],
    [{ taskDrafts: [task("A", "A")] }, ["error E-DEP-SELF A"]],
    [{ taskDrafts: [task("A", "YZ")] }, ["error E-DEP-UNKNOWN A"]],
    [
      { taskDrafts: [task("A", "B"), task("B", "AC"), task("C", "D"), task("D", "E"), task("E", "C")] },
      ["error E-DEP-CYCLE A -> B -> A", "error E-DEP-CYCLE C -> D -> E -> C"],
    ],
    [{ documentDrafts: [documentDraft("PRD", { type: "prd" })] }, ["warning W1"]],
    [withTask({ description: " " }), ["warning W2 A"]],
    [{ taskDrafts: [task("A"), task("B")] }, ["warning W4"]],
    [{ description: " " }, ["warning W5"]],
    [withTask({ kind: "docs" }), ["warning W-IMPL"]],
    [withTask({ priority: null, storyPoints: null, kind: null }), ["info I1 A", "info I2 A", "info I-KIND"]],
  ];
  for (const [fault, expected] of cases) {
    const { uuid: proposalUuid } = await pm.api.createProposal({ ...flawless, ...fault });
    const { valid, issues } = await pm.call("chorus_pm_validate_proposal", { proposalUuid });
    expect(
      issues.map(({ level, id, field, params }) => `${level} ${id} ${field ?? params?.cycle ?? ""}`.trim()),
    ).toEqual(expected);
    expect(valid).toBe(!expected.some((issue) => issue.startsWith("error")));

    const submission = pm.call("chorus_pm_submit_proposal", { proposalUuid });
    if (valid) expect(await submission).toEqual({ uuid: proposalUuid, status: "pending" });
    else
      await expect(submission).rejects.toThrow(issues.map(({ level, message }) => `\n[${level}] ${message}`).join(""));
  }
});

test("a move that the proposal's status does not list is refused", async ({ world }) => {
  const admin = await world.agent("admin");
  const closed = await world.pendingProposal(admin);
  await admin.api.closeProposal({ proposalUuid: closed.proposalUuid, reviewNote: "No" });
  const proposals = {
    draft: await world.draftProposal(admin),
    pending: await world.pendingProposal(admin),
    approved: await world.approvedProposal(admin),
    closed,
  };
  const edits = [
    "addDocumentDraft",
    "updateDocumentDraft",
    "removeDocumentDraft",
    "addTaskDraft",
    "updateTaskDraft",
    "removeTaskDraft",
  ];
  const onlyFrom = {
    draft: ["submitProposal", "updateProposal", ...edits],
    pending: ["approveProposal", "rejectProposal", "closeProposal"],
    approved: ["revokeProposal", "createReport"],
  };
  const args = { reviewNote: "Note", draftUuid: "any", ...documentDraft("Draft"), ...taskInput("Draft") };
  for (const [status, { proposalUuid }] of Object.entries(proposals)) {
    for (const name of Object.entries(onlyFrom).flatMap(([from, names]) => (from === status ? [] : names)))
      await expect(admin.api[name]({ proposalUuid, ...args }), name).rejects.toThrow(`it is ${status}`);
    expect(
      (await admin.call("chorus_get_proposals", { projectUuid: world.projectUuid, status })).proposals,
    ).toMatchObject([
      { uuid: proposalUuid, title: "Proposal", status, projectUuid: world.projectUuid, commentCount: 0 },
    ]);
  }
});

test("editing, rejecting and revoking are for the author, an admin or a person, and set the review", async ({
  world,
}) => {
  const [pm, rival, admin] = [await world.agent("pm"), await world.agent("pm"), await world.agent("admin")];
  const { proposalUuid } = await world.draftProposal(pm);
  async function byAuthorOnly(name: string, args: object, allowed) {
    await expect(rival.api[name]({ proposalUuid, ...args }), name).rejects.toThrow("Only the proposal's author");
    await allowed.api[name]({ proposalUuid, ...args });
  }
  const reviewBy = async ({ uuid, name }, reviewNote) =>
    expect(await pm.api.getProposal({ proposalUuid })).toMatchObject({
      status: "draft",
      review: { reviewedBy: { uuid, name }, reviewNote, reviewedAt: expect.any(String) },
    });

  for (const allowed of [pm, admin, world.lead]) {
    await byAuthorOnly("addTaskDraft", taskInput("More"), allowed);
    await pm.api.submitProposal({ proposalUuid });
    await expect(allowed.api.rejectProposal({ proposalUuid, reviewNote: " " })).rejects.toThrow("reviewNote");
    await byAuthorOnly("rejectProposal", { reviewNote: "Not yet" }, allowed);
    await reviewBy(allowed, "Not yet");
    await pm.api.submitProposal({ proposalUuid });
    await admin.api.approveProposal({ proposalUuid, reviewNote: "Good" });
    await byAuthorOnly("revokeProposal", {}, allowed);
    await reviewBy(allowed, null);
  }
  expect((await world.actions(proposalUuid)).slice(1, 6)).toEqual([
    "submitted",
    "rejected_to_draft",
    "submitted",
    "approved",
    "revoked",
  ]);
});

test("a decision on a submission that has since been replaced is refused", async ({ world }) => {
  const pm = await world.agent("pm");
  const { proposalUuid } = await world.pendingProposal(pm);
  const decision = { proposalUuid, reviewNote: "Note", submission: 1 };
  await world.lead.api.rejectProposal(decision);
  await pm.api.submitProposal({ proposalUuid });

  for (const name of ["approveProposal", "rejectProposal", "closeProposal"])
    await expect(world.lead.api[name](decision), name).rejects.toMatchObject({ status: 409, code: "STALE_ROUND" });
  expect(await world.lead.api.closeProposal({ ...decision, submission: 2 })).toEqual({
    uuid: proposalUuid,
    status: "closed",
  });
});

test("approval turns the drafts into the author's documents and open tasks, under new uuids", async ({ world }) => {
  const [pm, admin] = [await world.agent("pm"), await world.agent("admin")];
  const draftUuid = crypto.randomUUID();
  const criteria = [
    { description: "Must", required: true },
    { description: "May", required: false },
  ];
  const { proposalUuid } = await world.pendingProposal(pm, {
    documentDrafts: [documentDraft("Design", { uuid: "design" })],
    taskDrafts: [
      taskInput("Second", { uuid: "second", dependsOnDraftUuids: [draftUuid, draftUuid] }),
      {
        uuid: draftUuid,
        title: "First",
        description: "Text",
        priority: "high",
        storyPoints: 1.5,
        acceptanceCriteriaItems: criteria,
      },
    ],
  });

  const approval = await admin.call("chorus_admin_approve_proposal", { proposalUuid });

  const uuid = expect.not.stringContaining(draftUuid);
  expect(approval).toEqual({
    uuid: proposalUuid,
    status: "approved",
    materializedTasks: [
      { draftUuid: "second", taskUuid: uuid, key: "PROJ-2", title: "Second" },
      { draftUuid, taskUuid: uuid, key: "PROJ-3", title: "First" },
    ],
    materializedDocuments: [{ draftUuid: "design", documentUuid: uuid, title: "Design" }],
  });
  const origin = { proposalUuid, createdBy: { uuid: pm.uuid } };
  const [second, first] = await Promise.all(
    approval.materializedTasks.map(({ taskUuid }) => pm.api.getTask({ taskUuid })),
  );
  expect(first).toMatchObject({
    ...origin,
    status: "open",
    description: "Text",
    priority: "high",
    storyPoints: 1.5,
    acceptanceCriteriaItems: criteria,
  });
  expect(second).toMatchObject({ priority: "medium", storyPoints: null, dependsOn: [{ uuid: first.uuid }] });
  expect((await pm.api.listUnblockedTasks({ projectUuid: world.projectUuid })).rows).toMatchObject([
    { uuid: first.uuid },
  ]);
  expect(await pm.api.getDocument({ documentUuid: approval.materializedDocuments[0].documentUuid })).toMatchObject({
    ...origin,
    ...documentDraft("Design"),
    version: 1,
  });
  expect(await pm.api.getProposal({ proposalUuid })).toMatchObject({
    taskDraftCount: 2,
    review: { reviewedBy: { uuid: admin.uuid } },
  });
});

test("a proposal holds 500 tasks, which one approval creates", async ({ world }) => {
  const pm = await world.agent("pm");
  const taskDrafts = Array.from({ length: 500 }, (_, n) =>
    taskInput(`Task ${n}`, { uuid: `${n}`, dependsOnDraftUuids: n ? [`${n - 1}`] : [] }),
  );
  const { proposalUuid } = await world.draftProposal(pm, { taskDrafts });

  await expect(pm.api.addTaskDraft({ proposalUuid, ...taskInput("One more") })).rejects.toThrow("limit of 500");
  await pm.api.submitProposal({ proposalUuid });
  expect((await world.lead.api.approveProposal({ proposalUuid })).materializedTasks).toHaveLength(500);
  expect((await pm.api.listUnblockedTasks({ projectUuid: world.projectUuid })).rows).toMatchObject([
    { title: "Task 0" },
  ]);
});

test("revoking closes unfinished tasks, frees outside ones, and keeps the documents that were touched", async ({
  world,
}) => {
  const pm = await world.agent("pm");
  const { proposalUuid, taskUuids, documentUuids } = await world.approvedProposal(pm, {
    documentDrafts: ["Untouched", "Edited", "Discussed"].map((title) => documentDraft(title)),
    taskDrafts: ["Done", "Started", "Submitted"].map((title) => taskInput(title)),
  });
  const [[done, started, submitted], [untouched, edited, discussed]] = [taskUuids, documentUuids];
  const outside = await world.task({ dependsOnTaskUuids: [done, started] });
  await world.submit(pm, done);
  await world.verify(done);
  await world.submit(pm, submitted);
  const { uuid: sessionUuid } = await pm.api.createSession({ name: "Worker" });
  await pm.api.checkInToTask({ sessionUuid, taskUuid: started });
  await pm.api.updateDocument({ documentUuid: edited, content: "New" });
  await pm.api.addComment({ targetType: "document", targetUuid: discussed, content: "Why?" });

  const effect = {
    closedTasks: [
      { uuid: started, title: "Started" },
      { uuid: submitted, title: "Submitted" },
    ],
    deletedDocuments: [{ uuid: untouched, title: "Untouched" }],
    keptDocuments: [
      { uuid: edited, title: "Edited" },
      { uuid: discussed, title: "Discussed" },
    ],
  };
  expect(await world.lead.api.previewRevoke({ proposalUuid })).toEqual(effect);
  expect(await pm.call("chorus_pm_revoke_proposal", { proposalUuid })).toEqual({
    uuid: proposalUuid,
    status: "draft",
    ...effect,
  });

  const tasks = await Promise.all([...taskUuids, outside].map((taskUuid) => pm.api.getTask({ taskUuid })));
  expect(tasks).toMatchObject([
    { status: "done" },
    { status: "closed" },
    { status: "closed" },
    { dependsOn: [{ uuid: done }] },
  ]);
  expect((await pm.api.listUnblockedTasks({ projectUuid: world.projectUuid })).rows).toMatchObject([{ uuid: outside }]);
  expect((await pm.api.getSession({ sessionUuid })).checkins).toEqual([]);
  expect((await pm.api.listDocuments({ projectUuid: world.projectUuid })).rows).toMatchObject([
    { proposalUuid: null },
    { proposalUuid: null },
  ]);
  expect((await world.lead.api.getInbox()).rows).toEqual([]);
});

test("a report is filed once unless forced, and shows on the input idea", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const { proposalUuid, ideaUuid } = await world.approvedProposal(pm);
  const report = (fields: object) =>
    pm.call("chorus_create_report", { proposalUuid, title: "First", content: "No headings", ...fields });

  await expect(report({ title: "x".repeat(201) })).rejects.toThrow("200");
  await expect(report({ content: "" })).rejects.toThrow("content");
  expect(await report({})).toEqual({ documentUuid: expect.any(String), projectUuid, version: 1 });
  await expect(report({})).rejects.toThrow("force");
  await report({ title: "Second", force: true });

  expect((await pm.call("chorus_get_idea", { ideaUuid })).reports).toMatchObject(
    ["Second", "First"].map((title) => ({ title, type: "report", content: "No headings", proposalUuid })),
  );
  expect((await pm.api.listIdeas({ projectUuid })).rows).toMatchObject([{ reportCount: 2 }]);
  expect((await world.actions(ideaUuid)).at(-1)).toBe("report_created");
  expect(await (await world.agent(["idea:read"])).call("chorus_get_idea", { ideaUuid })).toMatchObject({
    reports: [],
    proposals: [],
  });
});

test("deleting a proposal leaves what it created", async ({ world }) => {
  const { proposalUuid, taskUuids, documentUuids } = await world.approvedProposal(await world.agent("pm"));
  const { api } = world.lead;
  await api.deleteProposal({ proposalUuid });

  await expect(api.getProposal({ proposalUuid })).rejects.toThrow("Proposal not found");
  expect(await api.getTask({ taskUuid: taskUuids[0] })).toMatchObject({ proposalUuid: null });
  expect(await api.getDocument({ documentUuid: documentUuids[0] })).toMatchObject({ proposalUuid: null });
});
