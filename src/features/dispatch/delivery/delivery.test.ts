import { expect } from "vitest";
import { daemonOf } from "../../../../test/support/delivery.ts";
import { taskInput, test } from "../../../../test/support/world.ts";

test("a task is built, checked, reviewed and merged, and only then is it done and its dependent built", async ({
  world,
}) => {
  const agent = await world.agent("admin");
  const taskDrafts = [taskInput("First", { uuid: "a" }), taskInput("Second", { dependsOnDraftUuids: ["a"] })];
  const { ideaUuid, taskUuids } = await world.approvedProposal(agent, { taskDrafts });
  const daemon = await daemonOf(agent, { codeReviewRounds: 3 });
  expect(await daemon.take()).toBeNull();
  expect(await world.lead.api.startDevelopment({ ideaUuid })).toMatchObject({ stops: [] });

  for (const taskUuid of taskUuids) {
    const states = [];
    for (const kind of ["build", "check", "review", "merge"]) {
      await daemon.run(kind);
      const { status, step } = await agent.api.getTask({ taskUuid });
      const { rows } = await world.lead.api.getInbox();
      states.push([status, step, rows.map((item) => item.step)]);
    }
    expect(states).toEqual([
      ["to_verify", "checking", ["checking"]],
      ["to_verify", "reviewing", ["reviewing"]],
      ["to_verify", "merging", []],
      ["done", null, []],
    ]);
  }
  expect((await daemon.run("review")).job.subject).toEqual({ type: "idea", uuid: ideaUuid });
  expect(await daemon.take()).toBeNull();
  expect(await world.lead.api.getIdeaUsage({ ideaUuid })).toMatchObject({ turns: 5 });
});
