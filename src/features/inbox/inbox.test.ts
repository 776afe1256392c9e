import { expect } from "vitest";
import { question, taskInput, test } from "../../../test/support/world.ts";

test("what has the most tasks behind it comes first, then the oldest, and each leaves when decided", async ({
  world,
}) => {
  const pm = await world.agent("pm");
  const { api } = world.lead;
  const { uuid: otherProject } = await api.createProject({ name: "Other" });
  const ideaUuid = await world.idea({ projectUuid: otherProject });
  await pm.api.claimIdea({ ideaUuid });
  for (const _ of [1, 2]) await pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
  const [leaf, root, abandoned] = [await world.task(), await world.task(), await world.task()];
  const behind = [];
  for (const _ of [1, 2, 3, 4]) behind.push(await world.task({ dependsOnTaskUuids: [root] }));
  await world.task({ dependsOnTaskUuids: [behind[0], abandoned] });
  await api.closeTask({ taskUuid: behind[3] });
  for (const taskUuid of [leaf, root]) await world.submit(pm, taskUuid);
  for (const _ of [1, 2, 3]) {
    await pm.api.claimTask({ taskUuid: abandoned });
    await pm.api.releaseTask({ taskUuid: abandoned });
  }
  const { proposalUuid } = await world.pendingProposal(pm, { taskDrafts: [taskInput("A"), taskInput("B")] });
  await world.draftProposal(pm);

  expect((await api.getInbox()).rows).toMatchObject([
    {
      kind: "verify_work",
      entityType: "task",
      entityUuid: root,
      unblocks: 3,
      title: "Task",
      projectUuid: world.projectUuid,
    },
    { kind: "review_proposal", entityType: "proposal", entityUuid: proposalUuid, unblocks: 2 },
    { kind: "needs_human", entityType: "task", entityUuid: abandoned, unblocks: 1 },
    { kind: "answer_questions", entityType: "idea", entityUuid: ideaUuid, unblocks: 0, projectUuid: otherProject },
    { kind: "verify_work", entityUuid: leaf, unblocks: 0, since: expect.stringMatching(/^\d{4}-.*Z$/) },
  ]);
  expect(await api.getInbox({ page: 2, pageSize: 2 })).toMatchObject({
    total: 5,
    rows: [{ entityUuid: abandoned }, { entityUuid: ideaUuid }],
  });

  await world.verify(root);
  await pm.api.rejectProposal({ proposalUuid, reviewNote: "Withdrawn" });
  await api.closeTask({ taskUuid: abandoned });
  await api.skipElaboration({ ideaUuid, reason: "Clear" });
  await api.reopenTask({ taskUuid: leaf });
  expect((await api.getInbox()).rows).toEqual([]);
});

test("an idea is in the Inbox whenever its holder waits for a person", async ({ world }) => {
  const pm = await world.agent("pm");
  const { api } = world.lead;
  const ideaUuid = await world.idea();
  const ask = () => pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
  const answer = () => api.answerElaboration({ ideaUuid, answers: [{ questionId: "q", selectedOptionId: "a" }] });
  const steps = [
    [0, () => pm.api.claimIdea({ ideaUuid })],
    [1, ask],
    [0, () => pm.api.releaseIdea({ ideaUuid })],
    [1, () => pm.api.claimIdea({ ideaUuid })],
    [1, answer],
    [0, () => api.resolveElaboration({ ideaUuid })],
    [1, ask],
    [0, answer],
  ];
  for (const [index, [waiting, step]] of steps.entries()) {
    await step();
    expect((await api.getInbox()).total, `step ${index}`).toBe(waiting);
  }
});
