import { expect } from "vitest";
import { checkScreen, gone, see, test } from "./support.ts";
import { addTasks } from "./task-scenes.ts";

test("tasks are selected one by one, as a range and all at once, then queued and taken out again", async ({
  app,
  page,
  project,
}) => {
  const projectUuid = project.uuid;
  const [schema] = await addTasks(app, projectUuid, [{ title: "Design the schema", priority: "low" }]);
  const steps = Array.from({ length: 150 }, (_, index) => ({
    title: `Step ${150 - index}`,
    dependsOnTaskUuids: [schema],
  }));
  await addTasks(app, projectUuid, steps);
  const bar = page.getByRole("region", { name: "Selected tasks" });
  const summary = page.getByRole("region", { name: "Queued for your agents" });
  const box = (title: string) => page.getByRole("checkbox", { name: `Select ${title}`, exact: true });
  const selected = (count: number) => see(bar.getByText(`${count} selected`, { exact: true }));
  const press = (name: string, where = page.locator("body")) =>
    where.getByRole("button", { name, exact: true }).click();

  await page.goto(`/projects/${projectUuid}/tasks?view=list`);
  await see(page.getByText("Step 1", { exact: true }));
  await page.keyboard.press("s");
  await box("Step 1").check();
  await page.keyboard.press("Shift+ArrowDown");
  await selected(2);
  await box("Step 5").check();
  await press("Select between");
  await selected(5);
  await checkScreen(page, "selection-list");

  // The range covers rows that the page has never loaded.
  await box("Step 5").hover();
  await page.mouse.wheel(0, 20_000);
  await box("Step 148").click({ modifiers: ["Shift"] });
  await selected(148);
  await page.keyboard.press("d");
  const dialog = page.getByRole("dialog", { name: "Start Development on 149 tasks?" });
  await see(dialog.getByText("Design the schema"));
  await see(dialog.getByText("to say which repository builds this project"));
  await press("Set a budget");
  await page.keyboard.type("25");
  await checkScreen(page, "selection-dialog");
  await page.keyboard.press("Enter");
  await see(summary.getByText("149 tasks"));
  await see(summary.getByText("$0.00 of $25.00"));
  await gone(bar);
  expect(await page.getByRole("link", { name: /Step 149/ }).innerText()).not.toContain("Queued");

  await page.getByRole("link", { name: /Step 148.*Queued/ }).click();
  await see(page.getByRole("button", { name: "Take out of the queue" }));
  await press("Take out of the queue");
  await see(summary.getByText("148 tasks"));
  await see(page.getByRole("dialog").getByRole("button", { name: "Start Development" }));

  await page.goto(`/projects/${projectUuid}/tasks?select=true`);
  await see(box("Step 1"));
  await press("Select all");
  await selected(151);
  await checkScreen(page, "selection-board");
  await page.keyboard.press("Escape");
  await press("Stop", summary);
  await press("Take out of the queue", page.getByRole("dialog"));
  await gone(summary);

  await page.goto(`/projects/${projectUuid}/activity`);
  await see(page.getByText("started development of 149 tasks"));
  await see(page.getByText(/took [A-Z]+-4 out of the queue/));
});
