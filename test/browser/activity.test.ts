import { expect } from "vitest";
import { checkScreen, see, test } from "./support.ts";

test("activity reads as sentences, newest first, with the session, and titles stay text", async ({
  app,
  page,
  project,
}) => {
  const agent = await app.agent("Builder");
  await page.goto(`/projects/${project.uuid}/activity`);
  await see(page.getByText("Nothing has happened yet"));

  const title = "Escape <actor/> & {{name}} in $t(receipts)";
  const { tasks } = await app.api.createTasks({
    projectUuid: project.uuid,
    tasks: [{ title, acceptanceCriteriaItems: [{ description: "Tested" }] }],
  });
  const taskUuid = tasks[0].uuid;
  const { uuid: sessionUuid } = await agent.call("chorus_create_session", { name: "worker-1" });
  await agent.call("chorus_claim_task", { taskUuid, sessionUuid });
  await agent.call("chorus_update_task", { taskUuid, sessionUuid, status: "in_progress" });
  await agent.call("chorus_submit_for_verify", { taskUuid, sessionUuid });
  await app.api.reopenTask({ taskUuid, reason: "Quotes are still escaped twice." });

  await expect
    .poll(async () =>
      (await page.getByRole("list", { name: "Today" }).locator("li > div").allInnerTexts()).map((text) =>
        text.trim().replace(/\s+/g, " "),
      ),
    )
    .toEqual([
      `Admin reopened CHEC-1 ${title} Quotes are still escaped twice.`,
      `Builder / worker-1 submitted CHEC-1 ${title} for review`,
      `Builder / worker-1 moved CHEC-1 ${title} to In Progress`,
      `Builder / worker-1 claimed CHEC-1 ${title}`,
      `Admin created CHEC-1 ${title}`,
    ]);
  await checkScreen(page, "activity");

  await page.clock.setFixedTime(Date.now() + 3 * 86_400_000);
  await page.reload();
  await see(
    page
      .getByRole("list", { name: /^\d{4}-\d\d-\d\d$/ })
      .getByText(/^\d{4}-\d\d-\d\d \d\d:\d\d$/)
      .first(),
  );
  await page.getByRole("link", { name: title }).first().click();
  await page.waitForURL(`/projects/${project.uuid}/tasks/${taskUuid}`);
});
