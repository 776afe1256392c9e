import { expect } from "vitest";
import { checkScreen, gone, see, test } from "./support.ts";

async function openAgent(page, name) {
  await page.goto("/settings");
  const item = page.getByRole("listitem", { name });
  await item.getByRole("button", { expanded: false }).first().click();
  return item;
}

async function choose(page, name, item) {
  await page.getByRole("button", { name: `Actions for ${name}` }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

async function copied(page, button) {
  await page.getByRole("button", { name: button }).click();
  await see(page.getByText("Copied"));
  return page.evaluate(() => navigator.clipboard.readText());
}

test("a new agent gets its preset, extra cells and persona, and a key that is shown once", async ({ app, page }) => {
  await page.goto("/settings");
  await see(page.getByText("No agents yet"));
  await page.getByRole("button", { name: "New agent" }).click();
  await page.getByLabel("Name").fill("Night builder");
  const ticked = () => page.getByRole("table").getByRole("checkbox", { checked: true }).count();
  for (const [preset, cells] of [
    ["Admin", 15],
    ["PM", 10],
    ["Developer", 6],
  ]) {
    await page.getByRole("radio", { name: new RegExp(`^${preset}`) }).check();
    expect(await ticked()).toBe(cells);
  }
  await page.getByLabel("Tasks: Admin").check();
  await page.getByRole("button", { name: "Reviewer" }).click();
  await page.getByLabel("Name").press("Enter");
  expect(await page.getByRole("button", { name: "Create agent" }).getAttribute("aria-description")).toMatch(
    /Tick the warning/,
  );
  await checkScreen(page, "agent-new");
  expect((await app.api.listAgents()).total).toBe(0);

  await page.getByLabel("I understand").check();
  await page.getByRole("button", { name: "Create agent" }).click();
  await see(page.getByText("shown only this once"));
  await checkScreen(page, "agent-key");
  const key = await copied(page, "Copy key");
  expect(await copied(page, "Copy plugin command")).toBe(`chorus agents add --agents claude-code --url ${app.url}`);
  const { agent } = await (await app.connect(key))("chorus_checkin");
  expect(agent).toMatchObject({
    name: "Night builder",
    persona: expect.stringMatching(/^You review/),
    permissions: { task: ["read", "write", "admin"], idea: ["read"] },
  });

  await page.getByRole("button", { name: "Done" }).click();
  await see(page.getByText("Developer +1"));
  expect(await page.content()).not.toContain(key);
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(key);
});

test("taking a cell from a preset makes it custom, and the key stays valid", async ({ app, page }) => {
  const planner = await app.agent("Planner", "pm_agent");
  await page.goto("/settings");
  await choose(page, "Planner", "Edit agent");
  await page.getByLabel("Projects: Write").uncheck();
  await see(page.getByRole("radio", { name: /^Custom/, checked: true }));
  await page.getByLabel("Persona").fill("Plan in small steps.");
  await page.getByRole("button", { name: "Save" }).click();
  await gone(page.getByRole("dialog"));

  expect((await planner.call("chorus_checkin")).agent).toMatchObject({
    persona: "Plan in small steps.",
    permissions: { project: ["read"], idea: ["read", "write"] },
  });
});

test("a second key expires when chosen, and a revoked one stops working", async ({ app, page }) => {
  const agent = await app.agent("Release manager");
  const item = await openAgent(page, agent.name);
  await item.getByRole("button", { name: "New key" }).click();
  await page.getByLabel("Name").fill("CI");
  await page.getByLabel("Expires").selectOption("In 30 days");
  await page.getByRole("button", { name: "Create key" }).click();
  const call = await app.connect(await page.getByLabel("API key").inputValue());
  await page.getByRole("button", { name: "Done" }).click();
  const [{ expiresAt }] = (await app.api.getAgent({ agentUuid: agent.uuid })).keys;
  expect((Date.parse(expiresAt) - Date.now()) / 86_400_000).toBeCloseTo(30, 1);

  await item.getByRole("button", { name: "Revoke CI" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await see(item.getByText("Revoked"));
  await expect(call("chorus_checkin")).rejects.toThrow(/revoked|401|unauthorized/i);
  expect((await agent.call("chorus_checkin")).agent.uuid).toBe(agent.uuid);
});

test("sessions appear with their tasks; closing checks them out, and one can be reopened", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Builder", "developer_agent");
  const item = await openAgent(page, /^Builder$/);
  await see(item.getByText("None in the last hour"));

  const title = "Store the provider's card token";
  const { tasks } = await app.api.createTasks({
    projectUuid: project.uuid,
    tasks: [{ title, acceptanceCriteriaItems: [{ description: "Tested" }] }],
  });
  const { uuid: sessionUuid } = await agent.call("chorus_create_session", { name: "worker-1" });
  await agent.call("chorus_create_session", { name: "worker-2" });
  await agent.call("chorus_session_checkin_task", { sessionUuid, taskUuid: tasks[0].uuid });
  await see(item.getByRole("link", { name: title }));
  await see(item.getByRole("button", { name: /Builder.*Active/ }));
  await checkScreen(page, "settings");

  await item.getByRole("button", { name: "Close worker-1" }).click();
  await page.getByRole("button", { name: "Close session" }).click();
  await gone(page.getByRole("dialog"));
  expect(await agent.call("chorus_get_session", { sessionUuid })).toMatchObject({ status: "closed", checkins: [] });
  await item.getByRole("button", { name: "Reopen worker-1" }).click();
  await see(item.getByRole("button", { name: "Close worker-1" }));
  expect(await agent.call("chorus_get_session", { sessionUuid })).toMatchObject({ status: "active" });
});

test("a deleted agent leaves the list, and its key stops working", async ({ app, page }) => {
  const agent = await app.agent("Retired");
  await page.goto("/settings");
  await choose(page, "Retired", "Delete agent");
  await page.getByRole("button", { name: "Delete agent" }).click();
  await gone(page.getByRole("dialog"));
  await gone(page.getByRole("listitem", { name: "Retired" }));
  await expect(agent.call("chorus_checkin")).rejects.toThrow(/revoked|401|unauthorized/i);
});
