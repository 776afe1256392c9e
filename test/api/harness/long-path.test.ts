import { expect } from "vitest";
import { taskInput, test, type World } from "../../support/world.ts";
import { deliver, evidenceFor, historyOf, openSession, outcomesOf, readTask } from "./steps.ts";

/** Agents that know nothing of attempts, rounds or the short path, and send none of their parameters. */

test("a main agent with no session takes the long path call for call", async ({ world }) => {
  const { projectUuid } = world;
  const [agent, admin] = [await world.agent(), await world.agent("admin")];
  const taskDrafts = [taskInput("Schema", { uuid: "a" }), taskInput("API", { dependsOnDraftUuids: ["a"] })];
  const [first] = (await world.approvedProposal(admin, { taskDrafts })).taskUuids;
  await world.verify(await deliver(admin, first, { report: "Added the table." }));
  const commentsOn = async (targetUuid) =>
    (await agent.call("chorus_get_comments", { targetType: "task", targetUuid })).comments;

  expect((await agent.call("chorus_checkin")).agent.uuid).toBe(agent.uuid);
  const [{ uuid: taskUuid }] = (await agent.call("chorus_get_available_tasks", { projectUuid })).tasks;
  const task = await agent.call("chorus_get_task", { taskUuid });
  expect(await agent.call("chorus_claim_task", { taskUuid })).toMatchObject({ title: "API", status: "assigned" });
  expect(await commentsOn(taskUuid)).toEqual([]);
  expect((await agent.call("chorus_get_task", { taskUuid: task.dependsOn[0].uuid })).status).toBe("done");
  expect((await commentsOn(first)).at(-1).content).toBe("Added the table.");
  expect((await agent.call("chorus_get_proposal", { proposalUuid: task.proposalUuid })).status).toBe("approved");
  const [{ uuid: documentUuid }] = (await agent.call("chorus_get_documents", { projectUuid })).documents;
  expect((await agent.call("chorus_get_document", { documentUuid })).title).toBe("Design");
  expect((await agent.call("chorus_update_task", { taskUuid, status: "in_progress" })).status).toBe("in_progress");
  expect(await agent.text("chorus_report_work", { taskUuid, report: "Added the routes." })).toMatch(/the routes/);
  await agent.call("chorus_report_criteria_self_check", { taskUuid, criteria: evidenceFor(task) });
  expect((await agent.call("chorus_submit_for_verify", { taskUuid, summary: "Ready." })).status).toBe("to_verify");
  const criteria = [{ uuid: task.acceptanceCriteriaItems[0].uuid, status: "passed" }];
  expect((await admin.call("chorus_mark_acceptance_criteria", { taskUuid, criteria })).status).toBe("passed");
  expect((await admin.call("chorus_admin_verify_task", { taskUuid })).status).toBe("done");

  const activity = await world.activity(taskUuid);
  expect(activity.map(({ action }) => action).join(" ")).toBe(
    "assigned status_changed comment_added self_checked submitted criteria_marked verified",
  );
  expect(activity[4].value.summary).toBe("Ready.");
  expect(await commentsOn(taskUuid)).toHaveLength(1);
  expect(await outcomesOf(world, taskUuid)).toEqual(["submitted"]);
});

async function failAndMend(world: World, variant: { reopens: boolean; restarts: boolean; newSession: boolean }) {
  const [agent, taskUuid] = [await world.agent("admin"), await world.task()];
  const say = (content) => agent.call("chorus_add_comment", { targetType: "task", targetUuid: taskUuid, content });
  async function workIn(sessionUuid: string, starts: boolean) {
    await agent.call("chorus_session_checkin_task", { sessionUuid, taskUuid });
    if (starts) await agent.call("chorus_update_task", { sessionUuid, taskUuid, status: "in_progress" });
    await agent.text("chorus_report_work", { sessionUuid, taskUuid, report: "Worked." });
    await agent.text("chorus_session_checkout_task", { sessionUuid, taskUuid });
    expect((await agent.call("chorus_submit_for_verify", { taskUuid })).status).toBe("to_verify");
  }

  const first = await openSession(agent);
  await workIn(first, true);
  await say("The empty case crashes.\n\nVERDICT: FAIL");
  await expect(agent.call("chorus_admin_verify_task", { taskUuid })).rejects.toThrow(/^verdict_failed: /);
  if (variant.reopens) await agent.call("chorus_admin_reopen_task", { taskUuid });
  await workIn(variant.newSession ? await openSession(agent) : first, variant.restarts);
  await say("VERDICT: PASS");
  await agent.call("chorus_admin_verify_task", { taskUuid });
  return taskUuid;
}

test("a worker that submits without naming its session goes on through a FAIL and a PASS to done on one key", async ({
  world,
}) => {
  await world.setPolicy({ verifier: "any" });
  for (const reopens of [false, true])
    for (const restarts of [false, true])
      for (const newSession of [false, true]) {
        const taskUuid = await failAndMend(world, { reopens, restarts, newSession });

        expect(await readTask(world, taskUuid)).toMatchObject({ status: "done", round: 2, selfVerified: true });
        expect((await historyOf(world, taskUuid)).rounds).toMatchObject([{ failed: true }, { outcome: "verified" }]);
        expect(await outcomesOf(world, taskUuid)).toEqual(Array(reopens || restarts ? 2 : 1).fill("submitted"));
      }
});
