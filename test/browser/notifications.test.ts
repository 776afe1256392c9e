import { expect } from "vitest";
import { taskInput } from "../support/world.ts";
import { checkScreen, gone, photograph, see, setHidden, test } from "./support.ts";

const popover = (page) => page.getByRole("dialog", { name: "Notifications" });
const rows = (page) => popover(page).getByRole("listitem");
const toasts = (page) => page.locator("[data-sonner-toast][data-removed=false]");
const bell = (page, unread) =>
  page.getByRole("button", { name: unread ? `Notifications, ${unread} unread` : "Notifications", exact: true });

const ROUTINE = { agentComments: true, automaticReviews: true, agentProgress: true, taskStatusChanged: true };

/** An idea of the person's, an agent that comments on it, and a page that hears of everything, with nothing unread. */
async function listen({ app, page, project }, title = "Saved cards") {
  const agent = await app.agent("Planner");
  const { uuid: ideaUuid } = await app.api.createIdea({ projectUuid: project.uuid, title });
  await app.api.setNotificationPreferences(ROUTINE);
  await app.api.readAllNotifications();
  const connected = page.waitForResponse(/\/api\/events\/notifications/);
  await page.goto("/settings");
  await connected;
  await page.getByRole("switch", { name: "Show new notifications as toasts" }).check();
  const comment = (content) => agent.call("chorus_add_comment", { targetType: "idea", targetUuid: ideaUuid, content });
  return { agent, ideaUuid, comment };
}

test("the bell words each event itself, and its rows open, are read and are archived", async ({
  app,
  page,
  project,
}) => {
  const { agent, ideaUuid, comment } = await listen({ app, page, project });
  await bell(page, 0).click();
  await see(popover(page).getByText("You are up to date"));
  await checkScreen(page, "notifications-empty");

  const builder = await app.agent("Builder", "developer_agent");
  const task = { title: "Store the card token", acceptanceCriteriaItems: [{ description: "Tested" }] };
  const [{ uuid: taskUuid }] = (await app.api.createTasks({ projectUuid: project.uuid, tasks: [task] })).tasks;
  await builder.call("chorus_checkin");
  await agent.call("chorus_claim_idea", { ideaUuid });
  await comment(`@[Admin](user:${app.person.uuid}) may guests save a card, or only customers with an account?`);
  await builder.call("chorus_claim_task", { taskUuid });
  await builder.call("chorus_update_task", { taskUuid, status: "in_progress" });
  await builder.call("chorus_submit_for_verify", { taskUuid, summary: "Stored." });
  await expect
    .poll(() => rows(page).allTextContents())
    .toEqual(
      [
        /^Builder submitted “Store the card token” for verificationjust now· \w+-2 Checkout service$/,
        /^Builder moved “Store the card token” to In Progressjust now/,
        /^Planner mentioned you in “Saved cards”.*may guests save a card/,
        /^Planner claimed “Saved cards”just now/,
        /^Builder checked in for the first timejust now$/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  expect(await toasts(page).count()).toBe(0);
  await checkScreen(page, "notifications");

  await rows(page).filter({ hasText: "claimed" }).getByRole("button", { name: "Archive" }).click();
  await see(popover(page).getByRole("radio", { name: "Unread 4" }));
  await rows(page).getByText("for verification").click();
  await page.waitForURL(`/projects/${project.uuid}/tasks/${taskUuid}`);
  await see(page.getByRole("dialog", { name: "Store the card token" }));
  await see(bell(page, 3));
  await bell(page, 3).click();
  await popover(page).getByRole("radio", { name: "All" }).click();
  await expect.poll(() => rows(page).count()).toBe(4);
  expect(await rows(page).getByRole("img", { name: "Unread" }).count()).toBe(3);

  await popover(page).getByRole("button", { name: "Mark all read" }).click();
  await expect.poll(() => rows(page).getByRole("img", { name: "Unread" }).count()).toBe(0);
  await page.keyboard.press("Escape");
  await see(bell(page, 0));
  expect(await app.api.getUnreadCount()).toEqual({ count: 0 });
});

test("a toast shows people's text as it was written, and opens its subject", async ({ app, page, project }) => {
  const title = "<b>{{actor}}</b> $t(title) $&";
  const { ideaUuid, comment } = await listen({ app, page, project }, title);
  await comment("Which provider holds the tokens?");
  await toasts(page).getByText(`Planner commented on “${title}”`).hover();
  await see(toasts(page).getByText("Which provider holds the tokens?"));
  await see(bell(page, 1));
  await toasts(page).getByRole("button", { name: "Open" }).click();
  await page.waitForURL(new RegExp(`/dashboard/${ideaUuid}\\?tab=activity#comment-`));
  await see(bell(page, 0));
});

test("a task that needs a person says why", async ({ app, page, project }) => {
  const { agent } = await listen({ app, page, project });
  const task = { title: "Migrate the vault", acceptanceCriteriaItems: [{ description: "Tested" }] };
  const [{ uuid: taskUuid }] = (await app.api.createTasks({ projectUuid: project.uuid, tasks: [task] })).tasks;
  for (let attempt = 0; attempt < 3; attempt++) {
    await agent.call("chorus_claim_task", { taskUuid });
    await agent.call("chorus_release_task", { taskUuid });
  }
  await bell(page, 1).click();
  await see(rows(page).getByText("“Migrate the vault” needs a person's decision"));
  await see(rows(page).getByText("Three attempts in a row were abandoned."));
});

test("the count and the open list follow a decision and a deletion made elsewhere", async ({ app, page, project }) => {
  const { agent } = await listen({ app, page, project });
  await app.api.setNotificationPreferences({ agentComments: false, agentProgress: false, taskStatusChanged: false });
  await page.reload();
  await page.getByRole("switch", { name: "A task changes status" }).scrollIntoViewIfNeeded();
  await checkScreen(page, "notification-preferences");
  const tasks = ["Store the card token", "Expire old cards"].map((title) => taskInput(title));
  const [submitted, asked] = (await app.api.createTasks({ projectUuid: project.uuid, tasks })).tasks.map(
    ({ uuid }) => ({ taskUuid: uuid }),
  );
  for (const task of [submitted, asked]) await agent.call("chorus_claim_task", task);
  await agent.call("chorus_update_task", { ...submitted, status: "in_progress" });
  await agent.call("chorus_submit_for_verify", submitted);
  await agent.call("chorus_ask", { ...asked, question: "After how many months does an unused card expire?" });
  await bell(page, 2).click();
  await see(rows(page).getByText("Planner has a question about “Expire old cards”"));
  await checkScreen(page, "notifications-waiting");

  await app.api.reviewTask({ ...submitted, verdict: "pass", notes: "Checked." });
  await see(popover(page).getByRole("radio", { name: "Unread 1" }));
  await gone(rows(page).getByText("Store the card token"));
  await app.api.deleteProject({ projectUuid: project.uuid });
  await see(popover(page).getByText("You are up to date"));
  await page.keyboard.press("Escape");
  await see(bell(page, 0));
});

test("a burst of 50 is one toast, and the list loads all of them", async ({ app, page, project }) => {
  const { comment } = await listen({ app, page, project });
  await comment("First finding");
  // A toast that is held down stays, however slow the machine. Hovering holds it only until its text changes.
  await toasts(page).hover();
  await page.mouse.down();
  await Promise.all(Array.from({ length: 49 }, (_, index) => comment(`Finding ${index}`)));
  await see(toasts(page).getByText("50 new notifications"));
  await page.mouse.up();
  expect(await toasts(page).count()).toBe(1);
  await photograph(page, "notification-toast");

  await toasts(page).getByRole("button", { name: "Show all" }).click();
  for (const count of [20, 40]) {
    await expect.poll(() => rows(page).count()).toBe(count);
    await rows(page).last().scrollIntoViewIfNeeded();
  }
  await expect.poll(() => rows(page).count()).toBe(50);
  await gone(popover(page).getByRole("button", { name: "Load more" }));
});

test("a hidden tab resumes by id, and toasts only what is still unread", async ({ app, page, project }) => {
  const { comment } = await listen({ app, page, project });
  await setHidden(page, true);
  await comment("Read elsewhere");
  await app.api.readAllNotifications();
  await comment("Still unread");

  const resumed = page.waitForRequest(/\/api\/events\/notifications\?.*lastEventId=\d+/);
  await setHidden(page, false);
  await resumed;
  await see(toasts(page).getByText("Still unread"));
  await see(bell(page, 1));
  await app.api.readAllNotifications();
  await see(bell(page, 0));
});

test("five windows share two connections, and all stay live when the holder hides or closes", async ({
  app,
  page,
  project,
}) => {
  const { comment } = await listen({ app, page, project });
  const streams = [];
  page.context().on("request", (request) => request.url().includes("/api/events") && streams.push(request));
  const others = [];
  while (others.length < 4) {
    const other = await page.context().newPage();
    await other.goto(`/projects/${project.uuid}/documents`);
    await see(other.getByText("No documents yet"));
    others.push(other);
  }
  const allShow = (pages, unread) => Promise.all(pages.map((one) => see(bell(one, unread))));
  await comment("One");
  await allShow([page, ...others], 1);
  expect(streams).toEqual([]);

  await setHidden(page, true);
  await comment("Two");
  await allShow(others, 2);
  await others.shift().close();
  await comment("Three");
  await app.api.createDocument({ projectUuid: project.uuid, type: "guide", title: "Runbook" });
  await allShow(others, 3);
  for (const other of others) await see(other.getByRole("link", { name: "Runbook" }));
  await setHidden(page, false);
  await allShow([page], 3);
});

test("a switch saves itself and silences its kind, and falls back when it cannot save", async ({
  app,
  page,
  project,
}) => {
  const { agent, ideaUuid, comment } = await listen({ app, page, project });
  const comments = page.getByRole("switch", { name: "Someone comments on your work" });
  const saved = await app.api.getNotificationPreferences();
  expect(await page.getByRole("switch", { checked: true }).count()).toBe(Object.keys(saved).length + 1);
  await comments.click();
  await expect.poll(() => app.api.getNotificationPreferences()).toEqual({ ...saved, commentAdded: false });

  await comment("Unheard");
  await agent.call("chorus_claim_idea", { ideaUuid });
  await see(toasts(page).getByText("Planner claimed"));
  await see(bell(page, 1));

  await page.route(/\/preferences/, (route) => (route.request().method() === "PUT" ? route.abort() : route.continue()));
  await comments.click();
  await see(page.getByText("The server cannot be reached"));
  await expect.poll(() => comments.isChecked()).toBe(false);
});
