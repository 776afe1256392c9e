import { expect } from "vitest";
import { agentClient, sendTo } from "../support/clients.ts";
import { daemonOf } from "../support/delivery.ts";
import { inboxOpens } from "./planning.ts";
import { checkScreen, gone, photograph, see, test } from "./support.ts";
import { addTasks } from "./task-scenes.ts";

test("the report heads the Inbox, follows the work, and stays until it is marked as read", async ({
  app,
  page,
  project: { uuid: projectUuid },
}) => {
  const report = page.getByRole("region", { name: "Morning report" });
  const row = page.getByRole("link", { name: /^Morning report.*merged/ });
  await page.goto("/inbox/report");
  await see(report.getByText("Nothing has happened in this period"));
  await photograph(page, "morning-empty");

  const daemon = await daemonOf(agentClient(sendTo(app.url), await app.agent("Builder")));
  await app.api.updateProject({ projectUuid, policy: { autoBuild: true } });
  const acceptanceCriteriaItems = [{ description: "It works" }];
  const tasks = ["Refund tax", "Choose a rate"].map((title) => ({ title, acceptanceCriteriaItems }));
  const [, asks] = await addTasks(app, projectUuid, tasks);
  await daemon.drain({
    async build({ job: { taskUuid }, report, call, submit }) {
      await report({ usage: { inputTokens: 100, costUsd: 1.25 } });
      await (taskUuid === asks ? call("ask", { taskUuid, question: "Net or gross?" }) : submit());
    },
  });
  await see(row.filter({ hasText: "1 merged · 1 stuck" }).filter({ hasText: "$2.50" }));
  await see(report.getByRole("link", { name: "Refund tax" }));
  await checkScreen(page, "morning");

  await report.getByRole("link", { name: /Net or gross\?/ }).click();
  await inboxOpens(page, "Choose a rate");
  await page.keyboard.press("k");
  await see(report);
  await page.reload();
  await see(report.getByRole("button", { name: "Mark as read" }));
  await page.keyboard.press("x");
  await gone(row);
  await inboxOpens(page, "Choose a rate");
  expect((await app.api.getMorningReport()).merged.tasks).toBe(0);

  await page.keyboard.press("m");
  await report.getByRole("button", { name: "Since you last read it" }).click();
  await page.getByText("Last 24 hours").click();
  await see(report.getByRole("link", { name: "Refund tax" }));
});
