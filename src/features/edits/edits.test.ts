import { describe, expect } from "vitest";
import { begin, deliver, historyOf, readTask } from "../../../test/api/harness/steps.ts";
import { LONG_ENOUGH, taskInput, test, type World } from "../../../test/support/world.ts";

const TESTS_PASS = { description: "npm test passes", required: true };
const FILE_EXISTS = { description: "The file exists", required: true };
const LOWERED = [
  [FILE_EXISTS],
  [{ ...TESTS_PASS, required: false }, FILE_EXISTS],
  [{ description: "npm test passes, mostly" }],
];

const setCriteria = (by, taskUuid, acceptanceCriteriaItems) => by.api.updateTask({ taskUuid, acceptanceCriteriaItems });

async function criteriaOf(world: World, taskUuid: string) {
  const { acceptanceCriteriaItems } = await readTask(world, taskUuid);
  return acceptanceCriteriaItems.map(({ description, required }) => ({ description, required }));
}

async function approved(world: World, rights = "pm") {
  const planner = await world.agent(rights, { name: "Planner" });
  const taskDrafts = [taskInput("Retry", { description: "One\nTwo\nThree", acceptanceCriteriaItems: [TESTS_PASS] })];
  const made = await world.approvedProposal(planner, { taskDrafts });
  return { ...made, planner, taskUuid: made.taskUuids[0] };
}

describe("criteria", () => {
  test("the planner of an approved task may add to them and not lower them, before or after it claims", async ({
    world,
  }) => {
    for (const verifier of ["any", "independent", "human"]) {
      await world.setPolicy({ verifier });
      const { planner, taskUuid } = await approved(world, "admin");
      for (const step of [async () => {}, () => begin(planner, taskUuid)]) {
        await step();
        for (const lowered of LOWERED)
          await expect(setCriteria(planner, taskUuid, lowered), verifier).rejects.toThrow(/^people_only: /);
      }

      await setCriteria(planner, taskUuid, [TESTS_PASS, FILE_EXISTS]);
      expect(await criteriaOf(world, taskUuid)).toEqual([TESTS_PASS, FILE_EXISTS]);
    }
  });

  test("a worker may add to them, which keeps its evidence, and cannot lower them even after giving up", async ({
    world,
  }) => {
    const worker = await world.agent("pm");
    const taskUuid = await world.task({ acceptanceCriteriaItems: [TESTS_PASS] });
    await begin(worker, taskUuid);
    const [{ uuid }] = (await readTask(world, taskUuid)).acceptanceCriteriaItems;
    const claimed = { uuid, devStatus: "passed", devEvidence: "12 of 12" };
    await worker.call("chorus_report_criteria_self_check", { taskUuid, criteria: [claimed] });

    await setCriteria(worker, taskUuid, [{ description: "Typed" }, { description: " npm test passes\r\n" }]);
    expect((await readTask(world, taskUuid)).acceptanceCriteriaItems).toMatchObject([
      { devStatus: "pending" },
      claimed,
    ]);
    await worker.call("chorus_release_task", { taskUuid });
    await expect(setCriteria(worker, taskUuid, [TESTS_PASS])).rejects.toThrow(/^people_only: .*"Typed"/);
    await setCriteria(world.lead, taskUuid, [FILE_EXISTS]);
    expect(await criteriaOf(world, taskUuid)).toEqual([FILE_EXISTS]);
  });

  test("they cannot be lowered in the call that starts the work", async ({ world }) => {
    const [worker, taskUuid] = [await world.agent("pm"), await world.task()];
    await world.lead.api.assignTask({ taskUuid, agentUuid: worker.uuid });

    await expect(
      worker.api.updateTask({ taskUuid, status: "in_progress", acceptanceCriteriaItems: [FILE_EXISTS] }),
    ).rejects.toThrow(/^people_only: /);
  });

  test("another agent needs proposal:write to lower them, and then works on the task only if a person says so", async ({
    world,
  }) => {
    const { taskUuid } = await approved(world);
    const other = await world.agent("admin");
    await expect(setCriteria(await world.agent(), taskUuid, [FILE_EXISTS])).rejects.toThrow(
      /proposal:write or task:admin/,
    );
    await setCriteria(other, taskUuid, [FILE_EXISTS]);

    await expect(other.api.claimTask({ taskUuid })).rejects.toThrow(/^people_only: .*weakened a criterion/);
    await expect(other.api.assignTask({ taskUuid, agentUuid: other.uuid })).rejects.toThrow(/^people_only: /);
    expect((await other.call("chorus_claim_next_task", { projectUuid: world.projectUuid })).task).toBeNull();
    await world.lead.api.assignTask({ taskUuid, agentUuid: other.uuid });
    expect(await begin(other, taskUuid)).toBe(1);
  });

  test("they are free until the task is approved or attempted, and a person's leave to start is an approval", async ({
    world,
  }) => {
    await world.setPolicy({ approver: "human" });
    const agent = await world.agent("pm");
    const { tasks } = await agent.api.createTasks({ projectUuid: world.projectUuid, tasks: [taskInput("Quick")] });
    const taskUuid = tasks[0].uuid;

    await setCriteria(agent, taskUuid, [TESTS_PASS]);
    await world.lead.api.resumeTask({ taskUuid });
    await expect(setCriteria(agent, taskUuid, [FILE_EXISTS])).rejects.toThrow(/^people_only: /);
  });
});

test("a copy of a draft that is joined to a pending proposal does not stand in for the approved task", async ({
  world,
}) => {
  const planner = await world.agent("pm");
  const { proposalUuid } = await world.pendingProposal(planner);
  const copy = await planner.api.createTasks({
    projectUuid: world.projectUuid,
    proposalUuid,
    tasks: [taskInput("Task")],
  });
  const [{ taskUuid }] = (await world.lead.api.approveProposal({ proposalUuid })).materializedTasks;

  expect(taskUuid).not.toBe(copy.tasks[0].uuid);
  await expect(setCriteria(planner, taskUuid, [FILE_EXISTS])).rejects.toThrow(/^people_only: /);
});

test("a planner cannot delete its approved task, and reviewers are shown one that it closed", async ({ world }) => {
  const { planner, taskUuid, proposalUuid, ideaUuid } = await approved(world, "admin");
  await expect(planner.api.deleteTask({ taskUuid })).rejects.toThrow(/^people_only: .*close it/);
  await planner.api.closeTask({ taskUuid });
  const { projectUuid } = world;
  const { tasks } = await planner.api.createTasks({ projectUuid, proposalUuid, tasks: [taskInput("Easier")] });

  expect((await planner.call("chorus_get_task_context", { taskUuid: tasks[0].uuid })).changes).toEqual([
    { of: "closed_task", uuid: taskUuid, title: "Retry", removed: "npm test passes", added: "", by: ["Planner"] },
  ]);
  const second = await world.pendingProposal(planner, { inputUuids: [ideaUuid] });
  await expect(planner.api.approveProposal({ proposalUuid: second.proposalUuid })).rejects.toThrow(
    /^approver_not_allowed: /,
  );
});

test("only people edit a submitted or finished task", async ({ world }) => {
  const [worker, developer, admin] = [await world.agent(), await world.agent(), await world.agent("admin")];
  const [submitted, done, closed] = [await world.task(), await world.task(), await world.task()];
  await deliver(worker, submitted);
  await world.verify(await deliver(worker, done));
  await world.lead.api.closeTask({ taskUuid: closed });
  const edits = [{ title: "Other" }, { description: "Other" }, { priority: "low" }, { storyPoints: 3 }];

  for (const taskUuid of [submitted, done, closed]) {
    for (const agent of [worker, developer, admin]) {
      for (const edit of [...edits, { acceptanceCriteriaItems: [FILE_EXISTS] }])
        await expect(agent.api.updateTask({ taskUuid, ...edit })).rejects.toThrow(
          /^people_only: .*only a person may edit/,
        );
    }
    await world.lead.api.updateTask({ taskUuid, ...Object.assign({}, ...edits) });
    expect(await readTask(world, taskUuid)).toMatchObject(Object.assign({}, ...edits));
  }
});

test("an edit of a task or an idea keeps the old text, for those who may read the record", async ({ world }) => {
  const { planner, taskUuid, ideaUuid } = await approved(world);
  await planner.api.updateTask({
    taskUuid,
    title: "Retry",
    description: "New",
    acceptanceCriteriaItems: [TESTS_PASS, FILE_EXISTS],
  });
  await world.lead.api.editIdea({ ideaUuid, title: "Renamed", content: "Added" });
  const keptBy = async (reader, targetUuid) =>
    (await reader.api.listActivity({ projectUuid: world.projectUuid, targetUuid })).rows[0].value.before;

  expect(await keptBy(planner, taskUuid)).toEqual({
    description: "One\nTwo\nThree",
    acceptanceCriteriaItems: [TESTS_PASS],
  });
  expect(await keptBy(planner, ideaUuid)).toEqual({ title: "Idea", content: null });
  const outsider = await world.agent(["project:read"]);
  for (const uuid of [taskUuid, ideaUuid]) expect(await keptBy(outsider, uuid)).toBeUndefined();
});

test("the reviewer's context and the task's history show what changed since the approval", async ({ world }) => {
  const { planner, taskUuid, ideaUuid, documentUuids } = await approved(world);
  const changesFor = async (agent) => (await agent.call("chorus_get_task_context", { taskUuid })).changes;
  const reviewer = await world.agent("admin");
  expect(await changesFor(reviewer)).toBeUndefined();

  for (const title of ["Undone", "Retry"]) await planner.api.updateTask({ taskUuid, title });
  await planner.api.updateTask({ taskUuid, description: "One\nLess\nThree" });
  await world.lead.api.updateTask({ taskUuid, description: "One\nLeast\nThree" });
  await setCriteria(world.lead, taskUuid, [{ ...TESTS_PASS, required: false }, FILE_EXISTS]);
  await planner.api.editIdea({ ideaUuid, title: "A smaller idea" });
  await planner.api.updateDocument({ documentUuid: documentUuids[0], content: `${LONG_ENOUGH} Or not.` });
  await deliver(planner, taskUuid);

  const ofTask = [
    { of: "task", uuid: taskUuid, field: "description", removed: "Two", added: "Least", by: ["Lead", "Planner"] },
    {
      of: "task",
      uuid: taskUuid,
      field: "acceptanceCriteriaItems",
      removed: "npm test passes",
      added: "npm test passes (optional)\nThe file exists",
      by: ["Lead"],
    },
  ];
  const all = [
    ...ofTask,
    { of: "idea", uuid: ideaUuid, field: "title", removed: "Idea", added: "A smaller idea", by: ["Planner"] },
    { of: "document", uuid: documentUuids[0], title: "Design", approvedVersion: 1, version: 2, by: ["Planner"] },
  ];
  expect(await changesFor(reviewer)).toEqual(all);
  expect((await historyOf(world, taskUuid)).changes).toEqual(all);
  expect(await changesFor(await world.agent(["task:read"]))).toEqual(ofTask);
});
