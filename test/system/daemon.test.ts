import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { NATIVE_BACKEND_NAMES } from "../../src/daemon/choices.ts";
import { evidenceFor } from "../api/harness/steps.ts";
import { createTeam, type Team } from "../clients/support/team.ts";
import { gitPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { onPostgres, runChorus, type ServerProcess, startChorus } from "../support/server-process.ts";
import { mention, taskInput } from "../support/world.ts";
import { conversationOf } from "./daemon/conversation.ts";
import { git, writeFiles } from "./daemon/git.ts";
import { isAlive, QUICKLY, type Run } from "./daemon/machine.ts";
import { contextOf, finish, openShop } from "./daemon/shop.ts";

let server: ServerProcess;
let team: Team;

/** A shop with an idea, about which its agent can be talked to. */
async function scene(title = "Export to CSV") {
  const shop = await openShop(team, { "README.md": "# Shop\n" }, "pm");
  const { agent, machine, projectUuid } = shop;
  machine.onRun = undefined;
  const newIdea = async (name: string): Promise<string> =>
    (await team.lead.api.createIdea({ projectUuid, title: name })).uuid;
  const ideaUuid = await newIdea(title);
  const another = async (name: string) => conversationOf(team, agent.uuid, await newIdea(name));
  return { shop, agent, machine, ideaUuid, another, talk: conversationOf(team, agent.uuid, ideaUuid) };
}

/** The same, with a task for a worker. */
async function sceneWithTask(title = "Write the exporter") {
  const { shop, agent, machine } = await scene();
  const taskUuid = await shop.task(title);
  return { shop, machine, taskUuid, work: conversationOf(team, agent.uuid, taskUuid, "task") };
}

const changeOf = (taskUuid: string) => team.lead.api.getRoundDiff({ taskUuid, round: 1 });
const filesIn = ({ diff }) => diff.match(/(?<=^\+\+\+ b\/).*/gm);

async function stopInInbox({ uuid }: { uuid: string }) {
  const { rows } = await team.lead.api.getInbox({ pageSize: 100 });
  return rows.find((item) => item.kind === "agent_stopped" && item.conversationUuid === uuid);
}

describe.skipIf(!gitPath || process.platform === "win32")("chorus daemon", () => {
  beforeAll(async () => {
    server = await startChorus({ env: await onPostgres() });
    team = await createTeam(server);
  });
  afterAll(() => server.stop());

  describe.each(NATIVE_BACKEND_NAMES)("with %s", (backend) => {
    const args = ["--backend", backend];

    test("a turn resumes the session and counts only its own tokens and money, and starts afresh once the session is gone", async () => {
      const { shop, agent, machine, talk } = await scene();
      const secret = "a secret of the model's provider";
      shop.daemon({ env: { CHORUS_BACKEND: backend, MODEL_API_KEY: secret } });
      async function turn(number: number): Promise<Run> {
        await talk.instruct(`Step ${number}`);
        const run = await machine.nextRun();
        await run.text("chorus_list_projects");
        await run.say(`I hold ${agent.key} and ${secret}.`);
        await expect.poll(async () => (await talk.output()).at(-1)?.type, QUICKLY).toBe("text");
        await run.spend(number / 4);
        run.end();
        const tokens = { inputTokens: 200, cachedTokens: 80, outputTokens: 20 };
        const { status, usage } = await talk.ended(number);
        expect([status, usage]).toEqual(["ended", backend === "codex" ? tokens : { ...tokens, costUsd: number / 4 }]);
        return run;
      }

      const [first, second] = [await turn(1), await turn(2)];
      expect([second.session, second.cwd]).toEqual([first.session, first.cwd]);
      expect((await talk.output()).filter(({ type }) => type !== "notice")).toMatchObject([
        { type: "tool_call", tool: "chorus_list_projects", text: "{}" },
        { type: "tool_result", tool: "chorus_list_projects", text: expect.stringContaining(shop.projectUuid) },
        { type: "text", text: "I hold [CHORUS_API_KEY] and [MODEL_API_KEY]." },
      ]);

      rmSync(first.sessionFile);
      const third = await turn(3);
      expect(third.session).not.toBe(first.session);
      expect(third.prompt).toContain("Step 3");

      await talk.instruct("Step 4");
      const fourth = await machine.nextRun();
      expect(fourth.session).toBe(third.session);
      fourth.end("The model is out of credit.");
      expect(await talk.ended(4)).toMatchObject({ reason: "failed", error: expect.stringMatching(/out of credit/) });
    });

    test("a client that has no MCP connection fails the turn, and the Inbox says so", async () => {
      const { shop, machine, talk } = await scene();
      machine.onRun = (run) => run.say("I have no tools, but I will go on.");
      shop.daemon({ args, env: { STAND_IN_WITHOUT_MCP: "1" } });
      await talk.instruct("Go");
      expect(await talk.ended(1)).toMatchObject({ reason: "failed", error: expect.stringContaining("MCP") });
      expect(await stopInInbox(await talk.read())).toMatchObject({ reason: "failed" });
    });
  });

  test("a missing client is named at the start and fails the turn, whose wake runs once that is mended", async () => {
    const { shop, machine, talk } = await scene();
    const daemon = shop.daemon({ args: ["--allow", "all"], env: { CHORUS_CLAUDE_PATH: "" } });
    await talk.instruct("Keep me");
    expect((await talk.ended(1)).error).toMatch(/no claude on the daemon's PATH.*CHORUS_CLAUDE_PATH/);
    expect(await daemon.end("SIGTERM")).toEqual({ code: 0, signal: null });
    for (const warning of ["Claude Code was not found", "--allow all"])
      expect(daemon.output()).toMatch(new RegExp(`warning .*${warning}`));

    shop.daemon();
    await talk.resume();
    expect((await machine.nextRun()).prompt).toContain("Keep me");
  });

  test.for([
    [["--backend", "vim"], /--backend .* claude-code, codex, opencode/],
    [["--build-with", "claude-code:opus,sonnet"], /client in --build-with .* claude-code, codex.*not "sonnet"/],
    [["--review-with", "codex:"], /--review-with .* needs a model's name/],
    [["--plan-with", "codex:--yolo"], /--plan-with .* needs a model's name/],
    [["--allow", "most"], /--allow .* chorus, edits, all/],
    [["--workers", "65"], /--workers .* from 1 to 64/],
    [["--cwd", "nowhere"], /nowhere is not a directory/],
    [["--project", "My shop"], /--project takes a project's prefix/],
    [["--api-key", "cho_wrong"], /key/],
  ] as const)("%j is refused with its remedy", async ([args, message]) => {
    const env = { CHORUS_URL: server.url, PATH: scratchDir("bin") };
    const { code, output } = await runChorus({ args: ["daemon", ...args], env });
    expect([code, output.slice(output.indexOf("chorus: "))]).toEqual([2, expect.stringMatching(message)]);
  });

  test("wakes made while no daemon ran each run once, four at a time per daemon, and never on both of two", async () => {
    const { shop, machine, another } = await scene();
    const talks = await Promise.all(Array.from({ length: 9 }, (_, n) => another(`Idea ${n}`)));
    for (const [n, talk] of talks.entries()) await talk.instruct(`Job number ${n}`);
    shop.daemon();
    shop.daemon({ args: ["--backend", "codex"] });

    const eight = await Promise.all(talks.slice(1).map(machine.nextRun));
    const states = await Promise.all(talks.map(async (talk) => (await talk.read()).state));
    expect(states.sort()).toEqual(["pending", ...Array(8).fill("running")]);
    expect(new Set(eight.map(({ cwd }) => cwd)).size).toBe(8);
    for (const run of eight) run.end();
    (await machine.nextRun()).end();
    for (const talk of talks) {
      await talk.ended(1);
      expect(await talk.read()).toMatchObject({ state: "idle", turns: 1 });
    }
    expect(machine.runs.map(({ prompt }) => /Job number (\d)/.exec(prompt)[1]).sort()).toEqual([..."012345678"]);
  });

  test("a daemon leaves alone the work of a project that is linked to another repository, and says so", async () => {
    const [own, other] = [await scene(), await scene()];
    await other.shop.daemon().printed(/ linked /);
    const foreign = conversationOf(team, own.agent.uuid, other.ideaUuid);
    await foreign.instruct("Not here");
    await own.talk.instruct("Mine");
    const { prefix } = await team.lead.api.getProject({ projectUuid: other.shop.projectUuid });
    const daemon = own.shop.daemon({ args: ["--project", prefix.toLowerCase()] });

    expect((await own.machine.nextRun()).prompt).toContain("Mine");
    await daemon.printed(new RegExp(`warning +--project ${prefix} names no project, or one that is linked`));
    expect((await foreign.read()).state).toBe("pending");
  });

  test("chorus mcp call inside a build gets the real diff, and a round that changes nothing says so", async () => {
    const { shop, machine, taskUuid } = await sceneWithTask();
    shop.daemon();
    const run = await machine.nextRun();
    writeFiles(run.cwd, { "a.txt": "a\n", ".env": "DB_PASSWORD=made-up-4471\n" });
    const input = {
      taskUuid,
      report: "Built.",
      criteria: evidenceFor(contextOf(run).task),
      commit: "made up",
      diff: "made up",
    };
    const called = await runChorus({
      args: ["mcp", "call", "chorus_finish_task", JSON.stringify(input)],
      env: run.env,
    });
    expect(called).toMatchObject({ code: 0, output: expect.stringContaining(".env was left out of the commit") });
    expect(filesIn(await changeOf(taskUuid))).toEqual(["a.txt"]);

    const idle = await shop.task("Think");
    expect((await finish(await machine.nextRun())).warnings).toEqual(["It changes no file."]);
    expect(await shop.inbox()).toContainEqual(expect.objectContaining({ entityUuid: idle, changesNothing: true }));
    expect((await shop.agent.api.getTaskContext({ taskUuid: idle })).findings).toEqual(["This round changes no file."]);
  });

  test("a chorus.yaml with a mistake stops the daemon at its start, by its line", async () => {
    const { shop } = await scene();
    shop.commit({ "chorus.yaml": "setup: npm ci\ntests: npm test\n" });
    const daemon = shop.daemon();
    expect([(await daemon.exited).code, daemon.output()]).toEqual([
      1,
      expect.stringContaining("chorus.yaml on main, line 2: tests is not a key"),
    ]);
  });

  test("a turn that finishes as it spends the last of the budget is done, and does not run again", async () => {
    const { shop, machine, talk } = await scene();
    await team.lead.api.setWakeSettings({ agentUuid: shop.agent.uuid, dailyTokenBudget: 100 });
    shop.daemon({ args: ["--backend", "codex"] });
    await talk.instruct("Go");
    const run = await machine.nextRun();
    await run.say("All done.");
    run.end();
    expect((await talk.ended(1)).status).toBe("ended");
    expect((await talk.read()).waiting).toEqual([]);
  });

  test("outside a repository, Codex shares its folder with no other client", async () => {
    const { shop } = await scene();
    const daemon = shop.daemon({ cwd: scratchDir("plain"), args: ["--backend", "claude-code,codex"] });
    expect(await daemon.exited).toMatchObject({ code: 1 });
    expect(daemon.output()).toContain("Codex cannot share a folder with another client");
  });

  test("outside a repository, conversations run in place and one at a time", async () => {
    const { shop, machine, talk, another } = await scene();
    const [cwd, later] = [scratchDir("plain"), await another("Later")];
    await talk.instruct("First");
    await later.instruct("Second");
    shop.daemon({ cwd });

    const run = await machine.nextRun();
    await team.lead.api.createTasks({ projectUuid: shop.projectUuid, tasks: [taskInput("Write the exporter")] });
    const { task } = await run.call("chorus_claim_next_task", { projectUuid: shop.projectUuid });
    writeFiles(run.cwd, { "a.txt": "a\n" });
    await run.text("chorus_finish_task", { taskUuid: task.uuid, report: "Built.", criteria: evidenceFor(task) });
    expect([readdirSync(cwd), (await later.read()).state]).toEqual([["a.txt"], "pending"]);
    expect(await changeOf(task.uuid)).toMatchObject({ commit: null, diff: null });
    run.end();
    expect((await machine.nextRun()).prompt).toContain("Second");
  });

  test("a title full of shell characters stays text, in a branch, a commit and the log", async () => {
    const proof = join(scratchDir("proof"), "ran");
    const title = `--force ../x "; $(: > ${proof}) \`: > ${proof}\` '|& \u001b[2J`;
    const { shop, machine, taskUuid } = await sceneWithTask(title);
    const daemon = shop.daemon();
    await finish(await machine.nextRun(), { "a.txt": "a\n" });
    await shop.until(taskUuid, { step: "reviewing" });
    await team.lead.api.reviewTask({ taskUuid, verdict: "pass", notes: "" });

    const { branch, ideaBranch } = await shop.until(taskUuid);
    expect(branch).toMatch(/^chorus\/task-\w+-\d+-force-x-[a-z0-9-]+$/);
    expect(shop.log(ideaBranch)).toEqual([expect.stringContaining(title.slice(0, 50))]);
    expect([existsSync(proof), daemon.output().includes("\u001b")]).toEqual([false, false]);
  });

  test("a new prefix in mid-build keeps the branches, and the worker may finish by a key that it was not told", async () => {
    const { shop, machine, taskUuid } = await sceneWithTask("Refund once");
    const { key } = await shop.read(taskUuid);
    shop.daemon();
    const run = await machine.nextRun();
    expect(run.prompt).toContain(`Build the task "Refund once" (${key})`);

    await team.lead.api.updateProject({ projectUuid: shop.projectUuid, prefix: "RENAMED" });
    const renamed = key.replace(/^\w+/, "RENAMED");
    await finish(run, { "a.txt": "a\n" }, renamed.toLowerCase());
    await shop.until(taskUuid, { step: "reviewing" });
    await team.lead.api.reviewTask({ taskUuid: key, verdict: "pass", notes: "" });

    const { branch, ideaBranch } = await shop.until(taskUuid);
    expect(branch).toBe(`chorus/task-${key}-refund-once-${taskUuid.slice(-8)}`);
    expect(shop.git("log", "--format=%s", `main..${branch}`)).toBe(`${key}: Refund once`);
    expect(shop.git("log", "--format=%s", `main..${ideaBranch}`)).toBe(`${renamed}: Refund once`);
  });

  test("a running worker's lease is renewed, and an interrupt ends even the processes that resist and run away", async () => {
    const { shop, machine, taskUuid, work } = await sceneWithTask();
    await team.lead.api.updateProject({ projectUuid: shop.projectUuid, policy: { leaseSeconds: 5 } });
    shop.daemon();
    const run = await machine.nextRun();
    const runaway = await run.runAway({ deaf: true });
    const leaseEnd = async () => Date.parse((await shop.read(taskUuid)).attempt.leaseEndsAt);
    await expect.poll(leaseEnd, QUICKLY).toBeGreaterThan(Date.parse(contextOf(run).task.attempt.leaseEndsAt));
    expect([run.pid, runaway].map(isAlive)).toEqual([true, true]);

    await work.interrupt();
    expect(await work.ended(1)).toMatchObject({ status: "interrupted", reason: "person" });
    expect([run.pid, run.ppid, runaway].filter(isAlive)).toEqual([]);
    await work.resume();
    expect((await machine.nextRun()).session).toBe(run.session);
  });

  test.for([
    ["the daemon", (daemon) => [daemon]],
    ["the client", (_, run) => [run.pid]],
    ["the guard", (_, run) => [run.ppid]],
    ["the daemon and the guard", (daemon, run) => [daemon, run.ppid]],
  ] as const)("kill -9 of %s in mid-turn loses no job and no edit, and leaves no process", async ([victim, pidsOf]) => {
    const { shop, machine, taskUuid, work } = await sceneWithTask();
    const daemon = shop.daemon();
    const run = await machine.nextRun();
    writeFiles(run.cwd, { "half.txt": "half\n" });
    writeFiles(git(run.cwd, "rev-parse", "--absolute-git-dir"), { "index.lock": "" });
    const living = [run.pid, await run.runAway()];

    // Frozen first, so that neither can clean up after the other.
    for (const signal of ["SIGSTOP", "SIGKILL"])
      for (const pid of pidsOf(daemon.child.pid, run)) process.kill(pid, signal);
    if (victim === "the daemon") await expect.poll(() => living.filter(isAlive), QUICKLY).toEqual([]);
    if (victim.startsWith("the daemon")) shop.daemon();

    const again = await machine.nextRun();
    expect([living.filter(isAlive), again.cwd]).toEqual([[], run.cwd]);
    expect(again.prompt).toContain("Your last run was cut short");
    await finish(again, { "rest.txt": "rest\n" });
    expect(filesIn(await changeOf(taskUuid))).toEqual(["half.txt", "rest.txt"]);
    again.end();
    expect((await work.ended(2)).status).toBe("ended");
  });

  test("a daemon that is stopped or replaced ends its client, and the next one runs the wake", async () => {
    const { shop, machine, talk } = await scene();
    const first = shop.daemon();
    await talk.instruct("Do not lose me");
    const stopped = await machine.nextRun();
    expect(await first.end("SIGTERM")).toEqual({ code: 0, signal: null });
    expect([isAlive(stopped.pid), (await talk.ended(1)).reason]).toEqual([false, "shutdown"]);

    const second = shop.daemon();
    const replaced = await machine.nextRun();
    shop.daemon();
    expect((await machine.nextRun()).prompt).toContain("Do not lose me");
    expect(isAlive(replaced.pid)).toBe(false);
    expect((await second.exited).code).toBe(2);
  });

  test("kill -9 of the server in mid-turn loses neither the turn, its output nor the call that was waiting", async () => {
    const { shop, machine, taskUuid, work } = await sceneWithTask();
    const daemon = shop.daemon();
    const run = await machine.nextRun();

    await server.kill();
    await daemon.printed(/offline/);
    await run.say("Said while the server was down.");
    const finished = finish(run, { "a.txt": "a\n" });
    server = await server.restart();
    await finished;
    run.end();

    const { uuid: turnUuid, status } = await work.ended(1);
    const { entries } = await team.lead.api.getTurnOutput({ turnUuid });
    expect([status, entries.filter(({ type }) => type === "text").length]).toEqual(["ended", 1]);
    expect(filesIn(await changeOf(taskUuid))).toEqual(["a.txt"]);
    await shop.until(taskUuid, { step: "reviewing" });
  });

  test("two agents that keep mentioning each other are paused, and the Inbox says why", async () => {
    const { agent: ping, machine, ideaUuid } = await scene();
    const pong = await team.agent("admin", "reviewer");
    const comment = (to) => ({ targetType: "idea", targetUuid: ideaUuid, content: `${mention(to)} Your turn.` });
    machine.onRun = async (run) => {
      await run.text("chorus_add_comment", comment(run.env.CHORUS_API_KEY === ping.key ? pong : ping));
      run.end();
    };
    const talks = [ping, pong].map((agent) => {
      machine.daemon(agent, { cwd: scratchDir("plain") });
      return conversationOf(team, agent.uuid, ideaUuid);
    });
    await pong.text("chorus_add_comment", comment(ping));

    const states = () => Promise.all(talks.map(async (talk) => (await talk.read())?.state));
    await expect.poll(states, { interval: 250, timeout: 200_000 }).toEqual(["paused", "idle"]);
    expect(machine.runs).toHaveLength(20);
    expect(await stopInInbox(await talks[0].read())).toMatchObject({
      reason: "loop",
      explanation: expect.stringContaining("20"),
    });
  }, 240_000);
});
