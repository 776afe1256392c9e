import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { QUESTIONS } from "../fixtures/sample-idea.ts";
import { inboxOpens, planning } from "./planning.ts";
import { openShop } from "./shop.ts";
import { type App, gone, photograph, see, test } from "./support.ts";
import { abandon, addTasks, DIFF, finishWork, startWork } from "./task-scenes.ts";

const CHANGE = `${DIFF}diff --git "a/docs/\\350\\256\\276\\350\\256\\241.md" "b/docs/\\350\\256\\276\\350\\256\\241.md"
new file mode 100644
--- /dev/null
+++ "b/docs/\\350\\256\\276\\350\\256\\241.md"
@@ -0,0 +1 @@
+**注意：**退款只执行一次。
`;

interface Item {
  /** Only the keyboard. */
  decide(): Promise<unknown>;
  outcome(): Promise<unknown>;
  expected: unknown;
}

/** What a night leaves, by title. */
async function leaveNight(app: App, page: Page, shopUuid: string): Promise<Map<string, Item>> {
  const { api } = app;
  const { keyboard } = page;
  const items = new Map<string, Item>();
  const shop = await openShop(app, shopUuid);
  const { uuid: projectUuid } = await api.createProject({ name: "Payments" });
  onTestFinished(() => api.deleteProject({ projectUuid }));
  const [worker, reviewer] = [await app.agent("Worker", "developer_agent"), await app.agent("Reviewer")];
  const plan = planning(app, await app.agent("Planner", "pm_agent"), projectUuid);
  const key = (name: string) => () => keyboard.press(name);

  async function inDialog(opener: string, text = "") {
    await keyboard.press(opener);
    await see(page.locator("[data-modal] :focus"));
    await keyboard.type(text);
    await keyboard.press("Control+Enter");
    await gone(page.locator("[data-modal]"));
  }

  async function task(
    title: string,
    leave: (uuid: string) => Promise<unknown>,
    decide: Item["decide"],
    expected: string,
  ) {
    const [taskUuid] = await addTasks(app, projectUuid, [
      { title, description: "A retry must **never** refund twice." },
    ]);
    await leave(taskUuid);
    async function outcome() {
      const { status, needsHuman } = await api.getTask({ taskUuid });
      return needsHuman ?? (["open", "assigned", "in_progress"].includes(status) ? "to build" : status);
    }
    items.set(title, { decide, outcome, expected });
  }

  const submitted = (by?: typeof worker, content?: string) => async (uuid: string) => {
    await startWork(worker, uuid);
    await finishWork(worker, uuid, { diff: CHANGE });
    await by?.call("chorus_add_comment", { targetType: "task", targetUuid: uuid, content });
  };
  const passed = submitted(reviewer, "The key covers the amount.\n\nVERDICT: PASS");
  for (const title of ["Refund once", "Cap a refund", "Log declines", "Retry with backoff", "Mask card numbers"])
    await task(title, passed, key("v"), "done");
  await task(
    "Charge in cents",
    submitted(reviewer, "It ignores the currency.\n\nVERDICT: FAIL"),
    () => inDialog("v", "One currency."),
    "done",
  );
  await task(
    "Migrate the ledger",
    submitted(worker, "DO NOT VERIFY YET: the migration drops a column."),
    async () => {
      await see(page.getByText("DO NOT VERIFY YET").first());
      await inDialog("b", "Keep the column.");
    },
    "to build",
  );
  await task(
    "Key each refund",
    passed,
    async () => {
      await see(page.getByText("docs/设计.md").first());
      await keyboard.press("]");
      await keyboard.press("c");
      await see(page.locator("textarea:focus"));
      await keyboard.type("Add the currency.");
      await keyboard.press("Escape");
      await inDialog("b");
    },
    "to build",
  );

  async function asked(taskUuid: string) {
    await startWork(worker, taskUuid);
    await worker.call("chorus_ask", { taskUuid, question: "How is half a cent rounded?", options: ["To even", "Up"] });
  }
  const onceAsked = (decide: Item["decide"]) => async () => {
    await see(page.getByRole("button", { name: "To even" }));
    await decide();
  };
  async function answerInWords() {
    await keyboard.press("a");
    await keyboard.type("As the ledger does.");
    await keyboard.press("Control+Enter");
  }
  await task("Round refunds", asked, onceAsked(key("1")), "to build");
  await task("Round fees", asked, onceAsked(answerInWords), "to build");
  await task("Round taxes", asked, onceAsked(key("r")), "to build");
  for (const title of ["Rotate the sandbox keys", "Upgrade the gateway"])
    await task(title, (uuid) => abandon(worker, uuid), key("r"), "to build");

  for (const [title, opener, expected] of [
    ["Token buckets", "a", "approved"],
    ["Invoices as PDF", "a", "approved"],
    ["Rewrite the ledger", "b", "draft"],
  ]) {
    const { proposalUuid } = await plan.submitted({ title }, `Why: ${title}`);
    const outcome = async () => (await api.getProposal({ proposalUuid })).status;
    items.set(title, { decide: () => inDialog(opener, "Start small."), outcome, expected });
  }

  const open = { id: "name", text: "What is it called?", category: "scope" };
  for (const [title, questions, answer] of [
    ["Fair limits", [QUESTIONS[0]], key("1")],
    ["Gift cards", [QUESTIONS[1]], key("2")],
    [
      "A status page",
      [open],
      async () => {
        await keyboard.press("a");
        await keyboard.type("Pulse");
      },
    ],
  ] as const) {
    const ideaUuid = await plan.claimed(title);
    await plan.ask(ideaUuid, [...questions]);
    async function decide() {
      await answer();
      await keyboard.press("Enter");
      await see(page.locator("[aria-busy=false] button:has(kbd:text-is('E'))"));
      await keyboard.press("e");
    }
    items.set(title, {
      decide,
      outcome: async () => (await api.getElaboration({ ideaUuid })).status,
      expected: "resolved",
    });
  }

  await shop.idea("Rate limits");
  const obey = async () => (await shop.obey(() => ({ fate: "shipped" }))).how;
  items.set("Rate limits", { decide: key("s"), outcome: obey, expected: "merge" });
  return items;
}

test.for([
  ["en", "Nothing waits for you"],
  ["zh", "没有待处理的事项"],
])(
  "a night's twenty items are cleared by keyboard (%s)",
  { timeout: 240_000 },
  async ([language, empty], { app, page, project }) => {
    const items = await leaveNight(app, page, project.uuid);
    expect((await app.api.getInbox()).total).toBe(20);
    await page.context().addCookies([{ name: "chorus-locale", value: language, url: app.url }]);
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto("/inbox");

    for (const left = new Set(items.keys()); left.size > 0; ) {
      const heading = page.locator("section > div h2").filter({ hasText: new RegExp(`^(${[...left].join("|")})$`) });
      const title = await heading.innerText();
      await inboxOpens(page, title);
      await photograph(page, `twenty-${language}-${title}`);
      await items.get(title).decide();
      left.delete(title);
    }

    await see(page.getByText(empty));
    for (const [title, { outcome, expected }] of items) expect(await outcome(), title).toBe(expected);
  },
);
