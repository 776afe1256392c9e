import { expect } from "vitest";
import { gone, see, test } from "./support.ts";

test("a menu and a tooltip, whose code loads on demand, work at their first use", async ({ app, page, project }) => {
  await app.api.createProject({ name: "Billing" });
  await page.goto(`/projects/${project.uuid}/activity`);
  const focused = page.locator(":focus");
  const signOut = page.getByRole("button", { name: "Sign out" });
  const tooltip = page.getByRole("tooltip", { name: "Sign out" });
  await signOut.hover();
  await see(tooltip);
  await page.mouse.move(600, 400);
  await gone(tooltip);

  const switcher = page.getByRole("button", { name: project.name });
  await switcher.click();
  await see(page.getByRole("menuitem", { name: "Billing" }));
  await page.keyboard.press("Escape");
  await see(switcher.and(focused));

  await page.getByRole("link", { name: "Activity" }).focus();
  while (!(await signOut.and(focused).count())) await page.keyboard.press("Tab");
  await see(tooltip);
  await page.keyboard.press("Escape");
  await gone(tooltip);
  expect(await signOut.and(focused).count()).toBe(1);

  await page.goto("/settings");
  await app.agent("Planner");
  await page.getByRole("button", { name: "Planner" }).and(page.locator("[aria-haspopup=menu]")).press("Enter");
  await see(page.getByRole("menuitem").first().and(focused));
});
