import { expect } from "vitest";
import { planning, TASK_DRAFTS } from "./planning.ts";
import { checkScreen, gone, see, setHidden, test } from "./support.ts";
import { addTasks, submitWork } from "./task-scenes.ts";
import { typedIn } from "./typed-in.ts";

const CHANGES = /\/api\/events(\?|$)/;

function addDocument(app, project, title) {
  return app.api.createDocument({ projectUuid: project.uuid, type: "guide", title });
}

/** Resolves once the page has shown a change, so its stream is known to be open. */
async function watchDocuments({ app, page, project }) {
  const connected = page.waitForResponse(CHANGES);
  await page.goto(`/projects/${project.uuid}/documents`);
  await connected;
  await see(page.getByText("No documents yet"));
  const { uuid } = await addDocument(app, project, "Runbook");
  await see(page.getByRole("link", { name: "Runbook" }));
  return uuid;
}

test("across a restart the page shows the loss, keeps what is typed, and gets what it missed", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Writer");
  const documentUuid = await watchDocuments({ app, page, project });
  await page.getByRole("link", { name: "Runbook" }).click();
  const composer = page.getByRole("textbox", { name: "Comment" });
  await composer.fill("Half a thought");

  await app.restart(async () => {
    await see(page.getByText("Connection lost"));
    await checkScreen(page, "connection-lost");
    await page.route(/\/api\/events/, (route) => route.abort());
  });
  await agent.call("chorus_pm_update_document", { documentUuid, content: "Written while the page was cut off." });
  await page.unrouteAll();

  await see(page.getByText("Written while the page was cut off."));
  await gone(page.getByText("Connection lost"));
  expect(await typedIn(composer)).toBe("Half a thought");
});

test("a hidden tab gives up its connection, and catches up when shown, by a reset if need be", async ({
  app,
  page,
  project,
}) => {
  await watchDocuments({ app, page, project });
  for (const [title, lastEventId] of [
    ["Replayed", undefined],
    ["Refetched", "unknown"],
  ]) {
    const ended = page.waitForEvent("requestfailed", (request) => CHANGES.test(request.url()));
    await setHidden(page, true);
    await ended;
    await addDocument(app, project, title);
    if (lastEventId)
      await page.route(CHANGES, (route) => route.continue({ url: `${app.url}/api/events?lastEventId=${lastEventId}` }));
    await setHidden(page, false);
    await see(page.getByRole("link", { name: title }));
  }
});

test("a burst of changes refetches only what it touches, and not once for each", async ({ app, page, project }) => {
  const other = await app.api.createProject({ name: "Elsewhere" });
  await watchDocuments({ app, page, project });
  const paths = [];
  page.on("request", (request) => paths.push(new URL(request.url()).pathname));

  const tasks = Array.from({ length: 300 }, (_, index) => ({
    title: `Step ${index}`,
    acceptanceCriteriaItems: [{ description: "Tested" }],
  }));
  const inboxRead = page.waitForResponse(/\/api\/inbox/);
  await addDocument(app, other, "Not here");
  await app.api.createTasks({ projectUuid: project.uuid, tasks });
  await inboxRead;
  await addDocument(app, project, "Last");
  await see(page.getByRole("link", { name: "Last" }));

  expect(paths.filter((path) => path === "/api/inbox").length).toBeLessThan(10);
  expect(paths.filter((path) => path.startsWith("/api/projects"))).toEqual([`/api/projects/${project.uuid}/documents`]);
});

test("a renamed agent gets its new name on the board, in a task's panel and on its comments", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Apprentice");
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Refund once" }]);
  await submitWork(agent, taskUuid);
  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  const panel = page.getByRole("dialog");
  await see(panel.getByText("Apprentice").first());

  for (const [tab, before, name] of [
    [/^Comments/, "Apprentice", "Journeyman"],
    [/^History/, "Journeyman", "Master"],
  ] as const) {
    await panel.getByRole("tab", { name: tab }).click();
    await see(panel.getByRole("tabpanel").getByText(before).first());
    await app.api.updateAgent({ agentUuid: agent.uuid, name });
    await see(panel.getByRole("tabpanel").getByText(name).first());
    await expect.poll(() => page.getByText(before, { exact: true }).count()).toBe(0);
  }
});

test("an open document's comments are not read again for the changes of a busy project", async ({
  app,
  page,
  project,
}) => {
  const documentUuid = await watchDocuments({ app, page, project });
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Refund once" }]);
  await app.api.addComment({ targetType: "document", targetUuid: documentUuid, content: `Written for ${taskUuid}` });
  await page.getByRole("link", { name: "Runbook" }).click();
  await see(page.getByText("Written for"));
  // Once the page has reacted to one more change, it has heard of all the earlier ones.
  await app.api.updateProject({ projectUuid: project.uuid, name: "Busy" });
  await see(page.getByRole("button", { name: "Busy" }));
  const paths = [];
  page.on("request", (request) => paths.push(new URL(request.url()).pathname));

  await submitWork(await app.agent("Bystander"), taskUuid);
  await app.api.updateProject({ projectUuid: project.uuid, name: "Quiet again" });
  await see(page.getByRole("button", { name: "Quiet again" }));
  expect(paths.filter((path) => path.includes("comments"))).toEqual([]);
});

test("a board loses the tasks that move away with their idea, and those of a deleted project", async ({
  app,
  page,
  project,
}) => {
  const other = await app.api.createProject({ name: "New home" });
  const { ideaUuid, proposalUuid } = await planning(app, await app.agent("Mover"), project.uuid).submitted();
  await app.api.approveProposal({ proposalUuid });
  const card = page.getByRole("link", { name: TASK_DRAFTS[0].title }).first();
  await page.goto(`/projects/${project.uuid}/tasks`);
  await see(card);
  await app.api.moveIdea({ ideaUuid, targetProjectUuid: other.uuid });
  await gone(card);

  await page.goto(`/projects/${other.uuid}/tasks`);
  await see(card);
  await app.api.deleteProject({ projectUuid: other.uuid });
  await gone(card);
});

test("a change during a slow read neither cancels that read nor is lost", async ({ app, page, project }) => {
  await watchDocuments({ app, page, project });
  const held = [];
  await page.route(/\/api\/projects\/.*\/documents/, async (route) => {
    const response = await route.fetch();
    held.push(() => route.fulfill({ response }));
  });
  await addDocument(app, project, "First");
  await expect.poll(() => held.length).toBe(1);

  // The page has heard of the second document once it reacts to the idea made after it.
  await addDocument(app, project, "Second");
  await Promise.all([
    page.waitForResponse(/\/api\/inbox/),
    app.api.createIdea({ projectUuid: project.uuid, title: "Marker" }),
  ]);
  await held[0]();
  await see(page.getByRole("link", { name: "First" }));
  await expect.poll(() => held.length).toBe(2);
  await held[1]();
  await see(page.getByRole("link", { name: "Second" }));
});

test("a read that failed says why, and can be tried again", async ({ page, project }) => {
  await page.goto(`/projects/${project.uuid}/activity`);
  await see(page.getByText("Nothing has happened yet"));
  await page.route(/\/api\/projects\/.*\/documents/, (route) => route.abort());
  await page.getByRole("link", { name: "Documents" }).click();
  await see(page.getByRole("alert").getByText("The server cannot be reached"));
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await see(page.getByText("No documents yet"));
});

test("presence outlines a card without moving it: dashed to view, solid to change, three names, then gone", async ({
  app,
  page,
  project,
}) => {
  const agents = await Promise.all(
    ["Planner", "Builder", "Reviewer", "Tester", "Scribe"].map((name) => app.agent(name)),
  );
  await page.clock.install();
  const documentUuid = await watchDocuments({ app, page, project });
  const card = page.getByRole("listitem").filter({ hasText: "Runbook" });
  const outline = card.locator("[data-presence]");
  const lineStyle = () => outline.evaluate((element) => getComputedStyle(element).borderTopStyle);
  const box = await card.boundingBox();
  await page.clock.pauseAt(Date.now() + 60_000);

  for (const agent of agents.slice(0, 4)) await agent.call("chorus_get_document", { documentUuid });
  await see(outline.getByText("+1"));
  expect(await lineStyle()).toBe("dashed");
  await agents[4].call("chorus_add_comment", { targetType: "document", targetUuid: documentUuid, content: "Read." });
  await see(outline.getByText("+2"));
  expect(await lineStyle()).toBe("solid");
  expect(await outline.textContent()).toMatch(/^Planner.*Builder.*Reviewer[^T]*\+2$/);
  expect(await card.boundingBox()).toEqual(box);

  await page.clock.runFor(2900);
  expect(await outline.count()).toBe(1);
  await page.clock.runFor(200);
  await gone(outline);
});

test("a stream that falls silent without closing is shown as lost", async ({ app, page, project }) => {
  await page.clock.install();
  await watchDocuments({ app, page, project });
  await page.route(/\/api\/events/, (route) => route.abort());
  await expect
    .poll(async () => {
      await page.clock.fastForward(80_000);
      return page.getByText("Connection lost").count();
    })
    .toBe(1);
  await page.unrouteAll();
  await gone(page.getByText("Connection lost"));
});
