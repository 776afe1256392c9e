import type { Page } from "playwright-core";
import { expect } from "vitest";
import { checkScreen, gone, see, test } from "./support.ts";

const LONG_TEXT = Array.from({ length: 20 }, (_, line) => `Line ${line}`).join("\n\n");
/** More than a page of them. */
const LATER_COMMENTS = 25;

async function expectOpen(page: Page, words: string) {
  const comment = page.locator("li[aria-current]", { hasText: words });
  await see(comment.getByRole("button", { name: "Show less" }));
  const { y } = await comment.boundingBox();
  expect(y).toBeGreaterThan(0);
  expect(y).toBeLessThan(page.viewportSize().height / 2);
  return comment;
}

test("search, the bell and a copied link open the very comment, on any kind of record", async ({
  app,
  page,
  project,
}) => {
  const { api, person } = app;
  const projectUuid = project.uuid;
  const agent = await app.agent("Builder");
  const document = await api.createDocument({ projectUuid, type: "prd", title: "Needs", content: LONG_TEXT });
  const task = { title: "Refund", acceptanceCriteriaItems: [{ description: "It is idempotent" }] };
  const records = {
    document,
    idea: await api.createIdea({ projectUuid, title: "Refunds" }),
    proposal: await api.createProposal({
      projectUuid,
      title: "Plan",
      inputType: "document",
      inputUuids: [document.uuid],
    }),
    task: (await api.createTasks({ projectUuid, tasks: [task] })).tasks[0],
  };
  for (const [targetType, { uuid: targetUuid }] of Object.entries(records)) {
    const content = `@[Me](user:${person.uuid}) see needle${targetType}\n\n${LONG_TEXT}`;
    await agent.call("chorus_add_comment", { targetType, targetUuid, content });
  }
  for (let number = 0; number < LATER_COMMENTS; number++)
    await api.addComment({ targetType: "idea", targetUuid: records.idea.uuid, content: `Later ${number}` });

  await page.goto(`/projects/${projectUuid}/activity`);
  await see(page.getByRole("heading", { name: "Activity" }));
  for (const type of Object.keys(records)) {
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill(`needle${type}`);
    await page
      .getByRole("option", { name: "Comment: @Me see" })
      .filter({ hasText: `needle${type}` })
      .click();
    await expectOpen(page, `needle${type}`);
  }
  await page.getByRole("tab", { name: "Overview" }).click();
  await gone(page.getByText("needletask"));

  await page.getByRole("button", { name: /^Notifications/ }).click();
  await page.getByRole("link", { name: /needleidea/ }).click();
  const comment = await expectOpen(page, "needleidea");
  await checkScreen(page, "linked-comment");

  await comment.getByRole("button", { name: "Copy a link to this comment" }).click();
  await see(page.getByText("Copied"));
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto("/settings");
  await page.goto(link);
  await expectOpen(page, "needleidea");
});
