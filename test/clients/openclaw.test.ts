import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ENDED_WELL, talkTo } from "./support/daemon.ts";
import { costOf, PRICE, USAGE } from "./support/dialects.ts";
import type { Machine } from "./support/machine.ts";
import {
  BAD_REQUEST,
  claimAndFinish,
  type Model,
  Refusal,
  type Seen,
  type Step,
  TOO_LONG,
  type ToolCall,
} from "./support/model.ts";
import { type Team, test } from "./support/stage.ts";

/** The gateway takes its time over its first run. */
const PATIENTLY = { timeout: 300_000, interval: 500 };

/** With a window of less than 100,000 tokens, OpenClaw's cap on a tool's result is at its least. */
const MODEL = { id: "m", name: "m", contextWindow: 96_000, cost: { ...PRICE, cacheRead: 0, cacheWrite: 0 } };

/** In JSON5, as its users write it. */
function offlineOpenClaw(machine: Machine, model: Model, more = ""): void {
  Object.assign(machine.env, { OPENCLAW_DISABLE_BONJOUR: "1", OPENCLAW_SKIP_CHANNELS: "1" });
  machine.write(
    ".openclaw/openclaw.json",
    `// No network here.
{
  models: {
    providers: {
      mock: { baseUrl: '${model.url}/v1', apiKey: 'dummy', api: 'openai-completions', models: [${JSON.stringify(MODEL)}] },
    },
  },
  agents: { defaults: { model: { primary: 'mock/m' } } },
  logging: { file: '${join(machine.home, "openclaw.log")}' },
  update: { checkOnStart: false },
  gateway: { mode: 'local', bind: 'loopback', auth: { mode: 'token', token: 'dummy-token' } },
  ${more}
}
`,
  );
}

/** By default OpenClaw offers most tools only through `tool_call`. */
function searched(id: string, args: object): ToolCall {
  return { tool: "tool_call", args: { id, args } };
}

const shortenLeases = ({ lead, projectUuid }: Team) =>
  lead.api.updateProject({ projectUuid, policy: { leaseSeconds: 5 } });

/** Resolves once the task's lease has been restarted twice, which no single call of the model's explains. */
async function renewedTwice({ lead }: Team, taskUuid: string): Promise<void> {
  const ends = new Set<string>();
  const count = async () => ends.add((await lead.api.getTask({ taskUuid })).attempt.leaseEndsAt).size;
  await expect.poll(count, { timeout: 30_000, interval: 200 }).toBeGreaterThan(2);
}

test("OpenClaw is briefed, claims a task, keeps its lease in silence, finishes it, and is reminded of the review", async ({
  team,
  model,
  machine,
}) => {
  const taskUuid = await team.task("Export to CSV");
  offlineOpenClaw(machine, model, "tools: { toolSearch: false },");
  await machine.install("openclaw", await team.agent("developer", "Builder"));
  await shortenLeases(team);
  await team.lead.api.updateTask({ taskUuid, description: "A long description. ".repeat(2000) });
  model.script(
    "[lone]",
    claimAndFinish(team.projectUuid, () => renewedTwice(team, taskUuid)),
  );

  await machine.run("openclaw", ["agent", "--local", "--session-id", "lone", "--message", "[lone] Work.", "--json"]);

  expect(await team.lead.api.getTask({ taskUuid })).toMatchObject({ status: "to_verify" });
  const requests = model.requestsOf("[lone]");
  for (const part of ['"name":"Builder"', "Spec mode: spec-lite", "chorus-task-reviewer/SKILL.md"])
    expect(requests[0].text).toContain(part);
  expect(
    requests
      .at(-1)
      .results.at(-1)
      .match(/Have chorus-task-reviewer review it/g),
  ).toHaveLength(1);
});

test("the gateway is woken by a stored wake, has its work reviewed, resumes, and is interrupted", async ({
  team,
  model,
  machine,
}) => {
  const { api } = team.lead;
  const { agent, reviewer, paste } = await team.pair();
  const taskUuid = await team.task("Export to CSV");
  const [{ uuid }] = (await api.getTask({ taskUuid })).acceptanceCriteriaItems;
  offlineOpenClaw(machine, model);
  await machine.install("openclaw", paste);

  const criteria = [{ uuid, devStatus: "passed", devEvidence: "The test passes." }];
  const pidFile = join(machine.home, "pid");
  const scripts: Record<string, Step[]> = {
    "[build]": [
      searched("chorus__chorus_claim_next_task", { projectUuid: team.projectUuid }),
      searched("chorus__chorus_finish_task", { taskUuid, report: "Built.", criteria }),
      searched("sessions_spawn", { task: "[chorus-reviewer:task] Review it.", label: "review" }),
      { tool: "sessions_yield" },
    ],
    // OpenClaw shows the task to the parent too, so the marker is its own heading for it.
    "[Subagent Task]": [
      { tool: "exec", args: { command: `echo $$ > '${pidFile}'` } },
      searched("chorus-reviewer__chorus_review_task", { taskUuid, verdict: "pass", notes: "It works." }),
      "[judged] It passes.",
    ],
    "[judged]": ["Verified by the reviewer."],
    "[linger]": [{ tool: "exec", args: { command: `echo $$ > '${pidFile}'; sleep 900`, yieldMs: 120_000 } }],
  };
  for (const [marker, steps] of Object.entries(scripts)) model.script(marker, steps);
  const instruct = (text: string) =>
    api.instructAgent({ agentUuid: agent.uuid, entityType: "task", entityUuid: taskUuid, text });
  const { uuid: conversationUuid } = await instruct("[build] Build it.");
  const turns = async () => (await api.listTurns({ conversationUuid })).rows;

  const gateway = machine.start("openclaw", ["gateway", "run"]);
  await gateway.printed(/Chorus: the turn .* is over/);

  // The reviewer's pass may wake the agent once more.
  const first = (await turns()).at(-1);
  expect(first, gateway.output()).toMatchObject({ status: "ended", client: "openclaw" });
  expect(await api.getTask({ taskUuid })).toMatchObject({ status: "done", selfVerified: false });
  expect(await team.verdictsOn(taskUuid)).toMatchObject([{ author: { uuid: reviewer.uuid } }]);
  expect(model.requestsOf("[build]")[2].results[1]).toContain("Have chorus-task-reviewer review it");
  expect(model.requestsOf("[Subagent Task]")[1].results[0]).toContain("A reviewer only reads");
  expect(existsSync(pidFile)).toBe(false);
  const { entries } = await api.getTurnOutput({ turnUuid: first.uuid });
  expect(entries).toContainEqual(expect.objectContaining({ type: "tool_call", tool: "chorus__chorus_finish_task" }));
  expect(entries.at(-1)).toMatchObject({ type: "text", text: "Verified by the reviewer." });
  const calls = ["[build]", "[Subagent Task]", "[judged]"].flatMap((marker) => scripts[marker]).length;
  expect(first.usage).toMatchObject({ inputTokens: calls * USAGE.input, outputTokens: calls * USAGE.output });

  await instruct("[linger] One more thing.");
  await expect.poll(() => existsSync(pidFile) && readFileSync(pidFile, "utf8"), PATIENTLY).toMatch(/\d\n/);
  expect(model.requestsOf("[linger]")[0].text).toContain("Verified by the reviewer.");
  await api.interruptConversation({ conversationUuid });

  await expect.poll(async () => (await turns())[0]).toMatchObject({ status: "interrupted", reason: "person" });
  expect((await turns()).filter(({ prompt }) => prompt.includes("[build]"))).toHaveLength(1);
  await expect.poll(() => existsSync(`/proc/${readFileSync(pidFile, "utf8").trim()}`)).toBe(false);
});

test("in a turn, long replies arrive uncut, no person is waited for, and leases last as long as their workers", async ({
  team,
  model,
  machine,
}) => {
  const { api } = team.lead;
  const { projectUuid } = team;
  const agent = await team.agent("developer", "Builder");
  const leads = await team.task("The lead's");
  await api.updateTask({ taskUuid: leads, description: "A long description. ".repeat(2000) });
  const workers = await team.task("The worker's");
  const lapses = (taskUuid: string) =>
    expect.poll(() => api.getTask({ taskUuid }), { timeout: 30_000 }).toMatchObject({ status: "open" });
  const readings: ToolCall[] = [];
  for (const line of ['Say "no", and save it in "C:\\temp".\n', "把每张发票导出为表格。"]) {
    const { uuid } = await api.createDocument({ projectUuid, type: "prd", title: "Long", content: line.repeat(5000) });
    readings.push(searched("chorus__chorus_get_document", { documentUuid: uuid }));
  }
  await shortenLeases(team);
  offlineOpenClaw(machine, model);
  await machine.install("openclaw", agent);

  const options = [{ label: "Comma" }, { label: "Tab" }];
  const questions = [{ id: "separator", header: "Separator", question: "Which one?", options }];
  model.script("[silent]", [
    ...readings,
    searched("ask_user", { questions }),
    searched("chorus__chorus_claim_next_task", { projectUuid }),
    searched("sessions_spawn", { task: "Build it.", label: "build" }),
    { tool: "sessions_yield" },
  ]);
  model.script("[Subagent Task]", [
    searched("chorus__chorus_claim_task", { taskUuid: workers }),
    async () => {
      await Promise.all([leads, workers].map((taskUuid) => renewedTwice(team, taskUuid)));
      return "[given up] It is too hard.";
    },
  ]);
  model.script("[given up]", [
    async () => {
      await lapses(workers);
      await renewedTwice(team, leads);
      return "So be it.";
    },
  ]);
  const talk = await talkTo(team, agent);
  await talk.instruct("[silent] Work.");
  const gateway = machine.start("openclaw", ["gateway", "run"]);
  await gateway.printed(/Chorus: the turn .* is over/);

  const [english, chinese, asked] = model.requestsOf("[silent]")[3].results;
  for (const result of [english, chinese]) {
    const { text } = JSON.parse(/^\{$.*^\}$/ms.exec(result)[0]).result.content[0];
    expect(JSON.parse(text).omitted).not.toEqual([]);
    expect(result).not.toContain("truncated");
  }
  expect(asked).toContain("nobody is here to answer");
  expect(model.requestsOf("[given up]")).toHaveLength(1);
  await lapses(leads);
});

test("the gateway reports money, waits out a usage limit, and replaces a session that cannot go on", async ({
  team,
  model,
  machine,
}) => {
  const agent = await team.agent("developer", "Builder");
  offlineOpenClaw(machine, model);
  await machine.install("openclaw", agent);
  const talk = await talkTo(team, agent);
  // OpenClaw would repeat the request for three minutes if the words were those of a passing limit.
  const limit = new Refusal(429, {
    type: "rate_limit_error",
    message: "Usage limit reached. Try again in 10 seconds.",
  });
  model.script("[limited]", [async () => ((await talk.turns()).length === 1 ? limit : "It is done.")]);

  await talk.instruct("[limited] Work.");
  const gateway = machine.start("openclaw", ["gateway", "run"]);
  await gateway.printed(/Chorus: the turn .* is over/);

  expect(await talk.ended(1), gateway.output()).toMatchObject({ reason: "usage_limit" });
  expect(await talk.ended(2)).toMatchObject({ ...ENDED_WELL, usage: { costUsd: expect.closeTo(costOf(1), 6) } });
  for (const [index, refusal] of [BAD_REQUEST, TOO_LONG].entries()) {
    const marker = `[refused ${index}]`;
    const isFresh = ({ text }: Seen) => new RegExp(`refused ${index}.*none of its history`, "s").test(text);
    model.script(marker, [(seen) => (isFresh(seen) ? "It is done." : refusal)]);
    await talk.instruct(`${marker} Go on.`);

    expect(await talk.ended(3 + index), gateway.output()).toMatchObject(ENDED_WELL);
    const requests = model.requestsOf(marker);
    expect(
      [requests[0], requests.at(-1)].map(({ text }) => text.includes("It is done.")),
      gateway.output(),
    ).toEqual([true, false]);
  }
});
