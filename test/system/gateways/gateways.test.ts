import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { describe, expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { GUARD_WORDING } from "../../../plugins/openclaw/guard.ts";
import { reminderAfter } from "../../../plugins/shared/reminders.ts";
import { readSettings } from "../../../plugins/shared/settings.ts";
import { WORDING } from "../../../plugins/shared/wording.ts";
import { skillsFor } from "../../../scripts/skills.ts";
import { listen } from "../../../src/server/http/listen.ts";
import type { Agent } from "../../support/clients.ts";
import { pythonPath } from "../../support/programs.ts";
import { test, type World } from "../../support/world.ts";
import type { Gateway, GatewayOptions } from "./gateway.ts";
import { hermes } from "./hermes.ts";
import { openClaw } from "./openclaw.ts";

const TOKENS = { input: 100, cacheWrite: 10, cacheRead: 1000, output: 7 };

/** The world's server on a port, which a test can take down and bring back. */
async function serve(world: World) {
  const handle = getRequestListener(({ url, method, headers, body, signal }) => {
    const { pathname, search } = new URL(url);
    return world.send(pathname + search, { method, headers, body, signal, duplex: "half" });
  });
  let listener = await listen(handle, "127.0.0.1", 0);
  const { port } = listener;
  onTestFinished(() => listener?.close());
  return {
    url: `http://127.0.0.1:${port}`,
    async down() {
      await listener.close();
      listener = undefined;
    },
    async up() {
      listener = await listen(handle, "127.0.0.1", port);
    },
  };
}

async function stageOn<Client extends Gateway>(
  load: (options: GatewayOptions) => Promise<Client>,
  world: World,
  { env = {}, withReviewer = false } = {},
) {
  const [server, agent] = await Promise.all([serve(world), world.agent("admin", { name: "Builder" })]);
  const reviewer = withReviewer ? await world.agent("admin") : undefined;
  const at = (each: Agent) => ({ ...each, url: server.url });
  const gateway = await load({ agent: at(agent), reviewer: reviewer && at(reviewer), env: { PATH: "", ...env } });
  const { api } = world.lead;

  /** A call that reaches Chorus, unless the plugin blocks it. */
  const chorus = (session: string, tool: string, args: object, as = agent) =>
    gateway.call(session, gateway.mcpName(tool, as === agent ? "chorus" : "chorus-reviewer"), args, () =>
      as.text(tool, args),
    );

  async function instruct(entityUuid: string, text = "Get on with it.") {
    const { uuid } = await api.instructAgent({ agentUuid: agent.uuid, entityType: "task", entityUuid, text });
    const turns = async () => (await api.listTurns({ conversationUuid: uuid })).rows;
    const output = async () => (await api.getTurnOutput({ turnUuid: (await turns())[0].uuid })).entries;
    return { conversationUuid: uuid, turns, output };
  }

  async function run(number: number) {
    await expect.poll(() => gateway.runs.length).toBe(number);
    return gateway.runs[number - 1];
  }

  return { server, agent, reviewer, gateway, chorus, instruct, run };
}

const CLIENTS = [
  { name: "OpenClaw", load: openClaw, prefix: "", isMissing: false },
  { name: "Hermes", load: hermes, prefix: "chorus:", isMissing: !pythonPath },
];

for (const { name, load, prefix, isMissing } of CLIENTS) {
  describe.skipIf(isMissing)(name, () => {
    const stage = (world: World, options?: object) => stageOn(load, world, options);

    test("a session has one check-in, the spec mode and the skills; subagents and scheduled runs have none", async ({
      world,
    }) => {
      const { agent, gateway } = await stage(world, { env: { CHORUS_MAX_CODE_REVIEW_ROUNDS: " 5 " } });
      const taskUuid = await world.task({ title: "Mend {prefix} 导出" });
      await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
      const session = gateway.open();

      expect(await gateway.prompt(gateway.open(), { scheduled: true })).toBe("");
      const context = await gateway.prompt(session);

      for (const part of [`${prefix}develop`, "Spec mode: spec-lite", "at most 5 rounds", '"name":"Builder"'])
        expect(context).toContain(part);
      expect(context).toMatch(/"action":"task_assigned".*Mend \{prefix\} 导出/);
      expect(await gateway.prompt(session)).toBe(context);
      expect((await gateway.spawn(session, "Build it")).context).toBe("");
    });

    test("with Chorus down the model is told so, tools still run, and the next prompt checks in", async ({ world }) => {
      const { server, gateway } = await stage(world);
      const session = gateway.open();
      await server.down();

      expect(await gateway.prompt(session)).toContain(`The check-in failed: Cannot reach Chorus at ${server.url}`);
      expect(await gateway.call(session, gateway.tools.others[0])).toContain("ok");

      await server.up();
      expect(await gateway.prompt(session)).toContain("You are checked in");
    });

    test("reminders follow a submission and the last verification, in the words of every plugin", async ({ world }) => {
      const env = { CHORUS_MAX_CODE_REVIEW_ROUNDS: "0" };
      const { server, agent, gateway } = await stage(world, { env });
      const lead = gateway.open();
      const worker = (await gateway.spawn(lead, "Build it")).session;

      async function reminderOf(session: string, tool: string, args: Record<string, unknown>) {
        const result = await agent.text(tool, args);
        const seen = await gateway.call(session, gateway.mcpName(tool), args, async () => result);
        const reminder = /^Chorus: .*/ms.exec(seen)?.[0];
        const use = { tool, args, result, bySubagent: session === worker };
        const connect = () => ({ url: server.url, key: agent.key });
        expect(reminder).toBe(await reminderAfter(use, readSettings(prefix, env), connect));
        return reminder;
      }

      const { proposalUuid, ideaUuid } = await world.draftProposal(agent);
      expect(await reminderOf(lead, "chorus_pm_submit_proposal", { proposalUuid })).toContain("proposal-reviewer");
      const [{ taskUuid }] = (await world.lead.api.approveProposal({ proposalUuid })).materializedTasks;
      expect(await reminderOf(worker, "chorus_claim_task", { taskUuid })).toBeUndefined();
      expect(await reminderOf(worker, "chorus_update_task", { taskUuid, status: "in_progress" })).toBeUndefined();
      expect(
        await reminderOf(worker, "chorus_report_work", { taskUuid, report: "Done", status: "to_verify" }),
      ).toContain("Stop here");
      expect(await reminderOf(lead, "chorus_submit_for_verify", { taskUuid })).toContain("chorus-task-reviewer");
      await world.lead.api.addComment({ targetType: "task", targetUuid: taskUuid, content: "VERDICT: PASS" });
      expect(await reminderOf(lead, "chorus_admin_verify_task", { taskUuid })).toMatch(
        new RegExp(`last task of idea ${ideaUuid}.*chorus-code-reviewer.*no limit.*chorus_create_report`, "s"),
      );
    });

    test("a report brings a reminder only if Chorus then has the task waiting for review", async ({ world }) => {
      const { server, gateway, chorus } = await stage(world);
      const [lead, taskUuid] = [gateway.open(), await world.task()];
      const report = () => chorus(lead, "chorus_report_work", { taskUuid, report: "Done", status: "to_verify" });

      await chorus(lead, "chorus_claim_task", { taskUuid });
      const refused = await report();
      expect(refused).toContain("The status was not applied");
      expect(refused).not.toContain("is submitted");

      await chorus(lead, "chorus_update_task", { taskUuid, status: "in_progress" });
      expect((await report()).match(/is submitted/g)).toHaveLength(1);
      await server.down();
      expect(await report()).not.toContain("is submitted");
    });

    test("a child marked as a reviewer can read and post its verdict, and nothing else", async ({ world }) => {
      const { gateway, chorus } = await stage(world);
      const taskUuid = await world.task();
      const lead = gateway.open();
      const worker = (await gateway.spawn(lead, "Build it")).session;
      const barred = [
        ...gateway.tools.others,
        "a_tool_from_next_year",
        gateway.mcpName("chorus_admin_verify_task"),
        gateway.mcpName("chorus_review_task"),
        gateway.mcpName("chorus_get_task", "other"),
      ];

      for (const kind of ["task", "proposal", "CODE"]) {
        const { session } = await gateway.spawn(lead, `[chorus-reviewer:${kind}] Review it`);
        for (const tool of barred) await expect(gateway.call(session, tool)).rejects.toThrow(WORDING.reviewerReadsOnly);
        for (const tool of gateway.tools.reading) await gateway.call(session, tool);
        await chorus(session, "chorus_add_comment", { targetType: "task", targetUuid: taskUuid, content: kind });
      }

      for (const tool of barred) for (const session of [lead, worker]) await gateway.call(session, tool);
      expect((await world.lead.api.listComments({ targetType: "task", targetUuid: taskUuid })).total).toBe(3);
    });

    test("with a second key, reviewers alone use it, and pass work that its author may not", async ({ world }) => {
      const { agent, reviewer, gateway, chorus } = await stage(world, { withReviewer: true });
      await world.setPolicy({ verifier: "other_agent" });
      const taskUuid = await world.task();
      await world.submit(agent, taskUuid);
      const lead = gateway.open();
      const { session } = await gateway.spawn(lead, "[chorus-reviewer:task] Review it");
      const review = ["chorus_review_task", { taskUuid, verdict: "pass", notes: "Fine" }] as const;

      await expect(chorus(lead, ...review, reviewer)).rejects.toThrow(WORDING.reviewersOnly);
      await expect(chorus(session, ...review)).rejects.toThrow(GUARD_WORDING.useReviewerServer);
      await expect(chorus(session, "chorus_admin_close_task", { taskUuid }, reviewer)).rejects.toThrow("only reads");
      await chorus(session, ...review, reviewer);

      expect(await world.lead.api.getTask({ taskUuid })).toMatchObject({ status: "done" });
    });

    test("a stored wake runs once, shows its output and tokens, and the next resumes its session", async ({
      world,
    }) => {
      const { agent, server, gateway, chorus, instruct, run } = await stage(world);
      const taskUuid = await world.task();
      const { turns, output } = await instruct(taskUuid, "Take it; `$(say) 你好`");
      await server.down();
      await gateway.start();
      await server.up();

      const { session, prompt } = await run(1);
      expect(prompt).toContain("> Take it; `$(say) 你好`");
      await chorus(session, "chorus_claim_task", { taskUuid });
      await server.down();
      await gateway.answer(session, `Claimed with ${agent.key}`, TOKENS);
      await server.up();

      const usage = { inputTokens: 110, cachedTokens: 1000, outputTokens: 7 };
      await expect.poll(turns).toMatchObject([{ status: "ended", client: name.toLowerCase(), usage }]);
      const tool = gateway.mcpName("chorus_claim_task");
      expect(await output()).toMatchObject([
        { type: "tool_call", tool, text: expect.stringContaining(taskUuid) },
        { type: "tool_result", tool, text: expect.stringContaining("assigned") },
        { type: "text", text: expect.not.stringContaining(agent.key) },
      ]);

      await instruct(taskUuid, "And finish it.");
      expect(await run(2)).toEqual({ session, prompt: expect.stringContaining("And finish it.") });
    });

    test("a turn lasts until its subagent's result has been dealt with, and counts its tokens", async ({ world }) => {
      const { gateway, instruct, run } = await stage(world);
      await gateway.start();
      const { turns, output } = await instruct(await world.task());
      const { session } = await run(1);

      const child = (await gateway.spawn(session, "Build it")).session;
      await gateway.answer(session, "Waiting for the worker.", TOKENS);
      await expect.poll(output).toMatchObject([{ text: "Waiting for the worker." }]);
      await gateway.call(child, gateway.tools.others[0]);
      await expect.poll(output).toHaveLength(3);
      expect(await turns()).toMatchObject([{ status: "running" }]);

      await gateway.handBack(child, session, TOKENS);
      await gateway.answer(session, "All done.", TOKENS);
      await expect.poll(turns).toMatchObject([{ status: "ended", usage: { outputTokens: 21 } }]);
      expect((await output()).at(-1).text).toBe("All done.");
    });

    test("an interrupt ends the run and its subagents, and neither can go on by itself", async ({ world }) => {
      const { gateway, instruct, run } = await stage(world);
      await gateway.start();
      const { conversationUuid, turns } = await instruct(await world.task());
      const { session } = await run(1);
      const child = (await gateway.spawn(session, "Build it")).session;

      await world.lead.api.interruptConversation({ conversationUuid });

      await expect.poll(turns).toMatchObject([{ status: "interrupted", reason: "person" }]);
      expect(gateway.aborted.toSorted()).toEqual([session, child].toSorted());
      const [tool] = gateway.tools.others;
      for (const each of [session, child]) await expect(gateway.call(each, tool)).rejects.toThrow("ended this turn");
      await gateway.call(gateway.open(), tool);

      await world.lead.api.resumeConversation({ conversationUuid });
      await gateway.call((await run(2)).session, tool);
    });

    test("a stop while a subagent works is no finished turn, though the lead has said its last", async ({ world }) => {
      const { gateway, instruct, run } = await stage(world);
      await gateway.start();
      const { turns } = await instruct(await world.task());
      const { session } = await run(1);
      await gateway.spawn(session, "Build it");
      await gateway.answer(session, "Waiting for the worker.");

      await gateway.stop();

      expect(await turns()).toMatchObject([{ status: "interrupted", reason: "shutdown" }]);
    });

    test("a run that fails pauses the conversation with its error", async ({ world }) => {
      const { gateway, instruct, run } = await stage(world);
      await gateway.start();
      const { conversationUuid } = await instruct(await world.task());

      await gateway.fail((await run(1)).session, "401 from the model's provider");

      await expect
        .poll(() => world.lead.api.getConversation({ conversationUuid }))
        .toMatchObject({ pause: { reason: "failed", detail: expect.stringContaining("401 from the model") } });
    });

    test("a 429 is no finished turn and no failure, and holds the gateway for as long as it says", async ({
      world,
    }) => {
      const { gateway, instruct, run } = await stage(world);
      await gateway.start();
      const { conversationUuid, turns } = await instruct(await world.task());

      await gateway.fail((await run(1)).session, "429 Too Many Requests. Try again in 1m30s.");

      await expect.poll(turns).toMatchObject([{ reason: "usage_limit" }]);
      const [{ heldUntil, endedAt }] = await turns();
      expect((Date.parse(heldUntil) - Date.parse(endedAt)) / 1000).toBeCloseTo(90, 0);
      expect(await world.lead.api.getConversation({ conversationUuid })).toMatchObject({ state: "pending" });
    });

    test("a session that cannot be resumed or has overflowed is replaced, and the next turn keeps the new one", async ({
      world,
    }) => {
      const { gateway, instruct, run } = await stage(world);
      const taskUuid = await world.task();
      await gateway.start();
      const { turns } = await instruct(taskUuid, "First");
      await gateway.answer((await run(1)).session, "Done.");
      await instruct(taskUuid, "Second");

      await gateway.fail((await run(2)).session, "400 a tool_use block has no tool_result");
      await gateway.fail((await run(3)).session, "Your input exceeds the context window.");
      const fresh = await run(4);
      await gateway.call(fresh.session, gateway.tools.others[0]);
      await gateway.answer(fresh.session, "Done.");

      expect(fresh.prompt).toMatch(/Second.*none of its history/s);
      await expect.poll(turns).toMatchObject([{ status: "ended" }, { status: "ended" }]);
      await instruct(taskUuid, "Third");
      await run(5);
      const sessions = gateway.runs.map(({ session }) => session);
      expect(sessions.map((session) => sessions.indexOf(session))).toEqual([0, 0, 2, 3, 3]);
    });

    test("a gateway that stops in mid-turn goes offline, and runs the turn again when it is back", async ({
      world,
    }) => {
      const { agent, gateway, instruct, run } = await stage(world);
      const online = async () => (await world.lead.api.listOnlineAgents()).agentUuids;
      await gateway.start();
      const { turns } = await instruct(await world.task(), "Do not lose this.");
      const { session } = await run(1);
      expect(await online()).toEqual([agent.uuid]);

      await gateway.stop();

      expect(gateway.aborted).toEqual([session]);
      expect(await turns()).toMatchObject([{ status: "interrupted", reason: "shutdown" }]);
      expect(await online()).toEqual([]);
      await gateway.start();
      expect((await run(2)).prompt).toContain("Do not lose this.");
    });
  });
}

test("OpenClaw: a tool that the model calls directly gets its reminder once", async ({ world }) => {
  const { agent, gateway, chorus } = await stageOn((options) => openClaw(options, { toolSearch: false }), world);
  const { proposalUuid } = await world.draftProposal(agent);
  const session = gateway.open();

  expect(await chorus(session, "chorus_pm_submit_proposal", { proposalUuid })).toMatch(/\}\nChorus: proposal [^\n]+$/);
  expect(await gateway.call(session, "read")).toBe("ok");
});

test("OpenClaw: a chat that is started afresh gets a new check-in", async ({ world }) => {
  const { gateway } = await stageOn(openClaw, world);
  const session = gateway.open();
  await gateway.prompt(session);
  await world.lead.api.createProject({ name: "Made since" });

  expect(await gateway.prompt(session)).not.toContain("Made since");
  gateway.startAfresh(session);
  expect(await gateway.prompt(session)).toContain("Made since");
});

test("OpenClaw: the settings choose the agent that is woken, and how many turns it runs", async ({ world }) => {
  const pluginConfig = { agentId: "coder", capacity: 2 };
  const { gateway, instruct, run } = await stageOn((options) => openClaw(options, { pluginConfig }), world);
  const conversations = [await instruct(await world.task()), await instruct(await world.task())];
  await gateway.start();
  await run(2);

  expect(gateway.runs.map(({ session }) => session).toSorted()).toEqual(
    conversations
      .map(({ conversationUuid }) => conversationUuid)
      .toSorted()
      .map((uuid) => expect.stringContaining(`agent:coder:chorus:${uuid}:`)),
  );
});

describe.skipIf(!pythonPath)("Hermes alone", () => {
  test("every skill is registered, and every hook that the manifest promises", async ({ world }) => {
    const { gateway } = await stageOn(hermes, world);
    const manifest = parse(readFileSync(join(gateway.folder, "plugin.yaml"), "utf8"));

    expect(await gateway.send("registered")).toEqual({
      hooks: manifest.provides_hooks,
      skills: Object.fromEntries(skillsFor("hermes").skills.map(({ name, text }) => [name, text])),
    });
  });

  test("a reviewer's marker must be in its goal, and holds when the child gets a new session", async ({ world }) => {
    const { gateway } = await stageOn(hermes, world);
    const lead = gateway.open();
    const context = "[chorus-reviewer:task] the diff";
    const tasks = [{ goal: "Build" }, { goal: "Review", context }];

    for (const args of [tasks[1], { tasks }, { tasks: JSON.stringify(tasks) }, { tasks: [tasks[0]], context }]) {
      await expect(gateway.call(lead, "delegate_task", args)).rejects.toThrow(
        "Put [chorus-reviewer:task] in the reviewer's goal",
      );
    }
    await gateway.call(lead, "delegate_task", { tasks: [tasks[0], { goal: context, context }] });

    const { session } = await gateway.spawn(lead, context);
    const call = { tool_name: "execute_code", args: null, task_id: `sa-${session}` };
    expect(await gateway.hook("pre_tool_call", "compressed", call)).toMatchObject({ action: "block" });
  });

  test("context that has left the history is injected again, without a second check-in", async ({ world }) => {
    const { gateway } = await stageOn(hermes, world);
    const session = gateway.open();
    const context = await gateway.prompt(session);

    expect(await gateway.hook("pre_llm_call", session, { conversation_history: [] })).toEqual({ context });
  });

  test("a server that never answers does not hold up the prompt", async ({ world }) => {
    const silent = createServer((socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
    await once(silent, "listening");
    onTestFinished(() => void silent.close());
    const gateway = await hermes({
      agent: { ...(await world.agent()), url: `http://127.0.0.1:${silent.address().port}` },
    });

    expect(await gateway.prompt(gateway.open())).toContain("The check-in failed: Chorus did not answer within 3 s.");
  });

  test("a prompt that the gateway drops is a failed turn, never a finished one", async ({ world }) => {
    const { gateway, instruct } = await stageOn(hermes, world, { env: { DENY_EVERYONE: "1" } });
    await gateway.start();
    const { turns } = await instruct(await world.task());

    await expect.poll(turns).toMatchObject([{ reason: "failed", error: expect.stringContaining("did not start") }]);
  });

  test("a turn whose agent has answered is done, though a stop comes before its words are sent", async ({ world }) => {
    const { gateway, instruct, run } = await stageOn(hermes, world);
    await gateway.start();
    const { turns } = await instruct(await world.task());
    const { session } = await run(1);
    await gateway.hook("on_session_end", session, { completed: true });

    await gateway.send("stop", { text: "All done." });

    expect(await turns()).toMatchObject([{ status: "ended" }]);
    expect(gateway.aborted).toEqual([]);
  });

  test("a refusal is known by its status, and one that Hermes gets past by itself fails nothing", async ({ world }) => {
    const { gateway, instruct, run } = await stageOn(hermes, world);
    const taskUuid = await world.task();
    const refusal = { status_code: 429, error: { type: "RateLimitError", message: "Slow down." } };
    await gateway.start();
    const { turns } = await instruct(taskUuid);
    const { session } = await run(1);
    await gateway.hook("api_request_error", session, refusal);
    await gateway.answer(session, "Done.");
    await instruct(taskUuid);
    await run(2);

    await gateway.hook("api_request_error", session, refusal);
    await gateway.hook("on_session_end", session, { completed: false, failed: false });
    await gateway.send("reply", { chat: session.replace("session-", ""), text: "Sorry." });

    await expect.poll(turns).toMatchObject([{ reason: "usage_limit" }, { status: "ended" }]);
  });

  test("CHORUS_WAKES=false keeps the gateway from being a host", async ({ world }) => {
    const { gateway } = await stageOn(hermes, world, { env: { CHORUS_WAKES: "false" } });

    expect(await gateway.send("start")).toBe(false);
  });
});
