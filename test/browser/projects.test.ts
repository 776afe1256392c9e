import { expect } from "vitest";
import { checkScreen, gone, markdownFile, see, test } from "./support.ts";
import { submitWork } from "./task-scenes.ts";

async function addTasks(app, projectUuid, total, done) {
  const tasks = Array.from({ length: total }, (_, index) => ({
    title: `Step ${index + 1}`,
    acceptanceCriteriaItems: [{ description: "Tested" }],
  }));
  const created = await app.api.createTasks({ projectUuid, tasks });
  const builder = await app.agent("Builder");
  for (const { uuid: taskUuid } of created.tasks.slice(0, done)) {
    await submitWork(builder, taskUuid);
    await app.api.reviewTask({ taskUuid, verdict: "pass", notes: "" });
  }
  return created.tasks;
}

test("a first project is made with its ideas and documents, and a refused idea doubles nothing", async ({
  app,
  page,
}) => {
  await page.goto("/projects");
  await see(page.getByText("No projects yet"));
  await checkScreen(page, "projects-empty");

  await page.getByRole("link", { name: "New project" }).last().click();
  await page.getByLabel("Name").fill("Billing");
  await page.getByLabel("Description").fill("Invoices and dunning.");
  await page.getByLabel("First ideas").fill(`Retry failed payments\n\n${"long ".repeat(101)}`);
  await page
    .getByLabel("Documents")
    .setInputFiles([
      markdownFile("prd.md", "# Billing requirements\n"),
      markdownFile("Ledger design.md", "Double entry."),
      markdownFile("logo.png", "PNG"),
    ]);
  await see(page.getByText("logo.png is not a Markdown file"));
  await page.getByLabel("Type of Ledger design").selectOption("Tech design");
  await page.getByRole("button", { name: "Create project" }).click();
  await see(page.getByText(/The project exists.*500 characters/));
  await checkScreen(page, "project-new");

  await page.getByLabel("First ideas").fill("Yearly plans");
  await page.getByRole("button", { name: "Create project" }).click();
  await page.waitForURL(/dashboard/);
  const { rows } = await app.api.listProjects();
  expect(rows).toMatchObject([{ name: "Billing", counts: { ideas: 2, documents: 2 } }]);
  expect((await app.api.listDocuments({ projectUuid: rows[0].uuid })).rows).toMatchObject([
    { title: "Ledger design", type: "tech_design" },
    { title: "Billing requirements", type: "prd" },
  ]);
});

test("projects are grouped, moved, folded and shown as a grid, with live progress", async ({ app, page, project }) => {
  const agent = await app.agent("Planner");
  await page.goto("/projects");
  await page.getByRole("button", { name: "New group" }).click();
  await page.getByLabel("Name").fill("Storefront");
  await page.keyboard.press("Enter");
  const group = page.getByRole("region", { name: "Storefront" });
  await see(group.getByText("No projects in this group"));

  await page.getByRole("button", { name: `Actions for ${project.name}` }).click();
  await page.getByRole("menuitem", { name: "Move to group" }).click();
  await page.getByRole("dialog").getByLabel("Group").selectOption("Storefront");
  await page.getByRole("button", { name: "Move", exact: true }).click();
  await see(group.getByRole("link", { name: project.name }));

  await agent.call("chorus_admin_create_project", { name: "Search and recommendations" });
  await see(page.getByRole("region", { name: "Ungrouped" }).getByRole("link", { name: "Search and recommendations" }));
  await addTasks(app, project.uuid, 4, 3);
  await see(group.getByText("3 of 4 tasks"));
  await checkScreen(page, "projects-list");

  await page.getByRole("radio", { name: "Grid" }).click();
  await checkScreen(page, "projects-grid");
  await group.getByRole("button", { name: "Storefront" }).click();
  await page.reload();
  await see(page.getByRole("radio", { name: "Grid", checked: true }));
  await see(group.getByRole("button", { name: "Storefront", expanded: false }));
  await gone(group.getByRole("link", { name: project.name }));
});

test("a group totals its projects, is renamed, and when deleted keeps or deletes them as told", async ({
  app,
  page,
}) => {
  async function openGroup(name) {
    const { uuid: groupUuid } = await app.api.createProjectGroup({ name, description: "What other teams build on." });
    const { uuid: projectUuid } = await app.api.createProject({ name: `${name} API`, groupUuid });
    await page.goto(`/project-groups/${groupUuid}`);
    await see(page.getByRole("link", { name: `${name} API` }));
    return projectUuid;
  }
  async function choose(item) {
    await page.getByRole("button", { name: "More actions" }).click();
    await page.getByRole("menuitem", { name: item }).click();
  }

  const kept = await openGroup("Platform");
  const tasks = await addTasks(app, kept, 4, 1);
  for (const { uuid } of tasks.slice(2)) await app.api.closeTask({ taskUuid: uuid });
  await app.api.createIdea({ projectUuid: kept, title: "Rate limits" });
  await expect.poll(() => page.getByRole("definition").allTextContents()).toEqual(["1", "4", "25%", "2", "1", "0"]);
  await see(page.getByText(/Admin created \w+-5 Rate limits/));
  await checkScreen(page, "group");

  await choose("Edit group");
  await page.getByLabel("Name").fill("Core");
  await page.keyboard.press("Enter");
  await see(page.getByRole("heading", { name: "Core" }));
  await choose("Delete group");
  await page.getByRole("button", { name: "Delete group" }).click();
  await page.waitForURL("/projects");
  expect(await app.api.getProject({ projectUuid: kept })).toMatchObject({ groupUuid: null });

  const doomed = await openGroup("Legacy");
  await choose("Delete group");
  await page.getByLabel("Delete its project too").check();
  await page.getByRole("button", { name: "Delete group" }).click();
  await page.waitForURL("/projects");
  await expect(app.api.getProject({ projectUuid: doomed })).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("the policy editor saves what was changed, keeps a colleague's change, and shows a refusal", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  await page.goto(`/projects/${projectUuid}/settings`);
  await page.getByLabel("Who verifies tasks").selectOption("People only");
  await see(page.getByText("Every finished task waits in the Inbox"));
  await page.getByLabel("Require a passing review").check();
  await page.getByLabel("Lease in seconds").fill("2");

  await app.api.updateProject({ projectUuid, policy: { maxReviewRounds: 5 } });
  await expect.poll(() => page.getByLabel("Failed reviews before").inputValue()).toBe("5");
  await page.getByRole("button", { name: "Save policy" }).click();
  await see(page.getByRole("alert").getByText("At least 5."));
  await checkScreen(page, "project-settings");

  await page.getByLabel("Lease in seconds").fill("600");
  await page.keyboard.press("Enter");
  await see(page.getByText("Saved"));
  expect((await app.api.getProject({ projectUuid })).policy).toEqual({
    verifier: "human",
    approver: "any",
    autoBuild: false,
    requireVerdict: true,
    maxReviewRounds: 5,
    leaseSeconds: 600,
  });
});

test("a project is renamed, and deleted only once its name is typed", async ({ app, page, project }) => {
  await addTasks(app, project.uuid, 2, 0);
  await page.goto(`/projects/${project.uuid}/settings`);
  await page.getByLabel("Name").fill("Old checkout");
  await page.keyboard.press("Enter");
  await see(page.getByRole("navigation", { name: "Main" }).getByText("Old checkout"));

  await page.getByRole("button", { name: "Delete project" }).click();
  const dialog = page.getByRole("dialog");
  await see(dialog.getByText("0 documents, and 2 tasks"));
  expect(await dialog.getByRole("button", { name: "Delete project" }).getAttribute("aria-description")).toMatch(
    /Type its name/,
  );
  await dialog.getByRole("textbox").press("Enter");
  await dialog.getByRole("textbox").fill("old checkout");
  await page.keyboard.press("Enter");
  await page.waitForURL("/projects");
  await expect(app.api.getProject({ projectUuid: project.uuid })).rejects.toMatchObject({ code: "NOT_FOUND" });
});
