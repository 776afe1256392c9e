import { expect } from "vitest";
import { LONG_ENOUGH, mention, question, taskInput, test, type World } from "../../../test/support/world.ts";

const SWITCH_OF = {
  task_assigned: "taskAssigned",
  task_status_changed: "taskStatusChanged",
  task_submitted_for_verify: "taskVerified",
  task_verified: "taskVerified",
  task_reopened: "taskReopened",
  proposal_submitted: "proposalSubmitted",
  proposal_approved: "proposalApproved",
  proposal_rejected: "proposalRejected",
  idea_claimed: "ideaClaimed",
  elaboration_requested: "elaborationRequested",
  elaboration_answered: "elaborationAnswered",
  comment_added: "commentAdded",
  mentioned: "mentioned",
};
const SWITCHES = [...new Set(Object.values(SWITCH_OF))];
const ROUTINE = ["agentComments", "automaticReviews", "agentProgress", "taskStatusChanged"];
const ALL = [...SWITCHES, ...ROUTINE];
const switches = (isOn: (name: string) => boolean) => Object.fromEntries(ALL.map((name) => [name, isOn(name)]));

/** Takes an idea to done, and checks after each step who heard of it. Everyone has `off` switched off. */
async function expectNotifications(world: World, off: string[]) {
  const { lead, projectUuid } = world;
  const [pmOwner, devOwner] = [await world.person(), await world.person()];
  const cast = {
    lead,
    pmOwner,
    devOwner,
    creator: await world.agent("pm"),
    pm: await world.agent("pm", { owner: pmOwner }),
    dev: await world.agent("developer", { owner: devOwner }),
  };
  const { creator, pm, dev } = cast;
  for (const { api } of Object.values(cast))
    await api.setNotificationPreferences(switches((name) => !off.includes(name)));
  const names = new Map(Object.entries(cast).map(([name, { uuid }]) => [uuid, name]));
  let seen = 0;
  async function step<T>(call: Promise<T>, kind?: string, recipients: string[] = [], words = ""): Promise<T> {
    const result = await call;
    const sent = await world.db.selectFrom("notifications").selectAll().orderBy("seq").offset(seen).execute();
    seen += sent.length;
    expect(sent.map(({ action, recipientUuid }) => `${action} to ${names.get(recipientUuid)}`).sort()).toEqual(
      off.includes(SWITCH_OF[kind]) ? [] : recipients.map((name) => `${kind} to ${name}`).sort(),
    );
    for (const { message } of sent) expect(message).toContain(words);
    return result;
  }

  await step(pm.call("chorus_checkin"), "agent_checkin", ["pmOwner"]);
  await step(pm.call("chorus_checkin"));
  const { uuid: ideaUuid } = await step(creator.api.createIdea({ projectUuid, title: "Idea" }));
  const idea = { ideaUuid };
  await step(pm.api.claimIdea(idea), "idea_claimed", ["creator"]);
  await step(pm.api.releaseIdea(idea));
  await step(
    lead.api.assignIdea({ ideaUuid, assigneeType: "agent", assigneeUuid: pm.uuid }),
    "idea_claimed",
    ["creator", "pm"],
    pm.name,
  );
  await step(pm.api.skipElaboration({ ideaUuid, reason: "Clear" }), "elaboration_answered", ["creator"]);
  await step(
    pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] }),
    "elaboration_requested",
    ["creator", "pmOwner"],
  );
  await step(
    lead.api.answerElaboration({ ideaUuid, answers: [{ questionId: "q", customText: "Yes" }] }),
    "elaboration_answered",
    ["creator", "pm"],
  );
  await step(lead.api.resolveElaboration(idea), "elaboration_verified", ["pm"]);
  await step(lead.api.requestYolo(idea), "yolo_requested", ["pm"]);
  await step(
    dev.api.addComment({ targetType: "idea", targetUuid: ideaUuid, content: "Hello" }),
    "comment_added",
    ["creator", "pm"],
    "Hello",
  );
  await step(pm.api.editIdea({ ideaUuid, content: mention(devOwner, "user") }), "mentioned", ["devOwner"]);

  const drafts = {
    documentDrafts: [{ type: "prd", title: "PRD", content: LONG_ENOUGH }],
    taskDrafts: [taskInput("Task")],
  };
  const { uuid: proposalUuid } = await step(
    pm.api.createProposal({ projectUuid, title: "Plan", inputType: "idea", inputUuids: [ideaUuid], ...drafts }),
  );
  const submit = () => step(pm.api.submitProposal({ proposalUuid }), "proposal_submitted", ["pmOwner"]);
  await submit();
  await step(
    lead.api.rejectProposal({ proposalUuid, reviewNote: LONG_ENOUGH }),
    "proposal_rejected",
    ["pm"],
    LONG_ENOUGH,
  );
  await submit();
  const approval = await step(
    lead.api.approveProposal({ proposalUuid, reviewNote: "Go" }),
    "proposal_approved",
    ["pm"],
    "Go",
  );
  await step(lead.api.startDevelopment(idea), "start_development", ["pm"]);

  const { taskUuid } = approval.materializedTasks[0];
  await step(pm.api.assignTask({ taskUuid, agentUuid: dev.uuid }), "task_assigned", ["dev"]);
  await step(dev.api.updateTask({ taskUuid, status: "in_progress" }), "task_status_changed", ["pm"]);
  await step(dev.api.reportWork({ taskUuid, report: "Halfway" }), "comment_added", ["pm"]);
  await step(dev.api.submitTask({ taskUuid }), "task_submitted_for_verify", ["devOwner", "pm"]);
  await step(lead.api.reopenTask({ taskUuid }), "task_reopened", ["dev"]);
  await step(lead.api.updateTask({ taskUuid, status: "to_verify" }), "task_status_changed", ["dev", "pm"]);
  const [{ uuid }] = (await dev.api.getTask({ taskUuid })).acceptanceCriteriaItems;
  await step(lead.api.markAcceptanceCriteria({ taskUuid, criteria: [{ uuid, status: "passed" }] }));
  await step(lead.api.verifyTask({ taskUuid }), "task_verified", ["dev"]);
  await step(pm.api.createReport({ proposalUuid, title: "Report", content: "Done" }), "report_created", [
    "creator",
    "lead",
    "pmOwner",
  ]);
}

test("each event reaches its recipients once, and never the actor", ({ world }) => expectNotifications(world, []));

test.for([0, 1])("a switch silences its own kinds only (half %i of them)", (half, { world }) =>
  expectNotifications(
    world,
    SWITCHES.filter((_, index) => index % 2 === half),
  ),
);

test("routine switches start off for a person only, and a change leaves the others as they are", async ({ world }) => {
  const { api } = world.lead;
  expect(await (await world.agent()).api.getNotificationPreferences()).toEqual(switches(() => true));
  const atFirst = switches((name) => !ROUTINE.includes(name));
  expect(await api.getNotificationPreferences()).toEqual(atFirst);
  const changes = [{ mentioned: false }, { ideaClaimed: false }, { taskStatusChanged: true }];
  await Promise.all(changes.map((change) => api.setNotificationPreferences(change)));
  expect(await api.setNotificationPreferences({ ideaClaimed: true })).toEqual({
    ...atFirst,
    mentioned: false,
    taskStatusChanged: true,
  });
});

test("a follower who is mentioned hears once, and of the comment if mentions are off", async ({ world }) => {
  const agent = await world.agent();
  const comment = { targetType: "idea", targetUuid: await world.idea(), content: mention(world.lead, "user") };
  await agent.api.addComment(comment);
  await world.lead.api.setNotificationPreferences({ mentioned: false, agentComments: true });
  await agent.api.addComment(comment);

  expect((await world.lead.api.listNotifications()).notifications).toMatchObject([
    { action: "comment_added" },
    { action: "mentioned" },
  ]);
});

async function notified(world: World, count: number) {
  const pm = await world.agent("pm");
  const { uuid: targetUuid } = await pm.api.createIdea({ projectUuid: world.projectUuid, title: "Idea" });
  for (let n = 0; n < count; n++) await world.lead.api.addComment({ targetType: "idea", targetUuid, content: `${n}` });
  return { pm, targetUuid };
}

test("an agent's pull marks just the unread rows that it returns", async ({ world }) => {
  const { pm, targetUuid } = await notified(world, 6);
  const pull = (args: object) => pm.call("chorus_get_notifications", args);
  const mark = (args: object, by = pm) => by.call("chorus_mark_notification_read", args);

  expect(await pull({ limit: 2, offset: 5, autoMarkRead: false })).toMatchObject({
    returned: 1,
    page: 3,
    pageSize: 2,
    total: 6,
    unreadCount: 6,
  });
  expect(await pull({ status: "all" })).toMatchObject({ returned: 6, pageSize: 20 });
  const taken = await pull({ limit: 2 });
  expect(taken).toMatchObject({ returned: 2, total: 6, unreadCount: 6 });
  expect(taken.notifications[0]).toMatchObject({
    projectUuid: world.projectUuid,
    projectName: "Project",
    recipientType: "agent",
    recipientUuid: pm.uuid,
    entityType: "idea",
    entityUuid: targetUuid,
    entityTitle: "Idea",
    message: 'Lead commented on "Idea": 5',
    actorType: "user",
    actorUuid: world.lead.uuid,
    actorName: "Lead",
    archivedAt: null,
  });
  expect(await pull({ status: "read" })).toMatchObject({ total: 2, unreadCount: 4 });

  const notificationUuid = (await pull({ autoMarkRead: false })).notifications[0].uuid;
  await expect(mark({ notificationUuid }, await world.agent("admin"))).rejects.toThrow("Notification not found");
  await expect(mark({})).rejects.toThrow("Give notificationUuid, or set all to true.");
  expect(await mark({ notificationUuid })).toEqual({ uuid: notificationUuid });
  expect(await pm.api.getUnreadCount()).toEqual({ count: 3 });
  await mark({ all: true });
  expect(await pull({})).toMatchObject({ notifications: [], unreadCount: 0 });
});

test("over REST, notifications are read, archived and cleared by project", async ({ world }) => {
  const { api } = (await notified(world, 4)).pm;
  const { uuid: otherProject } = await api.createProject({ name: "Other" });
  const [first, second] = (await api.listNotifications()).notifications.map(({ uuid }) => ({ notificationUuid: uuid }));

  await expect(world.lead.api.readNotification(first)).rejects.toMatchObject({ status: 404 });
  await expect(world.lead.api.archiveNotification(first)).rejects.toMatchObject({ status: 404 });
  expect(await api.readNotification(first)).toMatchObject({ readAt: expect.any(String) });
  expect(await api.archiveNotification(second)).toMatchObject({ archivedAt: expect.any(String) });

  const details = async (args: object) => (await api.listNotifications(args)).notifications.map(({ detail }) => detail);
  expect(await details({})).toEqual(["3", "1", "0"]);
  expect(await details({ unreadOnly: true, limit: 1, offset: 1 })).toEqual(["0"]);
  expect(await details({ projectUuid: otherProject })).toEqual([]);
  expect(await api.readAllNotifications({ projectUuid: otherProject })).toEqual({ count: 0 });
  expect(await api.getUnreadCount()).toEqual({ count: 2 });
  expect(await api.readAllNotifications()).toEqual({ count: 2 });
});

test("a report on two ideas tells each person once, of the first", async ({ world }) => {
  const pm = await world.agent("pm");
  const inputUuids = [await world.elaboratedIdea(pm, { title: "A" }), await world.elaboratedIdea(pm, { title: "B" })];
  const { proposalUuid } = await world.approvedProposal(pm, { inputUuids });
  await pm.api.createReport({ proposalUuid, title: "Report", content: "Done" });

  const { notifications } = await world.lead.api.listNotifications();
  expect(notifications.filter(({ action }) => action === "report_created")).toMatchObject([{ entityTitle: "A" }]);
});
