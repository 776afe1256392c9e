import { parse } from "csv-parse/sync";
import { expect } from "vitest";
import { exported, exportedText } from "../../../test/support/exports.ts";
import { LONG_ENOUGH, mention, question, taskInput, test, type World } from "../../../test/support/world.ts";
import { readBacklog } from "../../backlogs/read.ts";
import { PERMISSIONS } from "../../contract/permissions.ts";
import { PAGE_LIMITS } from "./pages.ts";

const titles = (records: { title: string }[]) => records.map(({ title }) => title);

async function manyTasks({ lead, projectUuid }: World, count: number): Promise<string[]> {
  const tasks = Array.from({ length: count }, (_, index) => taskInput(`Task ${index}`));
  return (await lead.api.createTasks({ projectUuid, tasks })).tasks.map(({ uuid }) => uuid);
}

/** The lead's calls, with `meanwhile` run after each page. */
function interrupted({ lead }: World, meanwhile: (input, page) => Promise<unknown>) {
  return {
    ...lead.api,
    async getExportPage(input) {
      const page = await lead.api.getExportPage(input);
      await meanwhile(input, page);
      return page;
    },
  };
}

test("the JSON holds the project's records and how they hang together, and nothing of another project", async ({
  world,
}) => {
  const { lead, projectUuid } = world;
  const pm = await world.agent("pm", { name: "Planner" });
  const parentUuid = await world.idea({ title: "Parent", isContainer: true });
  const criteria = [
    { description: "Taxed", check: "npm test" },
    { description: "Fast", required: false },
  ];
  const { ideaUuid, proposalUuid, taskUuids, documentUuids } = await world.approvedProposal(pm, {
    documentDrafts: [{ uuid: "design", type: "tech_design", title: "Design", content: LONG_ENOUGH }],
    taskDrafts: [
      taskInput("First", { uuid: "a", acceptanceCriteriaItems: criteria, storyPoints: 1.5, priority: "high" }),
      taskInput("Second", { uuid: "b", dependsOnDraftUuids: ["a"] }),
    ],
  });
  await lead.api.editIdea({ ideaUuid, parentUuid });
  await pm.api.startElaboration({ ideaUuid, depth: "standard", questions: [question("q")] });
  await lead.api.answerElaboration({ ideaUuid, answers: [{ questionId: "q", selectedOptionId: "b" }] });
  await lead.api.updateDocument({ documentUuid: documentUuids[0], content: "Edited" });
  await pm.api.addComment({ targetType: "task", targetUuid: taskUuids[1], content: "After the first." });
  const link = { type: "docs", url: "https://example.test/", title: "Link", notes: null };
  await pm.api.addReference({ targetType: "proposal", targetUuid: proposalUuid, ...link, notes: undefined });
  await pm.api.claimTask({ taskUuid: taskUuids[0] });
  const { uuid: elsewhere } = await lead.api.createProject({ name: "Elsewhere" });
  await world.task({ title: "Foreign" }, { projectUuid: elsewhere });

  const text = await exportedText(lead.api, projectUuid, "json");
  const file = JSON.parse(text);
  expect(text).toBe(`${JSON.stringify(file, null, 2)}\n`);
  const [createdAt, key] = [expect.stringMatching(/^\d{4}-.*Z$/), (number) => `${file.project.prefix}-${number}`];
  const task = { description: null, proposalUuid, fromApproval: true, createdAt, references: [] };
  const written = [
    { description: "Taxed", required: true, check: "npm test" },
    { description: "Fast", required: false, check: null },
  ];
  expect(file).toMatchObject({
    format: "chorus-project",
    version: 1,
    project: { uuid: projectUuid, name: "Project" },
    ideas: [
      { uuid: parentUuid, key: key(1), isContainer: true, status: "open", rounds: [] },
      {
        uuid: ideaUuid,
        parentUuid,
        status: "elaborated",
        rounds: [{ isAnswered: true, questions: [{ id: "q", answer: { selectedOptionId: "b" } }] }],
      },
    ],
    proposals: [
      {
        status: "approved",
        inputUuids: [ideaUuid],
        references: [link],
        documentDrafts: [{ id: "design", content: LONG_ENOUGH }],
        taskDrafts: [
          { id: "a", criteria: written },
          { id: "b", dependsOn: ["a"] },
        ],
      },
    ],
    documents: [{ title: "Design", content: "Edited", proposalUuid, draftId: "design" }],
  });
  expect(file.tasks).toEqual([
    {
      ...task,
      uuid: taskUuids[0],
      key: key(3),
      title: "First",
      status: "assigned",
      priority: "high",
      storyPoints: 1.5,
      criteria: written,
      dependsOn: [],
      comments: [],
    },
    {
      ...task,
      uuid: taskUuids[1],
      key: key(4),
      title: "Second",
      status: "open",
      priority: "medium",
      storyPoints: null,
      criteria: [{ description: "It works", required: true, check: null }],
      dependsOn: [taskUuids[0]],
      comments: [{ author: "Planner", createdAt, content: "After the first." }],
    },
  ]);
});

test("each part takes the permission to read it, and no account's address or key leaves", async ({ world }) => {
  const { lead, projectUuid } = world;
  for (const resource of ["project", "idea", "proposal", "document", "task"]) {
    const agent = await world.agent(PERMISSIONS.filter((permission) => permission !== `${resource}:read`));
    await expect(exported(agent.api, projectUuid)).rejects.toThrow(`needs ${resource}:read`);
  }

  const nameless = await world.person({ name: "maintainer@corp.example" });
  const taskUuid = await world.task({ description: `Ask ${mention(nameless, "user")}.` });
  await lead.api.assignTaskToPerson({ taskUuid, userUuid: nameless.uuid });
  await nameless.api.addComment({ targetType: "task", targetUuid: taskUuid, content: "Mine." });
  const reader = await world.agent("developer");
  for (const format of ["json", "csv"] as const) {
    const text = await exportedText(reader.api, projectUuid, format);
    expect(text).toContain("Ask @[maintainer](user:");
    expect(text).toMatch(/"author": "maintainer"|,maintainer,/);
    for (const hidden of ["corp.example", lead.email, nameless.email, reader.key]) expect(text).not.toContain(hidden);
  }
});

test("a page is bounded in rows and in bytes, however the comments and drafts are spread", async ({ world }) => {
  const { lead, projectUuid } = world;
  const uuids = await manyTasks(world, 2 * PAGE_LIMITS.rows);
  const comments = Array.from({ length: PAGE_LIMITS.rows + 1 }, (_, index) => `Comment ${index}`);
  const rows = (targetUuid, contents) =>
    contents.map((content) => ({ targetType: "task", targetUuid, authorUuid: lead.uuid, content }));
  await world.db
    .insertInto("comments")
    .values([...rows(uuids[499], ["Last"]), ...rows(uuids[1], comments), ...rows(uuids[0], ["First"])])
    .execute();
  const large = ["One", "Two", "Three"].map((title) => ({
    type: "prd",
    title,
    content: "-".repeat(0.6 * PAGE_LIMITS.bytes),
  }));
  for (const document of large) await lead.api.createDocument({ projectUuid, ...document });
  await world.draftProposal(await world.agent("pm"), {
    documentDrafts: large.map((draft) => ({ ...draft, uuid: `a/${draft.title}` })),
  });

  const sizes: number[][] = [];
  const file = await exported(
    interrupted(world, async (_, page) => sizes.push([page.rows.length, JSON.stringify(page).length])),
    projectUuid,
  );
  expect(Math.max(...sizes.map(([count]) => count))).toBe(PAGE_LIMITS.rows);
  expect(Math.max(...sizes.map(([, bytes]) => bytes))).toBeLessThan(PAGE_LIMITS.bytes);
  expect(file.tasks.map(({ uuid }) => uuid)).toEqual(uuids);
  expect(file.tasks.flatMap((task) => task.comments.map(({ content }) => content))).toEqual([
    "First",
    ...comments,
    "Last",
  ]);
  expect(titles(file.documents)).toEqual(titles(large));
  expect(titles(file.proposals[0].documentDrafts)).toEqual(titles(large));
});

test("edits and deletions between two pages neither double nor lose a record, even if the cursor's row goes", async ({
  world,
}) => {
  const { lead, projectUuid } = world;
  const uuids = await manyTasks(world, PAGE_LIMITS.rows + 20);
  await lead.api.addDependency({ taskUuid: uuids[1], dependsOnUuid: uuids[260] });
  const deleted = [uuids[0], uuids[PAGE_LIMITS.rows - 1]];
  let pages = 0;
  const api = interrupted(world, async ({ type, list }) => {
    if (type !== "task" || list) return;
    if (++pages === 1) for (const taskUuid of deleted) await lead.api.deleteTask({ taskUuid });
    if (pages !== 3) return;
    await lead.api.deleteTask({ taskUuid: uuids[260] });
    await lead.api.updateTask({ taskUuid: uuids[2], priority: "low" });
    await lead.api.updateTask({ taskUuid: uuids[265], priority: "high" });
  });

  const { tasks } = await exported(api, projectUuid);
  expect(tasks.map(({ uuid }) => uuid)).toEqual(uuids.filter((uuid) => ![...deleted, uuids[260]].includes(uuid)));
  expect(tasks[0].dependsOn).toEqual([]);
});

test("an approval between two pages starts the export again, but not for ever", async ({ world }) => {
  const { lead, projectUuid } = world;
  const pm = await world.agent("pm");
  const pending = [(await world.pendingProposal(pm)).proposalUuid];
  const api = interrupted(world, async ({ type, list }) => {
    if (type === "document" && !list && pending.length > 0)
      await lead.api.approveProposal({ proposalUuid: pending.pop() });
  });
  expect(await exported(api, projectUuid)).toMatchObject({
    proposals: [{ status: "approved" }],
    documents: [{}],
    tasks: [{}],
  });

  for (let count = 0; count < 5; count++) pending.push((await world.pendingProposal(pm)).proposalUuid);
  await expect(exported(api, projectUuid)).rejects.toThrow("Try again");
});

test("the CSV has a row for each task, in which no cell is a formula", async ({ world }) => {
  const { lead, projectUuid } = world;
  const formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "＝1", "'=1", " =1", "\n=1"];
  const { taskUuids } = await world.approvedProposal(await world.agent("pm"), {
    taskDrafts: formulas.map((title) => taskInput(title, { description: title })),
  });
  await world.task({
    title: '导出, "all"',
    description: "One\nTwo",
    storyPoints: 2,
    dependsOnTaskUuids: taskUuids.slice(0, 2),
  });

  const text = await exportedText(lead.api, projectUuid, "csv");
  const { prefix } = await lead.api.getProject({ projectUuid });
  expect(text).toMatch(/^\uFEFFKey,Title,.*,Created\r\n/);
  const rows = parse(text, { bom: true, columns: true });
  expect(rows.slice(0, -1)).toMatchObject(
    formulas
      .map((cell) => `'${cell.replace(/^[\r\n]/, "$&'")}`)
      .map((cell) => ({ Title: cell, Description: cell, Idea: `${prefix}-1 Idea` })),
  );
  expect(rows.at(-1)).toEqual({
    Key: `${prefix}-12`,
    Title: '导出, "all"',
    Status: "open",
    Priority: "medium",
    "Agent hours": "2",
    Assignee: "",
    Idea: "",
    "Depends on": `${prefix}-2, ${prefix}-3`,
    Description: "One\nTwo",
    "Acceptance criteria": "1. It works",
    Created: expect.stringMatching(/Z$/),
  });
});

test("no cell is a formula either where a spreadsheet splits at semicolons, and the text comes back", async ({
  world,
}) => {
  const { lead, projectUuid } = world;
  const title = `Tax;=1+1; @SUM(A1);"-2;'=3`;
  const description = "Steps:\n- Plain\n- HYPERLINK(A1)\n=4\n+cmd|x\nEnd";
  await world.task({ title, description });

  const text = await exportedText(lead.api, projectUuid, "csv");
  expect(text.split(/[;\r\n]/).filter((cell) => /^[\s"]*[=+\-@]/.test(cell))).toEqual(["- Plain"]);
  const { items } = readBacklog([{ path: "tasks.csv", bytes: new TextEncoder().encode(text) }]);
  expect(items).toMatchObject([{ title, description }]);
});
