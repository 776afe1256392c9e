import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { anonymous, exported, exportedText } from "../support/exports.ts";
import { taskInput } from "../support/world.ts";
import { checkScreen, markdownFile, photograph, see, test } from "./support.ts";

test("the buttons download what the command writes, and another project imports the JSON", async ({
  app,
  page,
  project,
}) => {
  const { api } = app;
  const projectUuid = project.uuid;
  await api.createIdea({ projectUuid, title: "Taxes" });
  await api.createDocument({ projectUuid, type: "prd", title: "Rates", content: "By country." });
  await api.createTasks({ projectUuid, tasks: [taskInput("=导出"), taskInput("Second")] });
  const { uuid: copy } = await api.createProject({ name: "Copy" });

  await page.goto(`/projects/${projectUuid}/settings`);
  const buttons = {
    json: page.getByRole("button", { name: "Export project as JSON" }),
    csv: page.getByRole("button", { name: "Export tasks as CSV" }),
  };
  await buttons.csv.scrollIntoViewIfNeeded();
  await checkScreen(page, "project-export");
  for (const format of ["json", "csv"] as const) {
    const [download] = await Promise.all([page.waitForEvent("download"), buttons[format].click()]);
    expect(download.suggestedFilename()).toBe(`Checkout service.${format}`);
    expect(readFileSync(await download.path(), "utf8")).toBe(await exportedText(api, projectUuid, format));
  }
  await page.route("**/export/task*", (route) => route.abort(), { times: 1 });
  await buttons.json.click();
  await see(page.getByText("The server cannot be reached"));

  await page.goto(`/projects/${copy}/tasks`);
  const menu = page.getByRole("main").getByRole("button", { name: "Import and export" });
  await menu.click();
  await page.getByRole("menuitem", { name: /^Import/ }).click();
  const dialog = page.getByRole("dialog");
  await dialog
    .locator("input[type=file]")
    .first()
    .setInputFiles(markdownFile("shop.json", await exportedText(api, projectUuid, "json")));
  await see(dialog.getByText("Besides tasks, it brings 1 idea and 1 document."));
  await see(dialog.getByText("CHEC-2"));
  await photograph(page, "project-import");
  await dialog.getByRole("button", { name: "Import 4 items" }).click();
  await see(dialog.getByText("Also imported: 1 idea and 1 document."));
  await photograph(page, "project-imported");
  await dialog.getByRole("button", { name: "Done" }).click();

  await menu.click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: "Export project as JSON" }).click(),
  ]);
  expect(anonymous(JSON.parse(readFileSync(await download.path(), "utf8")))).toEqual(
    anonymous(await exported(api, projectUuid)),
  );
});
