import { expect } from "vitest";
import { IDEA, PROPOSAL, QUESTIONS, REPORT, TASKS } from "../fixtures/sample-idea.ts";
import { deliverNext, planning } from "./planning.ts";
import { checkScreen, gone, see, test } from "./support.ts";
import { typedIn } from "./typed-in.ts";

test("a person creates, edits, assigns and deletes an idea", async ({ app, page, project }) => {
  const pm = await app.agent("Scout", "pm_agent");
  await page.goto(`/projects/${project.uuid}/ideas`);
  await see(page.getByText("No ideas yet"));
  await checkScreen(page, "ideas-empty");
  await page.getByRole("button", { name: "New idea" }).click();
  await page.getByLabel("Title").fill("Export invoices");
  await page.getByLabel("Description").fill("As **CSV**.");
  await page.getByRole("button", { name: "Create idea" }).click();
  const panel = page.getByRole("dialog", { name: /Export/ });
  await see(panel.getByText("CSV"));
  const ideaUuid = new URL(page.url()).pathname.split("/").at(-1);
  expect(await panel.getByRole("button", { name: "Yolo" }).getAttribute("aria-description")).toMatch(
    /^Assign this idea to an agent first/,
  );

  await panel.getByRole("button", { name: "Assignee: Unassigned" }).click();
  await page.getByRole("menuitem", { name: "Scout" }).click();
  await see(panel.getByText("Researching"));

  await panel.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await page.getByLabel("Title").fill("Export receipts");
  await pm.call("chorus_edit_idea", { ideaUuid, content: "As CSV and PDF." });
  await expect.poll(() => typedIn(page.getByLabel("Description"))).toBe("As CSV and PDF.");
  await page.getByRole("button", { name: "Save" }).click();
  await see(page.getByRole("dialog", { name: "Export receipts" }).getByText("As CSV and PDF."));

  await panel.getByRole("tab", { name: "Activity" }).click();
  await panel.getByRole("textbox", { name: "Comment" }).fill("Finance needs it by March.");
  await panel.getByRole("button", { name: "Comment" }).click();
  await see(panel.getByRole("list", { name: "Comments" }).getByText("Finance needs it by March."));
  await checkScreen(page, "idea-activity");

  await panel.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await page.getByRole("dialog", { name: "Delete this idea?" }).getByRole("button", { name: "Delete" }).click();
  await see(page.getByText("No ideas yet"));
  await gone(panel);
});

test("the tracker groups ideas as agents move them, and Stats counts them", async ({ app, page, project }) => {
  await app.api.updateProject({ projectUuid: project.uuid, description: "Carts, payments and the public API." });
  const pm = await app.agent("Planner", "pm_agent");
  const plan = planning(app, pm, project.uuid);
  await plan.approved();
  await plan.submitted({}, "Retry failed payments overnight");
  await plan.claimed("Show delivery dates in the cart");
  await app.api.createIdea({ projectUuid: project.uuid, title: "Gift cards" });
  const { uuid: ideaUuid } = await app.api.createIdea({ projectUuid: project.uuid, title: "Guest checkout" });
  await page.goto(`/projects/${project.uuid}/dashboard`);
  const row = (group: string, name: string) => page.getByRole("region", { name: group }).getByRole("link", { name });
  await see(row("To Do", "Guest checkout"));

  await pm.call("chorus_claim_idea", { ideaUuid });
  await see(row("In Progress", "Guest checkout").getByText("Researching"));
  await plan.ask(ideaUuid);
  await see(row("Waiting for you", "Guest checkout").getByText("Answer questions"));
  await checkScreen(page, "ideas");

  await page.getByRole("tab", { name: "Stats" }).click();
  await see(page.getByRole("link", { name: "Ideas 5" }));
  await deliverNext(await app.agent("Builder", "developer_agent"), project.uuid);
  await see(page.getByRole("region", { name: "Task pipeline" }).getByText("To Verify 1"));
  await see(page.getByRole("region", { name: "Recent activity" }).getByText("Builder").first());
  await checkScreen(page, "ideas-stats");
});

test("rounds are answered in the panel, and then verified", async ({ app, page, project }) => {
  const plan = planning(app, await app.agent("Planner", "pm_agent"), project.uuid);
  const ideaUuid = await plan.asked();
  await page.goto(`/projects/${project.uuid}/dashboard`);
  await page.getByRole("link", { name: IDEA.title }).click();
  const verify = page.getByRole("button", { name: "Verify Elaborate" });
  const submit = page.getByRole("button", { name: "Submit answers" });
  expect(await verify.getAttribute("aria-description")).toBe("Answer round 1 first.");

  await page.getByRole("button", { name: "Next question" }).click();
  await see(page.getByText("Non-functional"));
  await page.getByRole("button", { name: "Refuse requests" }).click();
  expect(await submit.getAttribute("aria-description")).toBe("1 question still needs an answer.");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Other", exact: true }).click();
  await page.getByLabel("Your answer").fill("每个密钥");
  await page.getByLabel("Your answer").dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await see(page.getByText("Question 1 of 2"));
  await submit.click();
  await see(page.getByRole("definition").getByText("每个密钥"));

  await plan.ask(ideaUuid, [QUESTIONS[0], { ...QUESTIONS[1], required: false }]);
  await see(page.getByRole("group", { name: "Round 2" }).getByText("Waiting for answers"));
  await gone(page.getByRole("definition").getByText("每个密钥"));
  await checkScreen(page, "idea-elaboration");
  await page.keyboard.press("1");
  await page.keyboard.press("Enter");
  await see(page.getByRole("group", { name: "Round 2" }).getByText("Not answered"));
  await verify.click();
  await see(page.getByText("The elaboration is resolved."));
  expect((await app.api.getIdea({ ideaUuid })).status).toBe("elaborated");
});

test("skipping the elaboration takes a reason", async ({ app, page, project }) => {
  const ideaUuid = await planning(app, await app.agent("Planner", "pm_agent"), project.uuid).claimed();
  await page.goto(`/projects/${project.uuid}/ideas/${ideaUuid}`);
  await page.getByRole("tab", { name: "Elaboration" }).click();
  await page.getByRole("button", { name: "Skip elaboration" }).click();
  await page.getByLabel("Reason").fill("The incident report says it all.");
  await page.getByRole("button", { name: "Skip", exact: true }).click();
  await see(page.getByText("The elaboration was skipped"));
  await page.getByRole("tab", { name: "Activity" }).click();
  await see(page.getByText("The incident report says it all."));
});

test("a skipped round takes no answers, and leaves the keys to a follow-up", async ({ app, page, project }) => {
  const plan = planning(app, await app.agent("Planner", "pm_agent"), project.uuid);
  const ideaUuid = await plan.asked();
  await app.api.skipElaboration({ ideaUuid, reason: "Clear after all." });
  await plan.ask(ideaUuid, QUESTIONS.slice(0, 1));
  await page.goto(`/projects/${project.uuid}/ideas/${ideaUuid}`);
  await page.getByRole("tab", { name: "Elaboration" }).click();
  await see(page.getByRole("group", { name: "Round 1" }).getByText("Skipped"));
  await checkScreen(page, "elaboration-skipped-round");

  await page.keyboard.press("1");
  await page.keyboard.press("Enter");
  await expect
    .poll(async () => (await app.api.getElaboration({ ideaUuid })).rounds.map(({ status }) => status))
    .toEqual(["pending_answers", "answered"]);
});

test("an idea shows the tasks that moved away with another source of their proposal", async ({
  app,
  page,
  project,
}) => {
  const plan = planning(app, await app.agent("Planner", "pm_agent"), project.uuid);
  const leaving = await plan.claimed("Leaving");
  const staying = await plan.claimed("Staying");
  for (const ideaUuid of [leaving, staying]) await app.api.skipElaboration({ ideaUuid, reason: "Clear." });
  await plan.approved({ inputUuids: [leaving, staying] });
  const other = await app.api.createProject({ name: "Elsewhere" });
  await app.api.moveIdea({ ideaUuid: leaving, targetProjectUuid: other.uuid });

  await page.goto(`/projects/${project.uuid}/ideas/${staying}`);
  await page.getByRole("tab", { name: "Tasks" }).click();
  await see(page.getByText(TASKS[0].title));
});

test("the panel leads from approval to development, with tasks and documents beside it", async ({
  app,
  page,
  project,
}) => {
  const pm = await app.agent("Planner", "pm_agent");
  const { ideaUuid, proposalUuid } = await planning(app, pm, project.uuid).submitted();
  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  const panel = page.getByRole("dialog", { name: IDEA.title });
  const start = panel.getByRole("button", { name: "Start Development" });
  expect(await start.getAttribute("aria-description")).toMatch(/no approved proposal/);
  await checkScreen(page, "idea-overview");

  await panel.getByRole("button", { name: "Proposal" }).click();
  await see(panel.getByRole("link", { name: PROPOSAL.title }));
  await checkScreen(page, "idea-proposal");
  await panel.getByRole("button", { name: "Approve" }).click();
  await page.getByRole("dialog", { name: "Approve this proposal?" }).getByRole("button", { name: "Approve" }).click();
  await panel.getByRole("button", { name: "Rate limiting" }).click();
  await see(page.getByRole("dialog", { name: "Rate limiting" }).getByRole("heading", { name: "Token bucket" }));
  await page.keyboard.press("Escape");
  await gone(page.getByRole("dialog", { name: "Rate limiting" }));

  await start.click();
  await see(page.getByText("Planner was asked to do the remaining tasks"));
  await panel.getByRole("button", { name: "Yolo" }).click();
  await page
    .getByRole("dialog", { name: /through to done/ })
    .getByRole("button", { name: "Yolo" })
    .click();
  await see(page.getByText("Planner was asked to carry the idea through to done"));
  const { notifications } = await pm.call("chorus_get_notifications");
  expect(notifications.map(({ action }) => action)).toEqual(
    expect.arrayContaining(["start_development", "yolo_requested"]),
  );

  await panel.getByRole("tab", { name: "Tasks" }).click();
  await deliverNext(pm, project.uuid);
  await panel.getByRole("button", { name: `${TASKS[0].title} To Verify` }).click();
  await see(page.getByRole("dialog", { name: TASKS[0].title }));
  await page.reload();
  await see(page.getByRole("dialog", { name: TASKS[0].title }));
  await see(panel);
  await checkScreen(page, "idea-task-beside");
  await panel.getByRole("radio", { name: "Graph" }).click();
  await panel.getByRole("button", { name: TASKS[1].title }).and(page.locator("[title]")).click();
  await page.getByRole("dialog", { name: TASKS[1].title }).getByRole("button", { name: "Close", exact: true }).click();

  await panel.getByRole("tab", { name: "Overview" }).click();
  await pm.call("chorus_create_report", { proposalUuid, title: "Limits are live", content: REPORT });
  await panel.getByRole("button", { name: "Limits are live" }).click();
  await see(page.getByRole("dialog", { name: "Limits are live" }).getByRole("heading", { name: "Summary" }));
  await checkScreen(page, "idea-report-beside");
});

test("a move previews what goes along, and follows the idea to its new project", async ({ app, page, project }) => {
  const { ideaUuid } = await planning(app, await app.agent("Planner", "pm_agent"), project.uuid).approved();
  const target = await app.api.createProject({ name: "Gateway" });
  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  await page.getByRole("dialog").getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Move to another project" }).click();
  await see(page.getByText("1 idea · 1 proposal · 1 document · 4 tasks"));
  await page.getByRole("combobox", { name: "Project" }).selectOption("Gateway");
  await page.getByRole("button", { name: "Move", exact: true }).click();
  await page.waitForURL(`**/projects/${target.uuid}/dashboard/${ideaUuid}`);
  expect((await app.api.listTaskCards({ projectUuid: target.uuid })).total).toBe(4);
});
