import type { Page, Request } from "playwright-core";
import { expect } from "vitest";
import { planning, TASK_DRAFTS } from "./planning.ts";
import { checkScreen, gone, see, test } from "./support.ts";
import { addTasks, submitWork } from "./task-scenes.ts";
import { typedIn } from "./typed-in.ts";

const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
const modal = (page) => page.locator("[data-modal]");
const box = (page, name) => page.getByRole("textbox", { name, exact: true });
const conflictOver = (page, label) => page.getByRole("group", { name: `${label}: what they changed` });

async function finish(page: Page) {
  await see(modal(page));
  await page.keyboard.press("Control+Enter");
  await gone(modal(page));
}

/** The page then hears of no change, so only the server can stop an edit. */
async function deafen(page: Page) {
  await page.route("**/api/events**", () => {});
}

/** The server does each such write, and the page never learns of it. Gives the way to end that. */
async function loseReplies(page: Page, path: string) {
  await page.route(`**/api/${path}`, async (route) => {
    if (route.request().method() === "GET") return route.continue();
    await route.fetch();
    await route.abort();
  });
  return () => page.unroute(`**/api/${path}`);
}

/** Keeps such writes on their way until the result is called. */
async function holdWrites(page: Page, path: string) {
  let sendOn: () => void;
  const released = new Promise<void>((resolve) => {
    sendOn = resolve;
  });
  await page.route(`**/api/${path}`, async (route) => {
    if (route.request().method() !== "GET") await released;
    await route.continue();
  });
  return sendOn;
}

test("an edit of a task, an idea or a task draft stops at someone else's, and merges with it", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Planner");
  const criteria = [{ description: "It is sent once" }];
  const [taskUuid] = await addTasks(app, project.uuid, [
    { title: "Receipts", description: "Send a receipt.", acceptanceCriteriaItems: criteria },
  ]);
  await deafen(page);
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  await press(page, "Edit task");
  await box(page, "Description").fill("Mail a receipt.");
  await box(page, "Criterion 1").fill("It is mailed once");
  await page.getByLabel("Priority").selectOption("High");
  await app.api.updateTask({ taskUuid, description: "Send a receipt. Attach the PDF.", priority: "low" });
  await agent.call("chorus_update_task", {
    taskUuid,
    acceptanceCriteriaItems: [...criteria, { description: "It has the VAT" }],
  });
  await press(page, "Save");

  await see(conflictOver(page, "Description").locator("ins", { hasText: "Attach the PDF" }));
  await checkScreen(page, "edit-conflict");
  expect(await app.api.getTask({ taskUuid })).toMatchObject({ description: "Send a receipt. Attach the PDF." });
  await press(conflictOver(page, "Description"), "Merge");
  await press(conflictOver(page, "Acceptance criteria"), "Merge");
  await press(conflictOver(page, "Priority"), "Overwrite with mine");
  await finish(page);
  expect(await app.api.getTask({ taskUuid })).toMatchObject({
    description: "Mail a receipt. Attach the PDF.",
    priority: "high",
    acceptanceCriteriaItems: [{ description: "It is mailed once" }, { description: "It has the VAT" }],
  });

  const { ideaUuid, proposalUuid } = await planning(app, agent, project.uuid).drafted();
  await app.api.editIdea({ ideaUuid, content: "Three tries." });
  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  await press(page.getByRole("dialog"), "More actions");
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await box(page, "Description").fill("Four tries.");
  await app.api.editIdea({ ideaUuid, content: "Five tries." });
  await press(page, "Save");
  await press(page, "Merge");
  await see(page.getByText("You both changed the same passage."));
  expect(await typedIn(box(page, "Description"))).toMatch(/Four tries\.\n=+\nFive tries\./);
  expect(await modal(page).getByRole("button", { name: "Save" }).getAttribute("aria-disabled")).toBe("true");
  await box(page, "Description").fill("Four or five tries.");
  await finish(page);
  expect((await app.api.getIdea({ ideaUuid })).content).toBe("Four or five tries.");

  const [draft] = TASK_DRAFTS;
  await page.goto(`/projects/${project.uuid}/proposals/${proposalUuid}`);
  await press(page, `Edit ${draft.title}`);
  await page.getByLabel("Title").fill("Mine");
  await page.getByLabel("Kind").selectOption("Documentation");
  await agent.call("chorus_pm_update_task_draft", { proposalUuid, draftUuid: draft.uuid, title: "Theirs" });
  await press(page, "Save");
  await press(page, "Use theirs");
  await finish(page);
  const { taskDrafts } = await app.api.getProposal({ proposalUuid, section: "full" });
  expect(taskDrafts[0]).toMatchObject({ title: "Theirs", kind: "docs" });
});

test("a dialog's text outlasts Escape, Back, a reload, its tab and a slip on Cancel", async ({
  app,
  page,
  project,
}) => {
  const tasks = `/projects/${project.uuid}/tasks`;
  await page.goto(`/projects/${project.uuid}/dashboard`);
  await press(page, "New idea");
  await page.getByLabel("Title").fill("Export invoices");
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Tasks", exact: true }).click();
  await press(page, "New task");
  await page.getByLabel("Title").fill("Write the CSV");
  await box(page, "Criterion 1").fill("Excel opens it");
  await page.goBack();
  await gone(modal(page));
  await page.reload();
  await press(page, "New idea");
  expect(await page.getByLabel("Title").inputValue()).toBe("Export invoices");
  await press(page, "Cancel");
  await press(page, "Undo");
  await see(page.getByText("This is what you typed earlier"));
  await see(page.getByLabel("Title").and(page.locator(":focus")));
  await checkScreen(page, "draft-restored");
  await gone(page.getByText("What you typed was discarded."));
  await press(page, "Discard it");
  expect(await page.getByLabel("Title").inputValue()).toBe("");
  await page.getByText("Undo").click();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: /^Unsent text/ }).click();
  await expect
    .poll(() => modal(page).getByRole("listitem").allInnerTexts())
    .toEqual([expect.stringMatching(/^Export invoices/), expect.stringMatching(/^Write the CSV\s+Excel opens it/)]);
  await checkScreen(page, "unsent-text");

  const next = await page.context().newPage();
  await page.close();
  await next.goto(tasks);
  await press(next, "New task");
  await next.getByLabel("Priority").focus();
  await finish(next);
  expect((await app.api.listTasks({ projectUuid: project.uuid })).rows).toMatchObject([{ title: "Write the CSV" }]);
  await see(next.getByRole("button", { name: "Unsent text 1" }));
});

test("two tabs that write in one form keep their own text", async ({ page, project }) => {
  const other = await page.context().newPage();
  for (const [tab, title] of [
    [page, "First"],
    [other, "Second"],
  ] as const) {
    await tab.goto(`/projects/${project.uuid}/dashboard`);
    await press(tab, "New idea");
    await tab.getByLabel("Title").fill(title);
  }
  await finish(other);
  const isWarned = (tab) => tab.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await expect.poll(() => isWarned(page)).toBe(true);
  expect(await isWarned(other)).toBe(false);
  await page.reload();
  await press(page, "New idea");
  expect(await page.getByLabel("Title").inputValue()).toBe("First");
});

test("a document outlasts its tab, and Ctrl+S saves it without taking the keys away", async ({
  app,
  page,
  project,
}) => {
  const { uuid: documentUuid } = await app.api.createDocument({
    projectUuid: project.uuid,
    type: "prd",
    title: "Refunds",
  });
  const address = `/projects/${project.uuid}/documents/${documentUuid}`;
  await page.goto(address);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Content").fill("Once");
  const next = await page.context().newPage();
  await page.close();

  await next.goto(address);
  await next.getByLabel("Content").press("End");
  const sendOn = await holdWrites(next, "documents/*");
  await next.keyboard.press("Control+s");
  await next.keyboard.type(" more, we");
  await next.keyboard.press("Control+s");
  sendOn();
  await see(next.getByText("Saved as version 3"));
  await next.keyboard.type(" edit");
  await next.keyboard.press("Control+Enter");

  await see(next.getByRole("article").getByText("Once more, we edit"));
  expect(await app.api.getDocument({ documentUuid })).toMatchObject({ version: 4, content: "Once more, we edit" });
});

test("a comment keeps what is typed while it is sent, and outlives its task", async ({ app, page, project }) => {
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Receipts" }]);
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  await page.getByRole("tab", { name: /Comments/ }).click();
  const held = new Promise((hold) => page.route("**/api/comments", hold));
  await box(page, "Comment").fill("First.");
  await see(page.locator("[contenteditable=true]"));
  await page.keyboard.press("Control+Enter");
  const request = await held;
  await page.keyboard.type(" Second");
  await request.continue();
  await see(page.getByRole("list", { name: "Comments" }).getByText("First.", { exact: true }));
  await page.keyboard.type(" thought");
  expect(await typedIn(box(page, "Comment"))).toBe("Second thought");

  await app.api.deleteTask({ taskUuid });
  await see(page.getByRole("region", { name: "Unsent text" }).getByText("Second thought"));
  await checkScreen(page, "unsent-orphan");
});

test("trying again after a lost reply does nothing twice, and reports no false failure", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  const titles = async () => (await app.api.listTasks({ projectUuid })).rows.map(({ title }) => title);
  const lost = page.getByText("its answer was lost");
  await page.goto(`/projects/${projectUuid}/tasks`);
  let mend = await loseReplies(page, "projects/*/tasks");
  await press(page, "New task");
  await page.getByLabel("Title").fill("Receipts");
  await box(page, "Criterion 1").fill("It is sent");
  await page.keyboard.press("Control+Enter");
  await see(lost);
  await mend();
  await page.reload();
  await press(page, "New task");
  await finish(page);
  expect(await titles()).toEqual(["Receipts"]);

  const taskUuid = page.url().split("/").at(-1);
  await page.getByRole("tab", { name: /Comments/ }).click();
  mend = await loseReplies(page, "comments");
  await box(page, "Comment").fill("Use the old template");
  await page.keyboard.press("Control+Enter");
  await see(lost);
  await mend();
  await box(page, "Comment").fill("Use the old template, please");
  await page.keyboard.press("Control+Enter");
  await see(page.getByText("Your earlier try arrived after all"));
  expect((await app.api.listComments({ targetType: "task", targetUuid: taskUuid })).rows).toHaveLength(1);

  await submitWork(await app.agent("Builder"), taskUuid);
  await page.getByRole("button", { name: /^Send back/ }).click();
  await modal(page).getByRole("textbox").fill("It is sent twice.");
  mend = await loseReplies(page, "tasks/*/review");
  await page.keyboard.press("Control+Enter");
  await see(lost);
  await mend();
  await finish(page);
  expect((await app.api.getTaskHistory({ taskUuid })).rounds).toMatchObject([{ outcome: "reopened" }]);
});

test("a form that is opened and sent again during a slow write makes one record", async ({ app, page, project }) => {
  await page.goto(`/projects/${project.uuid}/dashboard`);
  const sendOn = await holdWrites(page, "projects/*/ideas");
  const sent: Request[] = [];
  page.on(
    "request",
    (request) => request.method() === "POST" && request.url().endsWith("/ideas") && sent.push(request),
  );
  for (const count of [1, 2]) {
    await press(page, "New idea");
    await page.getByLabel("Title").fill("Export invoices");
    await page.keyboard.press("Control+Enter");
    await expect.poll(() => sent.length).toBe(count);
    await page.keyboard.press("Escape");
  }
  sendOn();
  for (const request of sent) expect((await request.response()).ok()).toBe(true);
  expect((await app.api.listIdeas({ projectUuid: project.uuid })).rows).toHaveLength(1);
});

test("Ctrl+Enter finishes a dialog from wherever the keys are, and each fault shows at its field", async ({
  page,
  project,
}) => {
  const errorAt = (field) =>
    field.evaluate((one) => document.getElementById(one.getAttribute("aria-describedby"))?.textContent);
  await page.goto(`/projects/${project.uuid}/tasks`);
  await press(page, "New task");
  await page.getByLabel("Agent hours").fill("1,5");
  const title = page.getByLabel("Title");
  const places = await modal(page).locator("input, select, textarea, button, [role=textbox]").all();
  expect(places.length).toBeGreaterThan(10);
  for (const place of places) {
    await title.fill(" ");
    await gone(page.getByText("Fill this in."));
    await title.fill("");
    await place.press("Control+Enter");
    await see(page.getByText("Fill this in."));
  }
  expect(await errorAt(title)).toBe("Fill this in.");
  expect(await errorAt(page.getByLabel("Agent hours"))).toMatch(/^Enter a number/);
  await checkScreen(page, "field-errors");

  await page.goto(`/projects/${project.uuid}/settings`);
  const lease = page.getByLabel(/^Lease/);
  for (const [typed, error] of [
    ["5m", /whole number/],
    ["2", /^At least 5/],
  ] as const) {
    await lease.fill(typed);
    await lease.press("Enter");
    await expect.poll(() => errorAt(lease)).toMatch(error);
  }
});
