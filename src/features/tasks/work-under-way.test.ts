import { expect } from "vitest";
import { taskInput, test, type World } from "../../../test/support/world.ts";

/** An agent of a colleague's works on one of an approved proposal's two tasks, in a project that is in a group. */
async function scene(world: World) {
  const { lead, projectUuid } = world;
  const owner = await world.person();
  const worker = await world.agent("pm", { name: "Worker", owner });
  const { uuid: groupUuid } = await lead.api.createProjectGroup({ name: "Group" });
  await lead.api.moveProjectToGroup({ projectUuid, groupUuid });
  const taskDrafts = [taskInput("Held"), taskInput("Idle")];
  const { proposalUuid, taskUuids } = await world.approvedProposal(worker, { taskDrafts });
  const [taskUuid, idle] = taskUuids;
  await worker.api.claimTask({ taskUuid });
  const other = await world.agent();
  return { lead, owner, worker, other, groupUuid, projectUuid, proposalUuid, taskUuid, idle };
}

type Scene = Awaited<ReturnType<typeof scene>>;

const ENDINGS: Record<string, (scene: Scene, mayEnd: string[]) => Promise<unknown>> = {
  submitting: ({ lead, taskUuid }, mayEnd) => lead.api.updateTask({ taskUuid, status: "to_verify", mayEnd }),
  releasing: ({ lead, taskUuid }, mayEnd) => lead.api.releaseTask({ taskUuid, mayEnd }),
  "assigning to an agent": ({ lead, taskUuid, other }, mayEnd) =>
    lead.api.assignTask({ taskUuid, agentUuid: other.uuid, mayEnd }),
  "assigning to a person": ({ lead, taskUuid }, mayEnd) =>
    lead.api.assignTaskToPerson({ taskUuid, userUuid: lead.uuid, mayEnd }),
  closing: ({ lead, taskUuid }, mayEnd) => lead.api.closeTask({ taskUuid, mayEnd }),
  deleting: ({ lead, taskUuid }, mayEnd) => lead.api.deleteTask({ taskUuid, mayEnd }),
  "revoking the proposal": ({ lead, proposalUuid }, mayEnd) => lead.api.revokeProposal({ proposalUuid, mayEnd }),
  "deleting the project": ({ lead, projectUuid }, mayEnd) => lead.api.deleteProject({ projectUuid, mayEnd }),
  "deleting the group": ({ lead, groupUuid }, mayEnd) =>
    lead.api.deleteProjectGroup({ groupUuid, deleteProjects: true, mayEnd }),
  "deleting the agent": ({ owner, worker }, mayEnd) => owner.api.deleteAgent({ agentUuid: worker.uuid, mayEnd }),
  "disabling its owner": ({ lead, owner }, mayEnd) => lead.api.disableMember({ userUuid: owner.uuid, mayEnd }),
};

for (const [name, end] of Object.entries(ENDINGS)) {
  test(`${name} ends an attempt only if mayEnd names it`, async ({ world }) => {
    const made = await scene(world);
    const { worker, taskUuid } = made;
    const agent = { type: "agent", uuid: worker.uuid, name: "Worker" };
    await expect(end(made, [])).rejects.toMatchObject({
      code: "WORK_UNDER_WAY",
      details: { attempts: [{ taskUuid, number: 1, title: "Held", agent, isBuild: false }] },
    });
    await worker.api.reportWork({ taskUuid, attempt: 1, report: "Still mine." });

    await end(made, [`${taskUuid}/1`]);
    await world.sweep();
    expect(await world.db.selectFrom("attempts").select("number").where("outcome", "is", null).execute()).toEqual([]);
  });
}

test("a yes to one attempt is no yes to the next, and what ends none is not asked about", async ({ world }) => {
  const { lead, worker, other, taskUuid, idle } = await scene(world);
  await lead.api.updateTask({ taskUuid, status: "in_progress", mayEnd: [] });
  await lead.api.assignTask({ taskUuid, agentUuid: worker.uuid, mayEnd: [] });
  await lead.api.closeTask({ taskUuid: idle, mayEnd: [] });

  await worker.api.releaseTask({ taskUuid });
  await other.api.claimTask({ taskUuid });
  await expect(lead.api.closeTask({ taskUuid, mayEnd: [`${taskUuid}/1`] })).rejects.toThrow(/^work_under_way/);
  expect(await lead.api.closeTask({ taskUuid })).toMatchObject({ status: "closed" });
});

test("closing a pending proposal asks about a task that was joined to it", async ({ world }) => {
  const { api } = world.lead;
  const worker = await world.agent("pm");
  const { proposalUuid } = await world.pendingProposal(worker);
  const taskUuid = await world.task({}, { proposalUuid });
  await worker.api.claimTask({ taskUuid });
  const close = (mayEnd: string[]) => api.closeProposal({ proposalUuid, reviewNote: "No.", mayEnd });

  await expect(close([])).rejects.toThrow(/^work_under_way/);
  expect(await close([`${taskUuid}/1`])).toMatchObject({ status: "closed" });
});
