import type { Page } from "playwright-core";
import { expect } from "vitest";
import { checkScreen, gone, see, test } from "./support.ts";
import { abandon, addTasks, finishWork, startWork, submitWork } from "./task-scenes.ts";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const dialog = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });

/** The Inbox ignores a key until its item has been on screen for a moment. */
async function pressInInbox(page: Page, key: string) {
  await see(page.locator("main [aria-busy=false]"));
  await page.keyboard.press(key);
}

test("the panel shows a task's worker, both sides of its criteria, and its history", async ({ app, page, project }) => {
  const [builder, reviewer] = [await app.agent("Builder", "developer_agent"), await app.agent("Reviewer")];
  const [taskUuid] = await addTasks(app, project.uuid, [
    { title: "Make refunds idempotent", description: "A retry must **never** refund twice.", storyPoints: 2 },
    { title: "Email the customer", after: ["Make refunds idempotent"] },
  ]);
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  const panel = dialog(page, "Make refunds idempotent");
  await startWork(builder, taskUuid, "api-worker");
  await see(panel.getByText("/ api-worker"));
  await see(panel.getByText("Lease ends"));
  await finishWork(builder, taskUuid);
  await reviewer.call("chorus_review_task", { taskUuid, verdict: "fail", notes: "The key ignores the currency." });
  await finishWork(builder, taskUuid);
  await see(panel.getByText("Submitted in round 2"));
  await page.reload();

  const criterion = region(page, "Acceptance criteria").getByRole("listitem").first();
  const verifier = criterion.locator("[data-side=verifier]");
  await see(criterion.locator("[data-side=worker]").getByText("sends it twice: one refund"));
  await verifier.getByRole("button", { name: "Pass" }).click();
  await see(verifier.getByRole("img", { name: "Passed" }));
  await verifier.getByRole("button", { name: "Undo" }).click();
  await verifier.getByRole("button", { name: "Fail" }).click();
  await page.getByLabel("What is wrong").fill("Two refunds in the sandbox");
  await page.keyboard.press("Control+Enter");
  await see(verifier.getByText("Two refunds in the sandbox"));
  await checkScreen(page, "task-panel");

  await page.getByRole("tab", { name: "History" }).click();
  await see(region(page, "Review rounds").getByText("The key ignores the currency."));
  await page.getByRole("button", { name: /Round 1.*Sent back/ }).click();
  await button(page, "Show the diff").click();
  await see(panel.getByText("throw new RefundTooLarge"));
  await see(region(page, "Attempts").getByText("Attempt 2"));
  await checkScreen(page, "task-history");
  await page.getByRole("tab", { name: "Comments" }).click();
  await see(panel.getByText("Work report").first());
  await page.getByRole("tab", { name: "Activity" }).click();
  await see(panel.getByText("reopened this task"));

  await button(page, "Pass and verify").click();
  await dialog(page, "Pass the failed criteria?").getByRole("button", { name: "Pass and verify" }).click();
  await see(page.getByText("1 task is no longer blocked."));
  expect(await app.api.getTask({ taskUuid })).toMatchObject({ status: "done", acceptanceStatus: "passed" });
});

test("a person edits a task without losing marks or others' edits, and takes it from start to delete", async ({
  app,
  page,
  project,
}) => {
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Receipts", storyPoints: 3 }]);
  const task = () => app.api.getTask({ taskUuid });
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  await button(page, "Start").click();
  await button(page, "Submit for verification").click();
  await button(page, "Pass").first().click();
  await see(page.getByText("1 of 2 passed"));

  await button(page, "Edit task").click();
  await see(page.getByText("To change the acceptance criteria, send the task back"));
  await checkScreen(page, "task-edit-submitted");
  await page.getByLabel("Title").fill("Send receipts");
  await page.getByLabel("Agent hours").fill("");
  await app.api.updateTask({ taskUuid, description: "As a PDF." });
  await see(page.getByRole("textbox", { name: "Description" }).getByText("As a PDF."));
  await button(page, "Save").click();
  await see(dialog(page, "Send receipts"));
  expect(await task()).toMatchObject({ description: "As a PDF.", storyPoints: null, acceptanceStatus: "passed" });

  await button(page, "Pass and verify").click();
  await button(page, "Reopen").click();
  await dialog(page, "Reopen this task?").getByRole("button", { name: "Reopen" }).click();
  await see(page.getByText("0 of 2 passed"));

  await button(page.getByRole("dialog"), "More actions").click();
  await page.getByRole("menuitem", { name: "Close task" }).click();
  await button(page, "Close task").click();
  await expect.poll(async () => (await task()).status).toBe("closed");
  await button(page.getByRole("dialog"), "More actions").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete").click();
  await see(page.getByText("No tasks yet"));
  expect(page.url()).toMatch(/\/tasks$/);
});

test("dependencies are added and removed in both directions, and a cycle is refused", async ({
  app,
  page,
  project,
}) => {
  const [, taskUuid] = await addTasks(app, project.uuid, [{ title: "Parse" }, { title: "Check" }, { title: "Emit" }]);
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  const picked = (title: string) => page.locator("[data-modal]").getByRole("button", { name: title });

  await button(page, "Add a task to wait for").click();
  await see(picked("Parse"));
  await page.getByLabel("Find a task").fill("PAR");
  await page.keyboard.press("Enter");
  await see(region(page, "Waits for").getByText("Parse"));

  await button(page, "Add a task that waits for this").click();
  await picked("Parse").click();
  await see(page.getByRole("alert").getByText("so neither could ever start"));
  await picked("Emit").click();
  await button(page, "Remove the dependency with Parse").click();
  await button(page, "Remove").click();
  await gone(page.locator("[data-modal]"));
  expect(await app.api.getTask({ taskUuid })).toMatchObject({ dependsOn: [], dependedBy: [{ title: "Emit" }] });

  await region(page, "Blocks").getByText("Emit").click();
  await see(dialog(page, "Emit"));
});

test("in the Inbox, a new round is not verified unseen, and overriding a FAIL takes a reason", async ({
  app,
  page,
  project,
}) => {
  const [builder, reviewer] = [await app.agent("Coder", "developer_agent"), await app.agent("Critic")];
  const [taskUuid] = await addTasks(app, project.uuid, [
    { title: "Make refunds idempotent", description: "A retry must **never** refund twice." },
  ]);
  await submitWork(builder, taskUuid);
  await page.goto("/inbox");
  await see(region(page, "Changes").getByText("throw new RefundTooLarge"));

  await finishWork(builder, taskUuid, { commit: "b7d01aa" });
  await see(page.getByRole("alert").getByText("Round 2 arrived"));
  await pressInInbox(page, "v");
  expect(await button(page, "Pass and verify").getAttribute("aria-description")).toBe("Review the new round first.");
  await reviewer.call("chorus_add_comment", {
    targetType: "task",
    targetUuid: taskUuid,
    content: "VERDICT: FAIL\n\nThe key ignores the currency.",
  });
  await see(region(page, "Verdicts").getByText("The key ignores the currency."));
  await checkScreen(page, "task-review");

  await pressInInbox(page, "n");
  await gone(page.getByText("Round 2 arrived"));
  await pressInInbox(page, "v");
  await page.getByLabel("Reason").fill("We charge in one currency.");
  await button(page, "Override and verify").click();
  await expect
    .poll(async () => (await app.api.getTaskHistory({ taskUuid })).rounds)
    .toMatchObject([{ outcome: "superseded" }, { outcome: "verified", reason: "We charge in one currency." }]);
});

test("in the Inbox, keys resume an abandoned task and send work back", async ({ app, page, project }) => {
  const builder = await app.agent("Quitter", "developer_agent");
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Rotate the sandbox keys" }]);
  await abandon(builder, taskUuid);
  await page.goto("/inbox");
  await see(page.getByText("Three attempts in a row").first());
  await see(region(page, "Attempts").getByText("refused our key on try 3"));
  await checkScreen(page, "task-needs-human");
  await pressInInbox(page, "r");
  await gone(region(page, "Attempts"));

  await submitWork(builder, taskUuid);
  await page.reload();
  await see(region(page, "Changes"));
  await pressInInbox(page, "b");
  await page.getByLabel("What must change").fill("Rotate the webhook secret too.");
  await page.keyboard.press("Control+Enter");
  await gone(dialog(page, "Send back"));
  const { feedback } = await builder.call("chorus_get_task_context", { taskUuid });
  expect(JSON.stringify(feedback)).toContain("Rotate the webhook secret too.");
});

test("from its panel a task is assigned, released and given a link", async ({ app, page, project }) => {
  await app.agent("Night shift", "developer_agent");
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Trim the logs" }]);
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);

  for (const [shown, choice] of [
    ["Unassigned", "Night shift"],
    ["Night shift", "Assign to myself"],
    ["Admin", "Release"],
  ]) {
    await button(page, `Assignee: ${shown}`).click();
    await page.getByRole("menu").getByText(choice).click();
  }
  await see(button(page, "Assignee: Unassigned"));

  await button(page, "Add reference").click();
  await dialog(page, "Add reference").getByLabel("URL").fill("https://example.test/logs");
  await dialog(page, "Add reference").getByLabel("Title").fill("Log policy");
  await page.keyboard.press("Enter");
  await see(page.getByRole("link", { name: "Log policy" }));
  expect(await app.api.getTask({ taskUuid })).toMatchObject({
    status: "open",
    references: [{ url: "https://example.test/logs" }],
  });
});
