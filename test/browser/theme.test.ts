import type { Page } from "playwright-core";
import { expect } from "vitest";
import { test } from "./support.ts";

const LIGHT = "rgb(247, 247, 248)";
const DARK = "rgb(13, 14, 17)";

function groundOf(page: Page): Promise<string> {
  return page.evaluate(() => getComputedStyle(document.body).backgroundColor);
}

test("a chosen theme overrides the system's, in every tab, and from the first paint", async ({
  app,
  page,
  project,
}) => {
  const content = "```mermaid\ngraph LR\n  A --> B\n```";
  const { uuid } = await app.api.createDocument({ projectUuid: project.uuid, type: "guide", title: "Flow", content });
  await page.goto(`/projects/${project.uuid}/documents/${uuid}`);
  const diagram = page.getByRole("img", { name: "Diagram" });
  const byDay = await diagram.getAttribute("src");
  expect(await groundOf(page)).toBe(LIGHT);

  const settings = await page.context().newPage();
  await settings.goto("/settings");
  await settings.getByRole("radio", { name: "System", checked: true }).press("ArrowLeft");
  await settings.keyboard.press("Space");
  expect(await groundOf(settings)).toBe(DARK);
  await expect.poll(() => groundOf(page)).toBe(DARK);
  await expect.poll(() => diagram.getAttribute("src"), { timeout: 20_000 }).not.toBe(byDay);

  await settings.route("**/assets/*.js", (route) => route.abort());
  await settings.reload();
  expect(await groundOf(settings), "with none of the app's code").toBe(DARK);
  await settings.close();

  await page.emulateMedia({ colorScheme: "dark" });
  for (const [name, ground] of [
    ["light", LIGHT],
    ["system", DARK],
  ]) {
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill(`theme: ${name}`);
    await page.getByRole("option", { name: /^Theme/ }).click();
    expect(await groundOf(page)).toBe(ground);
  }
});
