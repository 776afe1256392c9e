import { randomUUID } from "node:crypto";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { JOB_KIND_NAMES } from "../../src/contract/delivery.ts";
import { agentClient, sendTo } from "../support/clients.ts";
import { check, commitOf, daemonOf } from "../support/delivery.ts";
import { inboxOpens, planning, TASK_DRAFTS } from "./planning.ts";
import { type App, checkScreen, see, test } from "./support.ts";

const DIFF =
  "diff --git a/limit.js b/limit.js\n--- a/limit.js\n+++ b/limit.js\n@@ -1 +1 @@\n-const limit = 0;\n+const limit = 60;\n";
const TRIAL = {
  ...{ conflicts: [], checks: [check("lint"), check()], fault: null },
  ...{ taskUuids: [], otherCommits: [], remote: null, unpushed: 0 },
};

const button = (page: Page, name: string) => page.getByRole("button", { name });
const toasts = (page: Page) => page.locator("[data-sonner-toast]");

/** A linked project with a host that ships. The project goes when the test ends, which leaves the Inbox empty. */
async function openShop(app: App, projectUuid: string) {
  const agent = await app.agent("Builder");
  const client = agentClient(sendTo(app.url), agent);
  const name = randomUUID();
  const host = await daemonOf(client, {
    repository: { name, clone: name },
    kinds: JOB_KIND_NAMES,
    codeReviewRounds: 3,
  });
  const { repositories } = await app.api.listRepositories();
  await app.api.linkRepository({ projectUuid, repositoryUuid: repositories.find((one) => one.name === name).uuid });
  await app.api.updateProject({ projectUuid, policy: { autoBuild: true } });
  onTestFinished(() => app.api.deleteProject({ projectUuid }));

  const report = ({ uuid: turnUuid, job }, { trial = {}, ...fields }: Record<string, unknown> = {}) =>
    client.api.reportShipment({
      ...{ turnUuid, tip: job.head, baseCommit: commitOf("main"), diff: DIFF },
      ...{ trial: { ...TRIAL, ...(trial as object) }, ...fields },
    });

  /** Does every job that is due. The review of a whole change gives `verdict`, and a trial reports `found`. */
  async function work({ verdict = "PASS", ...found }: Record<string, unknown> = {}) {
    for (let turn = await host.take(); turn; turn = await host.take()) {
      const { subject } = turn.job;
      const steps = {
        build: () => turn.submit(),
        check: () => turn.checked(),
        merge: () => turn.land(),
        ship: () => report(turn, found),
        review: () =>
          turn.call("add_comment", {
            ...{ targetType: subject.type, targetUuid: subject.uuid },
            content: subject.type === "idea" ? `I read all of it.\n\nVERDICT: ${verdict}` : "Fine.\n\nVERDICT: PASS",
          }),
      };
      await steps[turn.kind]?.();
      await turn.end();
    }
  }

  return {
    host,
    client,
    work,
    /** Carries out the order that waits, and gives its job. */
    obey: async (found: (job) => Record<string, unknown>) =>
      (await host.run("ship", (turn) => report(turn, found(turn.job)))).job,
    /** An idea of one task that is built, and one that is closed instead. */
    async idea(title: string, found?: Record<string, unknown>) {
      const taskDrafts = TASK_DRAFTS.slice(0, 2);
      const { ideaUuid } = await planning(app, agent, projectUuid).approved({ taskDrafts }, title);
      const { rows } = await app.api.listTasks({ projectUuid, status: "open" });
      await app.api.closeTask({ taskUuid: rows.find((task) => task.title === taskDrafts[1].title).uuid });
      await work(found);
      return { ideaUuid, delivery: () => app.api.getIdeaDelivery({ ideaUuid }) };
    },
  };
}

test("one key ships the idea on screen and no other, and the person is told how it ended", async ({
  app,
  page,
  project,
}) => {
  const shop = await openShop(app, project.uuid);
  const first = await shop.idea("Rate limits", { trial: { otherCommits: ["Note the <b>limit</b>"] } });
  const second = await shop.idea("Refunds");
  await page.goto("/inbox");
  const item = await inboxOpens(page, "Rate limits");
  for (const text of ["main in laptop:/repo", "+const limit = 60;", "I read all of it.", "Note the <b>limit</b>"])
    await see(item.getByText(text));
  await see(item.getByRole("region", { name: "Checks on the merged result" }).getByText("2 of 2 passed"));
  await see(item.getByRole("region", { name: "Tasks" }).getByText(/Verified by.*Builder/));
  await see(item.getByRole("region", { name: "Closed instead" }).getByText(TASK_DRAFTS[1].title));
  expect(await button(page, "Open pull request").count()).toBe(0);
  await checkScreen(page, "ship-ready");

  await page.keyboard.down("s");
  await inboxOpens(page, "Refunds");
  await page.keyboard.down("s");
  await page.keyboard.up("s");
  const problem = "It was not merged, because your edits are in the way: limit.js.";
  expect(await shop.obey(() => ({ problem }))).toMatchObject({ how: "merge", head: (await first.delivery()).head });
  await see(toasts(page).getByText(problem));
  expect(await second.delivery()).toMatchObject({ state: "ready" });

  await toasts(page).getByRole("button", { name: "Open" }).click();
  await see((await inboxOpens(page, "Rate limits")).getByText(problem));
  await page.keyboard.press("s");
  await inboxOpens(page, "Refunds");
  await page.goto(`/projects/${project.uuid}/dashboard`);
  await shop.obey(() => ({ fate: "shipped" }));
  await see(toasts(page).getByText("“Rate limits” has shipped"));
});
