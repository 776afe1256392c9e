import { describe, expect } from "vitest";
import { sharedDatabase } from "../../../test/support/database.ts";
import { check, daemonOf } from "../../../test/support/delivery.ts";
import { ageHosts, sweepHosts } from "../../../test/support/hosts.ts";
import { mention, question, taskInput, test, type World } from "../../../test/support/world.ts";
import { judgeEach } from "../../core/sweeping.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { storeOf } from "../subscribers.ts";
import { lateNoticeSweep } from "./late-notices.ts";

/** Two sweeps at once, as two replicas would make them. */
async function sweep({ db }: World) {
  const database = await sharedDatabase();
  const company = await db.selectFrom("companies").select("uuid").executeTakeFirstOrThrow();
  const due = (await lateNoticeSweep.findOverdue(database.db)).filter(
    ({ holder }) => holder.companyUuid === company.uuid,
  );
  await Promise.all([1, 2].map(() => judgeEach(storeOf(database), due)));
}

/** Oldest first. */
async function listOf({ api }, unreadOnly = true) {
  return (await api.listNotifications({ unreadOnly })).notifications.reverse();
}

const unread = async (recipient) => (await listOf(recipient)).map(({ action }) => action);
const onTask = (targetUuid: string, content: string) => ({ targetType: "task", targetUuid, content });
const verdict =
  (word: string) =>
  ({ call, job: { subject } }) =>
    call("add_comment", {
      targetType: subject.type,
      targetUuid: subject.uuid,
      content: `Read it.\n\nVERDICT: ${word}`,
    });

describe("under a daemon", () => {
  test("after a night, the bell has held just what the Inbox asks, and empties as that is decided", async ({
    world,
  }) => {
    const { lead } = world;
    const agent = await world.agent("admin");
    const titles = ["Red once", "Fails once", "Asks", "Unreviewed", "Weakens", "Plain 1", "Plain 2", "Plain 3"];
    const daemon = await daemonOf(agent);
    const { ideaUuid, proposalUuid } = await world.draftProposal(agent, {
      taskDrafts: titles.map((title) => taskInput(title)),
    });
    await lead.api.requestYolo({ ideaUuid });
    await daemon.run("conversation", ({ call }) => call("pm_submit_proposal", { proposalUuid }));

    const once = new Set(["check Red once", "review Fails once"]);
    for (let turn = await daemon.take(); turn; turn = await daemon.take()) {
      await sweep(world);
      const { kind, job } = turn;
      const taskUuid = job.taskUuid ?? (job.subject?.type === "task" ? job.subject.uuid : undefined);
      const step = `${kind} ${taskUuid && (await lead.api.getTask({ taskUuid })).title}`;
      const fails = once.delete(step);
      if (step === "build Asks") await turn.call("ask", { taskUuid, question: "Which currency?" });
      else if (kind === "build") await turn.submit();
      else if (step === "check Weakens")
        await turn.checked([check()], { guarded: [{ kind: "tests", names: "a.test.js" }] });
      else if (kind === "check") await turn.checked([check("test", fails ? "failed" : "passed")]);
      else if (kind === "review" && step !== "review Unreviewed") await verdict(fails ? "FAIL" : "PASS")(turn);
      else if (kind === "merge") await (job.specs ? agent.api.reportSpecs({ turnUuid: turn.uuid }) : turn.land());
      await turn.end();
    }
    await sweep(world);

    const told = await listOf(lead, false);
    expect(told.map(({ entityTitle, action, detail }) => [entityTitle, action, detail]).sort()).toEqual([
      ["Asks", "task_question", "Which currency?"],
      ["Unreviewed", "task_submitted_for_verify", "no_verdict"],
      ["Weakens", "task_needs_human", "checks_weakened"],
    ]);
    expect((await lead.api.getInbox()).rows.map(({ title }) => title).sort()).toEqual([
      "Asks",
      "Unreviewed",
      "Weakens",
    ]);
    const uuidOf = (title: string) => told.find(({ entityTitle }) => entityTitle === title).entityUuid;
    for (const [index, decide] of [
      () => lead.api.addComment(onTask(uuidOf("Asks"), "Euros.")),
      () => world.verify(uuidOf("Unreviewed")),
      () => lead.api.resumeTask({ taskUuid: uuidOf("Weakens") }),
    ].entries()) {
      expect(await lead.api.getUnreadCount()).toEqual({ count: 3 - index });
      await decide();
      await sweep(world);
    }
    expect(await unread(lead)).toEqual([]);

    await ageHosts(world);
    await sweepHosts();
    await sweep(world);
    expect(await listOf(lead)).toMatchObject([{ entityTitle: "Weakens", detail: "no_reviewer" }]);
  });

  test("a round that its reviewer leaves to a person is told then, in place of the routine notification", async ({
    world,
  }) => {
    const curious = await world.person();
    const agent = await world.agent("admin", { owner: curious });
    await curious.api.setNotificationPreferences({ automaticReviews: true });
    await world.setPolicy({ verifier: "human" });
    const [daemon, taskUuid] = [await daemonOf(agent), await world.task()];
    await curious.api.assignTask({ taskUuid, agentUuid: agent.uuid });
    for (const kind of ["build", "check"]) await daemon.run(kind);
    await sweep(world);
    expect([await unread(world.lead), await unread(curious)]).toEqual([[], ["task_submitted_for_verify"]]);

    await daemon.run("review");
    await sweep(world);
    for (const person of [world.lead, curious])
      expect(await listOf(person)).toMatchObject([{ detail: "verdict_given" }]);
  });

  test("a proposal is told at once without Yolo, and under Yolo once its review has not decided it", async ({
    world,
  }) => {
    const agent = await world.agent("admin");
    const daemon = await daemonOf(agent);
    await world.setPolicy({ approver: "other_agent" });
    const { ideaUuid, proposalUuid } = await world.pendingProposal(agent);
    expect(await unread(world.lead)).toEqual(["proposal_submitted"]);
    await agent.api.rejectProposal({ proposalUuid, reviewNote: "I withdraw it." });

    await world.lead.api.requestYolo({ ideaUuid });
    await daemon.run("conversation", ({ call }) => call("pm_submit_proposal", { proposalUuid }));
    await sweep(world);
    expect(await unread(world.lead)).toEqual([]);
    await daemon.run("review");
    await sweep(world);
    expect(await unread(world.lead)).toEqual(["proposal_submitted"]);
  });
});

describe("without a daemon", () => {
  test("each way to submit is told, and each way to decide marks it read for all people and no agent", async ({
    world,
  }) => {
    const { lead, projectUuid } = world;
    const owner = await world.person();
    const [worker, reviewer] = [await world.agent("developer", { owner }), await world.agent("admin")];
    const submissions = [
      (task) => worker.api.submitTask(task),
      (task) => worker.api.updateTask({ ...task, status: "to_verify" }),
      (task) => worker.api.reportWork({ ...task, report: "Done.", status: "to_verify" }),
    ];
    const decisions = [
      (task) => reviewer.api.reviewTask({ ...task, verdict: "pass", notes: "Fine." }),
      (task) => reviewer.api.reviewTask({ ...task, verdict: "fail", notes: "Wrong." }),
      (task) => worker.api.updateTask({ ...task, status: "in_progress" }),
      (task) => lead.api.releaseTask(task),
      (task) => lead.api.closeTask(task),
    ];
    for (const [index, decide] of decisions.entries()) {
      const task = { taskUuid: await world.task() };
      await worker.api.claimTask(task);
      await worker.api.reportWork({ ...task, report: "Begun.", status: "in_progress" });
      await submissions[index % 3](task);
      for (const person of [lead, owner]) expect(await unread(person)).toEqual(["task_submitted_for_verify"]);
      await decide(task);
      for (const person of [lead, owner]) expect(await unread(person)).toEqual([]);
    }

    const [{ uuid }] = (await reviewer.api.createTasks({ projectUuid, tasks: [taskInput("Its own")] })).tasks;
    await world.submit(worker, uuid);
    await world.verify(uuid);
    expect(await unread(reviewer)).toEqual(["task_status_changed", "task_submitted_for_verify", "comment_added"]);
  });

  test("a worker's mention is one notification, which the answer marks read, but not a mention by another", async ({
    world,
  }) => {
    const { lead } = world;
    const [worker, colleague, taskUuid] = [await world.agent(), await world.person(), await world.task()];
    await worker.api.claimTask({ taskUuid });
    await lead.api.addComment(onTask(taskUuid, `${mention(colleague, "user")} look at this.`));
    await worker.api.addComment(onTask(taskUuid, `${mention(colleague, "user")} which currency?`));
    expect([await unread(lead), await unread(colleague)]).toEqual([["task_question"], ["mentioned", "mentioned"]]);
    await colleague.api.addComment(onTask(taskUuid, "Euros."));
    expect(await unread(lead)).toEqual(["comment_added"]);
    expect(await listOf(colleague)).toMatchObject([{ actorName: "Lead" }]);

    await worker.api.addComment(onTask(taskUuid, `${mention(lead, "user")} and the tax?`));
    expect(await unread(lead)).toEqual(["comment_added", "mentioned"]);
    await lead.api.resumeTask({ taskUuid });
    await worker.api.updateTask({ taskUuid, status: "in_progress" });
    await worker.api.submitTask({ taskUuid });
    await sweep(world);
    expect((await listOf(lead, false)).map(({ action, readAt }) => `${action} ${Boolean(readAt)}`).slice(2)).toEqual([
      "mentioned true",
      "task_submitted_for_verify false",
    ]);
  });

  test("an escalation stays unread for as long as the task needs a person", async ({ world }) => {
    const [worker, reviewer, taskUuid] = [await world.agent(), await world.agent("admin"), await world.task()];
    await world.setPolicy({ maxReviewRounds: 1 });
    await world.submit(worker, taskUuid);
    await reviewer.api.addComment(onTask(taskUuid, "VERDICT: FAIL"));
    expect(await unread(world.lead)).toEqual(["task_needs_human"]);
    await world.lead.api.reopenTask({ taskUuid });
    expect(await unread(world.lead)).toEqual(["task_needs_human"]);
    await world.lead.api.resumeTask({ taskUuid });
    expect(await unread(world.lead)).toEqual([]);
  });

  test("a lapse is told only if nobody has taken the task ten minutes later, and is read once someone does", async ({
    world,
  }) => {
    const [worker, taskUuid] = [await world.agent(), await world.task()];
    await worker.api.claimTask({ taskUuid });
    await world.lapse(taskUuid);
    await sweep(world);
    expect(await unread(world.lead)).toEqual([]);
    await world.db.updateTable("attempts").set("endedAt", secondsFromNow(-601)).execute();
    await sweep(world);
    expect(await unread(world.lead)).toEqual(["task_lease_lapsed"]);
    await (await world.agent()).api.claimTask({ taskUuid });
    expect(await unread(world.lead)).toEqual([]);
  });

  test("questions about an idea are read once no round is open, and a proposal once it is decided", async ({
    world,
  }) => {
    const { lead } = world;
    const [pm, ideaUuid] = [await world.agent("pm"), await world.idea()];
    await pm.api.claimIdea({ ideaUuid });
    const ask = () => pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
    for (const { uuid: roundUuid } of [await ask(), await ask()]) {
      expect(await unread(lead)).toEqual(["elaboration_requested", "elaboration_requested"]);
      await lead.api.answerElaboration({ ideaUuid, roundUuid, answers: [{ questionId: "q", customText: "Yes" }] });
    }
    for (const decide of ["approveProposal", "closeProposal"]) {
      const { proposalUuid } = await world.pendingProposal(pm);
      expect(await unread(lead)).toEqual(["proposal_submitted"]);
      await (await world.person()).api[decide]({ proposalUuid, reviewNote: "Decided." });
    }
    expect(await unread(lead)).toEqual([]);
  });
});

test("a deletion takes its record's notifications off the list, read or not", async ({ world }) => {
  const { lead } = world;
  const [pm, colleague] = [await world.agent("pm"), await world.person()];
  const { ideaUuid, proposalUuid, taskUuids, documentUuids } = await world.approvedProposal(pm);
  const targets = { idea: ideaUuid, proposal: proposalUuid, task: taskUuids[0], document: documentUuids[0] };
  for (const [targetType, targetUuid] of Object.entries(targets))
    await colleague.api.addComment({ targetType, targetUuid, content: mention(lead, "user") });
  for (const [type, uuid] of Object.entries(targets)) {
    const types = async () => (await listOf(lead, false)).map(({ entityType }) => entityType);
    expect(await types()).toContain(type);
    await colleague.api[`delete${type[0].toUpperCase()}${type.slice(1)}`]({ [`${type}Uuid`]: uuid });
    expect(await types()).not.toContain(type);
  }
  expect(await lead.api.getUnreadCount()).toEqual({ count: 0 });
});
