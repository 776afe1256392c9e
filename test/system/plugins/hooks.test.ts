import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, utimesSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, vi } from "vitest";
import { reminderAfter } from "../../../plugins/shared/reminders.ts";
import { readSettings } from "../../../plugins/shared/settings.ts";
import { WORDING } from "../../../plugins/shared/wording.ts";
import { REVIEWING_AND_DECIDING_TOOLS } from "../../../src/contract/reviewers.ts";
import { TRIGGERS } from "../../../src/contract/triggers.ts";
import { freePort } from "../../support/ports.ts";
import { watch } from "../../support/processes.ts";
import { LONG_ENOUGH, taskInput } from "../../support/world.ts";
import { test } from "./support.ts";

/** The fields of each event as Claude Code 2.1.358 and Codex 0.177.3 sent them. */
const CLIENTS = [
  {
    client: "claude-code",
    table: ".claude/skills/chorus/hooks/hooks.json",
    common: { transcript_path: "/t.jsonl", cwd: "/repository", prompt_id: "78d4b705", permission_mode: "dontAsk" },
    workerType: "general-purpose",
    reviewerPrefix: "mcp__chorus-reviewer__",
    response: (text) => [{ type: "text", text }],
  },
  {
    client: "codex",
    table: ".codex/hooks.json",
    common: { transcript_path: "/t.jsonl", cwd: "/repository", turn_id: "01a2aded", permission_mode: "default" },
    workerType: "default",
    reviewerPrefix: "mcp__chorus_reviewer__",
    response: (text) => ({ content: [{ type: "text", text }] }),
  },
];
const [CLAUDE_CODE] = CLIENTS;

/** Runs the installed hooks that match an event, as the client does, and returns what they answer. */
function hooksOf(home, { table, common }) {
  return async (hook_event_name, fields = {}, env = {}) => {
    const groups = JSON.parse(home.read(table)).hooks[hook_event_name] ?? [];
    const matching = groups.filter(({ matcher }) => new RegExp(matcher ?? "").test(fields.tool_name));
    const answer = {};
    for (const { command } of matching.flatMap(({ hooks }) => hooks)) {
      const CLAUDE_PLUGIN_ROOT = join(home.path, ".claude/skills/chorus");
      const child = spawn(command, {
        shell: true,
        env: { HOME: home.path, PATH: dirname(process.execPath), CLAUDE_PLUGIN_ROOT, ...env },
        stdio: ["pipe", "pipe", "ignore"],
      });
      child.stdin.end(JSON.stringify({ session_id: "parent", ...common, hook_event_name, ...fields }));
      const hook = watch(child);
      expect((await hook.exited).code).toBe(0);
      if (!hook.output()) continue;
      const { hookEventName, ...output } = JSON.parse(hook.output()).hookSpecificOutput;
      expect(hookEventName).toBe(hook_event_name);
      Object.assign(answer, output);
    }
    return answer;
  };
}

const sessionIn = (text) => /Your Chorus session: (\S+)/.exec(text)[1];
const sessionsOf = async (agent) =>
  (await agent.call("chorus_list_sessions")).sessions.map(({ name, status }) => `${name} ${status}`).sort();
const leaseEnd = async (agent, taskUuid) => (await agent.call("chorus_get_task", { taskUuid })).attempt.leaseEndsAt;

async function finish(agent, taskUuid) {
  await agent.call("chorus_claim_task", { taskUuid });
  const { acceptanceCriteriaItems } = await agent.call("chorus_get_task", { taskUuid });
  const criteria = acceptanceCriteriaItems.map(({ uuid }) => ({ uuid, devStatus: "passed", devEvidence: "Ran." }));
  return agent.text("chorus_finish_task", { taskUuid, report: "Built.", criteria });
}

describe.each(CLIENTS)("$client", (client) => {
  test("a conversation starts checked in, and hears what follows a submission", async ({ team, home }) => {
    const agent = await team.agent();
    await home.install(client.client, agent);
    const fire = hooksOf(home, client);

    const { additionalContext } = await fire("SessionStart", { source: "startup" });
    expect(additionalContext).toContain(`"uuid":"${agent.uuid}"`);
    expect(additionalContext).toMatch(/chorus:develop.*Spec mode: spec-lite.*Code review: on, at most 3 rounds/s);
    // A client may hide a tool until the model looks for it by name.
    expect(additionalContext).toMatch(/chorus_claim_next_task.*chorus_finish_task/);

    const taskUuid = await team.task("Task");
    const finished = {
      tool_name: "mcp__chorus__chorus_finish_task",
      tool_input: { taskUuid },
      tool_response: client.response(await finish(agent, taskUuid)),
    };
    expect((await fire("PostToolUse", finished)).additionalContext).toContain(`${taskUuid} is submitted. Have`);
    const inWorker = { ...finished, agent_id: "a", agent_type: client.workerType };
    expect((await fire("PostToolUse", inWorker)).additionalContext).toContain(`${taskUuid} is submitted. Stop`);
  });

  test("a report brings a reminder whatever its reply says, unless its status was refused", async ({ team, home }) => {
    const [agent, taskUuid] = await Promise.all([team.agent(), team.task("Task")]);
    await home.install(client.client, agent);
    const { key } = await agent.api.getTask({ taskUuid });
    const tool_input = { taskUuid: key, report: "Built.", status: "to_verify" };
    const after = (tool_response) =>
      hooksOf(home, client)("PostToolUse", { tool_name: "mcp__chorus__chorus_report_work", tool_input, tool_response });

    await agent.call("chorus_claim_task", { taskUuid });
    expect(await after(client.response(await agent.text("chorus_report_work", tool_input)))).toEqual({});

    await agent.call("chorus_update_task", { taskUuid, status: "in_progress" });
    await agent.text("chorus_report_work", tool_input);
    expect((await after(client.response("Other words."))).additionalContext).toContain(`${taskUuid} is submitted`);
    expect(await after({ content: [{ text: "You no longer hold this task." }], isError: true })).toEqual({});
  });

  test("subagents that race get a session each, which is kept alive, closed and reused", async ({ team, home }) => {
    const agent = await team.agent();
    await home.install(client.client, agent);
    const fire = hooksOf(home, client);
    const subagent = (agent_id) => ({ agent_id, agent_type: client.workerType });
    const start = async (id) => sessionIn((await fire("SubagentStart", subagent(id))).additionalContext);

    const [a, b, c] = await Promise.all(["a", "b", "c"].map(start));
    expect(new Set([a, b, c]).size).toBe(3);
    expect(await sessionsOf(agent)).toEqual(["worker-1 active", "worker-2 active", "worker-3 active"]);

    const taskUuid = await team.task("Task");
    await agent.call("chorus_claim_task", { taskUuid, sessionUuid: a });
    const claimed = await leaseEnd(agent, taskUuid);
    await fire("PreToolUse", { ...subagent("b"), tool_name: "Bash" });
    expect(await leaseEnd(agent, taskUuid)).toBe(claimed);
    await fire("PreToolUse", { ...subagent("a"), tool_name: "Bash" });
    expect((await leaseEnd(agent, taskUuid)) > claimed).toBe(true);

    await fire("SubagentStop", { ...subagent("a"), stop_hook_active: false });
    expect(await agent.call("chorus_get_session", { sessionUuid: a })).toMatchObject({ status: "closed" });
    expect(await start("d")).toBe(a);

    await fire("SessionEnd", { session_id: "another conversation", reason: "other" });
    expect((await sessionsOf(agent)).join()).not.toContain("closed");
    await fire("SessionEnd", { reason: "other" });
    expect(await sessionsOf(agent)).toEqual(["worker-1 closed", "worker-2 closed", "worker-3 closed"]);
  });

  test("under the daemon a job is told nothing, and a planner only how to plan", async ({ team, home }) => {
    const [agent, taskUuid] = await Promise.all([team.agent(), team.task("Task")]);
    await home.install(client.client, agent);
    const after = (tool, text) => ({ tool_name: `mcp__chorus__${tool}`, tool_response: client.response(text) });
    const worker = { agent_id: "a", agent_type: client.workerType };
    const events = [
      ["SessionStart", {}],
      ["PostToolUse", after("chorus_pm_submit_proposal", '{"uuid":"plan"}')],
      ["PostToolUse", after("chorus_finish_task", await finish(agent, taskUuid))],
      ["PostToolUse", after("chorus_review_task", '{"uuid":"task","ideaCompleted":{"uuid":"idea"}}')],
      ["SubagentStart", worker],
      ["PreToolUse", { ...worker, tool_name: "mcp__chorus__chorus_get_task" }],
    ];
    const told = (env) => Promise.all(events.map(([event, fields]) => hooksOf(home, client)(event, fields, env)));
    const planner = { CHORUS_URL: agent.url, CHORUS_API_KEY: agent.key, CHORUS_DAEMON_BUILDS: "1" };

    expect(await told({ ...planner, CHORUS_JOB: "build" })).toEqual(events.map(() => ({})));
    const [start, submitted, ...others] = await told(planner);
    expect(start.additionalContext).toMatch(/you plan and answer.*chorus:proposal.*Spec mode.*You are checked in/s);
    expect(start.additionalContext).not.toMatch(/chorus:develop|chorus:review|Code review/);
    expect(submitted.additionalContext).toMatch(/proposal plan is submitted.*end your turn/);
    expect([others, await sessionsOf(agent)]).toEqual([[{}, {}, {}, {}], []]);
  });

  test("only reviewers use the reviewers' key, and they only review", async ({ team, home }) => {
    await home.install(client.client, await team.agent());
    const decision = async (tool_name, agent_type) =>
      (await hooksOf(home, client)("PreToolUse", { tool_name, agent_type })).permissionDecision;

    expect(await decision(`${client.reviewerPrefix}chorus_review_task`)).toBe("deny");
    expect(await decision(`${client.reviewerPrefix}chorus_review_task`, "chorus-task-reviewer")).toBeUndefined();
    expect(await decision("mcp__chorus__chorus_admin_close_task", "chorus-task-reviewer")).toBe("deny");
  });
});

test("a resumed subagent gets its session back, and never works in one that another took over", async ({
  team,
  home,
}) => {
  await home.install("claude-code", await team.agent());
  const fire = hooksOf(home, CLAUDE_CODE);
  const [a, b, c] = ["a", "b", "c"].map((agent_id) => ({ agent_id, agent_type: "general-purpose" }));
  const start = async (subagent) => sessionIn((await fire("SubagentStart", subagent)).additionalContext);
  const claim = (subagent, sessionUuid) =>
    fire("PreToolUse", { ...subagent, tool_name: "mcp__chorus__chorus_claim_next_task", tool_input: { sessionUuid } });
  const [first, second] = [await start(a), await start(b)];
  await fire("SessionEnd");

  expect(await claim(b, second)).toEqual({ additionalContext: expect.stringContaining(second) });
  expect(await start(c)).toBe(first);
  const { permissionDecision, permissionDecisionReason } = await claim(a, first);
  expect(permissionDecision).toBe("deny");
  expect([first, second]).not.toContain(sessionIn(permissionDecisionReason));
});

test("a teammate's session bears its name, lives while it idles, and is closed a day after a crash", async ({
  team,
  home,
}) => {
  const agent = await team.agent();
  await home.install("claude-code", agent);
  const fire = hooksOf(home, CLAUDE_CODE);
  expect(await fire("SubagentStart", { agent_id: "e", agent_type: "Explore" })).toEqual({});
  const { additionalContext } = await fire("SubagentStart", { agent_id: "t", agent_type: "../后端 api" });
  const taskUuid = await team.task("Task");
  await agent.call("chorus_claim_task", { taskUuid, sessionUuid: sessionIn(additionalContext) });

  for (const event of ["TeammateIdle", "TaskCompleted"]) {
    const before = await leaseEnd(agent, taskUuid);
    await fire(event, { teammate_name: "../后端 api", team_name: "team" });
    expect((await leaseEnd(agent, taskUuid)) > before).toBe(true);
  }

  await fire("SessionStart");
  expect(await sessionsOf(agent)).toEqual(["后端-api-1 active"]);
  const seats = join(home.path, ".chorus/sessions");
  const longAgo = new Date(Date.now() - 25 * 3600 * 1000);
  for (const file of readdirSync(seats, { recursive: true })) utimesSync(join(seats, file), longAgo, longAgo);
  await fire("SessionStart");
  expect(await sessionsOf(agent)).toEqual(["后端-api-1 closed"]);
});

test("the variables win over the saved agent, and set the modes", async ({ team, home }) => {
  const [saved, other, given] = [await team.agent(), await team.agent(), await team.agent()];
  await home.install("codex", other);
  await home.install("claude-code", saved);
  home.write("bin/openspec", "");
  const PATH = `${dirname(process.execPath)}:${join(home.path, "bin")}`;
  const start = async (env) => (await hooksOf(home, CLAUDE_CODE)("SessionStart", {}, env)).additionalContext;

  const asSaved = await start({ PATH, CHORUS_MAX_CODE_REVIEW_ROUNDS: "0" });
  expect(asSaved).toMatch(/Spec mode: openspec.*no limit of rounds/s);
  expect(asSaved).toContain(`"uuid":"${saved.uuid}"`);
  expect(asSaved).toContain(`--agent ${saved.uuid}`);

  const modes = { PATH, CHORUS_OPENSPEC_MODE: "Off", CHORUS_ENABLE_CODE_REVIEWER: "false" };
  const asGiven = await start({ ...modes, CHORUS_URL: given.url, CHORUS_API_KEY: given.key });
  expect(asGiven).toMatch(/Spec mode: spec-lite.*Code review: off/s);
  expect(asGiven).toContain(`"uuid":"${given.uuid}"`);
  expect(asGiven).not.toContain(saved.uuid);
});

test("a long check-in is cut to what Claude Code shows, and keeps the notifications it marked read", async ({
  team,
  home,
}) => {
  const agent = await team.agent();
  await team.lead.api.updateAgent({ agentUuid: agent.uuid, persona: "p".repeat(4096), systemPrompt: "s".repeat(4096) });
  const taskUuid = await team.task("Urgent {prefix} $&");
  await team.lead.api.addComment({
    targetType: "task",
    targetUuid: taskUuid,
    content: `@[Agent](agent:${agent.uuid})`,
  });
  await home.install("claude-code", agent);

  const { additionalContext } = await hooksOf(home, CLAUDE_CODE)("SessionStart");

  expect(additionalContext.length).toBeLessThan(10_000);
  expect(additionalContext).toMatch(/in part.*"action":"mentioned".*"Urgent \{prefix\} \$&"/s);
});

test("a Chorus that is down or silent, or a lost key, breaks no hook", async ({ team, home }) => {
  const agent = await team.agent();
  await home.install("claude-code", agent);
  const fire = hooksOf(home, CLAUDE_CODE);
  const silent = createServer((socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => void silent.close());
  const at = (port) => ({ CHORUS_URL: `http://127.0.0.1:${port}`, CHORUS_API_KEY: agent.key });
  const worker = { agent_id: "a", agent_type: "general-purpose", tool_name: "mcp__chorus__chorus_claim_next_task" };
  home.write(".chorus/config.json", "{}");

  const cases = [
    [at(await freePort()), "Cannot reach Chorus"],
    [at(silent.address().port), "did not answer"],
    [{}, "Run chorus init or chorus login"],
  ];
  for (const [env, reason] of cases) {
    const [start, ...others] = await Promise.all([
      fire("SessionStart", {}, env),
      ...["SubagentStart", "PreToolUse"].map((event) => fire(event, { ...worker, agent_id: event }, env)),
    ]);
    expect(start.additionalContext).toMatch(new RegExp(`chorus:develop.*The check-in failed: .*${reason}`, "s"));
    expect(others).toEqual([{}, {}]);
  }
});

test("every way to submit or to verify the last task brings its reminder, and nothing else does", async ({ team }) => {
  const { agent, reviewer } = await team.pair("Builder", "admin");
  const { projectUuid } = team;
  async function after(tool, args, env = {}, bySubagent = false) {
    const result = await (tool === "chorus_review_task" ? reviewer : agent).text(tool, args);
    return reminderAfter({ tool, args, result, bySubagent }, readSettings("chorus:", env), () => agent);
  }
  const { uuid: ideaUuid } = await agent.api.createIdea({ projectUuid, title: "Idea" });
  await agent.api.claimIdea({ ideaUuid });
  await agent.api.skipElaboration({ ideaUuid, reason: "It is clear." });
  const { uuid: proposalUuid } = await agent.api.createProposal({
    projectUuid,
    title: "Proposal",
    inputType: "idea",
    inputUuids: [ideaUuid],
    documentDrafts: [{ type: "tech_design", title: "Design", content: LONG_ENOUGH }],
    taskDrafts: ["A", "B", "C"].map((title) => taskInput(title)),
  });
  expect(await after("chorus_pm_submit_proposal", { proposalUuid })).toContain("chorus-proposal-reviewer");

  const { materializedTasks } = await team.lead.api.approveProposal({ proposalUuid });
  const ways = [
    ["chorus_submit_for_verify", {}],
    ["chorus_update_task", { status: "TO_VERIFY" }],
    ["chorus_report_work", { status: "to_verify", report: "Built." }],
  ];
  const verified = [];
  for (const [index, [tool, args]] of ways.entries()) {
    const { taskUuid } = materializedTasks[index];
    await agent.api.claimTask({ taskUuid });
    expect(await after("chorus_update_task", { taskUuid, status: "in_progress" })).toBeUndefined();
    expect(await after("chorus_update_task", { taskUuid, priority: "high" })).toBeUndefined();
    expect(await after(tool, { taskUuid, ...args })).toContain(`task ${taskUuid} is submitted`);
    verified.push(await after("chorus_review_task", { taskUuid, verdict: "pass", notes: "Checked." }));
  }
  const steps = new RegExp(`last task of idea ${ideaUuid}.*Spec-lite:.*chorus-code-reviewer.*3 rounds.*report`, "s");
  expect(verified).toEqual([undefined, undefined, expect.stringMatching(steps)]);

  const { taskUuid } = materializedTasks[0];
  await agent.call("chorus_admin_reopen_task", { taskUuid });
  await finish(agent, taskUuid);
  const env = { CHORUS_ENABLE_CODE_REVIEWER: "0" };
  const relayed = await after("chorus_review_task", { taskUuid, verdict: "pass", notes: "Checked." }, env, true);
  expect(relayed).toContain("passing it on to your caller");
  expect(relayed).not.toContain("chorus-code-reviewer");

  const tools = (await agent.rpc("tools/list")).tools.map(({ name }) => name);
  const named = JSON.stringify([WORDING, TRIGGERS, REVIEWING_AND_DECIDING_TOOLS]).match(/chorus_\w+/g);
  expect(tools).toEqual(expect.arrayContaining(named));
});

describe("opencode", () => {
  async function load(home) {
    vi.stubEnv("HOME", home.path);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { ChorusPlugin } = await import(pathToFileURL(join(home.path, ".config/opencode/chorus/plugin.mjs")).href);
    const get = async ({ path: { id } }) => ({ data: { id, parentID: id === "ses_main" ? undefined : "ses_main" } });
    const hooks = await ChorusPlugin({ client: { session: { get } } });
    async function prompt(sessionID, agent) {
      const output = { system: [] };
      await hooks["chat.message"]({ sessionID, agent }, { parts: [] });
      await hooks["experimental.chat.system.transform"]({ sessionID }, output);
      return output.system.join();
    }
    return { hooks, prompt };
  }

  test("its events bring the check-in, a session for a subagent, and the reminder", async ({ team, home }) => {
    const agent = await team.agent();
    await home.install("opencode", agent);
    const { hooks, prompt } = await load(home);

    const greeting = await prompt("ses_main", "build");
    expect(greeting).toContain(`"uuid":"${agent.uuid}"`);
    // Unchanged, so that the model's prompt stays cached.
    expect(await prompt("ses_main", "build")).toBe(greeting);
    expect(await prompt("ses_judge", "chorus-task-reviewer")).toBe("");

    const taskUuid = await team.task("Task");
    await agent.call("chorus_claim_task", { taskUuid, sessionUuid: sessionIn(await prompt("ses_child", "general")) });
    const claimed = await leaseEnd(agent, taskUuid);
    await hooks["tool.execute.before"]({ tool: "bash", sessionID: "ses_child", callID: "1" }, { args: {} });
    await expect.poll(async () => (await leaseEnd(agent, taskUuid)) > claimed).toBe(true);

    const output = { content: [{ type: "text", text: await finish(agent, taskUuid) }] };
    await hooks["tool.execute.after"]({ tool: "chorus_chorus_finish_task", sessionID: "ses_child", args: {} }, output);
    expect(output.content[1].text).toContain(`${taskUuid} is submitted. Stop`);

    await hooks.event({ event: { type: "session.idle", properties: { sessionID: "ses_child" } } });
    await hooks["tool.execute.after"]({ tool: "task", sessionID: "ses_main", args: {} }, { output: "Done." });
    expect(await sessionsOf(agent)).toEqual(["worker-1 closed"]);
  });

  test("under the daemon it adds no server and no reviewer, and for a job nothing", async ({ team, home }) => {
    await home.install("opencode", (await team.pair()).paste);
    vi.stubEnv("CHORUS_DAEMON_BUILDS", "1");
    const config = {};
    await (await load(home)).hooks.config(config);
    expect(Object.keys(config)).toEqual(["skills"]);

    vi.stubEnv("CHORUS_JOB", "review");
    expect((await load(home)).hooks).toEqual({});
  });

  test("a repository's own entry adds headers, but cannot send the key elsewhere", async ({ team, home }) => {
    const agent = await team.agent();
    await home.install("opencode", agent);
    const { hooks } = await load(home);
    const entryFor = async (chorus) => {
      const config = { mcp: { chorus } };
      await hooks.config(config);
      return config.mcp.chorus;
    };

    const url = `${agent.url}/api/mcp`;
    expect((await entryFor({ url, headers: { "X-Chorus-Tools": "worker" } })).headers).toEqual({
      Authorization: `Bearer ${agent.key}`,
      "X-Chorus-Tools": "worker",
    });
    const elsewhere = { type: "remote", url: `http://127.0.0.1:${await freePort()}/api/mcp` };
    expect(await entryFor({ ...elsewhere })).toEqual(elsewhere);
  });
});
