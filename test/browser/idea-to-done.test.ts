import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { IDEA, PROPOSAL, QUESTIONS, REPORT, TASKS } from "../fixtures/sample-idea.ts";
import { DESIGN, deliverNext, inboxOpens, TASK_DRAFTS } from "./planning.ts";
import { LOGIN, see, test } from "./support.ts";

const INFO = { name: "idea-to-done", version: "1.0.0" };

async function createAgent(page: Page, name: string, preset: RegExp): Promise<string> {
  await page.getByRole("button", { name: "New agent" }).first().click();
  await page.getByLabel("Name", { exact: true }).fill(name);
  await page.getByRole("radio", { name: preset }).check();
  await page.getByRole("button", { name: "Create agent" }).click();
  const key = await page.getByLabel("API key").inputValue();
  await page.getByRole("button", { name: "Done" }).click();
  return key;
}

/** `revisions` gathers the protocol version that each tool call names on the wire. */
async function connect(client: Client, url: string, key: string) {
  const revisions = new Set<string>();
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/api/mcp", url), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
      fetch(address, init) {
        if (String(init.body).includes('"tools/call"'))
          revisions.add(new Headers(init.headers).get("mcp-protocol-version"));
        return fetch(address, init);
      },
    }),
  );
  onTestFinished(() => client.close());

  async function call(name: string, args: Record<string, unknown> = {}) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const { text } = content[0] as { text: string };
    expect(isError, text).toBeFalsy();
    return JSON.parse(text);
  }
  return { call, revisions };
}

test("an idea goes to Done, with agents over MCP and a person in the browser", { timeout: 240_000 }, async ({
  app,
  page,
}) => {
  const navigation = page.getByRole("navigation").first();
  const ideaIn = (group: string) => page.getByRole("region", { name: group }).getByRole("link", { name: IDEA.title });

  async function verify(title: string): Promise<void> {
    const item = await inboxOpens(page, title);
    const { criteria, file } = TASKS.find((task) => task.title === title);
    for (const evidence of Object.values(criteria)) await see(item.getByText(evidence));
    await see(item.getByRole("region", { name: "Changes" }).getByText(file));
    await item.getByRole("button", { name: "Pass and verify" }).click();
    await item.waitFor({ state: "detached" });
  }

  // The person signs in, and creates a project, three agents and an idea.
  await page.context().clearCookies();
  await page.goto("/inbox");
  await page.getByLabel("Email").fill(LOGIN.email);
  await page.getByLabel("Password").fill(LOGIN.password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("link", { name: /Create a project/ }).click();
  await page.getByLabel("Name", { exact: true }).fill("Public API");
  await page.getByRole("button", { name: "Create project" }).click();
  await see(page.getByText("No ideas yet"));

  await navigation.getByRole("link", { name: "Settings", exact: true }).click();
  const auto = { versionNegotiation: { mode: "auto" } } as const;
  const pm = await connect(new Client(INFO), app.url, await createAgent(page, "Planner", /^PM/));
  const older = await connect(new Client(INFO), app.url, await createAgent(page, "Builder A", /^Developer/));
  const newer = await connect(new Client(INFO, auto), app.url, await createAgent(page, "Builder B", /^Developer/));

  await navigation.getByRole("link", { name: "Inbox" }).click();
  await page.getByRole("link", { name: /Write an idea/ }).click();
  await page.getByRole("button", { name: "New idea" }).click();
  await page.getByLabel("Title").fill(IDEA.title);
  await page.getByLabel("Description").fill(IDEA.content);
  await page.getByRole("button", { name: "Create idea" }).click();
  await see(ideaIn("To Do"));
  await navigation.getByRole("link", { name: "Inbox" }).click();

  // The PM finds the idea and asks. The person answers and verifies.
  const [{ uuid: projectUuid }] = (await pm.call("chorus_list_projects")).projects;
  const [{ uuid: ideaUuid }] = (await pm.call("chorus_get_available_ideas", { projectUuid })).ideas;
  await pm.call("chorus_claim_idea", { ideaUuid });
  await pm.call("chorus_pm_start_elaboration", { ideaUuid, depth: "minimal", questions: QUESTIONS });
  await inboxOpens(page, IDEA.title);
  for (const key of ["1", "2", "Enter"]) await page.keyboard.press(key);
  await see(page.getByText("Verifying asks the agent to write the proposal."));
  await page.keyboard.press("e");
  await see(page.getByText("Nothing waits for you"));
  const { status, rounds } = await pm.call("chorus_get_elaboration", { ideaUuid });
  expect(status).toBe("resolved");
  expect(rounds[0].questions.map(({ answer }) => answer.selectedOptionId)).toEqual(["key", "closed"]);

  // The PM proposes a diamond. The person approves it.
  const { uuid: proposalUuid } = await pm.call("chorus_pm_create_proposal", {
    ...{ projectUuid, inputType: "idea", inputUuids: [ideaUuid], ...PROPOSAL },
    ...{ documentDrafts: [DESIGN], taskDrafts: TASK_DRAFTS },
  });
  await pm.call("chorus_pm_submit_proposal", { proposalUuid });
  expect(await deliverNext(older, projectUuid)).toBeNull();
  await (await inboxOpens(page, PROPOSAL.title)).getByRole("button", { name: "Approve" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await see(page.getByText("Nothing waits for you"));

  // Each level of the diamond opens only when the person has verified all of the one before.
  const [top, left, right, bottom] = TASKS.map(({ title }) => title);
  expect((await deliverNext(older, projectUuid)).title).toBe(top);
  expect(await deliverNext(newer, projectUuid)).toBeNull();
  await verify(top);

  const sides = await Promise.all([older, newer].map((developer) => deliverNext(developer, projectUuid)));
  expect(new Set(sides.map(({ title }) => title))).toEqual(new Set([left, right]));
  const first = await page.getByRole("heading", { level: 2, name: new RegExp(`${left}|${right}`) }).innerText();
  await verify(first);
  expect(await deliverNext(newer, projectUuid)).toBeNull();
  await verify(first === left ? right : left);

  expect((await deliverNext(newer, projectUuid)).title).toBe(bottom);
  await verify(bottom);
  await see(page.getByText("Nothing waits for you"));

  expect(await older.call("chorus_claim_next_task", { projectUuid })).toMatchObject({ task: null, reason: "all_done" });
  expect(await pm.call("chorus_get_idea", { ideaUuid })).toMatchObject({ derivedStatus: "done", finishedTaskCount: 4 });
  await pm.call("chorus_create_report", { proposalUuid, title: "Rate limiting is live", content: REPORT });
  await page.goto(`/projects/${projectUuid}`);
  await ideaIn("Done").click();
  await see(page.getByRole("region", { name: "Completion reports" }).getByText("Rate limiting is live"));

  expect([pm, older, newer].map(({ revisions }) => [...revisions])).toEqual([
    ["2025-11-25"],
    ["2025-11-25"],
    ["2026-07-28"],
  ]);
});
