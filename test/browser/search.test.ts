import { expect } from "vitest";
import { checkScreen, gone, see, test } from "./support.ts";

const palette = (page) => page.getByRole("dialog", { name: "Search" });
const results = (page) => palette(page).getByRole("group", { name: "Results" }).getByRole("option");
const selected = (page) => palette(page).getByRole("option", { selected: true });
const tabs = (page) => palette(page).getByRole("tab").allTextContents();

async function openPalette(page, path) {
  await page.goto(path);
  await see(page.getByRole("button", { name: "Search" }));
  await page.keyboard.press("Control+k");
  await see(palette(page).getByRole("tablist"));
  return palette(page).getByRole("combobox");
}

async function addTask({ api }, { uuid: projectUuid }, title, description?) {
  const task = { title, description, acceptanceCriteriaItems: [{ description: "Tested" }] };
  return (await api.createTasks({ projectUuid, tasks: [task] })).tasks[0].uuid;
}

/** Holds back the replies to searches for `text` until the returned function is called. */
async function holdSearch(page, text) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const isHeld = (url) => url.pathname === "/api/search" && url.searchParams.get("q") === text;
  await page.route(isHeld, (route) => released.then(() => route.continue()));
  return () => release();
}

test("the scope starts at the project or group and widens, and each tab counts and asks for its own kind", async ({
  app,
  page,
}) => {
  const { api } = app;
  const { uuid: groupUuid } = await api.createProjectGroup({ name: "Payments", description: "Charges and refunds" });
  const checkout = await api.createProject({ name: "Checkout service", groupUuid });
  const ledger = await api.createProject({ name: "Ledger", groupUuid });
  const support = await api.createProject({ name: "Support desk", description: "Where customers ask for a refund" });
  const projectUuid = checkout.uuid;
  const { uuid: ideaUuid } = await api.createIdea({
    projectUuid,
    title: "Partial refunds",
    content: "Support has to refund a whole order even when one item is missing, and then charge the rest again.",
  });
  await api.createProposal({ projectUuid, title: "Refund by line item", inputType: "idea", inputUuids: [ideaUuid] });
  const { uuid: documentUuid } = await api.createDocument({
    projectUuid,
    type: "adr",
    title: "Idempotent calls to the provider",
    content: "A retry must never move money twice. Each charge and each refund therefore carries a key of our own.",
  });
  await addTask(app, checkout, "Add the refund endpoint", "Validate the amount against what is left to refund.");
  await addTask(app, ledger, "Book refunds against the original charge");
  await addTask(app, support, "Show the refund history");

  const field = await openPalette(page, `/projects/${projectUuid}/activity`);
  await checkScreen(page, "palette-empty");
  await field.fill("refund");
  await expect
    .poll(() => tabs(page))
    .toEqual(["All4", "Tasks1", "Ideas1", "Proposals1", "Documents1", "Projects", "Groups"]);
  await palette(page).getByRole("radio", { name: "This group" }).click();
  await see(palette(page).getByRole("tab", { name: "Tasks 2" }));
  await palette(page).getByRole("option", { name: "Search everywhere" }).click();
  await expect.poll(() => results(page).count()).toBe(8);
  await checkScreen(page, "palette");

  const asked = page.waitForRequest(/\/api\/search.*types=document/);
  await palette(page).getByRole("tab", { name: "Documents" }).click();
  await asked;
  await expect.poll(() => results(page).count()).toBe(1);
  expect(await tabs(page)).toContain("Tasks3");
  await page.keyboard.press("Enter");
  await page.waitForURL(`/projects/${projectUuid}/documents/${documentUuid}`);
  await gone(palette(page));

  await (await openPalette(page, `/project-groups/${groupUuid}`)).fill("refund");
  await see(palette(page).getByRole("tab", { name: "All 6" }));
  await results(page).filter({ hasText: "Charges and refunds" }).click();
  await gone(palette(page));
});

test("hits are marked as text, in any script, and signs or too many words cause no fault", async ({
  app,
  page,
  project,
}) => {
  await addTask(app, project, "修复用户登录超时问题");
  await addTask(app, project, "Rename auth.service.ts");
  const targetUuid = await addTask(app, project, "<b>Café</b> menu");
  await app.api.addComment({ targetType: "task", targetUuid, content: "Ask the <i>barista</i> first." });

  const field = await openPalette(page, `/projects/${project.uuid}/activity`);
  for (const [query, hit, row] of [
    ["登录", "登录", "修复用户登录超时问题"],
    ["service", "service", "Rename auth.service.ts"],
    ["cafe", "Café", "<b>Café</b> menu"],
    ["barista", "barista", "Ask the <i>barista</i> first."],
  ]) {
    await field.fill(query);
    await see(results(page).filter({ hasText: row }).locator("mark").getByText(hit, { exact: true }));
  }
  await field.fill("% ' & :*");
  await see(palette(page).getByText("Nothing matches “% ' & :*”."));
  await field.fill(Array.from({ length: 33 }, (_, index) => `w${index}`).join(" "));
  await see(palette(page).getByText("Search for 32 words at most."));
});

test("a late reply replaces nothing, and a quick Enter opens the match for what was typed", async ({
  app,
  page,
  project,
}) => {
  await addTask(app, project, "Apples");
  await addTask(app, project, "Pears");
  const plums = await addTask(app, project, "Plums");
  const field = await openPalette(page, `/projects/${project.uuid}/activity`);

  const releaseApples = await holdSearch(page, "apples");
  await Promise.all([page.waitForRequest(/q=apples/), field.fill("apples")]);
  await field.fill("pears");
  await see(results(page).getByText("Pears"));
  await Promise.all([
    page.waitForEvent("requestfinished", (request) => /q=apples/.test(request.url())),
    releaseApples(),
  ]);

  const releasePlums = await holdSearch(page, "plums");
  await Promise.all([page.waitForRequest(/q=plums/), field.fill("plums")]);
  expect(await results(page).allTextContents()).toEqual([expect.stringMatching(/ PearsTask$/)]);
  await page.keyboard.press("Enter");
  releasePlums();
  await page.waitForURL(`/projects/${project.uuid}/tasks/${plums}`);
});

test("only a pause in typing searches, and an IME's spelling neither searches nor opens", async ({
  app,
  page,
  project,
}) => {
  await addTask(app, project, "支付 gateway");
  await page.clock.install();
  await openPalette(page, `/projects/${project.uuid}/activity`);
  const queries = [];
  page.on("request", (request) => queries.push(...new URL(request.url()).searchParams.getAll("q")));
  await page.clock.pauseAt(Date.now() + 60_000);

  await page.keyboard.type("gate ");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "zhifu", selectionStart: 5, selectionEnd: 5 });
  await page.clock.runFor(1000);
  await page.keyboard.press("Enter");
  await devtools.send("Input.insertText", { text: "支付" });
  await page.clock.resume();

  await see(selected(page).getByText("支付"));
  expect(queries).toEqual(["gate 支付"]);
});

test("what is typed while the palette loads is kept, and keys alone reach a page or close it", async ({
  page,
  project,
}) => {
  const held = [];
  await page.route(/assets\/palette-/, (route) => held.push(route));
  await page.goto(`/projects/${project.uuid}/activity`);
  await page.getByRole("button", { name: "Search" }).click();
  await see(palette(page).locator("input:focus"));
  await page.keyboard.type("sett");
  await expect.poll(() => held.length).toBe(1);
  await held[0].continue();
  await see(selected(page).getByText("Project settings"));
  await page.keyboard.type("ings");
  expect(await palette(page).getByRole("combobox").inputValue()).toBe("settings");
  await page.keyboard.press("ArrowDown");
  await see(selected(page).getByText("Settings", { exact: true }));
  await page.keyboard.press("Enter");
  await page.waitForURL("/settings");

  for (const key of ["Escape", "Meta+k"]) {
    await gone(palette(page));
    await page.keyboard.press("Meta+k");
    await see(palette(page).locator("input:focus"));
    await page.keyboard.press(key);
  }
  await gone(palette(page));
});

test("the typed text becomes a task here, or an idea in a project that is asked for", async ({
  app,
  page,
  project,
}) => {
  await (await openPalette(page, `/projects/${project.uuid}/activity`)).fill("Rotate the signing key");
  await palette(page).getByRole("option", { name: "Create the task “Rotate the signing key”" }).click();
  await page.getByRole("textbox", { name: "Criterion 1" }).fill("The old key is refused");
  await page.getByRole("button", { name: "Create task" }).click();
  await see(page.getByRole("dialog", { name: "Rotate the signing key" }));

  const { uuid: projectUuid } = await app.api.createProject({ name: "Mobile app" });
  await (await openPalette(page, "/settings")).fill("Offline mode");
  await see(palette(page).getByText("Nothing matches"));
  await page.keyboard.press("Enter");
  await see(palette(page).getByPlaceholder("In which project?"));
  await page.keyboard.type("mobile");
  await page.keyboard.press("Enter");
  await gone(palette(page));
  await see(page.getByRole("dialog", { name: "New idea" }).locator("input:focus"));
  await page.keyboard.press("Enter");
  await see(page.getByRole("dialog", { name: "Offline mode" }));
  expect((await app.api.listIdeas({ projectUuid })).rows).toMatchObject([{ title: "Offline mode" }]);
});
