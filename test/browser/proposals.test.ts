import type { Page } from "playwright-core";
import { expect } from "vitest";
import { IDEA, PROPOSAL, TASKS } from "../fixtures/sample-idea.ts";
import { DESIGN, planning } from "./planning.ts";
import { checkScreen, gone, see, test } from "./support.ts";

async function choose(page: Page, action: string): Promise<void> {
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: action }).click();
}

async function confirm(page: Page, action: string): Promise<void> {
  await page.getByRole("dialog").getByRole("button", { name: action, exact: true }).click();
  await gone(page.getByRole("dialog"));
}

test("proposals move across the columns as they are decided", async ({ app, page, project }) => {
  const pm = await app.agent("Planner", "pm_agent");
  const plan = planning(app, pm, project.uuid);
  await page.goto(`/projects/${project.uuid}/proposals`);
  await see(page.getByText("No proposals yet"));
  await checkScreen(page, "proposals-empty");

  const card = (column: string, name: string) => page.getByRole("region", { name: column }).getByRole("link", { name });
  const { proposalUuid } = await plan.drafted();
  await see(card("Draft", PROPOSAL.title).getByText("1 document · 4 tasks"));
  await pm.call("chorus_pm_submit_proposal", { proposalUuid });
  await see(card("Pending Review", PROPOSAL.title));
  await plan.drafted({ title: "Queue payment retries" });
  await plan.approved({ title: "Cache delivery estimates" });
  const closed = await plan.submitted({ title: "Rewrite the gateway" });
  await app.api.closeProposal({ proposalUuid: closed.proposalUuid, reviewNote: "Not this year." });
  await see(card("Completed", "Cache delivery estimates").getByText("Approved"));
  await see(card("Completed", "Rewrite the gateway").getByText("Closed"));
  await checkScreen(page, "proposals");
});

test("a person writes a proposal, and the checks hold it back until it is whole", async ({ app, page, project }) => {
  const ideaUuid = await planning(app, await app.agent("Planner", "pm_agent"), project.uuid).claimed();
  await page.goto(`/projects/${project.uuid}/proposals`);
  await page.getByRole("link", { name: "New proposal" }).click();
  await page.getByLabel("Title").fill("Limits");
  await page.getByRole("checkbox", { name: IDEA.title }).check();
  await checkScreen(page, "proposal-new");
  await page.getByRole("button", { name: "Create proposal" }).click();
  const submit = page.getByRole("button", { name: "Submit for review" });
  await see(page.getByText("3 errors block submission.", { exact: true }));
  expect(await submit.getAttribute("aria-description")).toMatch(/no document yet/);
  await checkScreen(page, "proposal-blank");

  await choose(page, "Edit proposal");
  await page.getByLabel("Description").fill("One bucket for each key.");
  await confirm(page, "Save");
  await page.getByRole("button", { name: "Add document" }).click();
  await page.getByLabel("Title").fill(DESIGN.title);
  await page.getByLabel("Content").fill(DESIGN.content);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Add document" }).click();
  await confirm(page, "Add document");
  for (const title of ["Add the bucket", "Use the bucket"]) {
    await page.getByRole("button", { name: "Add task" }).click();
    await page.getByLabel("Title").fill(title);
    await page.getByLabel("Priority").selectOption("High");
    await page.getByLabel("Agent hours").fill("1.5");
    await page.getByRole("textbox", { name: "Criterion 1" }).fill("Its tests pass");
    if (title === "Use the bucket") await page.getByRole("checkbox", { name: "Add the bucket" }).check();
    await confirm(page, "Add task");
  }
  await see(page.getByText("1 error blocks submission.", { exact: true }));
  await app.api.skipElaboration({ ideaUuid, reason: "It is clear." });
  await submit.click();
  await see(page.getByRole("button", { name: "Approve" }));

  const proposalUuid = page.url().split("/").at(-1);
  const { description, taskDrafts } = await app.api.getProposal({ proposalUuid, section: "tasks" });
  expect(description).toBe("One bucket for each key.");
  expect(taskDrafts[1]).toMatchObject({
    priority: "high",
    storyPoints: 1.5,
    acceptanceCriteriaItems: [{ description: "Its tests pass", required: true }],
    dependsOnDraftUuids: [taskDrafts[0].uuid],
  });
});

test("drafts appear live with their writer's outline, and simultaneous edits survive", async ({
  app,
  page,
  project,
}) => {
  const pm = await app.agent("Planner", "pm_agent");
  const { proposalUuid } = await planning(app, pm, project.uuid).drafted({ documentDrafts: [] });
  await page.goto(`/projects/${project.uuid}/proposals/${proposalUuid}`);
  await see(page.getByText("No documents yet."));
  const { draftUuid } = await pm.call("chorus_pm_add_document_draft", { proposalUuid, ...DESIGN });
  const design = page.getByRole("article", { name: DESIGN.title });
  await see(design);
  // The same label in another proposal.
  const other = await planning(app, pm, project.uuid).drafted();
  await expect
    .poll(
      async () => {
        await pm.call("chorus_pm_update_task_draft", {
          proposalUuid: other.proposalUuid,
          draftUuid: TASKS[0].id,
          priority: "low",
        });
        await pm.call("chorus_pm_update_document_draft", { proposalUuid, draftUuid, type: "tech_design" });
        return design.locator("[data-presence=mutate]").count();
      },
      { interval: 300 },
    )
    .toBe(1);
  expect(await page.getByRole("article", { name: TASKS[0].title }).locator("[data-presence]").count()).toBe(0);
  await checkScreen(page, "proposal-draft");

  await page.getByRole("button", { name: `Edit ${DESIGN.title}` }).click();
  await page.getByLabel("Title").fill("Limits");
  await pm.call("chorus_pm_update_document_draft", { proposalUuid, draftUuid, content: `${DESIGN.content}\nMore.` });
  await confirm(page, "Save");

  const [first, second, third] = TASKS;
  await page.getByRole("button", { name: `Edit ${third.title}` }).click();
  await page.getByLabel("Agent hours").fill("");
  await page.getByRole("checkbox", { name: first.title }).uncheck();
  await pm.call("chorus_pm_update_task_draft", {
    ...{ proposalUuid, draftUuid: third.id },
    ...{ description: "Cached for a second.", dependsOnDraftUuids: [first.id, second.id] },
  });
  await page.getByRole("button", { name: "Merge" }).click();
  await see(page.getByRole("checkbox", { name: second.title, checked: true }));
  await checkScreen(page, "proposal-task-editor");
  await confirm(page, "Save");

  const { documentDrafts, taskDrafts } = await app.api.getProposal({ proposalUuid, section: "full" });
  expect(documentDrafts).toMatchObject([{ title: "Limits", content: `${DESIGN.content}\nMore.` }]);
  expect(taskDrafts[2]).toMatchObject({ description: "Cached for a second.", dependsOnDraftUuids: [second.id] });
  expect(taskDrafts[2].storyPoints).toBeUndefined();

  for (const title of ["Limits", third.title]) {
    await page.getByRole("button", { name: `Remove ${title}` }).click();
    await confirm(page, "Remove");
    await gone(page.getByRole("article", { name: title }));
  }
});

test("dependencies are drawn and removed in the DAG", async ({ app, page, project }) => {
  const { proposalUuid } = await planning(app, await app.agent("Planner", "pm_agent"), project.uuid).drafted({
    documentDrafts: [],
  });
  const [first, second, third] = TASKS;
  const needsOfThird = async () =>
    (await app.api.getProposal({ proposalUuid, section: "tasks" })).taskDrafts[2].dependsOnDraftUuids;
  await page.goto(`/projects/${project.uuid}/proposals/${proposalUuid}`);
  await page.getByRole("radio", { name: "Graph" }).click();
  await page.getByTitle(second.title).click();
  await see(page.getByRole("article", { name: second.title }));
  await checkScreen(page, "proposal-dag");

  await page.getByRole("button", { name: "Show everything" }).click();
  const edge = page.getByLabel(`“${third.title}” waits for “${first.title}”`);
  await edge.dispatchEvent("click");
  await confirm(page, "Remove");
  expect(await needsOfThird()).toEqual([]);

  await page.getByRole("button", { name: "Show everything" }).click();
  await page.locator(`[data-nodeid="${second.id}"].source`).hover();
  await page.mouse.down();
  const { x, y, width, height } = await page.getByTitle(third.title).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 6 });
  await page.mouse.up();
  await expect.poll(needsOfThird).toEqual([second.id]);
});

test("approving over a failing verdict takes a reason, and revoking previews its effect", async ({
  app,
  page,
  project,
}) => {
  const { proposalUuid } = await planning(app, await app.agent("Planner", "pm_agent"), project.uuid).submitted();
  const reviewer = await app.agent("Reviewer");
  await page.goto(`/projects/${project.uuid}/proposals/${proposalUuid}`);
  await page.getByRole("button", { name: "Approve" }).click();
  expect(await page.getByRole("button", { name: /^Edit|^Add task/, includeHidden: true }).count()).toBe(0);
  await page.getByLabel("Note").fill("Start today.");
  const content = "There is no load test.\n\nVERDICT: FAIL";
  await reviewer.call("chorus_add_comment", { targetType: "proposal", targetUuid: proposalUuid, content });
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await see(page.getByRole("alert").getByText(/Reviewer failed this in a review/));
  await page.getByLabel("Reason to override the verdict").fill("The load test is planned elsewhere.");
  await confirm(page, "Approve");
  await see(page.getByText("Start today."));
  expect((await app.api.listTaskCards({ projectUuid: project.uuid })).total).toBe(4);

  await page.getByRole("button", { name: "Discussion" }).click();
  await page.reload();
  await see(page.getByRole("dialog", { name: "Discussion" }).getByText("There is no load test."));
  await checkScreen(page, "proposal-discussion");
  await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();

  await choose(page, "Revoke approval");
  await see(page.getByRole("list", { name: "Tasks that will be closed" }).getByText(TASKS[3].title));
  await see(page.getByRole("list", { name: "Documents that will be deleted" }).getByText(DESIGN.title));
  await checkScreen(page, "proposal-revoke");
  await confirm(page, "Revoke approval");
  await see(page.getByRole("button", { name: "Submit for review" }));
});

test("a proposal is rejected, closed and deleted, each after asking", async ({ app, page, project }) => {
  const pm = await app.agent("Planner", "pm_agent");
  const { proposalUuid } = await planning(app, pm, project.uuid).submitted();
  await page.goto(`/projects/${project.uuid}/proposals/${proposalUuid}`);
  await page.getByRole("button", { name: "Reject" }).click();
  await page.getByLabel("What must change").fill("Split the last task.");
  await confirm(page, "Reject");
  await see(page.getByText("Split the last task."));

  await pm.call("chorus_pm_submit_proposal", { proposalUuid });
  await see(page.getByText("Submission 2"));
  await choose(page, "Close proposal");
  await page.getByLabel("Reason").fill("The gateway does this now.");
  await confirm(page, "Close proposal");
  await see(page.getByText(/^Closed by/));

  await choose(page, "Delete");
  await confirm(page, "Delete");
  await see(page.getByText("No proposals yet"));
});
