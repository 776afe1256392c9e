import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { IMPORT_LIMITS } from "../../src/contract/backlog.ts";
import { scratchDir } from "../support/scratch.ts";
import { checkScreen, gone, see, test } from "./support.ts";

const JIRA = [
  "Summary,Issue key,Status,Priority,Inward issue link (Blocks),Comment",
  "Add the cart,WEB-1,Done,High,,01/Apr/25 9:00 AM;maintainer;It works.",
  "Show tax in the cart,WEB-2,Parked,Medium,WEB-1",
  "Sell gift cards,WEB-3,Won't Do,Low",
  ...[4, 5, 6, 7].map((number) => `Ship to zone ${number},WEB-${number},To Do,Medium,OPS-${number}`),
];

function csv(lines: string[]) {
  return { name: "backlog.csv", mimeType: "text/csv", buffer: Buffer.from(lines.join("\r\n")) };
}

function written(folder: string, path: string, text: string): string {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

test("a backlog is previewed, imported once, and leads on to Start Development", async ({ page, app, project }) => {
  const dialog = page.getByRole("dialog", { name: "Import a backlog" });
  const choose = (file) => dialog.getByLabel("Choose a file").setInputFiles(file);
  const counts = () => dialog.getByRole("definition").allTextContents();
  await page.goto(`/projects/${project.uuid}/tasks`);
  await page.getByRole("button", { name: "Import a backlog" }).click();
  await see(dialog.getByText("Drop a file or a folder here"));
  await checkScreen(page, "import-empty");

  await choose(csv(["ID,Title,Depends on", "1,Hen <b>,2", "2,Egg,1"]));
  await see(dialog.getByRole("alert").getByText('in a cycle: 1 "Hen <b>" → 2 "Egg" → 1'));
  const huge = written(scratchDir("import"), "huge.csv", "");
  truncateSync(huge, IMPORT_LIMITS.bytes + 1);
  await choose(huge);
  await see(dialog.getByRole("alert").getByText("takes at most 100 MiB"));

  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "jira.csv"));
    return transfer;
  }, JIRA.join("\n"));
  await dialog.dispatchEvent("drop", { dataTransfer });
  await see(dialog.getByText("Show tax in the cart"));
  expect(await counts()).toEqual(["5", "1", "1", "0", "1", "1"]);
  await see(dialog.getByText('does not know the status "Parked"'));
  await dialog.getByRole("button", { name: "Show more like this (3)" }).click();
  await see(dialog.getByText("links to OPS-7"));
  await checkScreen(page, "import-preview");

  await dialog.getByLabel("Read as").selectOption("Beads");
  await see(dialog.getByRole("alert").getByText("jira.csv is of the kind Jira, not Beads"));
  await dialog.getByLabel("Read as").selectOption("");
  await dialog.getByRole("button", { name: "Import 7 tasks" }).click();
  await see(dialog.getByText("Imported 7 tasks"));
  await checkScreen(page, "import-done");
  expect((await app.api.listTasks({ projectUuid: project.uuid })).total).toBe(7);
  await dialog.getByRole("button", { name: "Select tasks" }).click();
  await see(page.getByRole("checkbox", { name: /Show tax in the cart/ }));
  await see(page.getByRole("button", { name: "Start Development" }));

  await page.getByRole("button", { name: "Import and export" }).click();
  await page.getByRole("menuitem", { name: "Import a backlog" }).click();
  await choose(csv(JIRA));
  await see(dialog.getByText("There is nothing new in it."));
  expect(await counts()).toEqual(["0", "0", "0", "7", "0", "0"]);
});

test("a long backlog can be searched and cancelled, and a folder is read in Chinese too", async ({
  page,
  app,
  project,
}) => {
  const dialog = page.getByRole("dialog");
  await app.api.updateProject({ projectUuid: project.uuid, policy: { autoBuild: true } });
  await page.context().addCookies([{ name: "chorus-locale", value: "zh", url: app.url }]);
  await page.goto(`/projects/${project.uuid}/tasks`);
  await page.getByRole("button", { name: "导入待办列表" }).click();
  const titles = Array.from({ length: 10_000 }, (_, index) => `Page ${index + 1},搁置`);
  await dialog.getByLabel("选择文件", { exact: true }).setInputFiles(csv(["标题,状态", ...titles]));
  await see(dialog.getByText("不认识状态“搁置”，因此处于该状态的条目（10,000 个）"));
  await see(dialog.getByText("此项目会自动构建任务"));
  expect(await dialog.getByRole("listitem").count()).toBeLessThan(50);
  await dialog.getByRole("searchbox").fill("page 9999");
  await see(dialog.getByText("Page 9999"));

  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/batches", (route) => held.then(() => route.continue()));
  await dialog.getByRole("button", { name: "导入 10,000 个任务" }).click();
  await see(dialog.getByRole("progressbar"));
  await dialog.getByRole("button", { name: "取消" }).click();
  release();
  await see(page.getByText("导入已取消"));
  await gone(dialog.getByRole("progressbar"));
  expect((await app.api.listTasks({ projectUuid: project.uuid })).total).toBe(0);

  const folder = scratchDir("import");
  written(folder, "specs/cart/tasks.md", "- [x] 1. Add the cart\n- [ ] 2. Add tax\n");
  written(folder, "README.md", "- [ ] Not a task\n");
  await dialog.getByLabel("选择文件夹").setInputFiles(folder);
  await dialog.getByRole("button", { name: "导入 2 个任务" }).click();
  await see(dialog.getByText("已导入 2 个任务"));
});
