import { expect } from "vitest";
import { LONG_ENOUGH, test, type World } from "../../test/support/world.ts";

async function draftKey(world: World, drafts: "taskDrafts" | "documentDrafts") {
  const { proposalUuid } = await world.draftProposal(await world.agent("pm"));
  const proposal = await world.lead.api.getProposal({ proposalUuid, section: "full" });
  return { proposalUuid, draftUuid: proposal[drafts][0].uuid };
}

/** Each edit, a field of it, and how to name a new record. */
const EDITS = [
  ["updateTask", "description", async (world) => ({ taskUuid: await world.task() })],
  ["editIdea", "content", async (world) => ({ ideaUuid: await world.idea() })],
  ["updateTaskDraft", "description", (world) => draftKey(world, "taskDrafts")],
  ["updateDocumentDraft", "content", (world) => draftKey(world, "documentDrafts")],
  ["updateProposal", "title", async (world) => ({ proposalUuid: (await draftKey(world, "taskDrafts")).proposalUuid })],
  ["updateProject", "description", ({ projectUuid }) => ({ projectUuid })],
  [
    "updateProjectGroup",
    "name",
    async ({ lead }) => ({ groupUuid: (await lead.api.createProjectGroup({ name: "A" })).uuid }),
  ],
  ["updateAgent", "persona", async ({ lead }) => ({ agentUuid: (await lead.api.createAgent({ name: "A" })).uuid })],
  [
    "updateReference",
    "notes",
    async (world) => {
      const link = { type: "docs", url: "https://example.test/", title: "A" };
      return {
        uuid: (await world.lead.api.addReference({ targetType: "task", targetUuid: await world.task(), ...link })).uuid,
      };
    },
  ],
] as const;

test.for(EDITS)(
  "of racing calls of %s that read the same text, one is saved",
  async ([name, field, make], { world }) => {
    const key = await make(world);
    const edit = (text: string, expected?: object) => world.lead.api[name]({ ...key, [field]: text, expected });
    const texts = ["one", "two", "three"].map((word) => `${LONG_ENOUGH} ${word}`);
    await edit(LONG_ENOUGH);

    const outcomes = await Promise.allSettled(texts.map((text) => edit(text, { [field]: LONG_ENOUGH })));

    const saved = texts.filter((_, index) => outcomes[index].status === "fulfilled");
    expect(saved).toHaveLength(1);
    await expect(edit("Mine", { [field]: LONG_ENOUGH })).rejects.toMatchObject({
      code: "CONFLICT",
      details: { current: { [field]: saved[0] } },
    });
    await edit(LONG_ENOUGH, { [field]: saved[0] });
  },
);

test("a new criterion or check stops an edit of the list, and no edit of another field", async ({ world }) => {
  const { api } = world.lead;
  const first = { description: "It works", required: true };
  const taskUuid = await world.task({ acceptanceCriteriaItems: [first], storyPoints: 2 });
  const reword = () =>
    api.updateTask({
      ...{ taskUuid, title: "Lost", acceptanceCriteriaItems: [{ description: "It is quick" }] },
      expected: { acceptanceCriteriaItems: [{ ...first, check: null }] },
    });

  for (const theirs of [[first, { description: "It is safe" }], [{ ...first, check: "npm test" }]]) {
    await api.updateTask({ taskUuid, acceptanceCriteriaItems: theirs });
    await expect(reword()).rejects.toThrow(/changed acceptanceCriteriaItems since you read it/);
    const task = await api.getTask({ taskUuid });
    expect(task.acceptanceCriteriaItems).toMatchObject(theirs);
    expect(task.title).not.toBe("Lost");
  }
  await api.updateTask({ taskUuid, storyPoints: 3, expected: { storyPoints: "2" } });
  expect((await api.getTask({ taskUuid })).storyPoints).toBe(3);
});

test("expected names a policy's keys, and a misspelt field is refused and not ignored", async ({ world }) => {
  const { projectUuid, lead } = world;
  const change = (expected: object) => lead.api.updateProject({ projectUuid, policy: { leaseSeconds: 60 }, expected });
  await change({ leaseSeconds: 3600 });
  await expect(change({ leaseSeconds: 3600 })).rejects.toMatchObject({ details: { current: { leaseSeconds: 60 } } });
  await expect(change({ leaseSecond: 60 })).rejects.toThrow(/expected may name only these fields: name, /);
});
