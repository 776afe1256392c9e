import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { checkScreen, gone, see, test } from "./support.ts";
import { abandon, addTasks, startWork, submitWork } from "./task-scenes.ts";

const column = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const card = (page: Page, name: string, title: string) => column(page, name).getByRole("link", { name: title });
const node = (page: Page, title: string) => page.locator(".react-flow__node", { hasText: title });

async function centre(locator: Locator) {
  await see(locator);
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

async function drag(page: Page, source: Locator, target: Locator) {
  const [from, to] = [await centre(source), await centre(target)];
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 6 });
}

async function dropOn(page: Page, source: Locator, name: string) {
  await drag(page, source, column(page, name));
  await see(page.getByText(`Over ${name}.`));
  await page.mouse.up();
}

test("an empty project says what to do, and New Task creates a task with its criteria", async ({ page, project }) => {
  await page.goto(`/projects/${project.uuid}/tasks`);
  await see(page.getByText("No tasks yet"));
  await checkScreen(page, "tasks-empty");

  await page.getByRole("button", { name: "New Task" }).click();
  await page.getByLabel("Title").fill("Add a health check");
  await page.getByLabel("Agent hours").fill("1.5");
  await page.getByRole("button", { name: "Create task" }).click();
  await see(page.getByRole("alert").getByText("at least one required"));
  await page.getByLabel("Criterion 1", { exact: true }).fill("It answers 200");
  await page.keyboard.press("Enter");
  await page.keyboard.type("It is documented");
  await page.getByLabel("Required: criterion 2").uncheck();
  await checkScreen(page, "task-new");
  await page.getByRole("button", { name: "Create task" }).click();

  const panel = page.getByRole("dialog", { name: "Add a health check" });
  await see(panel.getByRole("listitem").filter({ hasText: "It is documented" }).getByText("Optional"));
  await see(card(page, "To Do", "Add a health check").getByText("1.5 h"));
});

test("the three views show the state of each task, and share a filter that survives live updates", async ({
  app,
  page,
  project,
}) => {
  const [builder, lead] = [await app.agent("Builder", "developer_agent"), await app.agent("Lead")];
  const projectUuid = project.uuid;
  const idea = await app.api.createIdea({ projectUuid, title: "Partial refunds" });
  const proposal = await app.api.createProposal({
    projectUuid,
    title: "Partial refunds",
    inputType: "idea",
    inputUuids: [idea.uuid],
  });
  const [schema, gateway, endpoint] = await addTasks(
    app,
    projectUuid,
    [
      { title: "Add the refunds table", storyPoints: 1 },
      { title: "Make gateway calls idempotent", storyPoints: 2, after: ["Add the refunds table"] },
      { title: "Build the refund endpoint", storyPoints: 4, priority: "high", after: ["Add the refunds table"] },
      {
        title: "Show refunds on the order page, with the amount that remains and who asked",
        storyPoints: 3,
        after: ["Build the refund endpoint", "Make gateway calls idempotent"],
      },
      { title: "Email the customer", storyPoints: 1, after: ["Build the refund endpoint"] },
    ],
    proposal.uuid,
  );
  const [sandbox] = await addTasks(app, projectUuid, [{ title: "Rotate the sandbox keys", priority: "low" }]);
  await app.api.updateProject({ projectUuid, policy: { verifier: "any" } });
  await submitWork(lead, schema);
  await lead.call("chorus_review_task", { taskUuid: schema, verdict: "pass", notes: "Fine." });
  await submitWork(builder, gateway);
  await startWork(builder, endpoint, "api-worker");
  await abandon(builder, sandbox);

  await page.goto(`/projects/${projectUuid}/tasks`);
  await see(card(page, "Done", "Add the refunds table").getByText("Self-verified"));
  await see(card(page, "To Do", "Rotate the sandbox keys").getByText("Needs a person"));
  await see(card(page, "In Progress", "Build the refund endpoint").getByText("api-worker"));
  await see(card(page, "To Do", "Email the customer").getByTitle(/^Waits for \w+-\d+: Build the refund endpoint$/));
  await expect.poll(() => column(page, "To Do").locator("header").textContent()).toBe("To Do34 h");
  await checkScreen(page, "tasks-board");

  await page.getByRole("radio", { name: "List" }).click();
  await see(page.getByRole("link", { name: "Rotate the sandbox keys" }));
  await checkScreen(page, "tasks-list");
  await page.getByLabel("Proposal", { exact: true }).selectOption({ label: "Partial refunds" });
  await gone(page.getByText("Rotate the sandbox keys"));
  await app.api.updateTask({ taskUuid: schema, title: "Add the refunds tables" });
  await see(page.getByText("Add the refunds tables"));

  await page.getByRole("radio", { name: "Graph" }).click();
  await page.reload();
  await see(page.getByText("Critical path: 2 tasks"));
  expect(await page.locator(".react-flow__node").count()).toBe(5);
  expect(await page.locator("[data-critical]").allTextContents()).toEqual([
    expect.stringContaining("Build the refund endpoint"),
    expect.stringContaining("Show refunds on the order page"),
  ]);
  await checkScreen(page, "tasks-graph");
  await node(page, "Email the customer").click();
  await see(page.getByRole("dialog", { name: "Email the customer" }));
  expect(page.url()).toContain(`proposal=${proposal.uuid}`);
});

test("a card flies to its next column as an agent works, unless motion is reduced", async ({ app, page, project }) => {
  const agent = await app.agent("Mover", "developer_agent");
  const [first, second] = await addTasks(app, project.uuid, [{ title: "Quiet" }, { title: "Flying" }]);
  await page.goto(`/projects/${project.uuid}/tasks`);
  await see(card(page, "To Do", "Quiet"));
  const flights = await page.evaluateHandle(() => {
    const titles: string[] = [];
    new MutationObserver(() => {
      for (const copy of document.querySelectorAll("[data-flying] [title]:first-of-type"))
        titles.push(copy.getAttribute("title"));
    }).observe(document.body, { childList: true });
    return titles;
  });

  await startWork(agent, first);
  await see(card(page, "In Progress", "Quiet"));
  expect(await flights.jsonValue()).toEqual([]);

  await page.emulateMedia({ reducedMotion: "no-preference" });
  await startWork(agent, second);
  await see(card(page, "In Progress", "Flying"));
  expect(await flights.jsonValue()).toContain("Flying");
  await expect
    .poll(async () => {
      await agent.call("chorus_get_task", { taskUuid: first });
      return card(page, "In Progress", "Quiet").locator("[data-presence=view]").count();
    })
    .toBe(1);
});

test("dragging a blocked task lists its blockers, and offers a forced move", async ({ app, page, project }) => {
  const agent = await app.agent("Migrator", "developer_agent");
  const [schema] = await addTasks(app, project.uuid, [{ title: "Schema" }, { title: "Endpoint", after: ["Schema"] }]);
  await startWork(agent, schema, "db-worker");
  await page.goto(`/projects/${project.uuid}/tasks`);

  await dropOn(page, card(page, "To Do", "Endpoint"), "In Progress");
  const dialog = page.getByRole("dialog", { name: "This task is blocked" });
  await see(dialog.getByRole("listitem").filter({ hasText: /Schema.*In Progress.*Migrator.*db-worker/ }));
  await checkScreen(page, "tasks-blocked");
  await dialog.getByRole("button", { name: "Move anyway" }).click();
  await see(card(page, "In Progress", "Endpoint"));
  await gone(dialog);

  await dropOn(page, card(page, "In Progress", "Migrator"), "To Do");
  await page.getByRole("dialog", { name: "Take this task from Migrator?" }).getByText("Release").click();
  await see(card(page, "To Do", "Schema"));
});

test("a drop on Done submits unsubmitted work, and verifies only once the criteria passed", async ({
  app,
  page,
  project,
}) => {
  await addTasks(app, project.uuid, [{ title: "Receipts" }]);
  await page.goto(`/projects/${project.uuid}/tasks`);
  await dropOn(page, card(page, "To Do", "Receipts"), "Done");
  await see(card(page, "To Verify", "Receipts"));

  await dropOn(page, card(page, "To Verify", "Receipts"), "Done");
  const dialog = page.getByRole("dialog", { name: "Required criteria have not passed" });
  await see(dialog);
  expect(await dialog.getByRole("listitem").allTextContents()).toEqual(["A repeated request has no second effect"]);
  await dialog.getByRole("button", { name: "Open the task" }).click();
  await page.getByRole("button", { name: "Pass", exact: true }).first().click();
  await see(page.getByText("1 of 2 passed"));
  await page.getByRole("button", { name: "Close", exact: true }).click();

  await dropOn(page, card(page, "To Verify", "Receipts"), "Done");
  await dropOn(page, card(page, "Done", "Receipts"), "To Do");
  await see(page.getByText("has the status Done. To work on it again, reopen it."));
  await see(card(page, "Done", "Receipts"));
});

test("a card moves by keyboard, keeping the focus, and by a long press", async ({ app, page, project }) => {
  await addTasks(app, project.uuid, [{ title: "Invoices" }]);
  await page.goto(`/projects/${project.uuid}/tasks`);
  await card(page, "To Do", "Invoices").press("Space");
  await see(page.getByText("Over To Do."));
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  await page.keyboard.press("ArrowRight");
  await see(page.getByText("Over In Progress."));
  await page.keyboard.press("Space");
  await see(card(page, "In Progress", "Invoices").and(page.locator(":focus")));

  const touch = await page.context().newCDPSession(page);
  const from = await centre(card(page, "In Progress", "Invoices"));
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  await see(page.getByText("Over In Progress."));
  const to = await centre(column(page, "To Verify"));
  await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [to] });
  await see(page.getByText("Over To Verify."));
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await card(page, "To Verify", "Invoices").press("Enter");
  await see(page.getByRole("dialog", { name: "Invoices" }));
});

test("the graph adds and removes an edge, and refuses a duplicate or a cycle", async ({ app, page, project }) => {
  const [, taskUuid] = await addTasks(app, project.uuid, [{ title: "Parse" }, { title: "Render" }]);
  const dependsOn = async () => (await app.api.getTask({ taskUuid })).dependsOn.map(({ title }) => title);
  async function connect(from: string, to: string) {
    await drag(page, node(page, from).locator(".source"), node(page, to));
    await page.mouse.up();
  }
  await page.goto(`/projects/${project.uuid}/tasks?view=graph`);

  await connect("Parse", "Render");
  await see(page.getByText("Critical path: 2 tasks"));
  expect(await dependsOn()).toEqual(["Parse"]);
  await page.reload();
  await connect("Parse", "Render");
  await see(page.getByText("The task already waits for"));
  await connect("Render", "Parse");
  await see(page.getByText("so neither could ever start"));

  const [from, to] = [await centre(node(page, "Parse")), await centre(node(page, "Render"))];
  await page.mouse.click((from.x + to.x) / 2, from.y);
  await page.getByRole("button", { name: "Remove" }).click();
  await expect.poll(dependsOn).toEqual([]);
});

test("a long list draws only what is in view, and keeps its far end live", async ({ app, page, project }) => {
  const tasks = Array.from({ length: 300 }, (_, index) => ({ title: `Chore ${index}.` }));
  const [oldest] = await addTasks(app, project.uuid, tasks);
  await page.goto(`/projects/${project.uuid}/tasks?view=list`);
  await page.getByRole("link", { name: "Chore 299." }).hover();
  await page.mouse.wheel(0, 20_000);
  await see(page.getByText("Chore 0."));
  expect(await page.getByRole("link", { name: "Chore" }).count()).toBeLessThan(60);

  await app.api.updateTask({ taskUuid: oldest, title: "The oldest chore" });
  await see(page.getByText("The oldest chore"));
});
