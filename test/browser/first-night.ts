import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { BUILT_IN, type ChorusOptions, onPostgres } from "../support/server-process.ts";
import { LONG_ENOUGH, taskInput } from "../support/world.ts";
import { git } from "../system/daemon/git.ts";
import { createMachine, QUICKLY, type Run } from "../system/daemon/machine.ts";
import { finish, giveVerdict } from "../system/daemon/shop.ts";
import { started } from "../system/helpers.ts";
import { CODE, terminalOn } from "../system/init.ts";
import { inboxOpens } from "./planning.ts";
import { checkScreen, gone, LOGIN, see } from "./support.ts";

const REPOSITORY = {
  "package.json": JSON.stringify({ name: "shop", scripts: { test: "node test.js" } }),
  "price.js": "exports.price = 10;\n",
  "test.js": 'require("assert").equal(require("./price").price, 10);\n',
};
const [IDEA, PROPOSAL] = ["Add tax", "Tax on prices"];
const TAX = { "tax.js": "exports.tax = 2;\n" };

async function plan(run: Run, projectUuid: string) {
  const ideaUuid = run.env.CHORUS_IDEA_UUID;
  await run.text("chorus_pm_skip_elaboration", { ideaUuid, reason: "It is clear." });
  const { uuid: proposalUuid } = await run.call("chorus_pm_create_proposal", {
    ...{ projectUuid, title: PROPOSAL, inputType: "idea", inputUuids: [ideaUuid] },
    documentDrafts: [{ type: "tech_design", title: "Design", content: LONG_ENOUGH }],
    taskDrafts: [taskInput("Compute the tax")],
  });
  await run.text("chorus_pm_submit_proposal", { proposalUuid });
}

async function submit(page: Page, fields: Record<string, string>) {
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

/** A newcomer's way from a new server and a repository with tests to a shipped idea. They type only what they see. */
export async function goThroughFirstNight(command: ChorusOptions["command"]) {
  const server = await started({ command, env: { ...(await onPostgres()), ...BUILT_IN, LOG_LEVEL: "trace" } });
  const { url } = server;
  const machine = await createMachine(url, REPOSITORY);
  const terminal = terminalOn(machine, "claude", command);
  const [BROWSER, opened] = [join(machine.bin, "browser"), join(machine.home, "opened")];
  writeFileSync(BROWSER, `#!/bin/sh\necho "$@" > "${opened}"\n`, { mode: 0o755 });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ reducedMotion: "reduce" });
  const addresses: string[] = [];
  page.on("request", (request) => addresses.push(request.url()));

  const init = terminal.start(["init", "--url", url, "--yes"], { env: { BROWSER } });
  const [, code] = await init.printed(CODE);
  await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8")).toBe(`${url}/approve\n`);
  await page.goto(`${url}/approve`);
  await submit(page, { Email: LOGIN.email, Password: "chorus" });
  await submit(page, { Code: "BBBB-BBBB" });
  await see(page.getByRole("alert").getByText("No terminal waits with this code"));
  await checkScreen(page, "approval-code");
  await submit(page, { Code: code.toLowerCase() });
  await see(page.getByText(machine.repository));
  await checkScreen(page, "approval-request");
  const early = await page.request.post(`${url}/api/auth/setup/decision`, { data: { code, approve: true } });
  expect((await early.json()).error.code).toBe("BUILT_IN_PASSWORD");
  await submit(page, { "New password": LOGIN.password, "Repeat it": LOGIN.password });
  await see(page.getByText("Go back to your terminal"));
  expect((await init.exited).code, init.output()).toBe(0);
  const [, projectPage, projectUuid] = await init.printed(/add an idea at (\S+\/projects\/(\S+))/);

  const daemon = terminal.start(["daemon"], { env: { STAND_IN_CONTROL: machine.controlUrl } });
  machine.onRun = async (run) => {
    const job = run.env.CHORUS_JOB;
    await (job === "review" ? giveVerdict(run) : job === "build" ? finish(run, TAX) : plan(run, projectUuid));
    run.end();
  };
  await daemon.printed(/is built here, from main/);
  await page.goto(projectPage);
  await page.getByRole("button", { name: "New idea" }).first().click();
  await page.getByLabel("Title").fill(IDEA);
  await page.getByRole("button", { name: "Create idea" }).click();
  await page.getByRole("button", { name: "Assignee: Unassigned" }).click();
  await page.getByRole("menuitem", { name: /Builder on/ }).click();
  const ideaPage = page.url();
  await daemon.printed(/done +"[^"]+": review/);
  await page.goto(`${url}/inbox`);
  await (await inboxOpens(page, PROPOSAL)).getByRole("button", { name: "Approve" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await gone(page.getByRole("dialog"));
  await page.goto(ideaPage);
  await page.getByRole("button", { name: "Start Development" }).click();

  const delivery = `${url}/api/ideas/${new URL(ideaPage).pathname.split("/").at(-1)}/delivery`;
  const state = async () => (await (await page.request.get(delivery)).json()).data.state;
  await expect.poll(state, { ...QUICKLY, interval: 200 }).toBe("ready");
  await page.goto(`${url}/inbox`);
  await page.getByRole("button", { name: /^Merge into/ }).click();
  await expect.poll(state, { ...QUICKLY, interval: 200 }).toBe("shipped");

  expect(readFileSync(join(machine.repository, "tax.js"), "utf8")).toBe(TAX["tax.js"]);
  expect(git(machine.repository, "show", "main:chorus.yaml")).toContain("test: npm test");
  expect(git(machine.repository, "status", "--porcelain")).toBe("");
  const [agent] = terminal.saved().agents;
  const seen = [server.output(), init.output(), daemon.output(), ...addresses].join();
  for (const secret of [agent.key, agent.reviewer.key]) expect(seen).not.toContain(secret);
  expect([server.output(), ...addresses].join().toUpperCase()).not.toContain(code);
}
