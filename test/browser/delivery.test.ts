import { randomUUID } from "node:crypto";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { agentClient, sendTo } from "../support/clients.ts";
import { check, daemonOf } from "../support/delivery.ts";
import { inboxOpens, planning } from "./planning.ts";
import { type App, checkScreen, gone, photograph, see, test } from "./support.ts";
import { addTasks } from "./task-scenes.ts";

const COMMAND = "npm test -- refunds --grep '*twice*'";
const CRITERIA = [{ description: "A repeated request has no second effect", check: COMMAND }];
const RED_OUTPUT =
  "> shop@1.0.0 test\n\n# refunds\n  ✓ refunds once\n  ✗ **twice** <b>is refused</b>\n    expected 1, got 2\n\n1 failed, 22 passed";
const RED = check("test", "failed", { output: RED_OUTPUT, seconds: 41.2 });

const button = (page: Page, name: string) => page.getByRole("button", { name });

/** A daemon in a repository of its own. The project goes when the test ends, which leaves the Inbox empty. */
async function daemonFor(app: App, projectUuid: string, { name = "shop", ...fields } = {}) {
  const agent = await app.agent("Builder");
  const client = agentClient(sendTo(app.url), agent);
  const daemon = await daemonOf(client, { repository: { name, clone: randomUUID() }, ...fields });
  const { repositories } = await app.api.listRepositories();
  onTestFinished(() => app.api.deleteProject({ projectUuid }));
  return { ...daemon, agent, client, repositoryUuid: repositories.findLast((one) => one.name === name).uuid };
}

/** Tasks that the daemon builds unasked, in the order given. */
async function building(app: App, projectUuid: string, titles: string[], { policy = {}, ...fields } = {}) {
  const daemon = await daemonFor(app, projectUuid, fields);
  await app.api.linkRepository({ projectUuid, repositoryUuid: daemon.repositoryUuid });
  await app.api.updateProject({ projectUuid, policy: { autoBuild: true, ...policy } });
  const tasks = titles.map((title) => ({ title, acceptanceCriteriaItems: CRITERIA }));
  return { daemon, taskUuids: await addTasks(app, projectUuid, tasks) };
}

function criterionCheck({ job }, status = "passed", fields = {}) {
  const [{ uuid, description }] = job.criteria;
  return check(description, status, { criterionUuid: uuid, command: COMMAND, output: "# 2 tests", ...fields });
}

test("the settings say how to get a repository and link it, and one key in the Inbox links the only one", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  // With a second project, a daemon links nothing by itself.
  await app.api.createProject({ name: "Website" });
  await page.goto(`/projects/${projectUuid}/settings`);
  expect(await page.getByLabel("No daemon has run in a repository yet").inputValue()).toBe("chorus daemon");
  await checkScreen(page, "delivery-settings-empty");

  const { repositoryUuid } = await daemonFor(app, projectUuid);
  await page.getByLabel("Built in").selectOption(repositoryUuid);
  expect(await page.getByLabel("Base branch").inputValue()).toBe("main");
  await page.getByLabel("Base branch").fill("develop");
  await button(page, "Save repository").click();
  await page.getByLabel("Build tasks as soon as they are ready").check();
  await button(page, "Save policy").click();
  await expect
    .poll(() => app.api.getProject({ projectUuid }))
    .toMatchObject({ repositoryUuid, baseBranch: "develop", policy: { autoBuild: true } });
  await page.getByLabel("Built in").scrollIntoViewIfNeeded();
  await checkScreen(page, "delivery-settings");

  await page.getByLabel("Built in").selectOption("No repository");
  await button(page, "Save repository").click();
  await page.getByRole("link", { name: "Activity" }).click();
  await see(page.getByText("linked Checkout service to shop (develop)"));
  await see(page.getByText("unlinked Checkout service from its repository"));

  await page.goto("/inbox");
  await inboxOpens(page, project.name);
  await page.keyboard.press("l");
  await expect.poll(() => app.api.getProject({ projectUuid })).toMatchObject({ repositoryUuid, baseBranch: "main" });
});

test("the board and the panel follow a task through a red check and a conflict to its merge", async ({
  app,
  page,
  project,
}) => {
  const { daemon } = await building(app, project.uuid, ["Refund once"]);
  await page.goto(`/projects/${project.uuid}/tasks`);
  const card = page.getByRole("link", { name: /Refund once/ });
  await daemon.run("build", async (job) => {
    await see(card.getByText("Building"));
    await job.submit();
  });
  await see(card.getByText("Checking"));
  await see(card.getByText(/^task-\w+-\d+-refund-once/));
  await daemon.run("check", (job) => job.checked([check("lint"), RED, criterionCheck(job)]));
  await see(card.getByTitle("Checks: 2 of 3 passed"));
  // Its new column may have it a moment before the old one has let it go.
  await expect.poll(() => card.count()).toBe(1);

  await card.click();
  const cameBack = page.getByRole("region", { name: "Why it came back" });
  await see(cameBack.getByText("Checks failed"));
  expect(await cameBack.getByLabel("Output of test").textContent()).toBe(RED_OUTPUT);
  await checkScreen(page, "delivery-panel-red");

  const leftOut = [{ path: ".env", reason: "secrets" }];
  await daemon.run("build", (job) => job.submit({ build: { leftOut } }));
  await daemon.run("check", (job) =>
    job.checked([check("test", "passed", { flaky: true }), criterionCheck(job, "passed", { passedAtStart: true })]),
  );
  const checks = page.getByRole("region", { name: "Checks" });
  await see(checks.getByText("Flaky"));
  await see(checks.getByText("Proves nothing"));
  await see(page.getByText("Such a file holds secrets."));
  await gone(checks.getByLabel("Output of test"));
  await checks.getByText("test", { exact: true }).click();
  await see(checks.getByLabel("Output of test"));

  await button(page, "Review round 2").click();
  await button(page, "Pass and verify").click();
  await see(page.locator("[data-sonner-toast]").getByText("It is done once Chorus has merged it."));
  await gone(button(page, "Pass and verify"));
  await see(button(page, "Send back"));
  await checkScreen(page, "delivery-panel-merging");

  await daemon.run("merge", (job) => job.sendBack(job.job.rounds[0].taskUuid, "It conflicts in src/__init__.py."));
  await see(cameBack.getByText("Returned to update"));
  await see(cameBack.getByText("It conflicts in src/__init__.py."));
  for (const kind of ["build", "check", "review", "merge"]) await daemon.run(kind);
  await see(page.getByText("Merged into"));
  await page.getByRole("tab", { name: "History" }).click();
  await checkScreen(page, "delivery-panel-history");
  await page.getByRole("tab", { name: "Activity" }).click();
  await see(page.getByText("ran the checks of this task: 2 of 3 passed"));
  await see(page.getByText(/merged this task as [0-9a-f]{10}/));
});

test("each running job has a desk with its task, step and branch, which opens its output", async ({
  app,
  page,
  project,
}) => {
  const titles = ["Refund once", "Port the gateway", "Store the ledger", "Send receipts", "Retry webhooks"];
  const { daemon } = await building(app, project.uuid, titles, { capacity: 8 });
  const builds = [];
  for (const _ of titles) builds.push(await daemon.take());
  for (const { uuid, job } of builds)
    await daemon.client.api.nameBranches({ turnUuid: uuid, branch: `chorus/${job.branch}`, ideaBranch: "chorus/x" });
  async function submit(build) {
    await build.submit();
    await build.end();
  }
  await submit(builds[0]);
  await daemon.run("check");
  await daemon.take();
  await submit(builds[1]);
  const checking = await daemon.take();
  const [byHand] = await addTasks(app, project.uuid, [{ title: "Rotate the keys" }]);
  await app.api.updateTask({ taskUuid: byHand, status: "to_verify" });
  await app.api.reviewTask({ taskUuid: byHand, verdict: "pass", notes: "", overrideReason: "No code." });

  await page.goto(`/projects/${project.uuid}/tasks`);
  await see(page.getByRole("link", { name: /Rotate the keys/ }).getByText("Not merged by Chorus"));
  await checkScreen(page, "delivery-board");
  await page.goto(`/projects/${project.uuid}/tasks?view=list`);
  await see(page.getByRole("link", { name: /Refund once/ }).getByText("In review"));
  await checkScreen(page, "delivery-list");

  await page.getByRole("link", { name: "Workspace", exact: true }).click();
  const desks = page.getByRole("list", { name: "Desks" }).getByRole("link");
  await see(desks.getByText("Reviewing · Refund once"));
  expect(await desks.count()).toBe(5);
  const pane = page.getByRole("region", { name: "Conversation" });

  await desks.filter({ hasText: "Checking · Port the gateway" }).click();
  await checking.report({ output: [{ type: "notice", text: "Running npm test" }] });
  const turn = pane.getByRole("article", { name: "Turn 2" });
  await see(turn.getByText("Running npm test"));
  expect(await turn.textContent()).not.toMatch(/Prompt|tokens/);
  await see(pane.getByRole("status").getByText("Checking"));
  await checkScreen(page, "delivery-workspace");

  await desks
    .filter({ hasText: "Building · Send receipts" })
    .getByText(/^task-\w+-\d+-send-receipts/)
    .click();
  await builds[3].report({ output: [{ type: "text", text: "Writing the template." }] });
  await see(pane.getByText("Writing the template."));
  await pane.getByLabel("Instruction").fill("Use the plain template.");
  await see(pane.getByText("It becomes a comment on the task"));
  await pane.getByRole("button", { name: /^Send/ }).click();
  await see(page.getByText("Posted as a comment on the task"));
});

test("a task shows its cost and a continued turn, and says why no worker takes it", async ({ app, page, project }) => {
  const { daemon, taskUuids } = await building(app, project.uuid, ["Refund once"]);
  const first = await daemon.take();
  await first.report({ usage: { inputTokens: 900, outputTokens: 100, costUsd: 0.004 } });
  await daemon.client.api.endTurn({ turnUuid: first.uuid, outcome: "stopped", changedFiles: true });
  const second = await daemon.take();

  await page.goto(`/projects/${project.uuid}/tasks/${taskUuids[0]}`);
  const panel = page.getByRole("dialog", { name: "Refund once" });
  await see(panel.getByText(/^2 turns · <\$0.01 · /));
  await page.keyboard.press("w");
  const pane = page.getByRole("region", { name: "Conversation" });
  await pane.getByRole("button", { name: /Turn 1.*Continued/ }).click();
  await see(pane.getByText("the work goes on in a new turn"));
  await pane.getByRole("button", { name: "Interrupt" }).click();
  await see(pane.getByText("Stopping"));
  await second.end("stopped");
  await pane.getByRole("button", { name: "Dismiss" }).click();
  const question = page.getByRole("dialog", { name: "Give up this work?" });
  await see(question.getByText("goes back to the queue"));
  await photograph(page, "workspace-dismiss");
  await page.keyboard.press("Enter");
  await gone(question);
  await page.keyboard.press("Escape");

  await see(panel.getByText("because Builder is paused on it"));
  await checkScreen(page, "task-held");
  await panel.getByRole("button", { name: "Resume" }).click();
  await gone(panel.getByText("is paused on it"));
  const third = await daemon.take();
  await daemon.client.api.endTurn({ turnUuid: third.uuid, outcome: "limited", retryAfterSeconds: 3600 });
  await see(panel.getByText(/Builder has a usage limit until \d\d:\d\d/));
  await photograph(page, "task-held-limit");
});

test("the Inbox puts what needs a person before what Chorus has in hand, and red checks take a reason", async ({
  app,
  page,
  project,
}) => {
  const titles = ["Drop the old tests", "Refund once", "Tidy the ledger"];
  const { daemon, taskUuids } = await building(app, project.uuid, titles, { policy: { maxReviewRounds: 1 } });
  await daemon.run("build");
  await daemon.run("check", (job) =>
    job.checked([check()], { guarded: [{ kind: "tests", names: "test/refunds.test.js" }] }),
  );
  await daemon.run("build");
  await daemon.run("check", (job) => job.checked([check("lint"), RED, criterionCheck(job, "timed_out")]));
  await daemon.run("build", (job) => job.submit({ build: { changesNothing: true }, diff: undefined }));

  await page.goto("/inbox");
  const rows = page.getByRole("list", { name: "Waiting for you" }).getByRole("listitem");
  await see(rows.last().getByText("Needs nobody right now"));
  await see(rows.last().getByText("Checking · changes no file"));
  const weakened = await inboxOpens(page, titles[0]);
  await see(weakened.getByText("It deletes or empties tests: test/refunds.test.js"));
  await checkScreen(page, "delivery-inbox-weakened");
  await button(page, "To the reviewer").click();

  const red = await inboxOpens(page, titles[1]);
  await see(rows.nth(1).getByText("In review"));
  expect(await red.getByLabel("Output of test").textContent()).toBe(RED_OUTPUT);
  await checkScreen(page, "delivery-inbox-red");
  await page.keyboard.press("v");
  await page.getByRole("dialog", { name: "Verify without passing checks?" }).getByLabel("Reason").fill("Known fault.");
  await button(page, "Override and verify").click();
  await expect.poll(() => app.api.getTask({ taskUuid: taskUuids[1] })).toMatchObject({ step: "merging" });

  await rows.filter({ hasText: titles[2] }).getByRole("link").click();
  const underWay = await inboxOpens(page, titles[2]);
  await see(underWay.getByText("It needs nobody"));
  await checkScreen(page, "delivery-inbox-under-way");
  await daemon.client.api.removeHost({ hostUuid: daemon.hostUuid });
  await see(underWay.getByText("No daemon is online in its repository"));
  await gone(page.getByText("Needs nobody right now"));
});

test("the Inbox asks which repository builds a project, and what to do about its broken base", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  const daemon = await daemonFor(app, projectUuid, { name: "payments" });
  await app.api.updateProject({ projectUuid, policy: { autoBuild: true } });
  await addTasks(app, projectUuid, [{ title: "Refund once" }]);
  await page.goto("/inbox");
  const item = await inboxOpens(page, project.name);
  await item.getByRole("radio", { name: /payments/ }).check();
  await checkScreen(page, "delivery-inbox-link");
  await page.keyboard.press("l");
  await see(page.getByText("Nothing waits for you"));

  for (const [key, goOn] of [
    ["r", false],
    ["g", true],
  ] as const) {
    await daemon.run("build", (job) => job.hold(`The check "test" fails on main.\n${RED_OUTPUT}`));
    await inboxOpens(page, project.name);
    await see(item.getByText("No more work starts in payments"));
    await see(item.getByText("**twice** <b>is refused</b>"));
    if (goOn) await checkScreen(page, "delivery-inbox-hold");
    const sent = page.waitForRequest(/resume$/);
    await page.keyboard.press(key);
    expect((await sent).postDataJSON()).toEqual({ goOn, requestId: expect.any(String) });
    await see(page.getByText("Nothing waits for you"));
  }
});

test("a criterion's check shows where its proposal is approved, and is edited with its criterion", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  const { agent, repositoryUuid } = await daemonFor(app, projectUuid);
  await app.api.linkRepository({ projectUuid, repositoryUuid });
  await app.api.updateProject({ projectUuid, policy: { verifier: "human", approver: "human" } });
  const acceptanceCriteriaItems = [...CRITERIA, { description: "The runbook covers it" }];
  const taskDrafts = [{ title: "Refund once", acceptanceCriteriaItems }];
  const { ideaUuid, proposalUuid } = await planning(app, agent, projectUuid).submitted({ taskDrafts });
  await page.goto(`/inbox/${proposalUuid}`);
  await page.getByText(COMMAND).scrollIntoViewIfNeeded();
  await checkScreen(page, "delivery-proposal");

  await page.goto(`/projects/${projectUuid}/dashboard/${ideaUuid}`);
  await button(page, "Yolo").click();
  await see(page.getByText("to approve the proposal"));
  await checkScreen(page, "delivery-yolo");
  await app.api.approveProposal({ proposalUuid });
  await gone(page.getByText("to approve the proposal"));
  await page.keyboard.press("Escape");
  await see(page.getByText("Start Development will wait for a person"));
  await checkScreen(page, "delivery-stops");
  await app.api.updateProject({ projectUuid, policy: { verifier: "independent" } });
  await gone(page.getByText("Start Development will wait for a person"));

  const [{ uuid: taskUuid }] = (await app.api.listTaskCards({ projectUuid })).rows;
  await page.goto(`/projects/${projectUuid}/tasks/${taskUuid}`);
  await see(page.getByText(COMMAND));
  await button(page, "Edit task").click();
  await button(page, "Add a check to criterion 2").click();
  await page.keyboard.type("grep -q refund docs/runbook.md");
  await checkScreen(page, "delivery-criteria-editor");
  await page.getByLabel("Check of criterion 1").fill("");
  await button(page, "Save").click();
  await expect
    .poll(async () => (await app.api.getTask({ taskUuid })).acceptanceCriteriaItems.map((one) => one.check))
    .toEqual([null, "grep -q refund docs/runbook.md"]);
});
