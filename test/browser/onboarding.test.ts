import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { CLIENT_NAMES } from "../../src/contract/client-names.ts";
import { visitor } from "../sign-in/visitor.ts";
import { agentClient, sendTo, signIn } from "../support/clients.ts";
import { scratchDir } from "../support/scratch.ts";
import { BUILT_IN, onPostgres, runChorus } from "../support/server-process.ts";
import { started } from "../system/helpers.ts";
import { DESIGN } from "./planning.ts";
import { checkScreen, gone, LOGIN, openPage, see, test } from "./support.ts";

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const atStep = (page, name) => see(page.locator("[aria-current=step]", { hasText: name }));

async function createAgent(page, name) {
  await press(page, "Connect with a key");
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("I understand that admin permissions").check();
  await press(page, "Create agent");
  await atStep(page, "Verifier");
}

async function verifiedBy(page, who) {
  await page.getByRole("radio", { name: new RegExp(`^${who}`) }).check();
  await press(page, "Next");
  return page.getByLabel("API key").inputValue();
}

const agentNamed = async ({ api }, wanted) => (await api.listAgents()).rows.find(({ name }) => name === wanted);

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

test("the browser's Back goes one step back in the guide, and the key stays", async ({ app, page }) => {
  await becomeNew({ app, page });
  await page.goto("/onboarding");
  await createAgent(page, "Builder");
  const key = await verifiedBy(page, "Me");
  await press(page, "Next");
  await atStep(page, "Install");
  await page.getByRole("link", { name: "Projects" }).click();

  await page.goBack();
  await atStep(page, "Install");
  await page.goBack();
  expect(await page.getByLabel("API key").inputValue()).toBe(key);
  await page.goBack();
  await atStep(page, "Verifier");
  await page.goBack();
  expect(await page.getByLabel("Name").inputValue()).toBe("Builder");
  await press(page, "Next");
  await atStep(page, "Verifier");
  expect((await app.api.listAgents()).rows).toMatchObject([{ keys: [{}] }]);
});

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
  expect(await page.getByLabel("Run this in your repository").inputValue()).toBe(`chorus init --url ${app.url}`);

  await createAgent(page, "Builder");
  const key = await verifiedBy(page, "Me");
  await press(page, "Back");
  await see(page.getByText("Each finished task waits for you in the Inbox"));
  await press(page, "Back");
  await page.getByLabel("Name").fill("Night builder");
  await checkScreen(page, "wizard-agent");
  await press(page, "Next");
  await atStep(page, "Verifier");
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
  await see(page.getByText("will wait for you in the Inbox"));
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
  await see(page.getByRole("heading", { name: "Welcome to Chorus" }));
  await page.goBack();
  await see(page.getByText("No documents yet"));

  await page.goto("/");
  await press(page, "Skip setup");
  await page.waitForURL("/inbox");
  await page.goto("/");
  await page.waitForURL("/inbox");
  await page.getByRole("link", { name: "Settings", exact: true }).click();
  await page.getByRole("link", { name: "Open the guide" }).click();
  await see(page.getByRole("heading", { name: "Welcome to Chorus" }));
});

test("the guide leads to the approval, where a request is shown as text and can be denied", async ({ app, page }) => {
  const terminal = visitor(sendTo(app.url));
  const request = { machine: "<b>laptop</b>", directory: "/code/shop", remote: "git.test/shop", roles: ["reviewer"] };
  const { code, token } = await terminal.post("/auth/setup", request);
  await page.goto("/onboarding");
  await page.getByRole("link", { name: "Enter the code" }).click();
  await page.getByLabel("Code", { exact: true }).fill(code);
  await press(page, "Continue");
  await see(page.getByText("A new agent, “Reviewer on <b>laptop</b>”"));
  await see(page.getByText("git.test/shop"));
  await press(page, "Deny");
  await see(page.getByText("Nothing was created"));
  expect(await terminal.post("/auth/setup/keys", { token })).toEqual({ state: "denied" });
});

test("a reload keeps the place but not the key, and an early check-in counts", async ({ app, page }) => {
  await page.goto("/onboarding");
  await createAgent(page, "Planner");
  const [firstKey] = (await verifiedBy(page, "A reviewing agent")).split("+");
  await press(page, "Next");
  await atStep(page, "Install");
  await page.reload();
  await see(page.getByText("this page no longer has it"));
  await page.getByRole("tab", { name: "Other" }).click();
  expect(await page.getByLabel("MCP entry", { exact: true }).inputValue()).not.toContain(firstKey);
  await checkScreen(page, "wizard-lost-key");
  await press(page, "Next");
  await press(page, "Skip the test");
  await see(page.getByRole("heading", { name: "Planner has not checked in yet" }));
  await press(page, "Back");
  await atStep(page, "Test");
  await press(page, "Back");

  await press(page, "Create another key");
  const entry = page.getByLabel("MCP entry", { exact: true });
  await expect.poll(() => entry.inputValue()).not.toContain("YOUR_KEY");
  await (await app.connect(/Bearer (.+)/.exec(await entry.inputValue())[1]))("chorus_checkin");
  const second = await page.getByLabel("The reviewers' entry", { exact: true }).inputValue();
  expect((await (await app.connect(/Bearer (.+)/.exec(second)[1]))("chorus_checkin")).agent.name).toBe(
    "Planner reviewer",
  );
  await press(page, "Next");
  await see(page.getByText("Planner has checked in."));

  await page.goto("/onboarding?step=test&agent=gone");
  await atStep(page, "Agent");
});

/** The calls of the yolo skill, for a plan of two tasks of which the second waits for the first. */
async function carryToDone(agent, reviewer, { projectUuid, ideaUuid }) {
  const options = ["CSV", "JSON"].map((id) => ({ id, label: id }));
  const questions = [{ id: "format", text: "Which format?", category: "functional", options }];
  await agent.call("chorus_pm_start_elaboration", { ideaUuid, depth: "minimal", questions });
  const answers = [{ questionId: "format", selectedOptionId: "CSV", customText: "The smaller change." }];
  await agent.call("chorus_answer_elaboration", { ideaUuid, answers });
  await agent.call("chorus_pm_skip_elaboration", { ideaUuid, reason: "I answered the questions myself." });

  const draft = (title) => ({
    uuid: title,
    title,
    description: "As designed.",
    acceptanceCriteriaItems: [{ description: "Its test passes" }],
  });
  const { uuid: proposalUuid } = await agent.call("chorus_pm_create_proposal", {
    projectUuid,
    title: "Export",
    description: "Orders can be downloaded.",
    inputType: "idea",
    inputUuids: [ideaUuid],
    documentDrafts: [DESIGN],
    taskDrafts: [draft("Route"), { ...draft("Button"), dependsOnDraftUuids: ["Route"] }],
  });
  await agent.call("chorus_pm_submit_proposal", { proposalUuid });
  const pass = (targetType, targetUuid) =>
    reviewer.call("chorus_add_comment", { targetType, targetUuid, content: "VERDICT: PASS" });
  await reviewer.call("chorus_get_proposal", { proposalUuid, section: "full" });
  await reviewer.call("chorus_get_elaboration", { ideaUuid });
  await pass("proposal", proposalUuid);
  await agent.call("chorus_admin_approve_proposal", { proposalUuid, reviewNote: "Unattended." });

  for (const [index, verdict] of ["fail", "pass", "pass"].entries()) {
    const { task } = await agent.call("chorus_claim_next_task", { projectUuid, proposalUuids: [proposalUuid] });
    const taskUuid = task.uuid;
    const criteria = task.acceptanceCriteriaItems.map(({ uuid }) => ({
      uuid,
      devStatus: "passed",
      devEvidence: "It ran.",
    }));
    const commit = `${index}`.repeat(40);
    await agent.call("chorus_finish_task", {
      taskUuid,
      attempt: task.attempt.number,
      report: "Built.",
      commit,
      criteria,
    });
    const { round } = (await reviewer.call("chorus_get_task_context", { taskUuid })).task;
    await reviewer.call("chorus_review_task", { taskUuid, round, verdict, notes: "I read the diff." });
  }
  await reviewer.call("chorus_get_idea", { ideaUuid });
  await pass("idea", ideaUuid);
}

test("on a new server, the guide's defaults and one paste take Yolo to Done, and nothing is self-verified", async ({
  browser,
}) => {
  const { url } = await started({ env: { ...(await onPostgres()), ...BUILT_IN } });
  const { page, problems } = await openPage(browser, { url, person: await signIn(url, { password: "chorus" }) });
  onTestFinished(() => page.context().close());
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("framenavigated", (frame) => addresses.push(frame.url()));
  await page.goto("/onboarding");
  await createAgent(page, "Builder");
  await checkScreen(page, "wizard-verifier");
  await press(page, "Next");
  for (const label of ["New password", "Repeat it"]) await page.getByLabel(label, { exact: true }).fill(LOGIN.password);
  await press(page, "Set password");
  await see(page.getByText("This holds the keys of both Builder and Builder reviewer."));
  await gone(page.locator("[data-sonner-toast]"));
  await checkScreen(page, "wizard-pair");
  const paste = await copied(page, "Copy key");
  await press(page, "Next");

  const HOME = scratchDir("home");
  const [, ...args] = (await copied(page, "Copy plugin command")).split(" ");
  const { output } = await runChorus({ args, env: { HOME, USERPROFILE: HOME, CHORUS_API_KEY: paste } });
  expect(output).toMatch(/Connected to \S+ as Builder, .*The reviewers act as Builder reviewer/s);
  await press(page, "Next");
  await press(page, "Skip the test");
  await see(page.getByText("Builder reviewer verifies the tasks that Builder finishes."));
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, history.state]));
  expect([stored, output, ...addresses].join()).not.toContain("cho_");

  const [saved] = JSON.parse(readFileSync(join(HOME, ".chorus/config.json"), "utf8")).agents;
  const [agent, reviewer] = [saved, saved.reviewer].map((each) => agentClient(sendTo(url), each));
  const { api } = await signIn(url);
  const { uuid: projectUuid } = await api.createProject({ name: "Shop" });
  const { uuid: ideaUuid } = await api.createIdea({ projectUuid, title: "Export orders" });
  await agent.call("chorus_claim_idea", { ideaUuid });
  await api.requestYolo({ ideaUuid });
  await carryToDone(agent, reviewer, { projectUuid, ideaUuid });

  const { rows } = await api.listTasks({ projectUuid });
  const done = { status: "done", selfVerified: false };
  expect(await Promise.all(rows.map(({ uuid }) => api.getTask({ taskUuid: uuid })))).toMatchObject([done, done]);
  expect(await api.getIdea({ ideaUuid })).toMatchObject({ derivedStatus: "done", selfVerified: false });
  expect(problems).toEqual([]);
});

test("Settings adds a reviewer to an agent that exists, once, and choosing oneself deletes it again", async ({
  app,
  page,
}) => {
  const veteran = await app.agent("Veteran", "pm_agent");
  await page.goto("/settings");
  await press(page, "Actions for Veteran");
  await page.getByRole("menuitem", { name: "Add a reviewer" }).click();

  const paste = await verifiedBy(page, "A reviewing agent");
  await press(page, "Back");
  expect(await verifiedBy(page, "A reviewing agent")).toBe(paste);
  const { output } = await runChorus({ args: ["login", "--url", app.url], env: { CHORUS_API_KEY: paste } });
  expect(output).toMatch(/Saved Veteran \(.*Saved Veteran reviewer as its reviewer/s);
  expect(await agentNamed(app, "Veteran reviewer")).toMatchObject({
    effectivePermissions: ["idea:read", "proposal:read", "document:read", "task:read", "task:admin", "project:read"],
    keys: [{}],
  });
  expect((await veteran.call("chorus_checkin")).agent.name).toBe("Veteran");

  await press(page, "Back");
  await page.getByRole("radio", { name: /^Me/ }).check();
  await see(page.getByText("Next deletes the agent “Veteran reviewer”"));
  await checkScreen(page, "wizard-verifier-me");
  expect(await verifiedBy(page, "Me")).toBe(paste.split("+")[0]);
  expect(await agentNamed(app, "Veteran reviewer")).toBeUndefined();
});
