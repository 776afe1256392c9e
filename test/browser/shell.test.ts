import { checkScreen, see, test } from "./support.ts";

test("a project's pages are in the sidebar", async ({ page, project }) => {
  await page.goto(`/projects/${project.uuid}`);
  await page.getByRole("link", { name: "Tasks" }).click();
  await see(page.getByRole("heading", { name: "Tasks" }));
  await checkScreen(page, "shell");
});
