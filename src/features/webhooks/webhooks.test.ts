import { sql } from "kysely";
import { expect, onTestFinished } from "vitest";
import { sharedDatabase, silentLog } from "../../../test/support/database.ts";
import { daemonOf } from "../../../test/support/delivery.ts";
import { ageHosts, hostOf, sweepHosts } from "../../../test/support/hosts.ts";
import { woken } from "../../../test/support/night.ts";
import { answerWith, startReceiver } from "../../../test/support/receiver.ts";
import { mention, question, test, type World } from "../../../test/support/world.ts";
import { now, secondsFromNow } from "../../db/sql.ts";
import { findWebhooks, sendNext, watchInboxes } from "./courier.ts";
import { forgetOldDeliveries } from "./deliveries.ts";

const ORIGIN = "https://chorus.example.test";

/** A webhook of the lead's, with the server's background work done by hand and for this company alone. */
async function hooked(world: World, fields: object = {}, { api } = world.lead) {
  const { db } = await sharedDatabase();
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const created = await api.createWebhook({ url: receiver.url, format: "standard", ...fields });
  const { uuid: webhookUuid } = created;
  const sending = { db, log: silentLog, webhookAllow: ["127.0.0.1"], stopped: new AbortController().signal };
  const hook = {
    ...receiver,
    created,
    webhookUuid,
    watch: async () => watchInboxes(db, await findWebhooks(world.db), ORIGIN),
    age: (seconds: number) =>
      world.db
        .updateTable("webhook_sightings")
        .set("seenAt", sql`"seenAt" - make_interval(secs => ${seconds})`)
        .execute(),
    send: () => sendNext(sending, webhookUuid),
    log: async () => (await api.listWebhookDeliveries({ webhookUuid })).rows,
    /** The items of the message that goes out once this long has passed, if there is one. */
    async after(seconds = 6) {
      const before = receiver.requests.length;
      await hook.watch();
      await hook.age(seconds);
      await hook.watch();
      await hook.send();
      return receiver.requests.slice(before).flatMap(({ body }) => JSON.parse(body).data.items);
    },
  };
  return hook;
}

async function submitted(world: World, worker, title: string) {
  const taskUuid = await world.task({ title });
  await world.submit(worker, taskUuid);
  return taskUuid;
}

const titles = (items) => items.map(({ title }) => title).sort();

test("what enters the Inbox is told once, a burst in one message, and neither the old nor the fleeting at all", async ({
  world,
}) => {
  const worker = await world.agent();
  await submitted(world, worker, "Old");
  const hook = await hooked(world);
  const [fleeting, first] = [await submitted(world, worker, "Fleeting"), await submitted(world, worker, "First")];
  expect(await hook.after(0)).toEqual([]);
  await world.verify(fleeting);
  await hook.age(6);
  await submitted(world, worker, "Second");

  const items = await hook.after();
  expect(titles(items)).toEqual(["First", "Second"]);
  expect(items[0]).toMatchObject({ kind: "verify_work", projectName: "Project", url: `${ORIGIN}/inbox/${first}` });
  await world.lead.api.updateTask({ taskUuid: first, title: "Renamed" });
  await world.db.updateTable("tasks").set({ waitingSince: now }).execute();
  expect(await hook.after()).toEqual([]);
  expect(await hook.log()).toMatchObject([{ title: "First", itemCount: 2, status: "delivered", httpStatus: 200 }]);
});

test("items that keep arriving do not hold back the first for ever", async ({ world }) => {
  const [worker, hook] = [await world.agent(), await hooked(world)];
  await submitted(world, worker, "First");
  await hook.watch();
  await hook.age(40);
  await submitted(world, worker, "Latest");
  expect(titles(await hook.after(0))).toEqual(["First"]);
  expect(titles(await hook.after())).toEqual(["Latest"]);
});

test("a new round and a new question are news, even if the item was never seen to leave", async ({ world }) => {
  const [worker, hook] = [await world.agent(), await hooked(world)];
  const taskUuid = await submitted(world, worker, "Refunds");
  expect(await hook.after()).toHaveLength(1);
  await world.lead.api.reopenTask({ taskUuid, reason: "Again." });
  await worker.api.updateTask({ taskUuid, status: "in_progress" });
  await worker.api.submitTask({ taskUuid });
  expect(await hook.after()).toMatchObject([{ kind: "verify_work" }]);

  const onTask = { targetType: "task", targetUuid: await world.task() };
  await worker.api.claimTask({ taskUuid: onTask.targetUuid });
  for (const text of ["Which currency?", "Which rate?"]) {
    await worker.api.addComment({ ...onTask, content: `${mention(world.lead, "user")} ${text}` });
    expect(await hook.after()).toMatchObject([{ kind: "question", question: { text: `@Lead ${text}` } }]);
    await world.lead.api.addComment({ ...onTask, content: "Euros." });
  }
});

test("replicas that look and send at once queue an item once and send it once", async ({ world }) => {
  const hook = await hooked(world);
  await submitted(world, await world.agent(), "Refunds");
  await hook.watch();
  await hook.age(6);
  await Promise.all([hook.watch(), hook.watch(), hook.watch()]);
  await Promise.all([hook.send(), hook.send(), hook.send()]);
  expect([(await hook.log()).length, hook.requests.length]).toEqual([1, 1]);
});

test("a webhook carries only its kinds, and only its own person's agents", async ({ world }) => {
  const agent = await world.agent("admin");
  const host = await hostOf(agent);
  const own = await hooked(world, { events: ["agent_stopped"] });
  const colleagues = await hooked(world, {}, await world.person());
  await submitted(world, agent, "Refunds");
  await host.drain();
  const about = { agentUuid: agent.uuid, entityType: "idea", entityUuid: await world.idea(), text: "Go" };
  const { uuid: conversationUuid } = await world.lead.api.instructAgent(about);
  const stopped = { kind: "agent_stopped", url: `${ORIGIN}/inbox/agent_stopped.${conversationUuid}` };

  await (await host.take()).end("failed", "No such model.");
  expect(await own.after()).toMatchObject([stopped]);
  expect(await colleagues.after()).toMatchObject([{ kind: "verify_work" }]);
  await world.lead.api.resumeConversation({ conversationUuid });
  await (await host.take()).end("failed", "No such model.");
  expect(await own.after()).toMatchObject([stopped]);
});

test("a spent budget is told once, whichever of its pauses stands for it", async ({ world }) => {
  const { agent, host, ideaUuids } = await woken(world, 2);
  const hook = await hooked(world);
  await world.lead.api.setWakeSettings({ agentUuid: agent.uuid, dailyTokenBudget: 1 });
  const turn = await host.take();
  await turn.report({ usage: { outputTokens: 1 } });
  await turn.end("stopped");
  await host.take();
  expect(await hook.after()).toMatchObject([{ reason: "token_budget", others: 1 }]);
  await world.lead.api.instructAgent({
    agentUuid: agent.uuid,
    entityType: "idea",
    entityUuid: ideaUuids[0],
    text: "Go",
  });
  await host.take();
  expect(await hook.after()).toEqual([]);
});

test("a round in Chorus's hands is no news, until its daemon has been away for a minute", async ({ world }) => {
  const agent = await world.agent("admin");
  const [daemon, taskUuid] = [await daemonOf(agent), await world.task()];
  await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
  const hook = await hooked(world);
  await daemon.run("build");
  expect(await hook.after(600)).toEqual([]);

  await ageHosts(world);
  await sweepHosts();
  expect(await hook.after(20)).toEqual([]);
  expect(await hook.after(45)).toMatchObject([{ explanation: expect.stringContaining("No daemon") }]);
});

test("under Yolo, questions and proposals are told only when the agents leave them undecided", async ({ world }) => {
  const agent = await world.agent("admin");
  const [daemon, ideaUuid] = [await daemonOf(agent), await world.idea()];
  await world.lead.api.assignIdea({ ideaUuid, assigneeType: "agent", assigneeUuid: agent.uuid });
  await world.lead.api.requestYolo({ ideaUuid });
  const hook = await hooked(world, { events: ["answer_questions", "review_proposal"] });
  await daemon.run("conversation", async () => {
    await agent.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
    expect(await hook.after(600)).toEqual([]);
  });
  expect(await hook.after()).toMatchObject([{ kind: "answer_questions" }]);
  await agent.api.answerElaboration({ ideaUuid, answers: [{ questionId: "q", selectedOptionId: "a" }] });
  await agent.api.resolveElaboration({ ideaUuid });

  await world.setPolicy({ approver: "other_agent" });
  await world.pendingProposal(agent, { title: "Unattended", inputUuids: [ideaUuid] });
  expect(await hook.after(600)).toEqual([]);
  await daemon.run("review");
  expect(titles(await hook.after())).toEqual(["Unattended"]);

  await world.pendingProposal(agent, { title: "Attended" });
  expect(titles(await hook.after())).toEqual(["Attended"]);
});

test("a failed message is sent again unchanged, after longer waits or the one asked for, and is given up in the end", async ({
  world,
}) => {
  const hook = await hooked(world);
  hook.replies.push(answerWith(429, { "retry-after": "900" }), ...Array(9).fill(answerWith(503)));
  await submitted(world, await world.agent(), "Refunds");
  await hook.after();
  const { uuid: testUuid } = await world.lead.api.testWebhook({ webhookUuid: hook.webhookUuid });
  await hook.send();
  expect(hook.requests, "the pause holds for the whole webhook").toHaveLength(1);
  await world.db.deleteFrom("webhook_deliveries").where("uuid", "=", testUuid).execute();

  const minutes = [];
  for (let [last] = await hook.log(); last.status === "pending"; [last] = await hook.log()) {
    minutes.push(Math.floor((Date.parse(last.nextTryAt) - Date.parse(last.lastTryAt)) / 60_000));
    await world.db.updateTable("webhooks").set({ heldUntil: now }).execute();
    await world.db.updateTable("webhook_deliveries").set({ nextTryAt: now }).execute();
    await hook.send();
  }
  expect(minutes).toEqual([15, 0, 2, 10, 30, 60, 120, 240, 480]);
  expect(new Set(hook.requests.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
  const failed = { status: "failed", tries: 10, problem: "error_status", httpStatus: 503, nextTryAt: null };
  expect((await world.lead.api.listWebhooks()).rows).toMatchObject([{ lastDelivery: failed }]);
});

test("a test is queued once and tried once, and an old log keeps only its last line", async ({ world }) => {
  const { webhookUuid, ...hook } = await hooked(world, { format: "ntfy" });
  hook.replies.push(answerWith(404));
  for (const _ of ["fails", "arrives"]) {
    await Promise.all([world.lead.api.testWebhook({ webhookUuid }), world.lead.api.testWebhook({ webhookUuid })]);
    await hook.send();
  }
  const { db } = await sharedDatabase();
  await forgetOldDeliveries(db);
  expect(await hook.log()).toMatchObject([
    { status: "delivered" },
    { kind: "test", status: "failed", httpStatus: 404 },
  ]);

  await world.db
    .updateTable("webhook_deliveries")
    .set({ createdAt: secondsFromNow(-15 * 86_400) })
    .execute();
  await forgetOldDeliveries(db);
  expect(await hook.log()).toMatchObject([{ status: "delivered" }]);
});

test("the URL, the secret and the receiver's words are shown to nobody, and a key in a title is masked", async ({
  world,
}) => {
  const worker = await world.agent();
  const { webhookUuid, created, ...hook } = await hooked(world, { requestId: "once" });
  hook.replies.push(answerWith(500));
  await submitted(world, worker, `Rotate ${worker.key}`);
  expect(titles(await hook.after())).toEqual([expect.not.stringContaining(worker.key)]);

  const { secret, ...reply } = created;
  const requests = await world.db.selectFrom("requests").selectAll().execute();
  const shown = JSON.stringify([reply, await world.lead.api.listWebhooks(), await hook.log(), requests]);
  for (const hidden of [secret, "secret-part", "own words"]) expect(shown).not.toContain(hidden);

  const { api } = await world.person({ isAdmin: true });
  expect((await api.listWebhooks()).total).toBe(0);
  for (const name of ["listWebhookDeliveries", "testWebhook", "deleteWebhook"])
    await expect(api[name]({ webhookUuid })).rejects.toMatchObject({ status: 404 });
});

test("a URL that cannot work is refused with its remedy, and is not repeated", async ({ world }) => {
  for (const [fields, remedy] of [
    [{ url: "http://127.0.0.2/hidden" }, "add 127.0.0.2 to CHORUS_WEBHOOK_ALLOW"],
    [{ url: "127.0.0.1/hidden" }, "must start with http"],
    [{ url: "http://127.0.0.1:port/hidden" }, "must be a whole URL"],
    [{ url: "http://127.0.0.1", format: "ntfy" }, "Add the topic"],
    [{ events: [] }, "events must not be empty"],
    [{ events: ["task.created"] }, "must be one of answer_questions"],
  ] as const) {
    const input = { url: "http://127.0.0.1/hidden", format: "slack", ...fields };
    const { message } = await world.lead.api.createWebhook(input).catch((error) => error);
    expect(message).toContain(remedy);
    expect(message).not.toContain("hidden");
  }
  expect((await world.lead.api.listWebhooks()).total).toBe(0);
});

test("a disabled member's webhooks stop, with what they had queued, and stay stopped", async ({ world }) => {
  const member = await world.person();
  const hook = await hooked(world, {}, member);
  await member.api.testWebhook({ webhookUuid: hook.webhookUuid });
  await world.lead.api.disableMember({ userUuid: member.uuid });
  await world.lead.api.enableMember({ userUuid: member.uuid });
  await submitted(world, await world.agent(), "Refunds");
  await hook.after();
  expect(hook.requests).toEqual([]);
});
