import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { JOB_KIND_NAMES } from "../../src/contract/delivery.ts";
import { agentClient, sendTo } from "../support/clients.ts";
import { TRIAL as CLEAN_TRIAL, check, commitOf, daemonOf } from "../support/delivery.ts";
import { planning, TASK_DRAFTS } from "./planning.ts";
import type { App } from "./support.ts";

const DIFF =
  "diff --git a/limit.js b/limit.js\n--- a/limit.js\n+++ b/limit.js\n@@ -1 +1 @@\n-const limit = 0;\n+const limit = 60;\n";
const TRIAL = { ...CLEAN_TRIAL, checks: [check("lint"), check()], remote: null };

/** A linked project with a host that ships. The project goes when the test ends, which leaves the Inbox empty. */
export async function openShop(app: App, projectUuid: string) {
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
      ...{ trial: trial && { ...TRIAL, ...(trial as object) }, ...fields },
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
    work,
    leave: () => client.api.removeHost({ hostUuid: host.hostUuid }),
    /** Tells of the one branch that it watches. */
    async tell(news: object) {
      const { hostUuid } = host;
      const { watched } = await client.api.surveyRepository({ hostUuid, bases: [{ name: "main", hasChecks: true }] });
      await client.api.reportBranchNews({ hostUuid, name: watched[0].name, head: watched[0].head, ...news });
    },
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
