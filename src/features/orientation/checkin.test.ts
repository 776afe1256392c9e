import { expect } from "vitest";
import { test } from "../../../test/support/world.ts";

test("a check-in says who the agent is, and clips a long persona", async ({ world }) => {
  const { lead } = world;
  const agent = await world.agent(["task:admin", "task:read", "idea:write"]);
  await lead.api.updateAgent({ agentUuid: agent.uuid, persona: "p".repeat(4097) });

  const checkin = await agent.call("chorus_checkin");

  expect(checkin.agent).toEqual({
    uuid: agent.uuid,
    name: agent.name,
    permissions: { idea: ["write"], task: ["read", "admin"] },
    persona: `${"p".repeat(4093)}...`,
    systemPrompt: null,
    owner: { uuid: lead.uuid, name: "Lead", email: lead.email },
  });
  expect(checkin).toMatchObject({
    checkinTime: expect.any(String),
    projects: [],
    notifications: { unread: 0, recent: [] },
  });
  expect((await lead.api.getAgent({ agentUuid: agent.uuid })).lastActiveAt).toEqual(expect.any(String));
  await expect(lead.api.checkin()).rejects.toThrow("for agents");
});

test("the trackers hold the unfinished work of the agent and its owner, as far as it may read it", async ({
  world,
}) => {
  const [pm, other] = [await world.agent("pm"), await world.agent("pm")];
  const { lead, projectUuid } = world;
  const [building, finished] = [await world.approvedProposal(pm), await world.approvedProposal(pm)];
  await world.submit(pm, finished.taskUuids[0]);
  await world.verify(finished.taskUuids[0]);
  await world.elaboratedIdea(other);
  const [taskUuid, owners] = [building.taskUuids[0], await world.task({ priority: "low" })];
  await pm.api.claimTask({ taskUuid });
  await lead.api.claimTask({ taskUuid: owners });
  const [{ uuid }] = (await pm.api.getTask({ taskUuid })).acceptanceCriteriaItems;
  await lead.api.markAcceptanceCriteria({ taskUuid, criteria: [{ uuid, status: "passed" }] });

  const task = { title: "Task", status: "assigned", assignedAt: expect.any(String) };
  const trackers = {
    ideaTracker: {
      [projectUuid]: {
        name: "Project",
        ideas: [
          {
            uuid: building.ideaUuid,
            key: "PROJ-1",
            title: "Idea",
            status: "in_progress",
            parentUuid: null,
            proposals: 1,
            tasks: 1,
          },
        ],
      },
    },
    taskTracker: {
      [projectUuid]: {
        name: "Project",
        tasks: [
          {
            ...task,
            uuid: taskUuid,
            key: "PROJ-2",
            priority: "medium",
            proposalUuid: building.proposalUuid,
            ac: { passed: 1, total: 1 },
          },
          { ...task, uuid: owners, key: "PROJ-6", priority: "low", proposalUuid: null, ac: { passed: 0, total: 1 } },
        ],
      },
    },
  };
  expect(await pm.call("chorus_get_my_assignments")).toEqual(trackers);
  expect(await pm.call("chorus_checkin")).toMatchObject(trackers);

  await lead.api.updateAgent({ agentUuid: pm.uuid, roles: [], permissions: ["idea:read"] });
  expect(await pm.call("chorus_get_my_assignments")).toEqual({ ...trackers, taskTracker: {} });
  await lead.api.updateAgent({ agentUuid: pm.uuid, permissions: ["task:read"] });
  expect(await pm.call("chorus_get_my_assignments")).toEqual({ ...trackers, ideaTracker: {} });
});

test("a check-in lists ten of each and takes five notifications, and counts them all", async ({ world }) => {
  const pm = await world.agent("pm");
  const { lead, projectUuid } = world;
  for (let n = 0; n < 11; n++) {
    await pm.api.claimIdea({ ideaUuid: await world.idea() });
    await lead.api.assignTask({ taskUuid: await world.task({ title: `Task ${n}` }), agentUuid: pm.uuid });
  }

  const { ideaTracker, taskTracker, activeProjects, pending, notifications } = await pm.call("chorus_checkin");

  expect([ideaTracker[projectUuid].ideas.length, taskTracker[projectUuid].tasks.length]).toEqual([10, 10]);
  expect(activeProjects).toEqual({ [projectUuid]: { name: "Project", activeIdeaCount: 11 } });
  expect(pending).toEqual({ ideasCount: 11, tasksCount: 11 });
  expect(notifications).toMatchObject({
    unread: 6,
    recent: [10, 9, 8, 7, 6].map((n) => ({
      action: "task_assigned",
      entity: "task",
      title: `Task ${n}`,
      actor: "Lead",
      at: expect.any(String),
    })),
  });
  expect((await pm.call("chorus_checkin")).notifications.unread).toBe(1);
  expect((await pm.call("chorus_get_my_assignments")).taskTracker[projectUuid].tasks).toHaveLength(11);
});

test("the filter headers narrow the trackers, the group's first, and hide nothing else", async ({ world }) => {
  const pm = await world.agent("pm");
  const [group, empty] = [
    await pm.api.createProjectGroup({ name: "Group" }),
    await pm.api.createProjectGroup({ name: "Empty" }),
  ];
  const [a, b] = [world.projectUuid, (await pm.api.createProject({ name: "B", groupUuid: group.uuid })).uuid];
  for (const projectUuid of [a, b]) {
    await world.elaboratedIdea(pm, { projectUuid });
    await pm.api.claimTask({ taskUuid: await world.task({}, { projectUuid }) });
  }
  const cases = [
    [{}, [a, b]],
    [{ "X-Chorus-Project": "" }, [a, b]],
    [{ "X-Chorus-Project": a }, [a]],
    [{ "X-Chorus-Project": `${a.toUpperCase()} , ${b},` }, [a, b]],
    [{ "X-Chorus-Project": "not a name" }, []],
    [{ "X-Chorus-Project": a, "X-Chorus-Project-Group": group.uuid }, [b]],
    [{ "X-Chorus-Project-Group": empty.uuid }, []],
  ];
  for (const [headers, projects] of cases) {
    const checkin = await pm.call("chorus_checkin", {}, headers);
    const assignments = await pm.call("chorus_get_my_assignments", {}, headers);
    for (const tracker of [
      checkin.ideaTracker,
      checkin.taskTracker,
      checkin.activeProjects,
      ...Object.values(assignments),
    ])
      expect(Object.keys(tracker).sort(), JSON.stringify(headers)).toEqual(projects.sort());
    expect(checkin.projects).toHaveLength(projects.length);
    expect((await pm.call("chorus_list_tasks", { projectUuid: a }, headers)).total).toBe(1);
  }
});
