import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { exportedText } from "../support/exports.ts";
import { taskInput } from "../support/world.ts";
import { checkScreen, see, test } from "./support.ts";

test("the buttons download the files that the command writes, and say so when they cannot", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  await app.api.createTasks({ projectUuid, tasks: [taskInput("=导出"), taskInput("Second")] });
  await page.goto(`/projects/${projectUuid}/settings`);
  const [json, csv] = ["Export project as JSON", "Export tasks as CSV"].map((name) =>
    page.getByRole("button", { name }),
  );
  await csv.scrollIntoViewIfNeeded();
  await checkScreen(page, "project-export");

  for (const [format, button] of [
    ["json", json],
    ["csv", csv],
  ] as const) {
    const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
    expect(download.suggestedFilename()).toBe(`Checkout service.${format}`);
    expect(readFileSync(await download.path(), "utf8")).toBe(await exportedText(app.api, projectUuid, format));
  }

  await page.route("**/export/task?*", (route) => route.abort());
  await json.click();
  await see(page.getByText(/cannot be reached|Cannot reach/i));
});
