import type { Page } from "playwright-core";
import { expect } from "vitest";
import { checkScreen, LOGIN, see, test } from "./support.ts";
import { addTasks, submitWork } from "./task-scenes.ts";

function panel(page: Page, name: string) {
  return page.getByRole("dialog", { name });
}

function addressOf(page: Page): string {
  return page.url().replace(/^https?:\/\/[^/]+/, "");
}

test("keys show on cards and in the Inbox, are copied with a click, and find a task", async ({
  app,
  page,
  project,
}) => {
  const { uuid: projectUuid } = await app.api.createProject({ name: "Shop" });
  const [refunds] = await addTasks(app, projectUuid, [
    { title: "Refund one item of an order without charging the rest again", priority: "high", storyPoints: 2.5 },
    ...Array.from({ length: 11 }, (_, index) => ({ title: `Step ${"ABCDEFGHIJK"[index]}` })),
  ]);
  await submitWork(await app.agent("Night builder", "developer_agent"), refunds);

  await page.goto("/inbox");
  await see(page.getByRole("link", { name: /Refund one item.* SHOP-1 Shop/ }));
  await page.getByRole("button", { name: "Copy SHOP-1" }).click();
  await see(page.getByText("Copied"));
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("SHOP-1");

  // The palette is set to another project here.
  await page.goto(`/projects/${project.uuid}/activity`);
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByRole("combobox").fill("shop-3");
  await see(page.getByRole("option", { name: "SHOP-3 Step B", selected: true }));
  await page.keyboard.press("Enter");
  await see(panel(page, "Step B").getByRole("button", { name: "Copy SHOP-3" }));
  await see(page.getByRole("link", { name: "SHOP-2 Step A" }));

  // SHOP-10 to SHOP-12 match too, and are newer.
  await panel(page, "Step B").getByRole("region", { name: "Waits for" }).getByRole("button").click();
  await page.getByLabel("Find a task").fill("shop-1");
  await see(page.getByRole("button", { name: "SHOP-12 Step K" }));
  await page.keyboard.press("Enter");
  await see(page.getByRole("region", { name: "Waits for" }).getByRole("button", { name: /SHOP-1 Refund one item/ }));
  await checkScreen(page, "keys-task");
});

test("a key or a prefix stands for a uuid in an address, after a move and after signing in", async ({ app, page }) => {
  const { api } = app;
  const [old, depot] = [await api.createProject({ name: "Old" }), await api.createProject({ name: "Depot" })];
  const moved = await api.createIdea({ projectUuid: old.uuid, title: "Gift cards" });
  const [task] = await addTasks(app, old.uuid, [{ title: "Print labels" }]);
  await api.moveIdea({ ideaUuid: moved.uuid, targetProjectUuid: depot.uuid });
  await api.updateProject({ projectUuid: old.uuid, prefix: "NEW" });

  await page.context().clearCookies();
  await page.goto("/old-2?view=list");
  await page.getByLabel("Email", { exact: true }).fill(LOGIN.email);
  await page.getByLabel("Password", { exact: true }).fill(LOGIN.password);
  await page.keyboard.press("Enter");
  await see(panel(page, "Print labels").getByText("NEW-2"));
  expect(addressOf(page)).toBe(`/projects/${old.uuid}/tasks/${task}?view=list`);

  for (const [typed, shown] of [
    ["/projects/NEW", `/projects/${old.uuid}/dashboard`],
    ["/projects/old/ideas/OLD-1?task=new-2", `/projects/${depot.uuid}/dashboard/${moved.uuid}?task=${task}`],
    [`/projects/${old.uuid}/proposals/new?idea=OLD-1`, `/projects/${depot.uuid}/proposals/new?idea=${moved.uuid}`],
    ["/inbox/NEW-2", `/inbox/${task}`],
  ]) {
    await page.goto(typed);
    await expect.poll(() => addressOf(page), { message: typed }).toBe(shown);
  }
  for (const unknown of ["/NEW-99", "/projects/NOPE/tasks", "/projects/NEW/tasks/NEW-99"]) {
    await page.goto(unknown);
    await see(page.getByRole("main").getByText("Page not found"));
    expect(addressOf(page)).toBe(unknown);
  }
});

test("a prefix is chosen and changed, and Markdown links the keys of both", async ({ app, page }) => {
  await app.api.createProject({ name: "Ledger" });
  const prefix = page.getByLabel("Prefix");
  await page.goto("/projects/new");
  await page.getByLabel("Name").fill("Mail service");
  await see(page.getByText("keys such as MAIL-1."));
  await prefix.fill("ledger");
  await prefix.press("Enter");
  await see(page.getByRole("alert").getByText("The project “Ledger” has or had this prefix."));
  expect(await prefix.getAttribute("aria-invalid")).toBe("true");
  await prefix.fill("post");
  await prefix.press("Enter");
  await page.getByRole("link", { name: "Project settings" }).click();
  await see(page.getByText("the old keys keep working"));
  await addTasks(app, "POST", [{ title: "Send receipts" }]);
  await prefix.fill("9 lives");
  await prefix.press("Enter");
  await see(page.getByRole("alert").getByText("starting with a letter"));
  await prefix.fill("mail");
  await prefix.press("Enter");
  await see(page.getByText("Saved"));
  expect(await prefix.inputValue()).toBe("MAIL");

  const content = "先做POST-1，**MAIL-1** in UTF-8. Not `MAIL-2`, chorus/MAIL-3-x or [MAIL-4](https://example.com).";
  const { uuid } = await app.api.createDocument({ projectUuid: "MAIL", type: "spec", title: "Plan", content });
  const lookups: string[] = [];
  page.on("request", (request) => lookups.push(...(/\/api\/(?:prefixes|resolve\/.*)/.exec(request.url()) ?? [])));
  await page.goto(`/projects/mail/documents/${uuid}`);
  const links = page.getByRole("article").getByRole("link");
  await expect
    .poll(() => links.evaluateAll((all) => all.map((link) => link.getAttribute("href"))))
    .toEqual(["/POST-1", "/MAIL-1", "https://example.com"]);
  await links.first().click();
  await see(panel(page, "Send receipts"));
  await page.goBack();
  await see(links.first());
  // A reload would have asked for the prefixes again.
  expect(lookups).toEqual(["/api/resolve/mail", "/api/prefixes", "/api/resolve/POST-1"]);
});
