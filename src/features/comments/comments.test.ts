import { expect } from "vitest";
import { hostOf } from "../../../test/support/hosts.ts";
import { LONG_ENOUGH, mention, test } from "../../../test/support/world.ts";

test("whoever may read a record may comment on it, and comments come back whole, newest first", async ({ world }) => {
  const made = await world.approvedProposal(await world.agent("pm"));
  const targets = {
    idea: made.ideaUuid,
    proposal: made.proposalUuid,
    task: made.taskUuids[0],
    document: made.documentUuids[0],
  };
  const long = "x".repeat(5000);

  for (const [targetType, targetUuid] of Object.entries(targets)) {
    const reader = await world.agent([`${targetType}:read`]);
    const target = { targetType, targetUuid };
    await world.lead.api.addComment({ ...target, content: "First" });
    const posted = await reader.call("chorus_add_comment", { ...target, content: long });

    expect(posted).toEqual({ uuid: expect.any(String), ...target });
    expect((await reader.call("chorus_get_comments", target)).comments).toMatchObject([
      {
        ...posted,
        content: long,
        author: { type: "agent", uuid: reader.uuid, name: reader.name },
        authorOwner: { name: "Lead" },
      },
      { content: "First", author: { type: "user" }, authorOwner: null },
    ]);
    expect((await world.activity(targetUuid)).at(-1)).toMatchObject({
      ...target,
      action: "comment_added",
      actorType: "agent",
      actorUuid: reader.uuid,
      sessionUuid: null,
    });
  }
  await expect(
    world.lead.api.addComment({ targetType: "task", targetUuid: targets.idea, content: "Hi" }),
  ).rejects.toThrow("Task not found");
  await expect(
    world.lead.api.addComment({ targetType: "idea", targetUuid: targets.idea, content: " " }),
  ).rejects.toThrow("blank");
  expect(await world.lead.api.getProposal(made)).toMatchObject({ commentCount: 2 });
});

test("a mention works in comments, reports, ideas and tasks, and an edit tells only new targets", async ({ world }) => {
  const [pm, first, second] = [await world.agent("pm"), await world.agent(), await world.agent()];
  const [one, both] = [`Ask ${mention(first)}`, `Ask ${mention(first)} and ${mention(second)}`];
  const told = async (agent) => (await agent.call("chorus_get_notifications")).notifications;
  async function expectTold(agent, entityType: string, entityUuid: string) {
    const message = expect.stringContaining(`Ask @${first.name}`);
    expect(await told(agent)).toMatchObject([{ action: "mentioned", entityType, entityUuid, message }]);
    expect(await told(agent === first ? second : first)).toEqual([]);
    expect((await world.actions(entityUuid)).slice(-2)).toContain("mentioned");
  }

  const ideaUuid = await world.idea({ content: one });
  await expectTold(first, "idea", ideaUuid);
  await pm.call("chorus_edit_idea", { ideaUuid, content: both });
  await expectTold(second, "idea", ideaUuid);
  const taskUuid = await world.task({ description: one });
  await expectTold(first, "task", taskUuid);
  await pm.call("chorus_update_task", { taskUuid, description: both });
  await expectTold(second, "task", taskUuid);
  await pm.api.claimTask({ taskUuid });
  await pm.text("chorus_report_work", { taskUuid, report: one });
  await expectTold(first, "task", taskUuid);
  await pm.call("chorus_add_comment", { targetType: "idea", targetUuid: ideaUuid, content: one });
  await expectTold(first, "idea", ideaUuid);
});

test("a mention in a document or a proposal tells its target once, and one in code tells nobody", async ({ world }) => {
  const [pm, reader] = [await world.agent("pm"), await world.person()];
  const { lead, projectUuid } = world;
  const ask = `Ask ${mention(reader, "user")}`;
  async function expectTold(...notifications: object[]) {
    expect((await reader.api.pullNotifications()).rows).toMatchObject(notifications);
  }

  const quoted = `\`${ask}\`\n\n~~~\n${ask}\n~~~`;
  const { uuid: documentUuid } = await pm.api.createDocument({
    projectUuid,
    type: "guide",
    title: "G",
    content: quoted,
  });
  const inCode = await pm.api.addComment({ targetType: "document", targetUuid: documentUuid, content: quoted });
  expect(inCode.warnings).toEqual([expect.stringContaining("inside code tells nobody")]);
  await expectTold();
  await pm.api.updateDocument({ documentUuid, content: `${quoted}\n${ask}` });
  await expectTold({ action: "mentioned", entityUuid: documentUuid, commentUuid: null });
  await pm.api.updateDocument({ documentUuid, title: "Guide" });
  await pm.api.updateDocument({ documentUuid, content: `${ask} today.` });
  await expectTold();
  const comment = await pm.api.addComment({ targetType: "document", targetUuid: documentUuid, content: ask });
  expect(comment.warnings).toBeUndefined();
  await expectTold({ action: "mentioned", commentUuid: comment.uuid });

  const documentDrafts = [{ type: "tech_design", title: "Design", content: `${LONG_ENOUGH} ${ask}` }];
  const { proposalUuid } = await world.draftProposal(pm, { description: ask, documentDrafts });
  await pm.api.updateProposal({ proposalUuid, description: `${ask} first.` });
  await expectTold({ entityUuid: proposalUuid });
  await pm.api.submitProposal({ proposalUuid });
  await lead.api.approveProposal({ proposalUuid, reviewNote: ask });
  const { rows } = await reader.api.pullNotifications();
  expect(rows.map(({ action, entityType }) => `${action} ${entityType}`).sort()).toEqual([
    "mentioned document",
    "mentioned proposal",
  ]);
});

test("the author, unknown targets and those of the wrong type are skipped without error", async ({ world }) => {
  const [author, other] = [await world.agent(), await world.agent()];
  const targetUuid = await world.idea();
  const content = [mention(author), mention({ ...other, uuid: crypto.randomUUID() }), mention(other, "user")].join(" ");
  await world.lead.api.setNotificationPreferences({ agentComments: true });

  await author.call("chorus_add_comment", { targetType: "idea", targetUuid, content });

  expect(await world.actions(targetUuid)).toEqual(["created", "comment_added"]);
  expect((await world.lead.api.listNotifications()).notifications).toMatchObject([
    { action: "comment_added", detail: `@${author.name} @${other.name} @${other.name}` },
  ]);
});

test("mentionables are every person and the owner's agents, those involved first", async ({ world }) => {
  const colleague = await world.person({ name: "Équipe 100%" });
  await world.agent("developer", { name: "Builder of another", owner: colleague });
  const builders = [];
  for (const name of "ABCDEF") builders.push(await world.agent("developer", { name: `Builder ${name}` }));
  const [caller, busy] = [builders[0], builders[3]];
  const taskUuid = await world.task();
  await busy.api.claimTask({ taskUuid });
  for (const agent of [caller, busy]) await hostOf(agent);
  const search = (query: string, fields: object = {}) =>
    caller.call("chorus_search_mentionables", { query, ...fields });
  const names = async (query: string, fields?: object) => (await search(query, fields)).results.map(({ name }) => name);

  for (const query of ["éQUIPE", "%", colleague.email.toUpperCase()])
    expect(await names(query), query).toEqual([colleague.name]);
  expect(await names("")).toEqual([..."FEDCB"].map((name) => `Builder ${name}`));
  expect(await search("builder", { limit: 3, entityType: "task", entityUuid: taskUuid })).toMatchObject({
    results: [
      { uuid: busy.uuid, type: "agent", online: true, activeCount: 1 },
      { uuid: caller.uuid, online: true, activeCount: 0 },
      { name: "Builder B", online: false },
    ],
    pageSize: 3,
    total: 6,
  });

  const picker = (await world.lead.api.listMentionables()).rows;
  expect(picker.slice(0, 2)).toMatchObject([{ uuid: caller.uuid, roles: ["developer"] }, { uuid: busy.uuid }]);
  expect(picker).toHaveLength(8);
  expect(picker).toContainEqual({ type: "user", uuid: colleague.uuid, name: colleague.name, email: colleague.email });
});

test("a worker is warned when the mention in its report asks nobody", async ({ world }) => {
  const { lead } = world;
  const worker = await world.agent();
  const taskUuid = await world.task();
  await worker.api.claimTask({ taskUuid });
  const ask = `@[Lead](user:${lead.uuid})`;
  for (const mention of [`\`${ask}\``, ask.replace("user", "agent")]) {
    const { warnings } = await worker.api.reportWork({ taskUuid, report: `${mention} which one?` });
    expect(warnings).toEqual([expect.stringContaining("tells nobody")]);
  }
  expect(await lead.api.getTask({ taskUuid })).toMatchObject({ needsHuman: null });

  const asked = await worker.api.reportWork({ taskUuid, report: `见https://example.com/a，${ask} 用哪个？` });
  expect(asked.warnings).toBeUndefined();
  expect(await lead.api.getTask({ taskUuid })).toMatchObject({ needsHuman: "question" });
});
