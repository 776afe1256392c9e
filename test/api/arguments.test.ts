import { expect } from "vitest";
import { LONG_ENOUGH, question, taskInput, test } from "../support/world.ts";

test("arguments are understood as JSON text, with null for absent, and in any letter case", async ({ world }) => {
  const pm = await world.agent("pm");
  const projectUuid = ` ${world.projectUuid.toUpperCase()} `;
  const criteria = JSON.stringify([
    JSON.stringify({ description: "true", required: "true" }),
    { description: "2", required: "false" },
  ]);
  const task = {
    title: "[1]",
    description: null,
    priority: " HIGH ",
    storyPoints: "1.5",
    acceptanceCriteriaItems: criteria,
  };

  const created = await pm.call("chorus_create_tasks", {
    projectUuid,
    proposalUuid: null,
    tasks: JSON.stringify([task]),
  });

  expect(created.warnings).toBeUndefined();
  expect(await pm.call("chorus_get_task", { taskUuid: created.tasks[0].uuid.toUpperCase() })).toMatchObject({
    title: "[1]",
    description: null,
    priority: "high",
    storyPoints: 1.5,
    acceptanceCriteriaItems: [
      { description: "true", required: true },
      { description: "2", required: false },
    ],
  });
  const page = await pm.call("chorus_list_tasks", {
    projectUuid,
    status: "Open",
    page: null,
    pageSize: "5",
    proposalUuids: "[]",
  });
  expect(page).toMatchObject({ returned: 1, page: 1, pageSize: 5, total: 1 });
});

test("an empty string is absent, unless it is given for a text", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const blanks = { content: "", parentUuid: "", isContainer: "", references: "", requestId: "" };

  const { uuid: ideaUuid } = await pm.call("chorus_pm_create_idea", { projectUuid, title: "Idea", ...blanks });

  expect(await pm.api.getIdea({ ideaUuid })).toMatchObject({ content: "", parentUuid: null, isContainer: false });
  expect(await pm.api.listIdeas({ projectUuid, status: "", page: "" })).toMatchObject({ page: 1, total: 1 });
  await expect(pm.call("chorus_get_idea", { ideaUuid: "" })).rejects.toThrow("ideaUuid is required");
});

test("unknown parameters are ignored and named, in every kind of reply", async ({ world }) => {
  const admin = await world.agent("admin");
  const { projectUuid } = world;

  const created = await admin.call("chorus_create_tasks", {
    projectUuid,
    colour: "red",
    tasks: [taskInput("Task", { size: 1 })],
  });

  expect(created.warnings).toEqual([expect.stringMatching(/colour.*tasks\[\]\.size/)]);
  expect((await admin.call("chorus_list_projects", { sort: "up" })).warnings[0]).toContain("sort");
  expect(await admin.text("chorus_admin_delete_task", { taskUuid: created.tasks[0].uuid, force: true })).toContain(
    "force",
  );
  await expect(admin.call("chorus_get_task", { task_uuid: "x" })).rejects.toThrow(/taskUuid is required.*task_uuid/);
});

test("a bad argument is refused by name, and one past a limit with that limit", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const many = (count: number, item: unknown) => Array(count).fill(item);
  const tasks = (fields: object) => ({ projectUuid, tasks: [taskInput("Task", fields)] });
  const comment = { targetType: "idea", targetUuid: await world.idea() };
  const document = { projectUuid, type: "prd", title: "Document" };
  const refusals = [
    ["chorus_pm_create_idea", { projectUuid, title: " \n" }, /title must not be blank/],
    ["chorus_pm_create_idea", { projectUuid, title: null }, /title is required/],
    ["chorus_pm_create_idea", { projectUuid, title: "Idea", isContainer: "yes" }, /isContainer must be a boolean/],
    ["chorus_pm_create_idea", { projectUuid, title: "x".repeat(501) }, /title .*500/],
    ["chorus_admin_create_project", { name: "😀".repeat(501) }, /name .*500/],
    ["chorus_add_comment", { ...comment, content: "x".repeat(100_001) }, /content .*100,000/],
    ["chorus_pm_create_document", { ...document, content: "é".repeat(512 * 1024 + 1) }, /content .*1 MiB/],
    ["chorus_create_tasks", { projectUuid, tasks: "[{" }, /tasks must be an array/],
    ["chorus_create_tasks", { projectUuid, tasks: [null] }, /tasks\[0\] is required/],
    ["chorus_create_tasks", { projectUuid, tasks: many(501, taskInput("Task")) }, /tasks .*500/],
    ["chorus_create_tasks", tasks({ priority: "urgent" }), /tasks\[0\].priority must be one of low, medium, high/],
    ["chorus_create_tasks", tasks({ acceptanceCriteriaItems: many(101, { description: "x" }) }), /Items .*100/],
    ["chorus_create_tasks", tasks({ dependsOnTaskUuids: many(101, "x") }), /dependsOnTaskUuids .*100/],
    ["chorus_list_projects", { page: 0 }, /page must be at least 1/],
    ["chorus_list_projects", { page: 1.5 }, /page must be a whole number/],
    ["chorus_list_projects", { page: 1e30 }, /page must be at most/],
    ["chorus_list_projects", { pageSize: 101 }, /pageSize must be at most 100/],
    ["chorus_get_notifications", { limit: 101 }, /limit must be at most 100/],
    ["chorus_get_notifications", { offset: -1 }, /offset must be at least 0/],
    ["chorus_search_mentionables", { query: "a", limit: 101 }, /limit must be at most 100/],
  ];
  for (const [tool, args, words] of refusals) await expect(pm.call(tool, args), String(words)).rejects.toThrow(words);

  await pm.call("chorus_admin_create_project", { name: "😀".repeat(500) });
  await pm.call("chorus_add_comment", { ...comment, content: "x".repeat(100_000) });
  await pm.call("chorus_pm_create_document", { ...document, content: "é".repeat(512 * 1024) });
});

test("a list far past its limit is refused for its length alone", async ({ world }) => {
  const pm = await world.agent("pm");
  const call = pm.call("chorus_create_tasks", {
    projectUuid: world.projectUuid,
    tasks: Array(200_000).fill({ size: 1 }),
  });
  await expect(call).rejects.toThrow(/^Invalid arguments: tasks has more than the limit of 500 items; send fewer.$/);
});

test("text is stored as given, except that NUL and lone surrogates become U+FFFD", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const tail = `\r\n'"\\u0000{a,b}$1%_😀 ${LONG_ENOUGH}`;
  const [given, stored] = [`\uFEFF a\0b\uD800c\uDC00${tail}`, `\uFEFF a\uFFFDb\uFFFDc\uFFFD${tail}`];
  const references = [
    { type: "docs", url: "https://example.test", title: given },
    { url: given, title: given },
  ];

  const { uuid: ideaUuid } = await pm.call("chorus_pm_create_idea", {
    projectUuid,
    title: given,
    content: given,
    references,
    requestId: given.slice(0, 9),
    [given]: 1,
  });
  await pm.call("chorus_claim_idea", { ideaUuid });
  const round = await pm.call("chorus_pm_start_elaboration", {
    ideaUuid,
    depth: "minimal",
    questions: JSON.stringify([question("q", { text: given })]),
  });
  await pm.call("chorus_add_comment", { targetType: "idea", targetUuid: ideaUuid, content: given });
  const label = 'a\0"{,}\\';
  const { documentUuids, taskUuids } = await world.approvedProposal(pm, {
    documentDrafts: [{ type: "prd", title: given, content: given }],
    taskDrafts: [
      taskInput("First", { uuid: label }),
      taskInput(given, { acceptanceCriteriaItems: [{ description: given }], dependsOnDraftUuids: [label] }),
    ],
  });

  expect(round.questions[0].text).toBe(stored);
  expect(await pm.call("chorus_get_idea", { ideaUuid })).toMatchObject({
    title: stored,
    content: stored,
    references: [{ title: stored }],
  });
  expect((await pm.api.listComments({ targetType: "idea", targetUuid: ideaUuid })).rows[0].content).toBe(stored);
  expect(await pm.call("chorus_get_document", { documentUuid: documentUuids[0] })).toMatchObject({
    title: stored,
    content: stored,
  });
  expect(await pm.call("chorus_get_task", { taskUuid: taskUuids[1] })).toMatchObject({
    title: stored,
    acceptanceCriteriaItems: [{ description: stored }],
    dependsOn: [{ title: "First" }],
  });
});

test("every list pages in its order, and clips names at 256 code points", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const names = ["First", "😀".repeat(256), "😀".repeat(257)];
  const lists = {
    chorus_get_ideas: ["ideas", (title) => pm.api.createIdea({ projectUuid, title })],
    chorus_get_proposals: [
      "proposals",
      (title) => pm.api.createProposal({ projectUuid, title, inputType: "idea", inputUuids: [] }),
    ],
    chorus_get_documents: ["documents", (title) => pm.api.createDocument({ projectUuid, title, type: "adr" })],
    chorus_list_tasks: ["tasks", (title) => world.task({ title })],
    chorus_get_project_groups: ["groups", (name) => pm.api.createProjectGroup({ name })],
    chorus_list_sessions: ["sessions", (name) => pm.api.createSession({ name })],
  };
  for (const [tool, [key, create]] of Object.entries(lists)) {
    for (const name of names) await create(name);
    const read = async (page: number) => {
      const { [key]: rows, ...paging } = await pm.call(tool, { projectUuid, page, pageSize: 2 });
      expect(paging, tool).toMatchObject({ returned: rows.length, page, pageSize: 2, total: 3 });
      return rows.map((row) => row.title ?? row.name);
    };
    expect([await read(1), await read(2), await read(2 ** 31 - 1)], tool).toEqual([
      [`${"😀".repeat(253)}...`, names[1]],
      ["First"],
      [],
    ]);
    expect(await pm.call(tool, { projectUuid }), tool).toMatchObject({ page: 1, pageSize: 20 });
  }
  const { activities } = await pm.call("chorus_get_activity", { projectUuid });
  expect(activities[0].targetTitle).toBe(names[2]);
});
