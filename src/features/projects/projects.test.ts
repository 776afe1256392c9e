import { expect } from "vitest";
import { test } from "../../../test/support/world.ts";

test("projects are listed with their counts, last updated first", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const made = await pm.call("chorus_admin_create_project", { name: "Newer", description: "Text" });
  await world.approvedProposal(pm);
  await world.task();
  await pm.api.updateProject({ projectUuid, name: "n".repeat(300) });

  expect(made).toEqual({ uuid: made.uuid, name: "Newer", prefix: "NEWER", groupUuid: null });
  expect((await pm.call("chorus_list_projects")).projects).toMatchObject([
    { uuid: projectUuid, name: `${"n".repeat(253)}...`, counts: { ideas: 1, documents: 1, tasks: 2, proposals: 1 } },
    { ...made, counts: { ideas: 0, documents: 0, tasks: 0, proposals: 0 } },
  ]);
  expect(await pm.call("chorus_get_project", { projectUuid: made.uuid })).toMatchObject({
    ...made,
    description: "Text",
  });
});

test("only a person sets the policy, key by key", async ({ world }) => {
  const admin = await world.agent("admin");
  const { projectUuid } = world;

  await expect(
    admin.api.updateProject({ projectUuid, name: "Lost", policy: { verifier: "any" } }),
  ).rejects.toMatchObject({ status: 403 });
  await expect(world.setPolicy({ leaseSeconds: 4 })).rejects.toThrow("policy.leaseSeconds must be at least 5");
  await Promise.all([world.setPolicy({ verifier: "Human", approver: null }), world.setPolicy({ maxReviewRounds: 0 })]);

  expect(await admin.call("chorus_get_project", { projectUuid })).toMatchObject({
    name: "Project",
    policy: { verifier: "human", approver: "any", requireVerdict: false, maxReviewRounds: 0, leaseSeconds: 3600 },
  });
});

test("a project moves in and out of a group, which totals its projects", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const { uuid: groupUuid, ...made } = await pm.call("chorus_admin_create_project_group", {
    name: "Group",
    description: "Text",
  });
  const empty = await pm.call("chorus_admin_create_project", { name: "Empty", groupUuid });
  const move = (to: unknown) => pm.call("chorus_admin_move_project_to_group", { projectUuid, groupUuid: to });
  const { taskUuids } = await world.approvedProposal(pm);
  await world.pendingProposal(pm);
  await world.submit(pm, taskUuids[0]);
  await world.verify(taskUuids[0]);
  await world.lead.api.closeTask({ taskUuid: await world.task() });
  await world.task();
  const newest = await world.idea();

  expect(made).toMatchObject({ name: "Group", projectCount: 0 });
  expect(await pm.call("chorus_get_project_groups")).toMatchObject({
    groups: [{ projectCount: 1 }],
    ungroupedCount: 1,
  });
  expect(await move(groupUuid)).toEqual({ uuid: projectUuid, name: "Project", groupUuid });
  expect(await pm.call("chorus_admin_update_project_group", { groupUuid, name: "Renamed" })).toMatchObject({
    name: "Renamed",
    description: "Text",
  });
  const { recentActivity, ...dashboard } = await pm.call("chorus_get_group_dashboard", { groupUuid });
  expect(dashboard).toEqual({
    group: { uuid: groupUuid, name: "Renamed", description: "Text" },
    stats: {
      ...{ projectCount: 2, openIdeas: 1, activeProposals: 1 },
      ...{ totalTasks: 3, completedTasks: 1, closedTasks: 1, completionRate: 33 },
    },
    projects: [
      { uuid: projectUuid, name: "Project", taskCount: 3, closedTaskCount: 1, completionRate: 33 },
      { uuid: empty.uuid, name: "Empty", taskCount: 0, closedTaskCount: 0, completionRate: 0 },
    ],
  });
  expect([recentActivity.length, recentActivity[0].targetUuid]).toEqual([20, newest]);

  await expect(move(undefined)).rejects.toThrow("groupUuid is required");
  expect(await move(null)).toMatchObject({ groupUuid: null });
  expect((await pm.call("chorus_get_project_group", { groupUuid })).projects).toEqual([
    { uuid: empty.uuid, name: "Empty", description: null },
  ]);
});

test("deleting a group ungroups its projects, or deletes them with all that they hold", async ({ world }) => {
  const admin = await world.agent("admin");
  const { projectUuid } = world;
  const { taskUuids, ideaUuid, documentUuids } = await world.approvedProposal(admin);
  const { uuid: sessionUuid } = await admin.api.createSession({ name: "Worker" });
  await admin.api.checkInToTask({ sessionUuid, taskUuid: taskUuids[0] });
  await admin.api.addComment({ targetType: "idea", targetUuid: ideaUuid, content: "Hi" });
  async function deleteGroup(deleteProjects?: boolean) {
    const { uuid: groupUuid } = await admin.api.createProjectGroup({ name: "Group" });
    await admin.api.moveProjectToGroup({ projectUuid, groupUuid });
    expect(await admin.text("chorus_admin_delete_project_group", { groupUuid, deleteProjects })).toContain(
      `${groupUuid} deleted`,
    );
  }

  await deleteGroup();
  expect(await admin.api.getProject({ projectUuid })).toMatchObject({ groupUuid: null });
  await deleteGroup(true);

  const args = { projectUuid, ideaUuid, taskUuid: taskUuids[0], documentUuid: documentUuids[0] };
  for (const name of ["getProject", "getIdea", "getTask", "getDocument"])
    await expect(admin.api[name](args)).rejects.toThrow("not found");
  expect((await admin.api.getSession({ sessionUuid })).checkins).toEqual([]);
  expect(await world.lead.api.getUnreadCount()).toEqual({ count: 0 });
});
