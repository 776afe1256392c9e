import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { evidenceFor } from "../api/harness/steps.ts";
import { agentClient, sendTo, signIn } from "../support/clients.ts";
import { postgresBin } from "../support/programs.ts";
import { onPostgres } from "../support/server-process.ts";
import { started } from "./helpers.ts";

test.skipIf(!postgresBin)(
  "with two servers on one PostgreSQL, a 5 s lease lapses once with nobody calling, even if its server is killed",
  async () => {
    const env = await onPostgres();
    const [first, second] = await Promise.all([started({ env }), started({ env })]);
    const database = new pg.Client(env.DATABASE_URL);
    await database.connect();
    onTestFinished(() => database.end());
    const lead = await signIn(second.url);
    const { uuid: projectUuid } = await lead.api.createProject({ name: "Leases" });
    const { uuid } = await lead.api.createAgent({ name: "builder", roles: ["developer"] });
    const identity = { uuid, name: "builder", key: (await lead.api.createApiKey({ agentUuid: uuid })).key };
    const [viaFirst, viaSecond] = [first, second].map((server) => agentClient(sendTo(server.url), identity));
    const tasks = [{ title: "Task", acceptanceCriteriaItems: [{ description: "It works" }] }];
    const [{ uuid: taskUuid }] = (await lead.api.createTasks({ projectUuid, tasks })).tasks;

    // Both servers sweep the first lease. The second is left to the one that did not grant it.
    for (const attempt of [1, 2]) {
      const claim = { projectUuid, leaseSeconds: 5, requestId: `claim ${attempt}` };
      const { task } = await viaFirst.call("chorus_claim_next_task", claim);
      expect((await viaSecond.call("chorus_claim_next_task", claim)).task).toEqual(task);
      if (attempt === 2) await first.kill();

      // The servers hear nothing meanwhile; the record then says when it happened.
      await expect
        .poll(async () => (await database.query("select status from tasks")).rows)
        .toEqual([{ status: "open" }]);
      const { outcome, endedAt } = (await lead.api.getTaskHistory({ taskUuid })).attempts[attempt - 1];
      expect(outcome).toBe("lapsed");
      const lateBy = Date.parse(endedAt) - Date.parse(task.attempt.leaseEndsAt);
      expect(lateBy).toBeGreaterThanOrEqual(0);
      expect(lateBy).toBeLessThanOrEqual(5000);
    }

    const { rows } = await lead.api.listActivity({ projectUuid });
    expect(rows.filter(({ action }) => action === "lease_lapsed")).toHaveLength(2);
    const work = { taskUuid, report: "Late.", criteria: evidenceFor(await lead.api.getTask({ taskUuid })) };
    await expect(viaSecond.call("chorus_finish_task", { ...work, attempt: 1 })).rejects.toThrow(/^lease_lost: /);
    expect((await viaSecond.call("chorus_finish_task", { ...work, attempt: 2 })).status).toBe("to_verify");
  },
);
