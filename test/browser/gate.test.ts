import { afterEach, expect } from "vitest";
import { TASKS } from "../fixtures/sample-idea.ts";
import { DESIGN, deliverNext, inboxOpens, planning, TASK_DRAFTS } from "./planning.ts";
import { type App, checkScreen, see, test } from "./support.ts";
import { addTasks, finishWork, startWork } from "./task-scenes.ts";

afterEach<{ app: App }>(async ({ app }) => {
  for (const { uuid } of (await app.api.listProjects()).rows) await app.api.deleteProject({ projectUuid: uuid });
});

test("the Inbox shows a moved goal and a FAIL on the same change, which V lifts", async ({ app, page, project }) => {
  const planner = await app.agent("Planner", "pm_agent");
  const { ideaUuid } = await planning(app, planner, project.uuid).approved();
  const [{ uuid: taskUuid }] = (await app.api.listUnblockedTasks({ projectUuid: project.uuid })).rows;
  const [{ uuid: documentUuid }] = (await app.api.listDocuments({ projectUuid: project.uuid })).rows;
  const [kept, dropped] = TASK_DRAFTS[0].acceptanceCriteriaItems;
  await app.api.updateTask({ taskUuid, acceptanceCriteriaItems: [kept, { description: "The file exists" }] });
  await planner.call("chorus_update_task", { taskUuid, description: "A counter will do. <b>No refill.</b>" });
  await planner.call("chorus_edit_idea", { ideaUuid, title: "Count requests" });
  await planner.call("chorus_pm_update_document", { documentUuid, content: `${DESIGN.content}\n\nNo refill.` });
  const last = (await app.api.listTasks({ projectUuid: project.uuid })).rows.find(
    ({ title }) => title === TASKS[3].title,
  );
  await (await app.agent("Tidier")).call("chorus_admin_close_task", { taskUuid: last.uuid });
  await deliverNext(planner, project.uuid);
  await app.api.reviewTask({ taskUuid, verdict: "fail", notes: "The bucket never refills." });
  await deliverNext(planner, project.uuid);

  await page.goto("/inbox");
  const item = await inboxOpens(page, TASKS[0].title);
  const changes = item.getByRole("region", { name: "Changed since the approval" });
  await see(item.getByText(/failed this same change in round 1/));
  await see(changes.getByText(`The task “${TASKS[3].title}” was closed`));
  await see(changes.locator("del", { hasText: dropped.description }));
  expect(await changes.locator("ins").allTextContents()).toEqual([
    "A counter will do. <b>No refill.</b>",
    "The file exists",
    "Count requests",
  ]);
  expect(await changes.getByRole("link", { name: /Rate limiting/ }).getAttribute("href")).toMatch(/from=1&to=2$/);
  await checkScreen(page, "inbox-moved-goal");
  await page.keyboard.press("v");
  await expect.poll(async () => (await app.api.getTask({ taskUuid })).status).toBe("done");

  await page.goto(`/projects/${project.uuid}/tasks/${taskUuid}`);
  await see(page.getByRole("region", { name: "Changed since the approval" }));
  await checkScreen(page, "task-moved-goal");
  await page.goto(`/projects/${project.uuid}/activity`);
  await page.getByText("Earlier text").last().click();
  await see(page.getByRole("definition").filter({ hasText: dropped.description }));
  await checkScreen(page, "activity-earlier-text");
});

test("V stores no pass on an optional criterion that the worker failed", async ({ app, page, project }) => {
  const builder = await app.agent("Builder", "developer_agent");
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Refund once" }]);
  const marks = async () => (await app.api.getTask({ taskUuid })).acceptanceCriteriaItems;
  await startWork(builder, taskUuid);
  const criteria = (await marks()).map(({ uuid, required }) => ({
    uuid,
    devStatus: required ? "passed" : "failed",
    devEvidence: required ? "Tested." : "There was no time.",
  }));
  await finishWork(builder, taskUuid, { criteria });

  await page.goto("/inbox");
  await inboxOpens(page, "Refund once");
  await page.keyboard.press("v");
  await expect.poll(async () => (await marks()).map(({ status }) => status)).toEqual(["passed", "pending"]);
});

test("closed work is counted apart, and an idea shows that it was closed or self-verified", async ({
  app,
  page,
  project,
}) => {
  const { uuid: projectUuid } = project;
  await app.api.updateProject({ projectUuid, policy: { verifier: "any" } });
  const agent = await app.agent("Builder");
  const plan = planning(app, agent, projectUuid);
  const { ideaUuid } = await plan.approved({}, "Partly built");
  const { uuid: taskUuid } = await deliverNext(agent, projectUuid);
  await agent.call("chorus_review_task", { taskUuid, verdict: "pass", notes: "Fine." });
  await plan.approved({ taskDrafts: TASK_DRAFTS.slice(0, 1) }, "Given up");
  for (const { uuid } of (await app.api.listTasks({ projectUuid, status: "open" })).rows)
    await app.api.closeTask({ taskUuid: uuid });

  await page.goto("/projects");
  await see(page.getByText("1 of 5 tasks · 4 closed"));
  await checkScreen(page, "projects-closed");

  await page.goto(`/projects/${projectUuid}/dashboard`);
  await see(page.getByRole("region", { name: /^Closed/ }).getByText("Given up"));
  const done = page.getByRole("region", { name: /^Done/ });
  await see(done.getByText("Self-verified"));
  await see(done.getByText("1/4 · 3 closed"));
  await checkScreen(page, "tracker-closed");

  await page.goto(`/projects/${projectUuid}/dashboard/${ideaUuid}`);
  await see(page.getByRole("dialog").getByText("Self-verified"));
  await checkScreen(page, "idea-self-verified");
  await page.goto(`/projects/${projectUuid}/tasks`);
  await checkScreen(page, "board-closed");
});
