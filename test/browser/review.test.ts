import type { Page } from "playwright-core";
import { afterEach, expect } from "vitest";
import { changedFile, manyFiles } from "../fixtures/diffs.ts";
import { inboxOpens, planning } from "./planning.ts";
import { type App, checkScreen, gone, photograph, see, test } from "./support.ts";
import { addTasks, finishWork, startWork } from "./task-scenes.ts";

afterEach<{ app: App }>(async ({ app }) => {
  for (const { uuid } of (await app.api.listProjects()).rows) await app.api.deleteProject({ projectUuid: uuid });
});

const TITLE = "Refund part of an order";
const LONG_LINE = "  if (amount > charge.remaining) throw new RefundTooLarge(charge, amount, now());";
const DESIGN = String.raw`docs/\350\256\276\350\256\241.md`;

function refunds(key: string, blobs: string): string {
  const lines = [
    " export async function refund(order: Order, amount: number) {",
    "   const charge = await chargeOf(order);",
    "-  return gateway.refund(charge);",
    `+${LONG_LINE}`,
    `+  const key = ${key};`,
    "+  return gateway.refund(charge, { amount, key });",
    " }",
  ];
  return changedFile("src/refunds.ts", lines, { blobs });
}

const OTHER_FILES = `diff --git "a/${DESIGN}" "b/${DESIGN}"
new file mode 100644
--- /dev/null
+++ "b/${DESIGN}"
@@ -0,0 +1,2 @@
+# 退款设计\r
+<img src=x onerror=alert(1)>
\\ No newline at end of file
diff --git a/logo.png b/assets/logo.png
old mode 100644
new mode 100755
rename from logo.png
rename to assets/logo.png
index 1111111..2222222
Binary files a/logo.png and b/assets/logo.png differ
${changedFile("package-lock.json", ['-  "version": "1.0.0",', '+  "version": "1.1.0",'])}`;

const FIRST = OTHER_FILES + refunds("order.id", "aaaaaaa..bbbbbbb");
const SECOND = OTHER_FILES + refunds("order.id + amount", "aaaaaaa..ccccccc");

const file = (page: Page, name: string) => page.getByRole("group", { name, exact: true });
const commentOn = (page: Page, place: string) =>
  page.getByRole("textbox", { name: `Comment on ${place}`, exact: true });

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

async function submitted(app: App, projectUuid: string, diff: string, title = TITLE) {
  const worker = await app.agent("Builder", "developer_agent");
  const [taskUuid] = await addTasks(app, projectUuid, [{ title }]);
  await startWork(worker, taskUuid);
  await finishWork(worker, taskUuid, { diff });
  return { worker, taskUuid };
}

async function openReview(page: Page, title = TITLE) {
  await page.goto("/inbox");
  await inboxOpens(page, title);
  await see(page.locator("[data-file]").first());
}

test("a lead reads a change by keyboard, sends lines back, and then reads only what is new", async ({
  app,
  page,
  project,
}) => {
  const { worker, taskUuid } = await submitted(app, project.uuid, FIRST);
  await page.setViewportSize({ width: 1280, height: 800 });
  await openReview(page);
  const code = file(page, "src/refunds.ts");
  await see(file(page, "docs/设计.md").getByText("<img src=x onerror=alert(1)>"));
  await see(file(page, "docs/设计.md").getByText("No newline at the end"));
  expect(await file(page, "assets/logo.png").textContent()).toMatch(/Renamed.*from logo.png.*100644 → 100755.*Binary/);
  expect(await file(page, "package-lock.json").locator("table").count()).toBe(0);
  await see(code.locator(".hljs-keyword").first());
  expect((await code.getByRole("cell", { name: LONG_LINE }).boundingBox()).height).toBe(20);

  await press(page, "t", "ArrowDown", "ArrowDown", "Enter");
  await gone(page.getByRole("navigation", { name: "File tree" }));
  await see(file(page, "assets/logo.png").and(page.locator(":focus")));
  await press(page, "[", "x", "x", "x", "ArrowDown", "ArrowDown", "Shift+ArrowDown", "c");
  await page.keyboard.type("Two refunds of one order share a key.");
  expect(await commentOn(page, "src/refunds.ts:12-13").inputValue()).toBe("Two refunds of one order share a key.");
  await press(page, "Escape");
  await checkScreen(page, "review");

  await openReview(page);
  await see(page.getByText("3 viewed"));
  await code.locator(".diff-gutter-delete").first().click();
  await page.keyboard.type("Keep the full refund.");
  await press(page, "Control+Enter", "u");
  await see(page.getByRole("dialog", { name: TITLE }).locator(".diff-split"));
  await see(page.getByRole("navigation", { name: "File tree" }).getByRole("button", { name: /设计.md/ }));
  await checkScreen(page, "review-full-width");
  await press(page, "x", "v");
  await see(page.getByRole("dialog", { name: /Verify, although/ }).getByText("2 unsent line comments"));
  await photograph(page, "review-verify-asks");
  await press(page, "Escape");
  await gone(page.getByRole("dialog", { name: /Verify, although/ }));
  await press(page, "b");
  await see(page.getByRole("dialog", { name: "Send back" }).getByText("Keep the full refund."));
  await photograph(page, "review-send-back");
  await press(page, "Control+Enter");
  await see(page.getByText("Nothing waits for you"));
  const { feedback } = await worker.call("chorus_get_task_context", { taskUuid });
  expect(feedback.reason).toContain(
    `\`src/refunds.ts:12-13\`\n\n\`\`\`\n${LONG_LINE}\n  const key = order.id;\n\`\`\`\n\nTwo refunds`,
  );
  expect(feedback.reason).toContain("`src/refunds.ts:12` (removed lines");

  await worker.call("chorus_claim_task", { taskUuid });
  await finishWork(worker, taskUuid, { diff: SECOND, commit: "5a5a5a5" });
  await inboxOpens(page, TITLE);
  await see(page.getByText("3 viewed"));
  expect(await code.getByLabel("Viewed").isChecked()).toBe(false);
  expect(await page.locator("[data-comment]").count()).toBe(0);
  await press(page, "i", "]");
  await see(page.getByText("3 files have the same change as then"));
  expect(await page.locator(".diff-code-delete, .diff-code-insert").allTextContents()).toEqual([
    "  const key = order.id;",
    "  const key = order.id + amount;",
  ]);
  await photograph(page, "review-since");
  await press(page, "?");
  await see(page.getByRole("dialog").getByText("Since my last review"));
  await photograph(page, "review-keys");
});

test("a line comment outlasts a new round that arrives in mid-sentence, and V keeps it as a note", async ({
  app,
  page,
  project,
}) => {
  const { worker, taskUuid } = await submitted(app, project.uuid, refunds("order.id", "aaaaaaa..bbbbbbb"));
  await openReview(page);
  const numbers = page.locator(".diff-gutter-insert:not(:empty)");
  await numbers.first().click();
  await numbers.last().click({ modifiers: ["Shift"] });
  await page.keyboard.type("Use the am");
  await finishWork(worker, taskUuid, { diff: "I moved it all.\n- twice", commit: "5a5a5a5" });
  await see(page.getByRole("dialog", { name: /The diff changed/ }));
  await page.keyboard.type("ount, never an id.");
  await press(page, "Control+Enter");
  await gone(page.getByRole("dialog"));
  await see(page.getByText("I moved it all.\n- twice"));
  expect(await page.locator("[data-comment]").evaluateAll((all) => all.map((one) => one.value))).toEqual([
    "Use the amount, never an id.",
  ]);

  await inboxOpens(page, TITLE);
  await press(page, "n", "c");
  await page.keyboard.type("Never send prose.");
  await press(page, "Escape", "v");
  await page.getByRole("button", { name: "Verify with notes" }).click();
  await see(page.getByText("Nothing waits for you"));
  const [{ verdict, content }] = (await app.api.getTaskHistory({ taskUuid })).rounds[1].verdicts;
  expect([verdict, content]).toEqual([
    "pass_with_notes",
    expect.stringMatching(/:12-14` \(as of round 1\).*never an id\.\n\n`the diff`\n\nNever send prose\.$/s),
  ]);
});

test("the Inbox shows comments above a decision, and one that arrives holds it until it is read", async ({
  app,
  page,
  project,
}) => {
  const worker = await app.agent("Builder", "developer_agent");
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: TITLE }]);
  const say = (targetType, targetUuid, content) =>
    worker.call("chorus_add_comment", { targetType, targetUuid, content });
  await startWork(worker, taskUuid);
  await worker.call("chorus_report_work", { taskUuid, report: "Halfway." });
  await say("task", taskUuid, "DO NOT VERIFY YET: the migration is missing.");
  for (let step = 1; step <= 21; step++) await worker.call("chorus_report_work", { taskUuid, report: `Step ${step}.` });
  await finishWork(worker, taskUuid, { diff: FIRST });
  await openReview(page);
  const recent = page.getByRole("region", { name: "Recent comments" });
  await see(recent.getByText("DO NOT VERIFY YET"));
  expect(await recent.getByRole("listitem").count()).toBe(1);

  await say("task", taskUuid, "It also drops a column.");
  await see(recent.getByRole("alert"));
  await press(page, "v", "z");
  await see(page.getByRole("dialog").getByText("It also drops a column."));
  await press(page, "v", "z");
  await gone(page.getByRole("dialog"));
  await page.getByRole("heading", { name: TITLE }).click();
  await checkScreen(page, "review-comment-arrived");
  expect((await app.api.getTask({ taskUuid })).status).toBe("to_verify");

  await press(page, "n", "c");
  await page.keyboard.type("Fine.");
  await press(page, "Escape");
  await page.getByRole("button", { name: "Delete this comment" }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  await press(page, "v");
  await see(page.getByRole("dialog").getByText("Fine."));
  await say("task", taskUuid, "Wait for the backup.");
  await press(page, "Control+Enter");
  await see(page.getByRole("dialog").getByText("A new comment has arrived."));
  await press(page, "Escape");
  await see(recent.getByRole("alert"));
  await press(page, "n", "v");
  await page.getByRole("button", { name: "Verify with notes" }).click();
  await see(page.getByText("Nothing waits for you"));

  const { proposalUuid } = await planning(app, await app.agent("Planner", "pm_agent"), project.uuid).submitted({
    title: "A plan",
  });
  await inboxOpens(page, "A plan");
  await press(page, "a");
  await see(page.getByRole("dialog"));
  await say("proposal", proposalUuid, "Its second task is done already.");
  await press(page, "Control+Enter");
  await see(page.getByRole("dialog").getByText("A new comment has arrived."));
  await press(page, "Escape");
  await see(recent.getByText("Its second task is done already."));
  expect(await page.getByRole("button", { name: "Approve" }).getAttribute("aria-disabled")).toBe("true");
});

test("a task's panel draws 200 files as they are reached, and keeps comments that were never sent", async ({
  app,
  page,
  project,
}) => {
  const { taskUuid } = await submitted(app, project.uuid, manyFiles(200));
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  await page.getByRole("button", { name: "Show the diff" }).click();
  await page.getByRole("button", { name: "Full width" }).click();
  await page
    .getByRole("navigation", { name: "File tree" })
    .getByRole("button", { name: /ledger-199/ })
    .click();
  await see(file(page, "src/area-19/ledger-199.ts").locator("table"));
  expect(await page.locator(".diff").count()).toBeLessThan(10);
  await press(page, "c");
  await page.keyboard.type("Why?");
  await photograph(page, "review-200");
  await press(page, "Escape", "Escape");
  await see(page.getByRole("button", { name: "Full width", exact: true }));
  const resumed = await commentOn(page, "src/area-19/ledger-199.ts:12").boundingBox();
  expect([resumed.y > 0, resumed.y < 400]).toEqual([true, true]);
  await photograph(page, "review-panel");

  await app.api.reviewTask({ taskUuid, verdict: "pass", notes: "" });
  await see(page.getByRole("button", { name: "Post as a comment" }));
  await photograph(page, "review-unsent");
  await page.getByRole("button", { name: "Post as a comment" }).click();
  await gone(page.getByText("1 unsent line comment"));
  const { rows } = await app.api.listComments({ targetType: "task", targetUuid: taskUuid });
  expect(rows[0].content).toMatch(/^`src\/area-19\/ledger-199.ts:12`.*Why\?$/s);
});
