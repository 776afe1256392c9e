import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { CLIENT_NAMES } from "../../src/install/clients.ts";
import { runChorus } from "../support/server-process.ts";
import { checkScreen, gone, LOGIN, see, test } from "./support.ts";

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const atStep = (page, name) => see(page.locator("[aria-current=step]", { hasText: name }));

async function createAgent(page, name) {
  await press(page, "Get started");
  await page.getByLabel("Name").fill(name);
  await press(page, "Create agent");
  return page.getByLabel("API key").inputValue();
}

async function copied(page, button) {
  await press(page, button);
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Makes the person new again: no agent, and a browser that has skipped nothing. */
async function becomeNew({ app, page }) {
  for (const { uuid } of (await app.api.listAgents()).rows) await app.api.deleteAgent({ agentUuid: uuid });
  await page.goto("/favicon.svg");
  await page.evaluate(
    (uuid) => localStorage.removeItem(`chorus.preference.onboarding.skipped.${uuid}`),
    app.person.uuid,
  );
}

test("a new person is greeted after signing in, and led to an agent that really checks in", async ({ app, page }) => {
  await becomeNew({ app, page });
  await page.context().clearCookies();
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("framenavigated", (frame) => addresses.push(frame.url()));
  await page.goto("/");
  await page.getByLabel("Email").fill(LOGIN.email);
  await page.getByLabel("Password").fill(LOGIN.password);
  await press(page, "Sign in");
  await see(page.getByRole("heading", { name: "Welcome to Chorus" }));
  await checkScreen(page, "wizard-welcome");

  const key = await createAgent(page, "Builder");
  await press(page, "Back");
  await page.getByLabel("Name").fill("Night builder");
  await checkScreen(page, "wizard-agent");
  await press(page, "Next");
  expect(await page.getByLabel("API key").inputValue()).toBe(key);
  expect((await app.api.listAgents()).rows).toMatchObject([{ name: "Night builder", roles: ["pm_agent"], keys: [{}] }]);
  await press(page, "Next");
  await atStep(page, "Install");
  await checkScreen(page, "wizard-install");

  expect(await copied(page, "Copy key")).toBe(key);
  const [, ...args] = (await copied(page, "Copy plugin command")).split(" ");
  const { output } = await runChorus({ args, env: { CHORUS_API_KEY: key } });
  expect(output).toMatch(/Installed for Claude Code.*Connected to \S+ as Night builder/s);

  const installCommand = await copied(page, "Copy install command");
  expect(readFileSync("README.md", "utf8")).toContain(installCommand);
  for (const [client, name] of Object.entries(CLIENT_NAMES)) {
    await page.getByRole("tab", { name }).click();
    expect(await copied(page, "Copy plugin command")).toBe(`chorus agents add --agents ${client} --url ${app.url}`);
    expect(readFileSync(`docs/clients/${client}.md`, "utf8")).toContain(`chorus agents add --agents ${client}`);
    expect(await page.getByText("type /hooks").count()).toBe(client === "codex" ? 1 : 0);
  }
  await page.getByRole("tab", { name: "Other" }).click();
  expect(await copied(page, "Copy MCP entry")).toBe(`${app.url}/api/mcp\nAuthorization: Bearer ${key}`);
  expect(await (await fetch(await copied(page, "Copy the skill's address"))).text()).toContain("name: chorus");

  await press(page, "Next");
  await see(page.getByText("Waiting for Night builder to check in"));
  await (await app.agent("Bystander")).call("chorus_checkin");
  await see(page.getByRole("button", { name: "Notifications, 1 unread" }));
  // A toast that fades while axe looks would fail on contrast.
  await gone(page.getByText("Copied"));
  await checkScreen(page, "wizard-waiting");
  await see(page.getByText("Waiting for Night builder to check in"));
  const [tool] = (await page.getByLabel("Prompt", { exact: true }).inputValue()).match(/chorus_\w+/);
  await (await app.connect(key))(tool);
  await see(page.getByText("Night builder has checked in."));
  await checkScreen(page, "wizard-connected");

  await press(page, "Next");
  await see(page.getByRole("heading", { name: "Night builder is connected" }));
  await checkScreen(page, "wizard-done");
  const stored = await page.evaluate(() =>
    JSON.stringify([localStorage, sessionStorage, history.state, document.cookie]),
  );
  expect([stored, ...addresses].join()).not.toContain(key);
  await page.getByRole("link", { name: "Create a project" }).click();
  await page.waitForURL("/projects/new");
  await page.goto("/");
  await page.waitForURL("/inbox");
});

test("a link is not diverted, and a skipped greeting returns only from Settings", async ({ app, page, project }) => {
  await becomeNew({ app, page });
  await page.goto(`/projects/${project.uuid}/documents`);
  await see(page.getByText("No documents yet"));
  await page.goto("/");
  await atStep(page, "Welcome");
  await page.goBack();
  await see(page.getByText("No documents yet"));

  await page.goto("/");
  await press(page, "Skip setup");
  await page.waitForURL("/inbox");
  await page.goto("/");
  await page.waitForURL("/inbox");
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: "Open the guide" }).click();
  await atStep(page, "Welcome");
});

test("a reload keeps the place but not the key, and an early check-in counts", async ({ app, page }) => {
  await page.goto("/onboarding");
  const firstKey = await createAgent(page, "Reviewer");
  await press(page, "Next");
  await atStep(page, "Install");
  await page.reload();
  await see(page.getByText("this page no longer has it"));
  await page.getByRole("tab", { name: "Other" }).click();
  expect(await page.getByLabel("MCP entry", { exact: true }).inputValue()).not.toContain(firstKey);
  await checkScreen(page, "wizard-lost-key");
  await press(page, "Next");
  await press(page, "Skip the test");
  await see(page.getByRole("heading", { name: "Reviewer has not checked in yet" }));
  await press(page, "Back");
  await atStep(page, "Test");
  await press(page, "Back");

  await press(page, "Create another key");
  const entry = page.getByLabel("MCP entry", { exact: true });
  await expect.poll(() => entry.inputValue()).not.toContain("YOUR_KEY");
  await (await app.connect(/Bearer (.+)/.exec(await entry.inputValue())[1]))("chorus_checkin");
  await press(page, "Next");
  await see(page.getByText("Reviewer has checked in."));

  await page.goto("/onboarding?step=test&agent=gone");
  await atStep(page, "Create Agent");
});
