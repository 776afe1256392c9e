import { describe, expect } from "vitest";
import { begin, comment, deliver, finish, markAll, readTask, review } from "../../../test/api/harness/steps.ts";
import { test, type World } from "../../../test/support/world.ts";
import { secondsFromNow } from "../../db/sql.ts";

const verify = (agent, taskUuid) => agent.call("chorus_admin_verify_task", { taskUuid });

async function submittedByAdmin(world: World) {
  const worker = await world.agent("admin");
  return { worker, taskUuid: await deliver(worker, await world.task()) };
}

describe("in a new project", () => {
  test("the verifier is independent", async ({ world }) => {
    const { policy } = await world.lead.api.getProject({ projectUuid: world.projectUuid });
    expect(policy).toMatchObject({ verifier: "independent", approver: "any", requireVerdict: false });
  });

  test("no verdict or mark of a worker's own gets its task done", async ({ world }) => {
    const { worker, taskUuid } = await submittedByAdmin(world);
    const [{ uuid }] = (await readTask(world, taskUuid)).acceptanceCriteriaItems;
    const criteria = [{ uuid, status: "passed", evidence: "." }];

    await expect(review(worker, taskUuid, "pass", { notes: ".", criteria })).rejects.toThrow(/^verdict_required: /);
    await comment(worker, taskUuid, "VERDICT: PASS");
    expect((await markAll(worker, taskUuid)).warnings).toEqual([expect.stringMatching(/is not stored/)]);
    await expect(verify(worker, taskUuid)).rejects.toThrow(/^verdict_required: .*another agent with task:admin/);
    await expect(verify(await world.agent("admin"), taskUuid)).rejects.toThrow(/1 pending/);
    await expect(world.lead.api.verifyTask({ taskUuid })).rejects.toThrow(/1 pending/);
  });

  test("a worker verifies after a pass from a person or another agent with task:admin", async ({ world }) => {
    for (const judge of [world.lead, await world.agent(["task:read", "task:admin"])]) {
      const { worker, taskUuid } = await submittedByAdmin(world);
      await comment(await world.agent("developer"), taskUuid, "VERDICT: PASS");
      await expect(verify(worker, taskUuid)).rejects.toThrow(/^verdict_required: /);

      await comment(judge, taskUuid, "VERDICT: PASS");
      await markAll(worker, taskUuid);
      expect(await verify(worker, taskUuid)).toMatchObject({ status: "done", selfVerified: false });
    }
  });

  test("a pass from an earlier round does not count", async ({ world }) => {
    const { worker, taskUuid } = await submittedByAdmin(world);
    await comment(world.lead, taskUuid, "VERDICT: PASS");
    await finish(worker, taskUuid, { commit: "abc1234" });

    await expect(verify(worker, taskUuid)).rejects.toThrow(/^verdict_required: /);
  });

  test("a worker cannot change its self-checks in a round that has been passed, or once the task is done", async ({
    world,
  }) => {
    const { worker, taskUuid } = await submittedByAdmin(world);
    const [{ uuid }] = (await readTask(world, taskUuid)).acceptanceCriteriaItems;
    const recheck = () =>
      worker.api.selfCheckCriteria({ taskUuid, criteria: [{ uuid, devStatus: "passed", devEvidence: "Other." }] });
    await comment(world.lead, taskUuid, "VERDICT: PASS");

    await expect(recheck()).rejects.toThrow(/has been passed as it stands/);
    await verify(worker, taskUuid);
    await expect(recheck()).rejects.toThrow(/^people_only: /);
  });

  test("a worker that attaches a commit after the pass needs another pass", async ({ world }) => {
    const { worker, taskUuid } = await submittedByAdmin(world);
    const { uuid } = await comment(world.lead, taskUuid, "VERDICT: PASS");
    await world.db.updateTable("comments").set("createdAt", secondsFromNow(-1)).where("uuid", "=", uuid).execute();
    await worker.api.attachChange({ taskUuid, commit: "abc1234" });

    await expect(verify(worker, taskUuid)).rejects.toThrow(/^verdict_required: /);
    await comment(world.lead, taskUuid, "VERDICT: PASS");
    expect(await verify(worker, taskUuid)).toMatchObject({ status: "done" });
  });

  test("an agent that gave the task back has made an attempt, and one that made none needs nobody", async ({
    world,
  }) => {
    const [first, taskUuid] = [await world.agent("admin"), await world.task()];
    await begin(first, taskUuid);
    await first.call("chorus_release_task", { taskUuid });
    await deliver(await world.agent(), taskUuid);

    await expect(review(first, taskUuid, "pass")).rejects.toThrow(/^verdict_required: /);
    expect(await review(await world.agent("admin"), taskUuid, "pass")).toMatchObject({ status: "done" });
  });

  test("a worker cannot take its task to a project where it could verify it", async ({ world }) => {
    const worker = await world.agent("admin");
    const { ideaUuid, taskUuids } = await world.approvedProposal(worker);
    const create = async (name) => (await world.lead.api.createProject({ name })).uuid;
    const [lax, alike] = [await create("Lax"), await create("Alike")];
    await world.lead.api.updateProject({ projectUuid: lax, policy: { verifier: "any" } });

    await expect(worker.api.moveIdea({ ideaUuid, targetProjectUuid: lax })).rejects.toThrow(/^people_only: /);
    await worker.api.moveIdea({ ideaUuid, targetProjectUuid: alike });
    await deliver(worker, taskUuids[0]);
    await expect(review(worker, taskUuids[0], "pass")).rejects.toThrow(/^verdict_required: /);
  });
});

test("an idea, and the container above it, shows that one of its tasks was self-verified", async ({ world }) => {
  await world.setPolicy({ verifier: "any" });
  const worker = await world.agent("admin");
  const { ideaUuid, taskUuids } = await world.approvedProposal(worker);
  const parentUuid = await world.idea({ isContainer: true });
  await worker.api.editIdea({ ideaUuid, parentUuid });
  const shown = async () => {
    const { rows } = await world.lead.api.getIdeaTracker({ projectUuid: world.projectUuid });
    return [await world.lead.api.getIdea({ ideaUuid }), ...rows].map(({ selfVerified }) => selfVerified);
  };
  await deliver(worker, taskUuids[0]);

  expect(await shown()).toEqual([false, false, false]);
  await review(worker, taskUuids[0], "pass");
  expect(await shown()).toEqual([true, true, true]);
  await world.lead.api.reopenTask({ taskUuid: taskUuids[0] });
  expect(await shown()).toEqual([false, false, false]);
});

test("a verdict passes what is required or was claimed as passed, and no other optional criterion", async ({
  world,
}) => {
  const [worker, reviewer] = [await world.agent(), await world.agent("admin")];
  const acceptanceCriteriaItems = [
    { description: "Required" },
    ...["Met", "Missed", "Not checked"].map((description) => ({ description, required: false })),
  ];
  for (const judge of [world.lead, reviewer]) {
    const taskUuid = await world.task({ acceptanceCriteriaItems });
    const stored = (await readTask(world, taskUuid)).acceptanceCriteriaItems;
    const criteria = ["passed", "passed", "failed"].map((devStatus, index) => ({
      uuid: stored[index].uuid,
      devStatus,
      devEvidence: "Ran it.",
    }));
    await deliver(worker, taskUuid, { criteria });
    await judge.api.reviewTask({ taskUuid, verdict: "pass", notes: "" });

    const task = await readTask(world, taskUuid);
    expect(task.status).toBe("done");
    expect(task.acceptanceCriteriaItems.map(({ status }) => status)).toEqual([
      "passed",
      "passed",
      "pending",
      "pending",
    ]);
  }
});
