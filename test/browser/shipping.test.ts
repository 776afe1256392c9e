import type { Page } from "playwright-core";
import { expect } from "vitest";
import { check, commitOf } from "../support/delivery.ts";
import { inboxOpens, planning, TASK_DRAFTS } from "./planning.ts";
import { openShop } from "./shop.ts";
import { checkScreen, gone, photograph, see, test } from "./support.ts";
import { addTasks } from "./task-scenes.ts";

const PULL_URL = "https://forge.example/shop/pulls/7";

const button = (page: Page, name: string) => page.getByRole("button", { name });
const toasts = (page: Page) => page.locator("[data-sonner-toast]");

/** Thirty presses, timed in the page, so that a busy machine leaves no gap between them that the page could see. */
function drum(page: Page, key: string) {
  return page.evaluate(async (key) => {
    for (let presses = 0; presses < 30; presses++) {
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }, key);
}

test("one key ships the idea on screen and no other, and the person is told how it ended", async ({
  app,
  page,
  project,
}) => {
  const shop = await openShop(app, project.uuid);
  const first = await shop.idea("Rate limits", { trial: { otherCommits: ["Note the <b>limit</b>"] } });
  const second = await shop.idea("Refunds");
  await page.goto("/inbox");
  const item = await inboxOpens(page, "Rate limits");
  for (const text of ["main in laptop:/repo", "const limit = 60;", "I read all of it.", "Note the <b>limit</b>"])
    await see(item.getByText(text));
  await see(item.getByRole("region", { name: "Checks on the merged result" }).getByText("2 of 2 passed"));
  await see(item.getByRole("region", { name: "Tasks" }).getByText(/Verified by.*Builder/));
  await see(item.getByRole("region", { name: "Closed instead" }).getByText(TASK_DRAFTS[1].title));
  expect(await button(page, "Open pull request").count()).toBe(0);
  await checkScreen(page, "ship-ready");

  await page.keyboard.down("s");
  await inboxOpens(page, "Refunds");
  await page.keyboard.down("s");
  await page.keyboard.up("s");
  const problem = "It was not merged, because your edits are in the way: limit.js.";
  expect(await shop.obey(() => ({ problem }))).toMatchObject({ how: "merge", head: (await first.delivery()).head });
  await see(toasts(page).getByText(problem));
  expect(await second.delivery()).toMatchObject({ state: "ready" });

  await toasts(page).getByRole("button", { name: "Open" }).click();
  await see((await inboxOpens(page, "Rate limits")).getByText(problem));
  await drum(page, "s");
  await inboxOpens(page, "Refunds");
  await page.goto(`/projects/${project.uuid}/dashboard`);
  await shop.obey(() => ({ fate: "shipped" }));
  await see(toasts(page).getByText("“Rate limits” has shipped"));
  await see(page.getByRole("region", { name: "Done" }).getByRole("link", { name: /Rate limits Shipped/ }));
  await see(page.getByRole("region", { name: "Waiting for you" }).getByRole("link", { name: /Refunds Ready to ship/ }));
  await photograph(page, "ship-tracker");
});

test("comments on the whole change are not shipped past unasked, and become a task", async ({ app, page, project }) => {
  const shop = await openShop(app, project.uuid);
  const { ideaUuid, delivery } = await shop.idea("Rate limits");
  await (await app.agent("Planner")).call("chorus_add_comment", {
    targetType: "idea",
    targetUuid: ideaUuid,
    content: "Wait for the release.",
  });
  await page.goto("/inbox");
  const item = await inboxOpens(page, "Rate limits");
  await see(item.getByRole("region", { name: "Recent comments" }).getByText("Wait for the release."));
  await item.locator(".diff-gutter-insert").last().click();
  await page.keyboard.type("Read it from the settings.");
  await page.keyboard.press("Escape");
  await photograph(page, "ship-comments");
  await page.keyboard.press("s");
  await page
    .getByRole("dialog", { name: /Ship, although/ })
    .getByRole("button", { name: "Cancel" })
    .click();
  await gone(page.getByRole("dialog"));
  expect(await delivery()).toMatchObject({ state: "ready" });

  await page.keyboard.press("b");
  await see(page.getByRole("dialog").getByText("Read it from the settings."));
  await page.keyboard.press("Control+Enter");
  await see(toasts(page).getByText("Make the changes asked for before shipping"));
  expect((await shop.host.take()).prompt).toMatch(/limit\.js:1.*Read it from the settings/);
});

test("a branch that changes on screen is read again before it ships, and a pull request's objections become a task", async ({
  app,
  page,
  project,
}) => {
  const shop = await openShop(app, project.uuid);
  const { ideaUuid, delivery } = await shop.idea("Rate limits");
  await page.goto("/inbox");
  const item = await inboxOpens(page, "Rate limits");
  await shop.tell({ fate: "base_moved" });
  await see(item.getByText("main has moved since the checks ran"));
  const tip = commitOf("by hand");
  await shop.work({ tip, trial: { remote: "origin", unpushed: 2 } });
  await see(item.getByRole("alert").getByText("The branch has changed"));
  await see(button(page, "Open pull request"));
  await inboxOpens(page, "Rate limits");
  await see(item.getByText("would also publish 2 commits of your main"));
  await page.keyboard.press("s");
  await photograph(page, "ship-moved");
  await button(page, "Read it as it is now").click();
  await gone(item.getByRole("alert"));
  await page.keyboard.press("p");
  await see(page.getByText("Nothing waits for you"));

  const pullRequest = { number: 7, url: PULL_URL, state: "open", pushed: tip, objections: [] };
  expect(await shop.obey(() => ({ pullRequest }))).toMatchObject({ how: "pull_request", head: tip });
  await see(toasts(page).getByRole("link", { name: PULL_URL }));

  const text = "**Rename** it.\n<img src=x> [here](https://forge.example)";
  const asks = { id: "review-1", kind: "changes_requested", source: "octo", text, url: `${PULL_URL}#review-1` };
  const red = { id: "run-1", kind: "ci_failed", source: "build", text: "", url: null };
  await shop.tell({ pullRequest: { ...pullRequest, objections: [red] } });
  await see((await inboxOpens(page, "Rate limits")).getByText("build has failed"));
  await page.keyboard.press("d");
  await see(page.getByText("Nothing waits for you"));
  await shop.tell({ pullRequest: { ...pullRequest, objections: [red, asks] } });
  expect(await item.getByText("**Rename**").textContent()).toBe(text);
  await checkScreen(page, "ship-objections");
  await inboxOpens(page, "Rate limits");
  await page.keyboard.press("f");
  await see(toasts(page).getByText("Make the changes that the pull request asks for"));
  expect(await delivery()).toMatchObject({ waitsFor: "tasks", objections: [] });

  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  const card = page.getByRole("region", { name: "Shipping", exact: true });
  await see(card.getByText("It can ship once its tasks are finished."));
  await see(card.getByRole("link", { name: PULL_URL }));
});

test("an idea's panel ships despite a failed review, and takes back an order that waits for a daemon", async ({
  app,
  page,
  project,
}) => {
  const shop = await openShop(app, project.uuid);
  const { ideaUuid, delivery } = await shop.idea("Rate limits", { verdict: "FAIL" });
  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  const card = page.getByRole("region", { name: "Shipping", exact: true });
  await see(card.getByText("Final review failed"));
  await card.getByText("Checks, tasks and changes").click();
  await see(card.getByText("I read all of it."));
  await checkScreen(page, "ship-panel");

  await button(page, "Ship anyway: Merge into main").click();
  await see(card.getByText("It is to be merged into main"));
  await shop.leave();
  await see(card.getByText("No daemon that has this branch is online"));
  await button(page, "Take back").click();
  await see(toasts(page).getByText("was taken back"));
  await see(card.getByText("It has not shipped."));
  expect(await delivery()).toMatchObject({ isSetAside: true });
});

test("a project's own branch is set aside in the Inbox, and mended and shipped from its overview", async ({
  app,
  page,
  project,
}) => {
  const shop = await openShop(app, project.uuid);
  await addTasks(app, project.uuid, [{ title: "Refund once" }]);
  await shop.work({ trial: { checks: [check("test", "failed")], fault: "base" } });
  await page.goto("/inbox");
  const item = await inboxOpens(page, project.name);
  await see(item.getByText("The checks fail on main itself"));
  await photograph(page, "ship-fault");
  await button(page, "Set aside").click();
  await see(page.getByText("Nothing waits for you"));

  await page.goto(`/projects/${project.uuid}/dashboard`);
  const card = page.getByRole("region", { name: "Tasks that have no idea" });
  await button(page, "Make a fix task").click();
  await see(card.getByText("Building"));
  await shop.work();
  await button(page, "Read it as it is now").click();
  await photograph(page, "ship-project");
  await button(page, "Merge into main").click();
  await see(button(page, "Take back"));
  await shop.obey(() => ({ fate: "shipped" }));
  await see(card.getByText("It is in main."));
});

test("an Inbox that was left open on a round under way shows the finished idea by itself", async ({
  app,
  page,
  project,
}) => {
  const shop = await openShop(app, project.uuid);
  await planning(app, await app.agent("Planner"), project.uuid).approved(
    { taskDrafts: TASK_DRAFTS.slice(0, 1) },
    "Refunds",
  );
  await shop.host.run("build");
  await page.goto("/inbox");
  await inboxOpens(page, TASK_DRAFTS[0].title);
  await shop.work();
  await inboxOpens(page, "Refunds");
  await see(button(page, "Merge into main"));
});

test("what stops a branch is said in Chinese, and a merge that would be refused is not offered", async ({
  app,
  page,
  project,
}) => {
  const shop = await openShop(app, project.uuid);
  await shop.idea("Rate limits");
  await shop.idea("Refunds", { trial: null, problem: "fatal: bad object main" });
  await page.context().addCookies([{ name: "chorus-locale", value: "zh", url: app.url }]);
  await page.goto("/inbox");
  await inboxOpens(page, "Rate limits");
  await page.keyboard.press("s");

  const untried = await inboxOpens(page, "Refunds");
  await see(untried.getByText("守护进程无法继续处理此分支。它的报告如下：fatal: bad object main"));
  expect(await button(page, "合并到 main").getAttribute("aria-description")).toContain("每分钟会重试一次");

  const obstacle = { id: "files_in_the_way", branch: "main", folder: "/repo", files: "limit.js" };
  await shop.obey(() => ({ problem: "main has uncommitted files that are in the way.", obstacle }));
  await see(toasts(page).getByText("/repo 中有未提交的文件挡住了合并：limit.js。"));
  expect(await page.getByText("uncommitted files").count()).toBe(0);
  await photograph(page, "zh-ship-obstacles");
});
