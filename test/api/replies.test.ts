import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { describe, expect } from "vitest";
import { REPLY_BYTES_HEADER } from "../../src/contract/replies.ts";
import { forgetOldReplies, KEPT_BYTES, keepReply } from "../../src/features/replies/kept-replies.ts";
import { TOOLS } from "../../src/server/mcp/tools.ts";
import { engine } from "../support/database.ts";
import { daemonOf } from "../support/delivery.ts";
import { postgresBin } from "../support/programs.ts";
import { awkwardText, readerOf } from "../support/reading-on.ts";
import { LONG_ENOUGH, mention, question, taskInput, test } from "../support/world.ts";

const SMALL = { [REPLY_BYTES_HEADER]: "8000" };
const WHOLE = { [REPLY_BYTES_HEADER]: "all" };
const WORKER = { "x-chorus-tools": "worker" };

const long = (label: string) => awkwardText(30_000, label);
const title = (label: string) => awkwardText(500, label);
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const criteria = (count: number) => times(count, (index) => ({ description: awkwardText(200, `criterion ${index}`) }));
/** Just under the limit of 1 MiB. */
const LARGEST = awkwardText(700_000);

// It is slow, so it runs on one engine.
const testOnce = test.skipIf(engine === "embedded" && postgresBin);

testOnce(
  "on a large project no tool's reply passes the limit, and the calls that it names give back the whole",
  async ({ world }) => {
    const { lead } = world;
    const agent = await world.agent("admin");
    const [usual, small, script] = await Promise.all(
      [{}, SMALL, WHOLE].map((headers) => readerOf(world.send, agent.key, headers)),
    );
    const shortened = new Set<string>();

    /** A write is made once: its requestId has it answered again under the other limits. */
    async function walk(name: string, given: object = {}, readers = [usual, small]) {
      const [tool, args] = [`chorus_${name}`, { ...given, requestId: randomUUID() }];
      const firsts = [];
      for (const reader of readers) firsts.push(await reader.first(tool, args));
      const whole = await script.whole(tool, args);
      for (const [index, first] of firsts.entries()) {
        const joined = await readers[index].join(structuredClone(first));
        if (typeof whole === "string") expect(joined, tool).toBe(whole);
        else {
          // `returned` counts the rows of one part, and reading a session stamps it.
          expect({ ...joined, returned: whole.returned, lastActiveAt: whole.lastActiveAt }, tool).toEqual(whole);
          expect(Object.keys(first), tool).toEqual(expect.arrayContaining(Object.keys(whole)));
          for (const field of ["uuid", "key", "status", "round", "attempt"]) {
            expect(first[field], `${tool} ${field}`).toEqual(whole[field]);
            expect(first.task?.[field], `${tool} task.${field}`).toEqual(whole.task?.[field]);
          }
          if (first.omitted?.length) shortened.add(name);
        }
      }
      return whole;
    }

    const { uuid: groupUuid } = await walk("admin_create_project_group", {
      name: title("group"),
      description: long("group"),
    });
    await walk("admin_update_project_group", { groupUuid, name: title("renamed"), replaceUnread: true });
    const { uuid: projectUuid } = await walk("admin_create_project", {
      name: title("project"),
      description: long("project"),
    });
    const project = { projectUuid };
    await lead.api.updateProject({ projectUuid, policy: { verifier: "any" } });
    await walk("admin_move_project_to_group", { projectUuid, groupUuid });
    for (const index of times(12, String)) {
      const { uuid } = await lead.api.createProject({ name: title(index), groupUuid });
      const { uuid: ideaUuid } = await lead.api.createIdea({ projectUuid: uuid, title: title(index) });
      await agent.api.claimIdea({ ideaUuid });
    }

    const link = { type: "docs", url: "https://example.test/", title: title("link"), notes: awkwardText(400) };
    const { uuid: ideaUuid } = await walk("pm_create_idea", {
      ...project,
      title: title("idea"),
      content: long("idea"),
      references: times(40, () => link),
    });
    const idea = { ideaUuid };
    const children = [];
    for (const index of times(25, String))
      children.push(await world.idea({ ...project, title: title(index), parentUuid: ideaUuid }));
    await walk("edit_idea", { ...idea, content: awkwardText(100_000), replaceUnread: true });
    await walk("pm_assign_idea", { ideaUuid: children[0], assigneeType: "agent", assigneeUuid: agent.uuid });
    await walk("pm_skip_elaboration", { ideaUuid: children[0], reason: long("reason") });
    await walk("claim_idea", { ideaUuid: children[1] });
    await walk("release_idea", { ideaUuid: children[1] });
    await walk("move_idea", { ideaUuid: children[1], targetProjectUuid: world.projectUuid });
    await walk("admin_delete_idea", { ideaUuid: children[2] });
    await walk("claim_idea", idea);
    const questions = times(10, (index) => question(`q${index}`, { text: title("question") }));
    await walk("pm_start_elaboration", { ...idea, depth: "comprehensive", questions });
    await walk("answer_elaboration", {
      ...idea,
      answers: questions.map(({ id }) => ({ questionId: id, customText: awkwardText(4000, id) })),
    });
    await walk("pm_validate_elaboration", idea);
    const { uuid: reference } = await walk("add_reference", { targetType: "idea", targetUuid: ideaUuid, ...link });
    await walk("update_reference", { uuid: reference, notes: long("notes"), replaceUnread: true });

    const plan = {
      ...project,
      title: title("plan"),
      description: long("plan"),
      inputType: "idea",
      inputUuids: [ideaUuid],
    };
    const document = (content: string) => ({ type: "tech_design", title: "Design", content });
    const { uuid: proposalUuid } = await walk("pm_create_proposal", {
      ...plan,
      documentDrafts: times(99, (index) => ({
        ...document(awkwardText(600, `draft ${index}`)),
        uuid: `draft "${index}" 文`,
      })),
      taskDrafts: times(499, (index) =>
        taskInput(
          `Planned ${index}`,
          index === 7 ? { description: long("draft"), acceptanceCriteriaItems: criteria(100) } : {},
        ),
      ),
    });
    const proposal = { proposalUuid };
    const { draftUuid: spareDocument } = await walk("pm_add_document_draft", { ...proposal, ...document(LONG_ENOUGH) });
    await walk("pm_remove_document_draft", { ...proposal, draftUuid: spareDocument });
    const { draftUuid: spareTask } = await walk("pm_add_task_draft", { ...proposal, ...taskInput("Spare") });
    await walk("pm_update_task_draft", { ...proposal, draftUuid: spareTask, description: long("spare") });
    await walk("pm_remove_task_draft", { ...proposal, draftUuid: spareTask });
    await walk("pm_update_document_draft", { ...proposal, draftUuid: 'draft "3" 文', content: awkwardText(90_000) });
    await agent.api.addDocumentDraft({ ...proposal, ...document(LONG_ENOUGH) });
    await agent.api.addTaskDraft({ ...proposal, ...taskInput("Last") });
    await walk("get_proposal", proposal);
    await walk("get_proposal", { ...proposal, section: "full" });
    await walk("get_proposal", { ...proposal, draftUuid: 'draft "3" 文' });
    await walk("pm_validate_proposal", proposal);
    await walk("pm_submit_proposal", proposal);
    await walk("pm_reject_proposal", { ...proposal, reviewNote: long("no") });
    await agent.api.submitProposal(proposal);
    await walk("admin_approve_proposal", proposal);
    await walk("get_documents", { ...project, pageSize: 100 });
    await walk("pm_revoke_proposal", proposal);
    await agent.api.submitProposal(proposal);
    await walk("admin_close_proposal", { ...proposal, reviewNote: "Too large." });

    const built = await agent.api.createProposal({
      ...plan,
      documentDrafts: [document(long("design"))],
      taskDrafts: [taskInput("Only")],
    });
    await agent.api.submitProposal({ proposalUuid: built.uuid });
    const [only] = (await lead.api.approveProposal({ proposalUuid: built.uuid })).materializedTasks;
    await world.submit(agent, only.taskUuid);
    await world.verify(only.taskUuid);
    for (const content of [long("first report"), long("second report"), "A short one."])
      await walk("create_report", { proposalUuid: built.uuid, title: "Report", content, force: true });
    const { uuid: documentUuid } = await walk("pm_create_document", { ...project, ...document(long("old")) });
    await walk("pm_update_document", { documentUuid, content: LARGEST });
    expect((await walk("get_document", { documentUuid }, [usual])).content).toBe(LARGEST);
    await walk("get_document", { documentUuid, version: 1 });

    const root = taskInput(title("root"), {
      priority: "high",
      description: long("task"),
      acceptanceCriteriaItems: criteria(100),
    });
    const [{ uuid: taskUuid }] = (await walk("create_tasks", { ...project, tasks: [root] })).tasks;
    const task = { taskUuid };
    const waiting = (batch: number) => ({
      ...project,
      tasks: times(500, (index) => taskInput(`等待 "${batch}.${index}"`, { dependsOnTaskUuids: [taskUuid] })),
    });
    const { tasks: dependents } = await walk("create_tasks", waiting(0));
    for (const batch of [1, 2, 3]) await lead.api.createTasks(waiting(batch));
    const { uuid: sessionUuid } = await walk("create_session", { name: "Worker", description: long("session") });
    const session = { sessionUuid };
    await walk("pm_assign_task", { ...task, agentUuid: agent.uuid }, [usual]);
    const claimed = await walk("claim_task", task);
    expect(new Set(claimed.dependedBy.map(({ uuid }) => uuid)).size).toBe(2000);
    await walk("update_task", { ...task, status: "in_progress" });
    await walk("report_work", { ...task, report: long("progress") });
    await walk("release_task", task);
    await walk("claim_next_task", { ...project, maxBytes: 30_000 });
    await walk("session_checkin_task", { ...session, ...task });
    await walk("session_heartbeat", session);
    await walk("get_session", session);
    await walk("session_checkout_task", { ...session, ...task });
    const marked = (mark: object) => claimed.acceptanceCriteriaItems.map(({ uuid }) => ({ uuid, ...mark }));
    const selfChecks = marked({ devStatus: "passed", devEvidence: awkwardText(100) });
    await walk("report_criteria_self_check", { ...task, criteria: selfChecks });
    await walk("submit_for_verify", { ...task, summary: long("summary") });
    await walk("review_task", { ...task, verdict: "fail", notes: long("fail") });
    await agent.api.claimTask(task);
    await agent.api.updateTask({ ...task, status: "in_progress" });
    await walk("finish_task", {
      ...task,
      report: long("done"),
      criteria: selfChecks,
      commit: "abcdef1",
      diff: LARGEST,
    });
    expect((await walk("get_diff", task, [usual])).diff).toBe(LARGEST);
    await walk("get_task_context", { ...task, maxBytes: 30_000 });
    await walk("get_task", task, [usual]);
    await walk("mark_acceptance_criteria", {
      ...task,
      criteria: marked({ status: "passed", evidence: awkwardText(100) }),
    });
    await walk("admin_verify_task", task, [usual]);
    await walk("admin_reopen_task", { ...task, force: true }, [usual]);

    const onTask = { targetType: "task", targetUuid: taskUuid };
    await walk("add_comment", { ...onTask, content: long("comment") });
    for (const index of times(30, String))
      await lead.api.addComment({ ...onTask, content: `${mention(agent)} ${awkwardText(1000, index)}` });
    await walk("get_comments", { ...onTask, pageSize: 25 });
    await walk("get_comments", { ...onTask, pageSize: 25, page: 2 }, [usual]);
    await walk("checkin");
    const pulled = await walk("get_notifications", { limit: 100 });
    await walk("mark_notification_read", { notificationUuid: pulled.notifications[0].uuid });
    for (const name of ["list_projects", "get_project_groups", "list_sessions"]) await walk(name, { pageSize: 100 });
    for (const name of ["list_tasks", "get_unblocked_tasks", "get_ideas", "get_proposals", "get_activity"])
      await walk(name, { ...project, pageSize: 100 });
    for (const name of ["get_project", "get_available_tasks", "get_available_ideas"]) await walk(name, project);
    for (const name of ["get_idea", "get_elaboration"]) await walk(name, idea);
    for (const name of ["get_project_group", "get_group_dashboard"]) await walk(name, { groupUuid });
    await walk("get_my_assignments");
    await walk("search", { query: "plain words" });
    await walk("search_mentionables", { query: "a" });

    const asked = { taskUuid: await world.task() };
    await agent.api.claimTask(asked);
    await walk("ask", { ...asked, question: awkwardText(2000) });
    await walk("close_session", session);
    await walk("reopen_session", session);
    await walk("admin_close_task", { taskUuid: dependents[0].uuid });
    await walk("admin_delete_task", { taskUuid: dependents[1].uuid });
    await walk("remove_reference", { uuid: reference });
    await walk("admin_delete_document", { documentUuid });
    await walk("admin_delete_project_group", { groupUuid });

    expect([...new Set(usual.made)].sort(), "Add the new tool to this walk").toEqual([...TOOLS.keys()].sort());
    // The project must stay large enough to try these.
    expect([...shortened]).toEqual(
      expect.arrayContaining([
        "checkin",
        "search",
        "get_my_assignments",
        "get_idea",
        "list_tasks",
        "get_notifications",
        "create_tasks",
        "admin_approve_proposal",
        "admin_verify_task",
      ]),
    );
  },
  120_000,
);

async function documentOf(world, content = long("document")) {
  const { uuid } = await world.lead.api.createDocument({
    projectUuid: world.projectUuid,
    type: "prd",
    title: "Plan",
    content,
  });
  const agent = await world.agent("admin");
  return { documentUuid: uuid, content, agent, reader: await readerOf(world.send, agent.key) };
}

test("the header or the query sets the limit, a reply within it is untouched, and REST has none", async ({ world }) => {
  const { documentUuid, content, agent } = await documentOf(world);
  const readAt = (query: string) =>
    readerOf((path, init) => world.send(`${path}?replyBytes=${query}`, init), agent.key);
  const whole = JSON.stringify(await agent.api.getDocument({ documentUuid }));

  expect(JSON.parse(whole).content).toBe(content);
  for (const limit of ["All", "100000"])
    expect(await agent.text("chorus_get_document", { documentUuid }, { [REPLY_BYTES_HEADER]: limit })).toBe(whole);
  const least = await (await readAt("4000")).first("chorus_get_document", { documentUuid });
  expect(Buffer.byteLength(JSON.stringify(least))).toBeLessThan(4000);
  for (const limit of ["3999", "0", "-1", "1e9", "lots"])
    await expect(agent.rpc("tools/list", {}, { [REPLY_BYTES_HEADER]: limit }), limit).rejects.toThrow(
      /400.*from 4000 up/,
    );
});

test("a long refusal is shortened too, and can be read on", async ({ world }) => {
  const agent = await world.agent();
  const taskUuid = await world.task({ acceptanceCriteriaItems: criteria(100) });
  const reader = await readerOf(world.send, agent.key, { [REPLY_BYTES_HEADER]: "4000" });
  await reader.first("chorus_claim_next_task", { projectUuid: world.projectUuid });
  const { acceptanceCriteriaItems } = await agent.api.getTask({ taskUuid });
  const args = {
    taskUuid,
    report: "Done.",
    criteria: [{ uuid: acceptanceCriteriaItems[0].uuid, devStatus: "failed" }],
  };

  const { message } = await agent.api.finishTask(args).catch((error) => error);

  expect(message.length).toBeGreaterThan(4000);
  expect(await reader.whole("chorus_finish_task", args, { refused: true })).toBe(message);
});

test("a kept reply is its agent's alone, for a day, and chorus_read_more makes no write", async ({ world }) => {
  const [agent, other] = [await world.agent("admin"), await world.agent("admin")];
  const ideaUuid = await world.idea({ content: long("idea") });
  const { omitted } = await agent.call("chorus_get_idea", { ideaUuid });
  const from = omitted[0].call.replace("chorus_read_more from=", "");
  const id = from.split(".")[0];

  await expect(other.text("chorus_read_more", { from })).rejects.toThrow("Reply not found");
  for (const wrong of [
    `${id}.__proto__.0`,
    `${id}.isContainer.0`,
    `${id}.%.0`,
    id,
    `chorus_admin_delete_idea ideaUuid=${ideaUuid}`,
  ])
    await expect(agent.text("chorus_read_more", { from: wrong }), wrong).rejects.toThrow("Reply not found");
  await expect(
    (await world.agent([])).text("chorus_read_more", { from: `chorus_get_idea ideaUuid=${ideaUuid}` }),
  ).rejects.toThrow("idea:read");
  await forgetOldReplies(world.db);
  expect(await agent.call("chorus_read_more", { from })).toMatchObject({ from });
  await world.db.updateTable("kept_replies").set({ createdAt: sql`now() - interval '25 hours'` }).execute();
  await forgetOldReplies(world.db);
  await expect(agent.text("chorus_read_more", { from })).rejects.toThrow("do not repeat a write");
});

test("a kept reply goes when its agent's rights change, or when that agent has too many newer ones", async ({
  world,
}) => {
  const [demoted, greedy, other] = [await world.agent("admin"), await world.agent(), await world.agent()];
  const ideaUuid = await world.idea({ content: long("idea") });
  const readsOn = [];
  for (const agent of [demoted, greedy, other]) {
    const from = (await agent.call("chorus_get_idea", { ideaUuid })).omitted[0].call.split("=")[1];
    readsOn.push(() => agent.text("chorus_read_more", { from }).then(Boolean, () => false));
  }

  await world.lead.api.updateAgent({ agentUuid: demoted.uuid, roles: [] });
  await world.lead.api.updateAgent({ agentUuid: other.uuid, name: "Renamed" });
  await keepReply(world.db, greedy.uuid, "newer", JSON.stringify("x".repeat(KEPT_BYTES)));
  await forgetOldReplies(world.db);

  expect(await Promise.all(readsOn.map((readOn) => readOn()))).toEqual([false, false, true]);
  expect(await greedy.call("chorus_read_more", { from: `newer.${KEPT_BYTES - 1}` })).toMatchObject({ rest: "x" });
});

describe("parts that are read across an edit", () => {
  test("of a document are of one version, and show that there is a newer one", async ({ world }) => {
    const { documentUuid, content, reader } = await documentOf(world);
    const first = await reader.first("chorus_get_document", { documentUuid });
    await world.lead.api.updateDocument({ documentUuid, content: long("newer") });

    const rest = await reader.follow(first.omitted[0].call);

    expect(first.content + rest.content).toBe(content);
    expect(rest).toMatchObject({ version: 1, latestVersion: 2 });
  });

  test("of any other text are of the moment of the first", async ({ world }) => {
    const ideaUuid = await world.idea({ content: long("older") });
    const reader = await readerOf(world.send, (await world.agent()).key);
    const first = await reader.first("chorus_get_idea", { ideaUuid });
    await world.lead.api.editIdea({ ideaUuid, content: long("newer") });

    expect((await reader.join(first)).content).toBe(long("older"));
  });

  test("of a diff are of one round", async ({ world }) => {
    const [agent, taskUuid] = [await world.agent(), await world.task()];
    await world.submit(agent, taskUuid);
    await agent.api.attachChange({ taskUuid, diff: long("older") });
    const reader = await readerOf(world.send, agent.key);
    const first = await reader.first("chorus_get_diff", { taskUuid });
    const [{ uuid }] = (await agent.api.getTask({ taskUuid })).acceptanceCriteriaItems;
    const met = [{ uuid, devStatus: "passed", devEvidence: "Seen" }];
    await agent.api.finishTask({ taskUuid, report: "Again.", criteria: met, diff: "+newer" });

    expect(await reader.join(first)).toMatchObject({ round: 1, diff: long("older") });
    expect(await reader.first("chorus_get_diff", { taskUuid })).toMatchObject({ round: 2, diff: "+newer" });
  });
});

describe("an agent that has read only part", () => {
  const UNREAD = "you have read only part of";

  test("of a document cannot save over it until it has read to the end", async ({ world }) => {
    const { documentUuid, content, agent, reader } = await documentOf(world, awkwardText(70_000));
    const save = (args: object = { content: "Short" }) =>
      agent.call("chorus_pm_update_document", { documentUuid, ...args });
    const first = await reader.first("chorus_get_document", { documentUuid });

    await expect(save({ content: `${first.content} and more`, expectedVersion: 1 })).rejects.toThrow(
      first.omitted[0].call,
    );
    const second = await reader.first("chorus_get_document", {
      documentUuid,
      version: 1,
      offset: [...first.content].length,
    });
    await expect(save()).rejects.toThrow(second.omitted[0].call);
    expect(await save({ title: "Renamed" })).toMatchObject({ version: 2 });
    expect((await agent.api.getDocument({ documentUuid })).content).toBe(content);
    await reader.join(second);
    expect(await save()).toMatchObject({ version: 3 });
  });

  test("cannot save after reading only the end, but may say that it means to, and a script is not asked", async ({
    world,
  }) => {
    const { documentUuid, content, agent, reader } = await documentOf(world);
    const save = (args = {}, headers = {}) =>
      agent.call("chorus_pm_update_document", { documentUuid, content, ...args }, headers);
    await reader.first("chorus_get_document", { documentUuid, offset: 29_000 });

    await expect(save()).rejects.toThrow(/only part of content.*offset=0$/);
    await save({}, WHOLE);
    await agent.api.updateDocument({ documentUuid, content });
    await (await world.agent("admin")).call("chorus_pm_update_document", { documentUuid, content });
    await save({ replaceUnread: true });
    expect(await save()).toMatchObject({ version: 6 });
  });

  test("of a text in a task's context cannot replace it before it has read it whole", async ({ world }) => {
    const agent = await world.agent("admin");
    const reader = await readerOf(world.send, agent.key);
    const [text, { projectUuid }] = [awkwardText(9000), world];
    const {
      taskUuids: [taskUuid],
      documentUuids: [documentUuid],
    } = await world.approvedProposal(await world.agent("pm"), {
      documentDrafts: [{ type: "tech_design", title: "Design", content: text }],
      taskDrafts: [taskInput("Task", { description: text })],
    });
    const { task, documents } = await reader.first("chorus_claim_next_task", { projectUuid });

    for (const [tool, args] of [
      ["chorus_update_task", { taskUuid, description: task.description }],
      ["chorus_pm_update_document", { documentUuid, content: documents[0].content }],
    ] as const) {
      const { message } = await agent.text(tool, args).catch((error) => error);
      expect(message).toContain(UNREAD);
      await reader.follow(message.split("starting with: ")[1]);
      await agent.text(tool, args);
    }
  });

  test("may replace a text that another call has since shown whole", async ({ world }) => {
    const agent = await world.agent("admin");
    const taskUuid = await world.task({ description: awkwardText(9000) });
    const ideaUuid = await world.idea({ content: long("idea") });
    const { uuid: groupUuid } = await world.lead.api.createProjectGroup({ name: "Group", description: long("group") });
    const readAll = async () => {
      await agent.call("chorus_get_idea", { ideaUuid });
      await agent.call("chorus_get_project_group", { groupUuid });
    };
    await agent.call("chorus_get_task_context", { taskUuid });
    await readAll();
    await world.lead.api.editIdea({ ideaUuid, content: "Shorter now" });
    await world.lead.api.updateProjectGroup({ groupUuid, description: "Shorter now" });
    await readAll();
    await agent.call("chorus_get_task", { taskUuid, dependentsOffset: 100 });
    await expect(agent.text("chorus_update_task", { taskUuid, description: "New" })).rejects.toThrow(UNREAD);
    await agent.call("chorus_get_task", { taskUuid });

    await agent.text("chorus_update_task", { taskUuid, description: "New" });
    await agent.text("chorus_edit_idea", { ideaUuid, content: "New" });
    await agent.text("chorus_admin_update_project_group", { groupUuid, description: "New" });
  });

  test("of a draft may replace one with the same label in another proposal", async ({ world }) => {
    const agent = await world.agent("admin");
    const draftIn = async (content: string) => {
      const documentDrafts = [{ uuid: "design", type: "prd", title: "Design", content }];
      return { proposalUuid: (await world.draftProposal(agent, { documentDrafts })).proposalUuid, draftUuid: "design" };
    };
    const [partlyRead, other] = [await draftIn(long("draft")), await draftIn(LONG_ENOUGH)];
    const save = (draft: object) => agent.text("chorus_pm_update_document_draft", { ...draft, content: LONG_ENOUGH });
    await agent.call("chorus_get_proposal", partlyRead);

    await save(other);
    await expect(save(partlyRead)).rejects.toThrow(UNREAD);
  });

  test("is neither freed nor held back by what one of its builds reads", async ({ world }) => {
    const { documentUuid, agent, reader } = await documentOf(world);
    const daemon = await daemonOf(agent, { kinds: ["build"] });
    await world.lead.api.assignTask({ taskUuid: await world.task(), agentUuid: agent.uuid });
    const build = await readerOf(world.send, (await daemon.take()).key);
    const save = () => agent.call("chorus_pm_update_document", { documentUuid, content: "Short" });

    const first = await reader.first("chorus_get_document", { documentUuid });
    await build.whole("chorus_get_document", { documentUuid });
    await expect(save()).rejects.toThrow(UNREAD);
    await reader.join(first);
    await build.first("chorus_get_document", { documentUuid });
    expect(await save()).toMatchObject({ version: 2 });
  });

  test("of a description, a list of criteria or a draft cannot replace it either", async ({ world }) => {
    const agent = await world.agent("admin");
    const reader = await readerOf(world.send, agent.key, SMALL);
    const fields = { description: long("task"), acceptanceCriteriaItems: criteria(40) };
    const [taskUuid, ideaUuid] = [await world.task(fields), await world.idea({ content: long("idea") })];
    const { proposalUuid } = await world.draftProposal(agent, {
      documentDrafts: [{ uuid: "design", type: "prd", title: "Design", content: long("draft") }],
      taskDrafts: [taskInput("First"), taskInput("Draft", { uuid: "build", ...fields })],
    });
    const [design, build] = ["design", "build"].map((draftUuid) => ({ proposalUuid, draftUuid }));

    for (const [read, where, write, edit] of [
      ["get_idea", { ideaUuid }, "edit_idea", { content: "Short" }],
      ["get_task", { taskUuid }, "update_task", { description: "Short" }],
      ["get_task", { taskUuid }, "update_task", { acceptanceCriteriaItems: criteria(41) }],
      ["get_proposal", design, "pm_update_document_draft", { content: LONG_ENOUGH }],
      ["get_proposal", build, "pm_update_task_draft", { acceptanceCriteriaItems: criteria(1) }],
    ] as const) {
      const first = await reader.first(`chorus_${read}`, where);
      await expect(agent.text(`chorus_${write}`, { ...where, ...edit }), write).rejects.toThrow(UNREAD);
      await reader.join(first);
      await agent.text(`chorus_${write}`, { ...where, ...edit });
    }
  });
});

describe("with a short list of tools", () => {
  /** Follows a context's omissions to their ends, and returns all the JSON that it saw. */
  async function readContext(reader, taskUuid: string): Promise<string> {
    const seen = [await reader.whole("chorus_get_task_context", { taskUuid })];
    const followed = new Set();
    for (const reply of seen)
      for (const { call } of reply.omitted ?? []) {
        if (!followed.has(call)) seen.push(await reader.follow(call));
        followed.add(call);
      }
    return JSON.stringify(seen);
  }

  const expectToHold = (json: string, texts: string[]) =>
    expect(
      texts.filter((text) => !json.includes(JSON.stringify(text).slice(1, -1))).map((text) => text.slice(0, 20)),
    ).toEqual([]);

  test("a worker reaches all that a task's context leaves out", async ({ world }) => {
    const [agent, admin] = [await world.agent(), await world.agent("admin")];
    const documents = times(12, (index) => awkwardText(4000, `document ${index}`));
    const comments = times(23, (index) => awkwardText(900, `comment ${index}`));
    const {
      taskUuids: [before, taskUuid],
    } = await world.approvedProposal(admin, {
      documentDrafts: documents.map((content) => ({ type: "tech_design", title: "Design", content })),
      taskDrafts: [taskInput("Before", { uuid: "a" }), taskInput("Task", { dependsOnDraftUuids: ["a"] })],
    });
    await world.lead.api.updateTask({ taskUuid, description: long("description") });
    async function deliver(uuid: string, work: object) {
      const { acceptanceCriteriaItems } = await agent.api.claimTask({ taskUuid: uuid });
      await agent.api.updateTask({ taskUuid: uuid, status: "in_progress" });
      const met = acceptanceCriteriaItems.map(({ uuid }) => ({ uuid, devStatus: "passed", devEvidence: "Seen" }));
      await agent.api.finishTask({ taskUuid: uuid, criteria: met, ...work });
    }
    await deliver(before, { report: long("upstream") });
    await world.verify(before);
    await deliver(taskUuid, { report: long("handoff") });
    await admin.api.reviewTask({ taskUuid, verdict: "fail", notes: long("feedback") });
    await deliver(taskUuid, { report: long("report"), diff: long("diff") });
    for (const content of comments)
      await world.lead.api.addComment({ targetType: "task", targetUuid: taskUuid, content });

    for (const headers of [WORKER, { ...WORKER, ...SMALL }])
      expectToHold(await readContext(await readerOf(world.send, agent.key, headers), taskUuid), [
        ...["description", "upstream", "handoff", "feedback", "report", "diff"].map(long),
        ...documents,
        ...comments,
      ]);
  });

  test("a build reads its whole task, and its review the whole diff", async ({ world }) => {
    const [builder, reviewer] = [await world.agent("admin"), await world.agent("admin")];
    const [building, reviewing] = [
      await daemonOf(builder, { kinds: ["build", "check"] }),
      await daemonOf(reviewer, { kinds: ["review"], directory: "/other" }),
    ];
    const taskUuid = await world.task({ description: long("task") });
    await world.lead.api.assignTask({ taskUuid, agentUuid: builder.uuid });

    await building.run("build", async ({ key, submit }) => {
      expectToHold(await readContext(await readerOf(world.send, key), taskUuid), [long("task")]);
      await submit({ diff: long("diff") });
    });
    await building.run("check");
    const { key, prompt } = await reviewing.take();

    const reader = await readerOf(world.send, key);
    expect(prompt).toContain(`chorus_get_diff taskUuid=${taskUuid} round=1`);
    expect((await reader.follow(`chorus_get_diff taskUuid=${taskUuid} round=1`)).diff).toBe(long("diff"));
  });
});
