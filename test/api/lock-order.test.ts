import { sql } from "kysely";
import { describe, expect } from "vitest";
import { engine, sharedDatabase } from "../support/database.ts";
import { daemonOf } from "../support/delivery.ts";
import { hostOf } from "../support/hosts.ts";
import { test } from "../support/world.ts";

/**
 * Holds the row `first`, and lets `call` run until it waits for that lock. The row `second` must then still be free:
 * a call that held it could deadlock with one that keeps the order.
 */
async function expectOrder([firstTable, firstUuid], [secondTable, secondUuid], call) {
  const { db } = await sharedDatabase();
  let called: Promise<unknown>;
  await db.transaction().execute(async (tx) => {
    await tx.selectFrom(firstTable).select("uuid").where("uuid", "=", firstUuid).forNoKeyUpdate().execute();
    const [{ pid }] = (await sql`select pg_backend_pid() as pid`.execute(tx)).rows;
    called = call();
    const waiters = sql`select from pg_stat_activity where ${pid} = any(pg_blocking_pids(pid))`;
    await expect.poll(async () => (await waiters.execute(db)).rows.length, { timeout: 30_000 }).toBe(1);

    const free = tx.selectFrom(secondTable).select("uuid").where("uuid", "=", secondUuid).forNoKeyUpdate().skipLocked();
    expect(await free.execute()).toEqual([{ uuid: secondUuid }]);
  });
  await called;
}

// The embedded engine has one connection, so nothing can wait there.
describe.runIf(engine === "postgres")("locks are taken in one order", () => {
  test("a verification locks the idea before the task", async ({ world }) => {
    const pm = await world.agent("pm");
    const { ideaUuid, taskUuids } = await world.approvedProposal(pm);
    await world.submit(pm, taskUuids[0]);
    await expectOrder(["ideas", ideaUuid], ["tasks", taskUuids[0]], () => world.verify(taskUuids[0]));
  });

  test("a new prefix and a new dependent task both lock a task before its project's counter", async ({ world }) => {
    const { lead, projectUuid } = world;
    const taskUuid = await world.task();
    const calls = [
      () => lead.api.updateProject({ projectUuid, prefix: "SHOP" }),
      () => world.task({ dependsOnTaskUuids: [taskUuid] }),
    ];
    for (const call of calls) await expectOrder(["tasks", taskUuid], ["projects", projectUuid], call);
  });

  test("a clone that deletes a shipped branch just as its next task is taken can still merge that task", async ({
    world,
  }) => {
    const { db } = await sharedDatabase();
    const agent = await world.agent("admin");
    const daemon = await daemonOf(agent);
    const { hostUuid } = daemon;
    await world.setPolicy({ autoBuild: true });
    await world.task();
    const [{ job }] = await daemon.drain();
    const taskUuid = await world.task();

    let calls: Promise<unknown>[];
    await world.db.transaction().execute(async (tx) => {
      // A write locks this last, so the build is taken and not yet committed.
      await tx.selectFrom("event_counters").select("position").forUpdate().execute();
      const waiting = sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
      const waiters = async () => (await waiting.execute(db)).rows.length;
      calls = [daemon.run("build")];
      await expect.poll(waiters, { timeout: 30_000 }).toBe(1);
      let hasTidied = false;
      calls.push(agent.api.surveyRepository({ hostUuid, tidied: [job.ideaBranch] }).then(() => (hasTidied = true)));
      await expect.poll(async () => hasTidied || (await waiters()) === 2, { timeout: 30_000 }).toBe(true);
    });
    await Promise.all(calls);
    for (const kind of ["check", "review", "merge"]) await daemon.run(kind);
    expect((await agent.api.getTask({ taskUuid })).status).toBe("done");
  });

  test("a worker's call and the end of its turn both lock the turn before the task", async ({ world }) => {
    const [agent, taskUuid] = [await world.agent(), await world.task()];
    await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
    const turn = await (await hostOf(agent)).take();
    for (const call of [() => turn.call("claim_task", { taskUuid }), () => turn.end("crashed")])
      await expectOrder(["turns", turn.uuid], ["tasks", taskUuid], call);
  });
});
