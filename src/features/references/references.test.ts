import { expect } from "vitest";
import { taskInput, test } from "../../../test/support/world.ts";

const link = (title: string, fields: object = {}) => ({
  type: "docs",
  url: "https://example.test/a?b=c",
  title,
  ...fields,
});

test.for(["idea", "proposal", "task"])(
  "a link is attached to the %s, changed and removed",
  async (targetType, { world }) => {
    const pm = await world.agent("pm");
    const field = `${targetType}Uuid`;
    const targetUuid = { ...(await world.draftProposal(pm)), taskUuid: await world.task() }[field];
    const add = (fields: object) => pm.call("chorus_add_reference", { targetType, targetUuid, ...fields });
    const read = async () => (await pm.call(`chorus_get_${targetType}`, { [field]: targetUuid })).references;

    const [first, second] = [await add(link("First", { notes: "Why" })), await add(link("Second"))];
    const change = (fields: object) => pm.call("chorus_update_reference", { uuid: first.uuid, ...fields });
    expect(first).toMatchObject({
      ...link("First"),
      targetType,
      targetUuid,
      notes: "Why",
      createdBy: { uuid: pm.uuid },
    });
    expect(await read()).toEqual([first, second]);
    expect((await world.actions(targetUuid)).at(-1)).toBe("reference_added");

    for (const url of ["javascript:alert(1)", "ftp://example.test", "https://"]) {
      await expect(add(link("Bad", { url }))).rejects.toThrow("must start with http");
      await expect(change({ url })).rejects.toThrow("must start with http");
    }
    expect(await change({ type: "repo", title: null })).toMatchObject({ type: "repo", title: "First", notes: "Why" });
    expect(await change({ notes: null })).toMatchObject({ notes: null });
    expect(await pm.call("chorus_remove_reference", { uuid: first.uuid })).toEqual({ uuid: first.uuid });
    expect(await read()).toEqual([second]);
    await expect(change({ title: "Gone" })).rejects.toThrow("Reference not found");
  },
);

test("a bad link given at creation is reported and skipped, and the creation stands", async ({ world }) => {
  const pm = await world.agent("pm");
  const { projectUuid } = world;
  const references = [
    link("Bad", { url: "example.test" }),
    JSON.stringify(link("Good", { type: "REPO" })),
    link("Bad", { title: 7 }),
    null,
  ];
  const errors = [
    { index: 0, url: "example.test", title: "Bad", error: expect.stringContaining("url must start with") },
    { index: 2, url: link("").url, title: null, error: expect.stringContaining("title must be a string") },
    { index: 3, url: null, title: null, error: expect.any(String) },
  ];
  const fields = { projectUuid, title: "New", references };

  const idea = await pm.call("chorus_pm_create_idea", fields);
  const proposal = await pm.call("chorus_pm_create_proposal", { ...fields, inputType: "idea", inputUuids: [] });
  const batch = await pm.call("chorus_create_tasks", { projectUuid, tasks: [taskInput("New", { references })] });

  expect([idea.referenceErrors, proposal.referenceErrors]).toEqual([errors, errors]);
  expect(batch.referenceErrors).toEqual(errors.map((error) => ({ ...error, task: "New" })));
  for (const [kind, { uuid }] of Object.entries({ idea, proposal, task: batch.tasks[0] })) {
    expect((await pm.call(`chorus_get_${kind}`, { [`${kind}Uuid`]: uuid })).references).toMatchObject([
      { title: "Good", type: "repo" },
    ]);
  }
});
