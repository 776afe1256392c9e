import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { QUESTIONS } from "../fixtures/sample-idea.ts";
import { planning } from "./planning.ts";
import { checkScreen, gone, see, test } from "./support.ts";
import { abandon, addTasks, startWork } from "./task-scenes.ts";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const dialog = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });

async function carry(page: Page, card: Locator, column: string): Promise<void> {
  await card.hover();
  await page.mouse.down();
  const { x, y, width, height } = await region(page, column).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 6 });
}

async function chooseAction(page: Page, panel: Locator, name: string): Promise<void> {
  await panel.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name }).click();
}

test("no drop reaches a covered column, and nothing ends an agent's attempt unasked", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Builder", "developer_agent");
  const titles = [{ title: "Schema" }, { title: "Receipts" }];
  const [schema, receipts] = await addTasks(app, project.uuid, titles);
  const statusOf = async (taskUuid: string) => (await app.api.getTask({ taskUuid })).status;
  await startWork(agent, schema);
  // Without its streams, the page hears of no claim.
  await page.route(/\/api\/events/, () => {});
  await page.goto(`/projects/${project.uuid}/tasks/${schema}`);
  const panel = dialog(page, "Schema");
  const card = page.getByRole("link", { name: "Receipts" });
  await see(panel);

  await carry(page, card, "Done");
  await see(page.getByText("Over no visible column."));
  await page.mouse.up();
  await see(page.getByText("The move is cancelled."));
  await card.press("Space");
  await see(page.getByText("Over To Do."));
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  await page.keyboard.press("ArrowRight");
  await see(page.getByText("Over In Progress."));
  await page.keyboard.press("ArrowRight");
  await see(page.getByText("Over no visible column."));
  await page.keyboard.press("Space");
  await see(page.getByText("The move is cancelled."));
  expect(await statusOf(receipts)).toBe("open");

  const question = dialog(page, "Stop Builder's work?");
  await panel.getByRole("button", { name: "Assignee: Builder" }).click();
  await page.getByRole("menuitem", { name: "Assign to myself" }).focus();
  await page.keyboard.down("Enter");
  await see(question.getByText("What it has not reported yet stays on its machine"));
  // The key that chose the item is still down, and repeats.
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await checkScreen(page, "stop-work");
  await page.keyboard.press("Escape");
  await chooseAction(page, panel, "Close task");
  await see(dialog(page, "Close this task?").getByText("Builder is working on “Schema”."));
  await page.getByRole("button", { name: "Cancel" }).click();
  await panel.getByRole("button", { name: "Close", exact: true }).click();
  expect(await app.api.getTask({ taskUuid: schema })).toMatchObject({ attempt: { number: 1 } });

  await carry(page, card, "To Verify");
  await see(page.getByText("Over To Verify."));
  await startWork(agent, receipts);
  await page.mouse.up();
  await see(question.getByText("Builder is working on “Receipts”."));
  expect(await statusOf(receipts)).toBe("in_progress");
  await question.getByRole("button", { name: "Stop the work" }).press("Enter");
  await see(region(page, "To Verify").getByRole("link", { name: "Receipts" }));
});

test("an edge that is let go over a toolbar does not reach the task behind it", async ({ app, page, project }) => {
  const [schema, receipts] = await addTasks(app, project.uuid, [{ title: "Schema" }, { title: "Receipts" }]);
  await page.goto(`/projects/${project.uuid}/tasks?view=graph`);
  const handle = (uuid: string, end: string) => page.locator(`[data-id="${uuid}"] .react-flow__handle.${end}`);

  async function drag(from: Locator, to: Locator): Promise<void> {
    await from.hover();
    await page.mouse.down();
    const { x, y, width, height } = await to.boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2, { steps: 6 });
    await page.mouse.up();
  }

  await handle(schema, "source").hover();
  const toolbar = page.locator(".react-flow__panel", { has: page.getByRole("button", { name: "Zoom in" }) });
  const [under, over] = [await handle(receipts, "target").boundingBox(), await toolbar.boundingBox()];
  await toolbar.evaluate(
    (bar, shift) => bar.style.setProperty("translate", shift),
    `${under.x - over.x - 10}px ${under.y - over.y - 10}px`,
  );
  await drag(handle(schema, "source"), handle(receipts, "target"));
  await toolbar.evaluate((bar) => bar.style.removeProperty("translate"));
  // Had that made an edge, this one would be refused as a cycle.
  await drag(handle(receipts, "source"), handle(schema, "target"));
  await expect.poll(() => app.api.getTask({ taskUuid: schema })).toMatchObject({ dependsOn: [{ uuid: receipts }] });
});

test("a revocation that is called off keeps its note, and a revoked key takes its agent offline", async ({
  app,
  page,
  project,
}) => {
  const pm = await app.agent("Keyholder", "pm_agent");
  const { proposalUuid } = await planning(app, pm, project.uuid).approved();
  const { task } = await pm.call("chorus_claim_next_task", { projectUuid: project.uuid });
  await page.goto(`/projects/${project.uuid}/proposals/${proposalUuid}`);
  await chooseAction(page, page.getByRole("main"), "Revoke");
  const note = page.getByRole("dialog").getByRole("textbox");
  await see(page.getByRole("dialog").getByText(task.title));
  await note.fill("The scope has changed.");
  await note.press("Control+Enter");
  await dialog(page, "Stop Keyholder's work?").getByRole("button", { name: "Cancel" }).click();
  await see(page.getByText("Nothing was changed, and the work goes on."));
  expect(await note.inputValue()).toBe("The scope has changed.");

  // The agent keeps its first key, so only the host's own key says that it is gone.
  const { key, uuid: keyUuid } = await app.api.createApiKey({ agentUuid: pm.uuid });
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const body = JSON.stringify({ client: "claude-code", machine: "laptop", directory: "/repo" });
  await fetch(`${app.url}/api/hosts`, { method: "POST", headers, body });
  await page.goto(`/projects/${project.uuid}/tasks/${task.uuid}`);
  const online = dialog(page, task.title).getByText("Online");
  await see(online);
  await app.api.revokeApiKey({ keyUuid });
  await gone(online);
});

test("Enter shows every question, picks outlast a reload and a skip, and each answer says whose it is", async ({
  app,
  page,
  project,
}) => {
  const pm = await app.agent("Planner", "pm_agent");
  const plan = planning(app, pm, project.uuid);
  const ideaUuid = await plan.asked();
  await page.goto(`/inbox/${ideaUuid}`);
  await page.getByRole("button", { name: "Each account" }).click();
  const answers = QUESTIONS.map(({ id, options }) => ({ questionId: id, selectedOptionId: options[0].id }));
  await pm.call("chorus_answer_elaboration", { ideaUuid, answers });
  await see(page.getByText("Answered by Planner, the agent that asked").first());
  await see(page.getByText("Round 1 ended before you sent these answers."));
  await checkScreen(page, "answers-by-agent");
  await page.getByRole("button", { name: "Post as a comment" }).click();
  await see(page.getByRole("list", { name: "Comments" }).getByText("Each account"));

  const freeText = { id: "limit", text: "How many requests a minute?", category: "scope" };
  await plan.ask(
    ideaUuid,
    [QUESTIONS[0], freeText, QUESTIONS[1]].map((one) => ({ ...one, required: false })),
  );
  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  await see(page.getByText("The agent Planner gave answers in the elaboration."));
  await page.getByRole("button", { name: "Read them" }).click();
  const submit = page.getByRole("button", { name: "Submit answers" });
  expect(await submit.getAttribute("aria-description")).toMatch(/^You have not seen 2 questions/);
  await page.keyboard.press("Enter");
  await page.keyboard.type("600 for each key");
  await checkScreen(page, "question-free-text");
  await page.getByLabel("Your answer").press("Enter");
  await see(page.getByText("Question 3 of 3"));
  await page.keyboard.press("2");
  expect((await app.api.getElaboration({ ideaUuid })).summary.pendingRound).toBe(2);

  await page.reload();
  await see(page.getByText("2 of 3 answered"));
  await page.getByRole("button", { name: "Skip elaboration" }).click();
  await see(page.getByText("The 2 answers that you picked are saved."));
  await page.getByLabel("Reason").fill("Enough to go on.");
  await page.getByRole("button", { name: "Skip", exact: true }).click();
  const saved = page.getByRole("group", { name: "Round 2" }).getByRole("definition");
  await see(saved.filter({ hasText: /600 for each keyAnswered by (?!Planner)/ }));
  await see(saved.getByText("Refuse requests"));
});

test("ideas get a container and a parent among many, and a move says what it cuts", async ({ app, page, project }) => {
  const projectUuid = project.uuid;
  const pm = await app.agent("Planner", "pm_agent");
  const plan = planning(app, pm, projectUuid);
  const [stuck, other] = [await plan.claimed("Refund in parts"), await plan.claimed("Refund by voucher")];
  for (const ideaUuid of [stuck, other]) await app.api.skipElaboration({ ideaUuid, reason: "Clear." });
  const { proposalUuid } = await plan.approved({ title: "One ledger", inputUuids: [stuck, other] });
  await abandon(pm, (await addTasks(app, projectUuid, [{ title: "Rotate the keys" }], proposalUuid))[0]);
  await Promise.all(
    Array.from({ length: 101 }, (_, index) => app.api.createIdea({ projectUuid, title: `Chore ${index}` })),
  );
  const target = await app.api.createProject({ name: "Ledger" });
  await app.api.updateProject({ projectUuid: target.uuid, policy: { verifier: "human" } });

  await page.goto(`/projects/${projectUuid}/dashboard`);
  const waiting = region(page, "Waiting for you").first();
  await see(waiting.getByRole("link", { name: "Refund in parts Needs a person" }));
  await see(page.getByRole("heading", { name: "To Do 101" }));

  await page.getByRole("button", { name: "New idea" }).click();
  await page.getByLabel("Title").fill("Payments");
  await page.getByRole("checkbox", { name: "Container" }).check();
  await page.getByRole("button", { name: "Create idea" }).click();
  await dialog(page, "Payments").getByRole("button", { name: "Add a child idea" }).click();
  await page.getByLabel("Title").fill("Payouts");
  await see(page.getByRole("button", { name: "Part of “Payments”" }));
  await page.getByRole("button", { name: "Create idea" }).click();
  await dialog(page, "Payouts").getByRole("link", { name: "Payments" }).click();
  await chooseAction(page, dialog(page, "Payments"), "Change parent");
  await page.getByLabel("Find an idea by its title or key").fill("pay");
  await see(page.getByText("No idea matches."));
  await page.keyboard.press("Escape");

  await waiting.getByRole("link", { name: "Refund in parts" }).click({ position: { x: 20, y: 10 } });
  const panel = dialog(page, "Refund in parts");
  await see(panel.getByRole("link", { name: /^Needs a person \w+-\d+ Rotate the keys/ }));
  await panel.getByRole("button", { name: "Choose a parent" }).click();
  await see(page.getByText("99 more. Type to narrow them down."));
  await checkScreen(page, "idea-parent");
  await page.getByLabel("Find an idea by its title or key").fill("payou");
  await gone(page.getByRole("radio", { name: "Chore" }).first());
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+Enter");
  await see(panel.getByRole("link", { name: "Payouts" }));

  await chooseAction(page, panel, "Move to another project");
  await page.getByRole("combobox", { name: "Project" }).selectOption("Ledger");
  await see(page.getByText("It differs in who verifies tasks."));
  await see(page.getByText("It is no longer part of “Payouts”"));
  await see(page.getByText("The proposal “One ledger” is shared with “Refund by voucher”."));
  await checkScreen(page, "idea-move");
  await page.getByRole("button", { name: "Cancel" }).click();

  await panel.getByRole("button", { name: "Change parent" }).click();
  await page.getByRole("radio", { name: "No parent" }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await see(panel.getByRole("button", { name: "Choose a parent" }));
});
