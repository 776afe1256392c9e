import { expect, onTestFinished } from "vitest";
import { runHost } from "../../src/host/host.ts";
import { agentClient, sendTo, signIn } from "../support/clients.ts";
import { daemonOf } from "../support/delivery.ts";
import { hostOf } from "../support/hosts.ts";
import { inboxOpens, planning } from "./planning.ts";
import { type App, checkScreen, gone, type McpAgent, photograph, see, test } from "./support.ts";
import { addTasks, finishWork, startWork } from "./task-scenes.ts";

/** Puts an agent online until the test ends. The test plays each turn that `nextTurn` hands it. */
function startHost(app: App, { key }: McpAgent) {
  const stopping = new AbortController();
  const taken = [];
  const running = runHost({
    connection: { url: app.url, key },
    registration: { client: "claude-code", machine: "build-box", directory: "/srv/checkout" },
    signal: stopping.signal,
    runTurn: (turn, progress) =>
      new Promise((end) => {
        progress.signal.addEventListener("abort", () => end({ outcome: "stopped" }));
        taken.push({ turn, progress, end });
      }),
  });
  async function stop() {
    stopping.abort();
    await running;
  }
  onTestFinished(stop);
  return {
    stop,
    async nextTurn() {
      await expect.poll(() => taken.length).toBeGreaterThan(0);
      return taken.shift();
    },
  };
}

async function assignedIdea(app: App, projectUuid: string, title: string, agent: McpAgent): Promise<string> {
  const { uuid: ideaUuid } = await app.api.createIdea({ projectUuid, title });
  await app.api.assignIdea({ ideaUuid, assigneeType: "agent", assigneeUuid: agent.uuid });
  return ideaUuid;
}

test("the room seats each worker, and its robot shows what the worker does", async ({ app, page, project }) => {
  await page.goto(`/projects/${project.uuid}/tasks?view=list`);
  await page.getByRole("link", { name: "Workspace", exact: true }).click();
  await see(page.getByText("Nobody is at work in this project"));
  expect(await page.getByLabel("In a terminal").inputValue()).toContain("chorus daemon");
  await checkScreen(page, "workspace-empty");

  const [solo, team] = [await app.agent("Solo"), await app.agent("Team")];
  const titles = ["Refund <b>twice</b>", ...Array.from({ length: 9 }, (_, index) => `Port gateway ${index + 1}`)];
  const [taskUuid, ...others] = await addTasks(
    app,
    project.uuid,
    titles.map((title) => ({ title })),
  );
  await startWork(solo, taskUuid);
  for (const [index, uuid] of others.entries()) await startWork(team, uuid, `worker ${index + 1}`);
  const desks = page.getByRole("list", { name: "Desks" }).getByRole("listitem");
  await expect.poll(() => desks.count()).toBe(10);
  await see(desks.filter({ hasText: "Team / worker 9" }).filter({ hasText: "Port gateway 9" }));

  const desk = desks.filter({ hasText: "Solo" });
  async function poseAfter(tool: string, args: object) {
    await solo.call(tool, { taskUuid, ...args });
    return desk.getAttribute("data-pose");
  }
  await expect.poll(() => poseAfter("chorus_get_task", {}), { interval: 400 }).toBe("looking");
  await see(desk.getByText("Reading · Refund <b>twice</b>"));
  const still = await desk.locator("svg").innerHTML();
  await desk.getByRole("link").press("Enter");
  await see(page.getByRole("region", { name: "Solo" }).getByText("There is no live output here"));
  await checkScreen(page, "workspace-room");
  await expect.poll(() => poseAfter("chorus_get_task", {}), { interval: 400 }).toBe("looking");
  expect(await desk.locator("svg").innerHTML(), "with reduced motion").toBe(still);

  await page.emulateMedia({ reducedMotion: "no-preference" });
  const frames = new Set();
  await expect.poll(async () => frames.add(await desks.last().locator("svg").innerHTML()).size).toBeGreaterThan(2);
  await expect.poll(() => poseAfter("chorus_report_work", { report: "On it." }), { interval: 400 }).toBe("typing");
  await page.emulateMedia({ reducedMotion: "reduce" });
  await finishWork(solo, taskUuid);
  await see(desk.getByText("Submitted"));

  await page.keyboard.press("Escape");
  await page.waitForURL(/tasks\?view=list$/);
  await page.keyboard.press("w");
  await see(desks.first());
});

test("a wake waits for the host, and its owner watches, instructs, interrupts and resumes it", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Night builder");
  const ideaUuid = await assignedIdea(app, project.uuid, "Partial refunds", agent);
  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  await see(page.getByText("Night builder is offline"));
  await page.getByRole("button", { name: "Yolo" }).click();
  await page.keyboard.press("Enter");
  await see(page.getByText("starts when its daemon runs"));

  const host = startHost(app, agent);
  const first = await host.nextTurn();
  await see(page.getByRole("dialog").getByText("Online"));
  await gone(page.getByText("Night builder is offline"));
  await page.getByRole("link", { name: "Watch Night builder" }).click();
  const pane = page.getByRole("region", { name: "Conversation" });
  await see(pane.getByText("Admin pressed Yolo"));

  const hostile = "<img src=x onerror=alert(1)> **not bold** [link](https://example.com)";
  await pane.getByLabel("Instruction").fill("Keep the old endpoint");
  first.progress.output({ type: "text", text: hostile });
  first.progress.output({ type: "tool_call", tool: "Bash", text: JSON.stringify({ command: 'npm test "refund*"' }) });
  first.progress.output({ type: "tool_result", text: `${"✓ refunds.test.ts\n".repeat(20)}All 41 passed` });
  first.progress.usage({ inputTokens: 12_000, cachedTokens: 90_000, outputTokens: 345 });
  await see(pane.getByText(hostile));
  expect(await pane.getByRole("log").locator("img, strong, a").count()).toBe(0);
  await see(pane.getByRole("article", { name: "Turn 1" }).getByText(/^12.3k tokens · \d+ s$/));
  await see(pane.getByText('npm test "refund*"'));
  await pane.getByText("✓ refunds.test.ts").click();
  await see(pane.locator("pre", { hasText: "All 41 passed" }));
  await see(page.getByRole("list", { name: "Desks" }).getByText("Partial refunds"));
  await checkScreen(page, "workspace-conversation");

  await pane.getByLabel("Instruction").press("Control+Enter");
  await see(pane.getByText("Next turn"));
  first.end({ outcome: "done" });
  const second = await host.nextTurn();
  expect(second.turn.wakes).toMatchObject([{ action: "instruction", message: "Keep the old endpoint" }]);
  for (let line = 1; line <= 130; line++) second.progress.output({ type: "text", text: `Step ${line}.` });
  await see(pane.getByText("Step 130."));
  const bottomOf = (locator) => locator.evaluate((element) => element.getBoundingClientRect().bottom);
  expect(await bottomOf(pane.getByText("Step 130."))).toBeLessThan(await bottomOf(pane.getByLabel("Transcript")));

  await page.reload();
  await pane.getByRole("button", { name: "Show earlier output" }).click();
  await see(pane.getByText("Step 1.", { exact: true }));
  expect(await pane.getByText(/^Step/).count()).toBe(130);

  await pane.getByRole("button", { name: "Interrupt" }).click();
  await see(pane.getByText("You interrupted Night builder"));
  expect(second.progress.signal.reason).toBe("person");
  await page.getByRole("radio", { name: "My agents" }).click();
  const item = page.getByRole("listitem", { name: "Night builder" });
  await see(item.getByText("Claude Code · build-box"));
  await see(item.getByText("/srv/checkout"));
  await see(item.getByRole("link", { name: /Partial refunds.*Paused/ }));
  await checkScreen(page, "workspace-agents");
  await pane.getByRole("button", { name: "Resume" }).click();
  (await host.nextTurn()).progress.usage({ inputTokens: 900, cachedTokens: 0, outputTokens: 100, costUsd: 4.2 });
  await see(item.getByText("1 running"));
  await see(pane.getByRole("article", { name: "Turn 3" }).getByText(/^\$4.20 · \d+ s$/));
  await host.stop();
  await see(item.getByText(/^\$4.20 .*today$/));

  await page.keyboard.press("Escape");
  await see(page.getByRole("region", { name: "Cost and time" }).getByText(/^3 turns · \$4.20 \+ 12.3k tokens/));
  await see(page.getByText("Night builder is offline"));
  await checkScreen(page, "idea-usage");
});

test("each stop says why in the Inbox, and is decided there by keyboard", async ({ app, page, project }) => {
  const agent = await app.agent("Thrifty");
  const host = startHost(app, agent);
  await page.goto("/settings");
  const item = page.getByRole("listitem", { name: "Thrifty" });
  await see(item.getByText("Online"));
  await item.getByRole("button", { expanded: false }).first().click();
  await item.getByLabel("Daily budget in tokens").fill("1k");
  await item.getByLabel("Daily budget in dollars").fill("7,50");
  await page.keyboard.press("Enter");
  await see(item.getByRole("alert").getByText("such as 20 or 7.50"));
  await checkScreen(page, "agent-wakes");
  await item.getByLabel("Daily budget in dollars").fill("$7.50");
  await page.keyboard.press("Enter");
  await see(page.getByText("Saved"));

  async function decide(reason: string, explanation: string, key: string) {
    await page.getByRole("link", { name: new RegExp(`${reason} · Thrifty`) }).click();
    await see(page.getByText(explanation));
    await see(page.locator("main [aria-busy=false]"));
    if (key === "r" || key === "a") await checkScreen(page, `inbox-${key}`);
    await page.keyboard.press(key);
  }

  const ideaUuid = await assignedIdea(app, project.uuid, "Gift cards", agent);
  await page.getByRole("link", { name: /^Inbox/ }).click();
  const first = await host.nextTurn();
  first.progress.output({ type: "text", text: "Reading the whole repository." });
  first.progress.usage({ inputTokens: 1500, cachedTokens: 0, outputTokens: 0 });
  await decide("Daily budget spent", "Spent: $0.00 of $7.50 · 1.5k of 1k tokens", "b");
  await see(page.getByText("Set more than the 1.5k tokens spent today"));
  await photograph(page, "raise-budget");
  await page.keyboard.press("Escape");
  await page.getByLabel("Instruction").fill("Read less.");
  await see(page.getByText("This waits until midnight UTC"));
  expect(await page.getByText("It also resumes").count()).toBe(0);
  await page.keyboard.press("Control+Enter");
  await see(page.getByRole("region", { name: "Messages" }).getByText("This waits until midnight UTC"));
  await decide("Daily budget spent", "It goes on at midnight UTC", "b");
  await page.getByLabel("Daily budget in tokens").fill("50000");
  await page.keyboard.press("Enter");

  (await host.nextTurn()).end({ outcome: "failed", error: "claude was not found on the PATH." });
  await decide("Turn failed", "Thrifty's turn failed", "r");
  (await host.nextTurn()).end({ outcome: "stopped" });
  await decide("Time limit reached", "ran past its time limit", "d");
  await see(page.getByRole("dialog", { name: "Give up this work?" }));
  await page.keyboard.press("Enter");
  await gone(page.getByText("Time limit reached · Thrifty"));

  const { token } = await app.api.createInvitation({ email: "colleague@example.com" });
  const body = JSON.stringify({ token, name: "Colleague", password: "a long password" });
  await fetch(`${app.url}/api/auth/invitation/accept`, { method: "POST", body });
  const colleague = await signIn(app.url, { email: "colleague@example.com", password: "a long password" });
  const content = `@[Thrifty](agent:${agent.uuid}) please also delete the old tables`;
  await colleague.api.addComment({ targetType: "idea", targetUuid: ideaUuid, content });
  await decide("Wake to allow", "please also delete the old tables", "a");
  const allowed = await host.nextTurn();
  expect(allowed.turn.wakes).toMatchObject([{ action: "mentioned", actor: { name: "Colleague" } }]);
  allowed.end({ outcome: "done" });

  await page.goto("/settings");
  expect(await item.getByLabel("Daily budget in tokens").inputValue()).toBe("50000");
  await item.getByLabel("Open to the company").check();
  await item.getByRole("button", { name: "Save" }).click();
  await see(page.getByText("Saved"));
  await colleague.api.addComment({ targetType: "idea", targetUuid: ideaUuid, content });
  await host.nextTurn();
});

test("one cause is one item and one Resume, and a usage limit shows where it holds and is no failure", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Hasty");
  const client = agentClient(sendTo(app.url), agent);
  const host = await hostOf(client, { client: "codex" });
  for (const title of ["Coupons", "Invoices", "Receipts"]) await assignedIdea(app, project.uuid, title, agent);
  async function failAll() {
    for (const _ of [1, 2, 3]) await (await host.take()).end("failed", "Codex is not signed in. Run codex login.");
  }
  await failAll();

  await page.goto("/inbox");
  const row = page.getByRole("link", { name: /Turn failed · 3 jobs · Hasty/ });
  await row.click();
  await see(page.getByText("One cause stopped 3 jobs"));
  await checkScreen(page, "inbox-one-cause");
  await page.getByRole("button", { name: "Dismiss all 3" }).click();
  await see(page.getByRole("dialog").getByText("None of the 3 goes on"));
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Resume all 3" }).click();
  await gone(row);

  await failAll();
  await page.goto(`/projects/${project.uuid}/tasks?workspace=agents`);
  const item = page.getByRole("listitem", { name: "Hasty" });
  await item.getByRole("link", { name: /Coupons/ }).click();
  const pane = page.getByRole("region", { name: "Conversation" });
  await see(pane.getByText("The same cause stopped 2 other jobs"));
  await photograph(page, "workspace-one-cause");
  await pane.getByRole("button", { name: "Resume all 3" }).click();
  await gone(item.getByText("Paused").first());

  const { uuid: turnUuid, topic } = await host.take();
  const error = "You've hit your usage limit. Try again later.";
  await client.api.endTurn({ turnUuid, outcome: "limited", error, retryAfterSeconds: 3 * 3600 });
  const goesOn = /Usage limit until \d\d:\d\d, then it goes on by itself/;
  await see(item.getByText(goesOn));
  await item.getByRole("link", { name: topic.title }).click();
  await see(pane.getByText("This counts as no failure"));
  await see(pane.getByText("This waits until the limit ends"));
  await checkScreen(page, "workspace-limit");
  await page.getByRole("radio", { name: "Room" }).click();
  await see(page.getByRole("list", { name: "Desks" }).getByText(/^Usage limit until/));
  await photograph(page, "workspace-limit-room");

  await page.goto("/settings");
  await item.getByRole("button", { expanded: false }).first().click();
  await see(item.getByText(goesOn));
  await item.getByText("a budget in dollars would never stop it").scrollIntoViewIfNeeded();
  await photograph(page, "agent-wakes-no-money");

  await daemonOf(client, {
    client: "claude-code",
    model: "sonnet",
    kinds: ["conversation", "build"],
    standsInFor: ["conversation"],
  });
  await page.goto(`/projects/${project.uuid}/tasks?workspace=agents`);
  await see(item.getByText("Claude Code · sonnet · laptop"));
  await see(item.getByText("Stands in for planning · Builds"));
  await gone(item.getByText(/^Usage limit until \d\d:\d\d$/));
  await photograph(page, "workspace-stand-in");
});

test("a press takes a budget, which the idea shows and which pauses the work once it is spent", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Frugal");
  const { ideaUuid, proposalUuid } = await planning(app, agent, project.uuid).submitted();
  await app.api.approveProposal({ proposalUuid });
  const host = await hostOf(agentClient(sendTo(app.url), agent));
  await host.drain();
  await page.goto(`/projects/${project.uuid}/dashboard/${ideaUuid}`);
  await page.getByRole("button", { name: "Start with a budget" }).click();
  await page.keyboard.type("5");
  await checkScreen(page, "idea-budget-dialog");
  await page.keyboard.press("Enter");
  const cost = page.getByRole("region", { name: "Cost and time" });
  await see(cost.getByText("$0.00 of $5.00"));

  await see(page.getByText("No task is being worked on now."));
  const turn = await host.take();
  const { task } = await turn.call("claim_next_task", { projectUuid: project.uuid });
  await see(page.getByText("The tasks are being worked on."));
  await turn.call("release_task", { taskUuid: task.uuid });
  await turn.report({ usage: { inputTokens: 300_000, outputTokens: 10_000, costUsd: 5.2 } });
  await turn.end("stopped");
  await cost.getByText("$5.20 of $5.00").scrollIntoViewIfNeeded();
  await checkScreen(page, "idea-budget");

  await page.getByRole("button", { name: "Start Development" }).click();
  await see(page.getByText("This replaces the present budget ($5.20 of $5.00)"));
  expect(await page.getByLabel("Budget in dollars").inputValue()).toBe("5");
  await photograph(page, "idea-budget-again");

  await page.goto("/inbox");
  const row = page.getByRole("link", { name: /Run's budget spent · Frugal/ });
  await row.click();
  await see(page.getByText("Spent: $5.20 of $5.00"));
  await photograph(page, "inbox-idea-budget");
  await page.getByRole("button", { name: "Resume" }).click();
  await gone(row);
  expect(await app.api.getIdeaUsage({ ideaUuid })).toMatchObject({ budget: { usd: 5, spentUsd: 0 } });
});

test("an agent that keeps crashing, or loops, stops in the Inbox and goes on when resumed", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Restless");
  const host = await hostOf(agentClient(sendTo(app.url), agent));
  const ideaUuid = await assignedIdea(app, project.uuid, "Store credit", agent);
  const [taskUuid] = await addTasks(app, project.uuid, [{ title: "Add the ledger" }]);
  for (const _ of [1, 2, 3, 4]) {
    const turn = await host.take();
    await turn.call("claim_task", { taskUuid });
    await turn.end("crashed", "Killed by SIGSEGV.");
  }

  async function resume(reason: string, explanation: string, evidence: string) {
    const row = page.getByRole("link", { name: new RegExp(`${reason} · Restless`) });
    await row.click();
    const item = await inboxOpens(page, "Store credit");
    await see(item.getByText(explanation));
    await see(item.getByText(evidence).first());
    await photograph(page, `inbox-${reason}`);
    await page.keyboard.press("r");
    await gone(row);
    expect(await host.drain()).toHaveLength(1);
  }
  await page.goto("/inbox");
  await resume("Turn keeps getting lost", "was lost each time it ran", "The turn that was cut short runs again");

  await page.goto("about:blank");
  const content = `@[Restless](agent:${agent.uuid}) once more`;
  const other = await app.agent("Echo");
  for (let mentions = 0; mentions <= 20; mentions++) {
    await other.call("chorus_add_comment", { targetType: "idea", targetUuid: ideaUuid, content });
    await (await host.take())?.end();
  }
  await page.goto("/inbox");
  await resume("Paused in a loop", "may be in a loop with another agent", "Echo mentioned the agent");
});
