import { describe, expect } from "vitest";
import { begin, comment, deliver, noticesOf, readTask } from "../../../test/api/harness/steps.ts";
import { hostOf } from "../../../test/support/hosts.ts";
import { LONG_ENOUGH, taskInput, test, type World } from "../../../test/support/world.ts";

/** An approved proposal with four tasks, of which the first is verified and the second waits for it. */
async function quarterDone(world: World) {
  const [author, worker] = [await world.agent("pm"), await world.agent()];
  const taskDrafts = ["A", "B", "C", "D"].map((title) =>
    taskInput(title, { uuid: title, dependsOnDraftUuids: title === "B" ? ["A"] : [] }),
  );
  const made = await world.approvedProposal(author, { taskDrafts });
  await world.verify(await deliver(worker, made.taskUuids[0]));

  async function approveAgain() {
    await author.api.submitProposal({ proposalUuid: made.proposalUuid });
    return world.lead.api.approveProposal({ proposalUuid: made.proposalUuid });
  }
  const revoke = () => world.lead.api.revokeProposal({ proposalUuid: made.proposalUuid, reviewNote: "Wrong queue." });
  return { ...made, author, worker, revoke, approveAgain };
}

describe("closed is not done", () => {
  test("a project counts closed tasks apart", async ({ world }) => {
    const { lead, projectUuid } = world;
    const { worker, revoke } = await quarterDone(world);
    await revoke();

    const counts = { tasks: 4, completedTasks: 1, closedTasks: 3 };
    expect((await lead.api.listProjects()).rows).toMatchObject([{ counts }]);
    expect(await worker.call("chorus_claim_next_task", { projectUuid })).toMatchObject({
      counts: { finished: 1, closed: 3 },
    });
  });

  test("an idea whose tasks were all closed is closed, and one with a verified task is done", async ({ world }) => {
    const { ideaUuid, taskUuids, worker } = await quarterDone(world);
    const progress = () => world.lead.api.getIdea({ ideaUuid });

    for (const taskUuid of taskUuids.slice(1)) await world.lead.api.closeTask({ taskUuid });
    expect(await progress()).toMatchObject({
      derivedStatus: "done",
      taskCount: 4,
      finishedTaskCount: 1,
      closedTaskCount: 3,
    });
    await world.lead.api.closeTask({ taskUuid: taskUuids[0] });
    expect(await progress()).toMatchObject({
      derivedStatus: "closed",
      badgeHint: "closed",
      finishedTaskCount: 0,
      closedTaskCount: 4,
    });
    expect(await worker.api.claimNextTask({ projectUuid: world.projectUuid })).toMatchObject({ reason: "all_closed" });
  });
});

describe("approving a revoked proposal again", () => {
  test("reuses its verified task and its kept document, and makes the closed tasks anew", async ({ world }) => {
    const { lead, projectUuid } = world;
    const { proposalUuid, taskUuids, documentUuids, revoke, approveAgain } = await quarterDone(world);
    const [documentUuid] = documentUuids;
    await lead.api.updateDocument({ documentUuid, title: "Design, mended" });
    await revoke();
    const { materializedTasks, materializedDocuments } = await approveAgain();

    expect(materializedTasks.map(({ taskUuid }) => taskUuids.indexOf(taskUuid))).toEqual([0, -1, -1, -1]);
    expect(await readTask(world, taskUuids[0])).toMatchObject({ status: "done" });
    expect((await readTask(world, materializedTasks[1].taskUuid)).dependsOn).toMatchObject([{ uuid: taskUuids[0] }]);
    expect(await begin(await world.agent(), materializedTasks[1].taskUuid)).toBe(1);
    expect(materializedDocuments).toMatchObject([{ documentUuid }]);
    expect((await lead.api.listDocuments({ projectUuid })).rows).toMatchObject([
      { uuid: documentUuid, title: "Design, mended", version: 2, proposalUuid },
    ]);
  });

  test("saves no version for a document that already has its draft's new text", async ({ world }) => {
    const { author, proposalUuid, documentUuids, revoke, approveAgain } = await quarterDone(world);
    const [[documentUuid], content] = [documentUuids, `${LONG_ENOUGH} With another queue.`];
    await world.lead.api.updateDocument({ documentUuid, content });
    await revoke();
    const { documentDrafts } = await author.api.getProposal({ proposalUuid, section: "full" });
    await author.api.updateDocumentDraft({ proposalUuid, draftUuid: documentDrafts[0].uuid, content });

    expect((await approveAgain()).warnings).toBeUndefined();
    expect(await world.lead.api.getDocument({ documentUuid })).toMatchObject({ content, version: 2 });
  });

  test("makes a new task for a draft that asks for more, and a new version for a document's new text", async ({
    world,
  }) => {
    const { author, proposalUuid, taskUuids, documentUuids, revoke, approveAgain } = await quarterDone(world);
    const [documentUuid] = documentUuids;
    await comment(world.lead, documentUuid, "Keep this.", "document");
    await revoke();
    const { documentDrafts } = await author.api.getProposal({ proposalUuid, section: "full" });
    const content = `${LONG_ENOUGH} With another queue.`;
    await author.api.updateDocumentDraft({ proposalUuid, draftUuid: documentDrafts[0].uuid, content });
    await author.api.updateTaskDraft({
      proposalUuid,
      draftUuid: "A",
      acceptanceCriteriaItems: [{ description: "It is fast" }],
    });
    const { materializedTasks } = await approveAgain();

    expect(materializedTasks[0].taskUuid).not.toBe(taskUuids[0]);
    expect(await world.lead.api.getDocument({ documentUuid })).toMatchObject({ content, version: 2, proposalUuid });
    expect((await world.lead.api.getTaskHistory({ taskUuid: materializedTasks[0].taskUuid })).changes).toEqual([]);
  });
});

test("an author cannot approve the plan that replaces one which a person approved or revoked", async ({ world }) => {
  const { lead, projectUuid } = world;
  const author = await world.agent("admin");
  async function replan(approver, revoker) {
    const { proposalUuid, ideaUuid } = await world.pendingProposal(author);
    await approver.api.approveProposal({ proposalUuid });
    await revoker.api.revokeProposal({ proposalUuid });
    const { uuid: otherUuid } = await author.api.createProposal({
      ...{ projectUuid, title: "Easier", inputType: "idea", inputUuids: [ideaUuid] },
      documentDrafts: [{ type: "tech_design", title: "Design", content: LONG_ENOUGH }],
      taskDrafts: [taskInput("The file exists")],
    });
    for (const uuid of [proposalUuid, otherUuid]) await author.api.submitProposal({ proposalUuid: uuid });
    return [proposalUuid, otherUuid];
  }

  for (const proposalUuid of [...(await replan(lead, author)), ...(await replan(author, lead))])
    await expect(author.api.approveProposal({ proposalUuid })).rejects.toThrow(/^approver_not_allowed: This replaces/);
  for (const proposalUuid of await replan(author, author))
    expect(await author.api.approveProposal({ proposalUuid })).toMatchObject({ status: "approved" });
});

test("deleting its approved proposal cannot send a finished idea back to planning", async ({ world }) => {
  const { proposalUuid, ideaUuid, taskUuids, worker } = await quarterDone(world);
  for (const taskUuid of taskUuids.slice(1)) await world.verify(await deliver(worker, taskUuid));

  await expect(world.lead.api.deleteProposal({ proposalUuid })).rejects.toThrow(/records the work that was finished/);
  expect(await world.lead.api.getIdea({ ideaUuid })).toMatchObject({ derivedStatus: "done" });
  await world.lead.api.deleteIdea({ ideaUuid });
  await world.lead.api.deleteProposal({ proposalUuid });
  expect(await readTask(world, taskUuids[0])).toMatchObject({ status: "done", proposalUuid: null });
});

describe("revoking or closing a proposal", () => {
  test("tells its author why, and each worker to stop", async ({ world }) => {
    const { author, worker, proposalUuid, taskUuids, revoke } = await quarterDone(world);
    const [host, other] = [await hostOf(author), await world.agent()];
    await begin(worker, taskUuids[1]);
    await deliver(other, taskUuids[2]);
    await host.drain();
    await revoke();

    const saying = (text) => [{ message: expect.stringMatching(text) }];
    expect(await noticesOf(author, "proposal_revoked")).toMatchObject(saying(/revoked the approval.*Wrong queue/));
    expect(await host.drain()).toMatchObject([
      { actions: ["proposal_revoked"], prompt: expect.stringContaining("Wrong queue") },
    ]);
    for (const agent of [worker, other])
      expect(await noticesOf(agent, "task_closed")).toMatchObject(saying(/stop work.*Wrong queue/));

    const joined = await world.task({}, { proposalUuid });
    await begin(worker, joined);
    await author.api.submitProposal({ proposalUuid });
    await world.lead.api.closeProposal({ proposalUuid, reviewNote: "Not this year." });
    expect(await noticesOf(author, "proposal_closed")).toMatchObject(saying(/closed the proposal.*Not this year/));
    expect(await host.woken()).toEqual(["proposal_closed"]);
    expect((await noticesOf(worker, "task_closed"))[0].message).toContain("Not this year");
    expect(await readTask(world, joined)).toMatchObject({ status: "closed" });
  });

  test("stops a turn that works on one of its tasks, and no turn that has moved on", async ({ world }) => {
    const { taskUuids, revoke } = await quarterDone(world);
    async function turnOn(taskUuid) {
      const agent = await world.agent();
      const host = await hostOf(agent);
      await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
      const turn = await host.take();
      await turn.call("claim_task", { taskUuid });
      return { host, turn };
    }
    const [busy, movedOn] = [await turnOn(taskUuids[1]), await turnOn(taskUuids[2])];
    await movedOn.turn.call("claim_task", { taskUuid: await world.task() });
    expect(await busy.turn.report()).toMatchObject({ stop: null });
    await revoke();

    expect(await busy.turn.report()).toMatchObject({ stop: "task_closed" });
    expect(await movedOn.turn.report()).toMatchObject({ stop: null });
    await busy.turn.end("stopped");
    expect(await busy.host.woken()).toEqual([]);
  });
});
