import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { DESIGN, planning, TASK_DRAFTS } from "./planning.ts";
import { checkScreen, gone, see, test } from "./support.ts";
import { addTasks } from "./task-scenes.ts";

function inChinese(page: Page, url: string): Promise<void> {
  return page.context().addCookies([{ name: "chorus-locale", value: "zh", url }]);
}

/** The text stands under this control, which has the focus, and nowhere else on the page. */
async function expectFault(control: Locator, text: string): Promise<void> {
  const page = control.page();
  await see(page.getByRole("alert").getByText(text));
  const describedBy = await control.getAttribute("aria-describedby");
  expect(await page.locator(`[id="${describedBy}"]`).textContent()).toContain(text);
  expect(await page.getByText(text).count()).toBe(1);
  expect(await control.evaluate((element) => element === document.activeElement)).toBe(true);
}

async function submitWith(control: Locator, value: string): Promise<void> {
  await control.fill(value);
  await control.press("Enter");
}

test("in Chinese, a refusal stands at its field in each form of Settings", async ({ app, page }) => {
  await inChinese(page, app.url);
  await page.goto("/settings");
  const dialog = page.getByRole("dialog");
  const field = (label: string) => dialog.getByLabel(label, { exact: true });

  await page.getByRole("button", { name: "修改密码" }).click();
  await field("当前密码").fill("not mine");
  await field("新密码").fill("short");
  await submitWith(field("再输入一次"), "short");
  await expectFault(field("新密码"), "至少 8 个字符。");
  await field("新密码").fill("long enough");
  await submitWith(field("再输入一次"), "long enough");
  await expectFault(field("当前密码"), "当前密码不正确。");
  await checkScreen(page, "zh-wrong-password");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "邀请", exact: true }).click();
  await submitWith(field("邮箱"), "lin");
  await expectFault(field("邮箱"), "请填写邮箱地址");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "添加 Webhook" }).click();
  await submitWith(field("地址"), "hooks");
  await expectFault(field("地址"), "请填写以 https:// 或 http:// 开头");
  await submitWith(field("地址"), `${app.url}/hook`);
  await expectFault(field("地址"), "不是公网地址");
});

test("signing in says what is wrong, and for how long to wait", async ({ app, browser }) => {
  for (const [locale, email, password, wrong, wait] of [
    ["en-US", "Email", "Password", "The email or the password is wrong.", /Try again in \d+ minutes\./],
    ["zh-CN", "邮箱", "密码", "邮箱或密码不正确。", /请在\d+分钟后重试。/],
  ] as const) {
    const page = await browser.newPage({ locale });
    const login = { email: `${locale}@example.test`, password: "wrong" };
    await page.goto(`${app.url}/login`);
    await page.getByLabel(email).fill(login.email);
    await submitWith(page.getByLabel(password), login.password);
    await expectFault(page.getByLabel(password), wrong);

    const tries = Array.from({ length: 9 }, () =>
      page.request.post(`${app.url}/api/auth/default-login`, { data: login }),
    );
    await Promise.all(tries);
    await page.keyboard.press("Enter");
    await see(page.getByRole("alert").getByText(wait));
    await page.close();
  }
});

test("a stale decision and a warning are worded with the screen's own names", async ({ app, page, project }) => {
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Refunds {{next}} $t(ui:save)" }]);
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  const panel = page.getByRole("dialog", { name: /^Refunds/ });
  await page.route(`**/api/tasks/${taskUuid}`, async (route) => {
    if (route.request().method() === "PATCH") await app.api.closeTask({ taskUuid });
    await route.continue();
  });
  await panel.getByRole("button", { name: "Start", exact: true }).click();
  await see(
    page.getByText(
      "This cannot be done while “Refunds {{next}} $t(ui:save)” has the status Closed. That is final, so create a new task instead.",
    ),
  );

  await panel.getByRole("tab", { name: /Comments/ }).click();
  await panel.getByRole("textbox", { name: "Comment" }).fill("VERDICT: PASS");
  await page.keyboard.press("Control+Enter");
  await see(page.getByText("Your comment is posted. Nothing here waits for a review"));
});

test("without its words, or with a reason that it does not know, the page still says something useful", async ({
  page,
  project,
}) => {
  const lease = page.getByLabel("Lease in seconds");
  await page.route("**/assets/wording-*", (route) => route.abort());
  await page.goto(`/projects/${project.uuid}/settings`);
  await submitWith(lease, "1");
  await see(page.getByRole("alert").getByText("The server refused this, and the reason could not be loaded."));

  await page.unroute("**/assets/wording-*");
  await page.reload();
  await submitWith(lease, "2");
  await expectFault(lease, "At least 5.");

  const error = { code: "CONFLICT", message: "Call chorus_list_projects.", reason: { id: "from_a_later_release" } };
  await page.route(`**/api/projects/${project.uuid}`, (route) =>
    route.request().method() === "GET" ? route.continue() : route.fulfill({ status: 409, json: { error } }),
  );
  await submitWith(lease, "60");
  await see(page.getByRole("alert").getByText("This cannot be done as things stand now."));
});

test("whoever writes a proposal themselves can end its ideas' elaboration from the checklist", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  const asked = await planning(app, await app.agent("Planner"), projectUuid).asked("Exports");
  const { uuid: unheld } = await app.api.createIdea({ projectUuid, title: "Refunds" });
  const { uuid: proposalUuid } = await app.api.createProposal({
    ...{ projectUuid, title: "My own plan", inputType: "idea", inputUuids: [asked, unheld] },
    ...{ documentDrafts: [DESIGN], taskDrafts: [{ ...TASK_DRAFTS[0], storyPoints: undefined }] },
  });
  await page.goto(`/projects/${projectUuid}/proposals/${proposalUuid}`);
  await see(page.getByText("has no estimate in agent hours."));
  await see(page.getByText("The elaboration of “Exports” has not ended."));
  await see(page.getByRole("group", { name: "Refunds" }));
  await checkScreen(page, "unfinished-elaboration");

  for (const [title, consequence] of [
    ["Exports", "You take the idea over from Planner"],
    ["Refunds", "The idea is assigned to you."],
  ]) {
    await page.getByRole("group", { name: title }).getByRole("button", { name: "Skip elaboration" }).click();
    await see(page.getByRole("dialog").getByText(consequence));
    await page.getByRole("dialog").getByRole("button", { name: "Skip elaboration" }).click();
    await gone(page.getByRole("dialog"));
  }
  await page.getByRole("button", { name: "Submit for review" }).click();
  await see(page.getByText("Submitted for review"));
  expect((await app.api.getIdea({ ideaUuid: asked })).assignee).toMatchObject({ uuid: app.person.uuid });
});
