import type { Page } from "playwright-core";
import { expect } from "vitest";
import { planning } from "./planning.ts";
import { checkScreen, see, test } from "./support.ts";
import { addTasks, finishWork, startWork } from "./task-scenes.ts";

const CHINESE_STRINGS = /\/assets\/chinese-/;

/** Names that read the same in Chinese, and the words of the scene that are not ours. */
const NOT_TRANSLATED =
  /chorus init --url \S+|OpenClaw|Hermes|https:\S+|admin@chorus\.local|DEFAULT_PASSWORD|chorus daemon|Chorus|Admin|Markdown|Webhook|English|Yolo|MCP|JSON|CSV|CHEC|PASS|PRD|ADR|Ctrl|Enter|Esc|alt\+T|cho_\S*/g;

function languageOf(page: Page): Promise<string> {
  return page.evaluate(() => document.documentElement.lang);
}

function inChinese(page: Page, url: string): Promise<void> {
  return page.context().addCookies([{ name: "chorus-locale", value: "zh", url }]);
}

/** Text and labels, seen or only spoken, that hold an English word or an unresolved key. */
async function englishOn(page: Page): Promise<string[]> {
  const texts = await page.evaluate(() =>
    [...document.querySelectorAll("title, body :not(script, style)")].flatMap((element) => [
      ...[...element.childNodes].map((node) => node.nodeValue),
      ...["aria-label", "aria-description", "aria-placeholder", "placeholder", "title", "alt"].map((name) =>
        element.getAttribute(name),
      ),
    ]),
  );
  return [...new Set(texts)].filter((text) => /[a-z]{3}/i.test(text?.replace(NOT_TRANSLATED, "") ?? ""));
}

test("the browser's language is the default", async ({ app, browser }) => {
  for (const [locale, lang, heading] of [
    ["de-DE", "en", "Sign in to Chorus"],
    ["zh-TW", "zh-CN", "登录 Chorus"],
  ]) {
    const page = await browser.newPage({ locale });
    await page.goto(`${app.url}/login`);
    await see(page.getByRole("heading", { name: heading }));
    expect(await languageOf(page)).toBe(lang);
    await page.close();
  }
});

test("a choice applies at once and is kept, and Chinese is fetched only then", async ({ page }) => {
  const requested: string[] = [];
  page.on("request", (request) => CHINESE_STRINGS.test(request.url()) && requested.push(request.url()));
  await page.goto("/settings");
  await see(page.getByRole("combobox", { name: "Language" }));
  expect(requested).toEqual([]);

  await page.getByRole("combobox", { name: "Language" }).selectOption("简体中文");
  await see(page.getByRole("link", { name: "收件箱" }));
  expect(requested).toHaveLength(1);
  expect(await englishOn(page)).toEqual([]);
  expect(await page.context().cookies()).toContainEqual(
    expect.objectContaining({ name: "chorus-locale", value: "zh", path: "/" }),
  );
  await page.reload();
  await see(page.getByRole("heading", { name: "设置", exact: true }));
  expect(await languageOf(page)).toBe("zh-CN");

  await page.getByRole("combobox", { name: "语言" }).selectOption("English");
  await see(page.getByRole("link", { name: "Inbox" }));
  expect(await languageOf(page)).toBe("en");
});

test("no English is left on the main screens in Chinese", async ({ app, page, project }) => {
  const projectUuid = project.uuid;
  await app.api.updateProject({ projectUuid, name: "结算服务" });
  const agent = await app.agent("开发一号");
  const plan = planning(app, agent, projectUuid);
  const idea = async (title: string) => {
    const { uuid } = await app.api.createIdea({ projectUuid, title, content: "按订单行退款，并记录**原因**。" });
    await agent.call("chorus_claim_idea", { ideaUuid: uuid });
    return uuid;
  };
  const [asked, planned] = [await idea("导出发票"), await idea("支持部分退款")];
  const options = ["按月", "按季度"].map((label, index) => ({ id: `o${index}`, label }));
  await plan.ask(asked, [{ id: "q1", text: "按什么周期导出？", category: "scope", options }]);
  await agent.call("chorus_pm_skip_elaboration", { ideaUuid: planned, reason: "需求已经明确。" });
  const acceptanceCriteriaItems = [{ description: "重复请求只退款一次" }];
  const { uuid: proposalUuid } = await agent.call("chorus_pm_create_proposal", {
    ...{ projectUuid, inputType: "idea", inputUuids: [planned], title: "部分退款方案" },
    documentDrafts: [{ type: "prd", title: "退款需求", content: "金额不得超过实付[^1]。\n\n[^1]: 含运费。" }],
    taskDrafts: [{ title: "退款接口", acceptanceCriteriaItems }],
  });
  const [first, second] = await addTasks(app, projectUuid, [
    { title: "为退款添加幂等键", description: "避免重复退款。", storyPoints: 2, acceptanceCriteriaItems },
    { title: "退款对账", after: ["为退款添加幂等键"], priority: "high", acceptanceCriteriaItems },
  ]);
  await startWork(agent, first);
  const [{ uuid }] = (await app.api.getTask({ taskUuid: first })).acceptanceCriteriaItems;
  await finishWork(agent, first, {
    report: "退款请求现在带有幂等键。",
    criteria: [{ uuid, devStatus: "passed", devEvidence: "发送两次，只产生一笔退款。" }],
    ...{ commit: "4092071", diff: "--- a/退款\n+++ b/退款\n@@ -1 +1 @@\n-旧\n+新\n" },
  });
  const content = `@[Admin](user:${app.person.uuid}) 请看一下。`;
  await agent.call("chorus_add_comment", { targetType: "task", targetUuid: second, content });
  await inChinese(page, app.url);
  await page.clock.setFixedTime(Date.now() + 2.5 * 60 * 60_000);

  const at = `/projects/${projectUuid}`;
  const screens = [
    { name: "inbox", path: `/inbox/${first}`, shows: "通过验收" },
    { name: "projects", path: "/projects", shows: "2 个想法" },
    { name: "idea", path: `${at}/dashboard/${asked}`, shows: "开始开发" },
    { name: "proposal", path: `${at}/proposals/${proposalUuid}`, shows: "“退款需求”内容过短，请补充完整。" },
    { name: "board", path: `${at}/tasks`, shows: "退款对账" },
    { name: "graph", path: `${at}/tasks?view=graph`, shows: "关键路径：2 个任务" },
    { name: "task", path: `${at}/tasks/${second}`, shows: "前置任务" },
    { name: "documents", path: `${at}/documents`, shows: "暂无文档" },
    { name: "activity", path: `${at}/activity`, shows: "2小时前" },
    { name: "policy", path: `${at}/settings`, shows: "谁来验收任务" },
    { name: "onboarding", path: "/onboarding", shows: "欢迎使用 Chorus" },
    { name: "settings", path: "/settings", shows: "开发一号" },
  ];
  for (const { name, path, shows } of screens) {
    await page.goto(path);
    await see(page.getByText(shows).first());
    await page.waitForFunction(() => !document.querySelector("[data-loading]"));
    expect.soft(await englishOn(page), name).toEqual([]);
    if (name === "task") await checkScreen(page, `zh-${name}`);
  }

  await page.getByRole("button", { name: /^通知，/ }).click();
  await see(page.getByText("开发一号 在“退款对账”中提及了你"));
  expect(await englishOn(page)).toEqual([]);
});
