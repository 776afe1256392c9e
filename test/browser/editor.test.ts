import type { Page } from "playwright-core";
import { expect } from "vitest";
import { rest } from "../../src/client/rest.ts";
import { checkScreen, gone, see, test } from "./support.ts";
import { addTasks } from "./task-scenes.ts";
import { typedIn } from "./typed-in.ts";

const TIPTAP = /\/assets\/tiptap-field-/;

const ODD_MARKDOWN = [
  "Setext title\r\n============\r\n\r\n",
  "* star\n+ plus\n7) seven  \n\tindented\twith tabs\n\n\n\n",
  "| a | b |\n|:--|--:|\n| `x \\| y` |   2 |\n\n",
  "~~~mermaid\ngraph TD; A-->B\n~~~\n",
  "````md\n```js\n  const a = '<b>' && 1;\n```\n````\n",
  '<details open><summary>Raw &amp; HTML</summary><img src="x"></details> <!-- note -->\r',
  "A note[^1], \\*no stress\\*, __strong__, no\u00a0break, zero\u200bwidth, 登录 👩‍💻 @[not a mention](x)\n\n",
  "[^1]: Its text.\n[ref]: <https://example.com/a_b> 'Title'\n\n",
].join("");

async function openComposer({ app, page, project }) {
  const { uuid } = await app.api.createIdea({ projectUuid: project.uuid, title: "Partial refunds" });
  await page.goto(`/projects/${project.uuid}/dashboard/${uuid}`);
  await page.getByRole("tab", { name: "Activity" }).click();
  const target = { targetType: "idea", targetUuid: uuid };
  return {
    target,
    composer: page.getByRole("textbox", { name: "Comment" }),
    comments: async () => (await app.api.listComments(target)).rows.map(({ content }) => content),
  };
}

function tiptapArrives(page: Page): Promise<void> {
  return see(page.locator("[contenteditable=true]"));
}

/** Holds Tiptap's script back until the result is called. */
async function delayTiptap(page: Page): Promise<() => Promise<void>> {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(TIPTAP, (route) => released.then(() => route.continue()));
  return async () => {
    const response = page.waitForResponse(TIPTAP);
    release();
    const url = (await response).url();
    await page.evaluate(`import(${JSON.stringify(url)}).then(() => new Promise(requestAnimationFrame))`);
  };
}

async function inputMethod(page: Page) {
  const browser = await page.context().newCDPSession(page);
  return {
    compose: (text: string) =>
      browser.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length }),
    pressEnter: (modifiers = 0) =>
      browser.send("Input.dispatchKeyEvent", {
        type: "rawKeyDown",
        key: "Enter",
        windowsVirtualKeyCode: 229,
        modifiers,
      }),
    commit: (text: string) => browser.send("Input.insertText", { text }),
  };
}

test("@ offers those involved, then online agents, and the picked one is told", async ({ app, page, project }) => {
  await app.api.createAgent({ name: "Archivist", roles: ["developer_agent"] });
  const [builder, reviewer] = [await app.agent("Builder [eu]"), await app.agent("Reviewer")];
  for (const { key } of [builder, reviewer])
    await rest({ url: app.url, key }, "POST", "/hosts", { body: { client: "codex", machine: "desk", directory: "/" } });
  const { target, composer, comments } = await openComposer({ app, page, project });
  await reviewer.call("chorus_add_comment", { ...target, content: "What about gift cards?" });
  const options = page.getByRole("option");

  await composer.click();
  await page.keyboard.type("Ask @");
  await expect
    .poll(() => options.allTextContents())
    .toEqual(["ReviewerOnline", "Builder [eu]Online", "ArchivistOffline", "Adminadmin@chorus.local"]);
  await checkScreen(page, "editor-picker");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("and @rev");
  await options.filter({ hasText: "Reviewer" }).click();
  await page.keyboard.type("today.");
  await app.api.updateAgent({ agentUuid: reviewer.uuid, name: "Auditor" });
  await expect.poll(() => typedIn(composer)).toBe("Ask @Builder [eu] and @Auditor today.");

  await page.reload();
  await page.getByRole("tab", { name: "Activity" }).click();
  await see(composer.getByText("@Auditor", { exact: true }));
  await composer.press("Control+Enter");
  await see(page.getByRole("list", { name: "Comments" }).getByText("@Builder [eu]"));
  expect((await comments())[0]).toBe(
    `Ask @[Builder (eu)](agent:${builder.uuid}) and @[Reviewer](agent:${reviewer.uuid}) today.`,
  );
  expect((await builder.call("chorus_get_notifications")).notifications).toMatchObject([{ action: "mentioned" }]);
  expect(await typedIn(composer)).toBe("");
});

test("@ offers nobody in code, and a document's editor has a menu for it", async ({ app, page, project }) => {
  const { composer } = await openComposer({ app, page, project });
  await composer.click();
  await tiptapArrives(page);
  await page.keyboard.type("```\n@");
  await page.keyboard.press("Enter");
  expect(await composer.locator("p").allTextContents()).toEqual(["```", "@", ""]);
  await page.keyboard.type("```\n@");
  await see(page.getByRole("listbox"));

  const document = { projectUuid: project.uuid, type: "guide", title: "On call", content: "first." };
  const { uuid: documentUuid } = await app.api.createDocument(document);
  const agent = await app.agent("Scribe");
  await page.goto(`/projects/${project.uuid}/documents/${documentUuid}`);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.keyboard.press("Control+Home");
  await page.keyboard.type("Ask ");
  await page.getByRole("button", { name: "Mention" }).click();
  await page.getByRole("menuitem", { name: "Scribe" }).click();
  await gone(page.getByRole("menu"));
  await page.keyboard.type("about it ");
  await page.keyboard.press("Control+Enter");
  await see(page.getByRole("article").getByText("Ask @Scribe about it first."));
  expect((await agent.call("chorus_get_notifications")).notifications).toMatchObject([{ action: "mentioned" }]);
});

test("Tiptap loads only for writing, and takes over the text and the caret", async ({ app, page, project }) => {
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  const release = await delayTiptap(page);
  const { composer, comments } = await openComposer({ app, page, project });
  await see(page.getByText("No comments yet."));
  expect(requested.filter((url) => TIPTAP.test(url))).toEqual([]);

  await composer.click();
  await page.keyboard.type("One\nAsk @ad!");
  await page.keyboard.press("ArrowLeft");
  await release();
  await see(page.getByRole("option", { name: /Admin/ }));
  await page.keyboard.press("Tab");
  await page.keyboard.type("now");
  await page.keyboard.press("Control+Enter");
  await expect.poll(comments).toEqual([`One\nAsk @[Admin](user:${app.person.uuid}) now!`]);
});

test("without Tiptap's script, a comment can still be written", async ({ app, page, project }) => {
  await page.route(TIPTAP, (route) => route.abort());
  const { composer, comments } = await openComposer({ app, page, project });
  await Promise.all([page.waitForEvent("requestfailed", (request) => TIPTAP.test(request.url())), composer.click()]);
  await page.keyboard.type("Still here");
  await page.keyboard.press("Control+Enter");
  await expect.poll(comments).toEqual(["Still here"]);
});

test("an input method is never interrupted, and its Enter neither picks nor submits", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("小助手");
  const release = await delayTiptap(page);
  const { composer, comments } = await openComposer({ app, page, project });
  const ime = await inputMethod(page);

  await composer.click();
  await ime.compose("qing");
  await release();
  await ime.commit("请");
  await tiptapArrives(page);
  await page.keyboard.type("@");
  await ime.compose("小");
  await see(page.getByRole("option", { name: /小助手/ }));
  await ime.pressEnter();
  await ime.pressEnter(2);
  await ime.commit("小助");
  expect(await typedIn(composer)).toBe("请@小助");

  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+Enter");
  await expect.poll(comments).toEqual([expect.stringContaining(`请@[小助手](agent:${agent.uuid})`)]);
});

test("editing an idea or a task changes no byte of Markdown but those typed", async ({ app, page, project }) => {
  const text = `${ODD_MARKDOWN}Ask @[Old name](USER:${app.person.uuid.toUpperCase()}) about **it**`;
  const { uuid: ideaUuid } = await app.api.createIdea({ projectUuid: project.uuid, title: "Odd", content: text });
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Odd", description: text }]);
  const records = [
    { path: `dashboard/${ideaUuid}`, read: async () => (await app.api.getIdea({ ideaUuid })).content },
    { path: `tasks/${taskUuid}`, read: async () => (await app.api.getTask({ taskUuid })).description },
  ];

  for (const { path, read } of records) {
    await page.goto(`/projects/${project.uuid}/${path}`);
    const isTask = path.startsWith("tasks");
    await page.getByRole("button", { name: isTask ? "Edit task" : "More actions" }).click();
    if (!isTask) await page.getByRole("menuitem", { name: "Edit" }).click();
    const dialog = page.getByRole("dialog", { name: /^Edit/ });
    await see(dialog.getByLabel("Description").getByText("@Admin", { exact: true }));
    await dialog.getByText("Description", { exact: true }).click();
    await page.keyboard.press("Control+End");
    await page.keyboard.type("!\n  Or @");
    await see(page.getByRole("listbox"));
    if (isTask) await checkScreen(page, "editor-markdown");
    await page.keyboard.press("Escape");
    await gone(page.getByRole("listbox"));
    await page.keyboard.type("ad");
    await page.keyboard.press("Control+Enter");
    await gone(dialog);
    expect(await read()).toBe(`${text}!\r\n  Or @ad`);
  }
});

test("the clipboard carries Markdown, a chip is deleted whole, and undo brings it back", async ({
  app,
  page,
  project,
}) => {
  const { composer, comments } = await openComposer({ app, page, project });
  const text = `\`\`\`py\nif a:\n\n\treturn  <b>\n\`\`\`\n@[Admin](user:${app.person.uuid})`;
  await composer.click();
  await tiptapArrives(page);
  await page.evaluate(async (plain) => {
    const data = { "text/plain": plain.replaceAll("\n", "\r\n"), "text/html": "<h1>Not this</h1>" };
    await navigator.clipboard.write([new ClipboardItem(data)]);
  }, text);

  await page.keyboard.press("Control+v");
  await see(composer.getByText("@Admin", { exact: true }));
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(text);
  await composer.fill(`Filled\n\n  ${text}`);
  await page.keyboard.press("Control+Enter");
  await expect.poll(() => typedIn(composer)).toBe("");
  expect(await comments()).toEqual([`Filled\n\n  ${text}`]);

  await page.keyboard.type("Hi @ad");
  await page.getByRole("option", { name: /Admin/ }).click();
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await expect.poll(() => typedIn(composer)).toBe("Hi ");
  await page.keyboard.press("Control+z");
  await expect.poll(() => typedIn(composer)).toMatch(/^Hi @Admin ?$/);
});

test("the page's shortcuts rest in the editor, and Escape only leaves it", async ({ app, page, project }) => {
  const { composer } = await openComposer({ app, page, project });
  await composer.click();
  await tiptapArrives(page);
  await page.keyboard.type("mail lead@example.test or @nobody");
  await see(page.getByText("No person or agent of yours matches."));
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("c / jk");
  await page.keyboard.press("Escape");
  expect(await composer.evaluate((element) => element === document.activeElement)).toBe(false);
  expect(await typedIn(composer)).toBe("mail lead@example.test or @nobody\nc / jk");
});
