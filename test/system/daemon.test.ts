import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BACKEND_NAMES } from "../../src/daemon/choices.ts";
import { evidenceFor } from "../api/harness/steps.ts";
import { createTeam, type Team } from "../clients/support/team.ts";
import { gitPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { onPostgres, runChorus, type ServerProcess, startChorus } from "../support/server-process.ts";
import { LONG_ENOUGH, mention, taskInput } from "../support/world.ts";
import { conversationOf } from "./daemon/conversation.ts";
import { git, scratchRepository, writeFiles } from "./daemon/git.ts";
import { createMachine, isAlive, QUICKLY, type Run } from "./daemon/machine.ts";

let server: ServerProcess;
let team: Team;

async function scene(title = "Export to CSV") {
  const [agent, machine] = [await team.agent("admin", "builder"), await createMachine(server.url)];
  const newIdea = async (name: string): Promise<string> =>
    (await team.lead.api.createIdea({ projectUuid: team.projectUuid, title: name })).uuid;
  const ideaUuid = await newIdea(title);
  const another = async (name: string) => conversationOf(team, agent.uuid, await newIdea(name));
  return { agent, machine, ideaUuid, another, talk: conversationOf(team, agent.uuid, ideaUuid) };
}

/** A task in a project of its own, which the run then claims. */
async function claimNewTask(run: Run, { title = "Write the exporter", leaseSeconds = 3600 } = {}) {
  const { uuid: projectUuid } = await team.lead.api.createProject({ name: "Tasks" });
  await team.lead.api.createTasks({ projectUuid, tasks: [taskInput(title)] });
  return { ...(await run.call("chorus_claim_next_task", { projectUuid, leaseSeconds })).task, projectUuid };
}

function finishing(task) {
  return { taskUuid: task.uuid, attempt: task.attempt.number, report: "Built.", criteria: evidenceFor(task) };
}

const changeOf = (task, round = 1) => team.lead.api.getRoundDiff({ taskUuid: task.uuid, round });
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

  describe.each(BACKEND_NAMES)("with %s", (backend) => {
    const args = ["--backend", backend];

    test("Yolo takes an idea to Done, and each task's review round shows that task's own diff", async () => {
      const { agent, machine, ideaUuid, talk } = await scene();
      const { projectUuid, lead } = team;
      const daemon = machine.daemon(agent, { args });
      await agent.api.claimIdea({ ideaUuid });
      await lead.api.requestYolo({ ideaUuid });

      const run = await machine.nextRun();
      expect(run.prompt).toContain(ideaUuid);
      expect(run.env).toMatchObject({ CHORUS_URL: server.url, CHORUS_API_KEY: agent.key });
      expect(run.args.join(" ")).not.toMatch(new RegExp(`${agent.key}|${ideaUuid}`));
      await run.text("chorus_pm_skip_elaboration", { ideaUuid, reason: "It is clear." });
      const { uuid: proposalUuid } = await run.call("chorus_pm_create_proposal", {
        ...{ projectUuid, title: "CSV", inputType: "idea", inputUuids: [ideaUuid] },
        documentDrafts: [{ type: "tech_design", title: "Design", content: LONG_ENOUGH }],
        taskDrafts: [taskInput("Write the exporter"), taskInput("Add the button")],
      });
      await run.text("chorus_pm_submit_proposal", { proposalUuid });
      await run.text("chorus_admin_approve_proposal", { proposalUuid });
      const claim = async () => (await run.call("chorus_claim_next_task", { projectUuid, ideaUuid })).task;

      // Each edit follows the last submission at once. The first goes by the short path, the second by the long one.
      const first = await claim();
      writeFiles(run.cwd, { "exporter.js": "export const csv = 1;\n" });
      await expect(run.text("chorus_finish_task", { ...finishing(first), criteria: [] })).rejects.toThrow();
      await run.text("chorus_finish_task", { ...finishing(first), commit: "made up", diff: "made up" });
      writeFiles(run.cwd, { "button.js": "export const button = 2;\n" });
      const second = await claim();
      await run.text("chorus_submit_for_verify", { taskUuid: second.uuid });
      writeFiles(run.cwd, { "unfinished.js": "" });
      const reviewer = await team.agent("admin", "reviewer");
      for (const { uuid } of [first, second])
        await reviewer.text("chorus_review_task", { taskUuid: uuid, verdict: "pass", notes: "Checked." });
      run.end();

      expect(await talk.ended(1)).toMatchObject({ status: "ended", client: backend });
      expect((await lead.api.getIdea({ ideaUuid })).derivedStatus).toBe("done");
      const changes = [await changeOf(first), await changeOf(second)];
      expect(changes.map(filesIn)).toEqual([["exporter.js"], ["button.js"]]);
      expect(changes[0].diff).toContain("+export const csv = 1;");
      expect(git(run.cwd, "log", "--reverse", "--format=%H %s", "main..")).toBe(
        `${changes[0].commit} ${first.title}\n${changes[1].commit} ${second.title}`,
      );
      expect(readdirSync(machine.repository).sort()).toEqual([".git", "README.md"]);
      await daemon.printed(/wake +"Export to CSV": yolo_requested, by .*\n.* done +"Export to CSV": \d+ s, 990 tokens/);
    });

    test("a turn resumes the session and counts only its own tokens, and starts afresh once the session is gone", async () => {
      const { agent, machine, talk } = await scene();
      const secret = "a secret of the model's provider";
      machine.daemon(agent, { env: { CHORUS_BACKEND: backend, MODEL_API_KEY: secret } });
      async function turn(number: number): Promise<Run> {
        await talk.instruct(`Step ${number}`);
        const run = await machine.nextRun();
        await run.text("chorus_list_projects");
        await run.say(`I hold ${agent.key} and ${secret}.`);
        await expect.poll(async () => (await talk.output()).at(-1)?.type, QUICKLY).toBe("text");
        run.end();
        const usage = { inputTokens: 200, cachedTokens: 80, outputTokens: 20 };
        expect(await talk.ended(number)).toMatchObject({ status: "ended", usage });
        return run;
      }

      const [first, second] = [await turn(1), await turn(2)];
      expect([second.session, second.cwd]).toEqual([first.session, first.cwd]);
      expect((await talk.output()).filter(({ type }) => type !== "notice")).toMatchObject([
        { type: "tool_call", tool: "chorus_list_projects", text: "{}" },
        { type: "tool_result", tool: "chorus_list_projects", text: expect.stringContaining(team.projectUuid) },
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
      const { agent, machine, talk } = await scene();
      machine.onRun = (run) => run.say("I have no tools, but I will go on.");
      machine.daemon(agent, { args, env: { STAND_IN_WITHOUT_MCP: "1" } });
      await talk.instruct("Go");
      expect(await talk.ended(1)).toMatchObject({ reason: "failed", error: expect.stringContaining("MCP") });
      expect(await stopInInbox(await talk.read())).toMatchObject({ reason: "failed" });
    });
  });

  test("a missing client is named at the start and fails the turn, whose wake runs once that is mended", async () => {
    const { agent, machine, talk } = await scene();
    const daemon = machine.daemon(agent, { args: ["--allow", "all"], env: { CHORUS_CLAUDE_PATH: "" } });
    await talk.instruct("Keep me");
    expect((await talk.ended(1)).error).toMatch(/no claude on the daemon's PATH.*CHORUS_CLAUDE_PATH/);
    expect(await daemon.end("SIGTERM")).toEqual({ code: 0, signal: null });
    for (const warning of ["Claude Code was not found", "--allow all"])
      expect(daemon.output()).toMatch(new RegExp(`warning .*${warning}`));

    machine.daemon(agent);
    await talk.resume();
    expect((await machine.nextRun()).prompt).toContain("Keep me");
  });

  test.for([
    [["--backend", "vim"], /--backend .* claude-code, codex, opencode/],
    [["--allow", "most"], /--allow .* chorus, edits, all/],
    [["--cwd", "nowhere"], /nowhere is not a directory/],
    [["--project", "Shop"], /--project takes the uuid/],
    [["--api-key", "cho_wrong"], /key/],
  ] as const)("%j is refused with its remedy", async ([args, message]) => {
    const env = { CHORUS_URL: server.url, PATH: scratchDir("bin") };
    const { code, output } = await runChorus({ args: ["daemon", ...args], env });
    expect([code, output.slice(output.indexOf("chorus: "))]).toEqual([2, expect.stringMatching(message)]);
  });

  test("wakes made while no daemon ran each run once, four at a time per daemon, and never on both of two", async () => {
    const { agent, machine, another } = await scene();
    const talks = await Promise.all(Array.from({ length: 9 }, (_, n) => another(`Idea ${n}`)));
    for (const [n, talk] of talks.entries()) await talk.instruct(`Job number ${n}`);
    machine.daemon(agent);
    machine.daemon(agent, { cwd: scratchRepository() });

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

  test("with --project, a daemon leaves other projects' work alone", async () => {
    const { agent, machine, talk } = await scene();
    const { uuid: projectUuid } = await team.lead.api.createProject({ name: "Other" });
    const { uuid } = await team.lead.api.createIdea({ projectUuid, title: "Other idea" });
    await talk.instruct("Not here");
    await conversationOf(team, agent.uuid, uuid).instruct("Mine");
    const daemon = machine.daemon(agent, { args: ["--project", projectUuid, "--project", agent.uuid] });
    expect((await machine.nextRun()).prompt).toContain("Mine");
    await daemon.printed(new RegExp(`warning +--project ${agent.uuid} names no project`));
    expect((await talk.read()).state).toBe("pending");
  });

  test("chorus mcp call inside a turn gets the real diff, and a task that changed nothing gets no made-up one", async () => {
    const { agent, machine, talk } = await scene();
    machine.daemon(agent);
    await talk.instruct("Go");
    const run = await machine.nextRun();
    const madeUp = { commit: "made up", diff: "made up" };
    const idle = await claimNewTask(run);
    await run.text("chorus_finish_task", { ...finishing(idle), ...madeUp });
    expect(await changeOf(idle)).toEqual({ commit: null, diff: null });

    const task = await claimNewTask(run);
    writeFiles(run.cwd, { "a.txt": "a\n" });
    const args = ["mcp", "call", "chorus_finish_task", JSON.stringify({ ...finishing(task), ...madeUp })];
    expect(await runChorus({ args, env: run.env })).toMatchObject({ code: 0 });
    expect(filesIn(await changeOf(task))).toEqual(["a.txt"]);
    expect((await talk.output()).map(({ text }) => text)).toContain(`"${idle.title}" changed no file.`);
  });

  test("a turn that finishes as it spends the last of the budget is done, and does not run again", async () => {
    const { agent, machine, talk } = await scene();
    await team.lead.api.setWakeSettings({ agentUuid: agent.uuid, dailyTokenBudget: 100 });
    machine.daemon(agent, { args: ["--backend", "codex"] });
    await talk.instruct("Go");
    const run = await machine.nextRun();
    await run.say("All done.");
    run.end();
    expect((await talk.ended(1)).status).toBe("ended");
    expect((await talk.read()).waiting).toEqual([]);
  });

  test("outside a repository, conversations run in place and one at a time", async () => {
    const { agent, machine, talk, another } = await scene();
    const [cwd, later] = [scratchDir("plain"), await another("Later")];
    await talk.instruct("First");
    await later.instruct("Second");
    machine.daemon(agent, { cwd });

    const run = await machine.nextRun();
    const task = await claimNewTask(run);
    writeFiles(run.cwd, { "a.txt": "a\n" });
    await run.text("chorus_finish_task", finishing(task));
    expect([readdirSync(cwd), (await later.read()).state]).toEqual([["a.txt"], "pending"]);
    expect(await changeOf(task)).toEqual({ commit: null, diff: null });
    run.end();
    expect((await machine.nextRun()).prompt).toContain("Second");
  });

  test("a title full of shell characters stays text, and a worktree stays until it is clean and merged", async () => {
    const proof = join(scratchDir("proof"), "ran");
    const title = `--force ../x "; $(: > ${proof}) \`: > ${proof}\` '|& \u001b[2J`;
    const { agent, machine, talk } = await scene(title);
    const daemon = machine.daemon(agent);
    await talk.instruct("Go");
    const run = await machine.nextRun();
    const task = await claimNewTask(run, { title });
    writeFiles(run.cwd, { "a.txt": "a\n" });
    await run.text("chorus_finish_task", finishing(task));
    writeFiles(run.cwd, { "uncommitted.txt": "precious\n" });
    run.end();
    await talk.ended(1);

    const branch = git(run.cwd, "branch", "--show-current");
    expect(branch).toMatch(/^chorus\/force-x-[a-z0-9-]+$/);
    expect(git(run.cwd, "log", "-1", "--format=%s")).toContain(title.slice(0, 50));
    expect([existsSync(proof), daemon.output().includes("\u001b")]).toEqual([false, false]);

    git(machine.repository, "merge", branch);
    await talk.instruct("Tidy up");
    const next = await machine.nextRun();
    expect(readFileSync(join(next.cwd, "uncommitted.txt"), "utf8")).toBe("precious\n");
    rmSync(join(next.cwd, "uncommitted.txt"));
    next.end();
    await talk.ended(2);
    expect([existsSync(run.cwd), git(machine.repository, "branch")]).toEqual([false, "* main"]);
  });

  test("a running client's lease is renewed, and an interrupt ends even the processes that resist and run away", async () => {
    const { agent, machine, talk } = await scene();
    machine.daemon(agent);
    await talk.instruct("Go");
    const run = await machine.nextRun();
    const task = await claimNewTask(run, { leaseSeconds: 5 });
    const runaway = await run.runAway({ deaf: true });
    const leaseEnd = async () => Date.parse((await agent.api.getTask({ taskUuid: task.uuid })).attempt.leaseEndsAt);
    await expect.poll(leaseEnd, QUICKLY).toBeGreaterThan(Date.parse(task.attempt.leaseEndsAt));

    expect([run.pid, runaway].map(isAlive)).toEqual([true, true]);
    await talk.interrupt();
    expect(await talk.ended(1)).toMatchObject({ status: "interrupted", reason: "person" });
    expect([run.pid, run.ppid, runaway].filter(isAlive)).toEqual([]);
    await talk.resume();
    expect((await machine.nextRun()).session).toBe(run.session);
  });

  test.for([
    ["the daemon", (daemon) => [daemon]],
    ["the client", (_, run) => [run.pid]],
    ["the guard", (_, run) => [run.ppid]],
    ["the daemon and the guard", (daemon, run) => [daemon, run.ppid]],
  ] as const)(
    "kill -9 of %s in mid-turn loses no wake and no edit, and leaves no process",
    async ([victim, pidsOf]) => {
      const { agent, machine, talk } = await scene();
      const daemon = machine.daemon(agent);
      await talk.instruct("Do not lose me");
      const run = await machine.nextRun();
      const task = await claimNewTask(run);
      writeFiles(run.cwd, { "half.txt": "half\n" });
      const living = [run.pid, await run.runAway()];

      // Frozen first, so that neither can clean up after the other.
      for (const signal of ["SIGSTOP", "SIGKILL"])
        for (const pid of pidsOf(daemon.child.pid, run)) process.kill(pid, signal);
      if (victim === "the daemon") await expect.poll(() => living.filter(isAlive), QUICKLY).toEqual([]);
      if (victim.startsWith("the daemon")) machine.daemon(agent);

      const again = await machine.nextRun();
      expect(living.filter(isAlive)).toEqual([]);
      expect(again.prompt).toContain("Do not lose me");
      const { task: retaken } = await again.call("chorus_claim_next_task", { projectUuid: task.projectUuid });
      await again.text("chorus_finish_task", finishing(retaken));
      expect(filesIn(await changeOf(task))).toEqual(["half.txt"]);
      again.end();
      expect((await talk.ended(2)).status).toBe("ended");
    },
  );

  test("a daemon that is stopped or replaced ends its client, and the next one runs the wake", async () => {
    const { agent, machine, talk } = await scene();
    const first = machine.daemon(agent);
    await talk.instruct("Do not lose me");
    const stopped = await machine.nextRun();
    expect(await first.end("SIGTERM")).toEqual({ code: 0, signal: null });
    expect([isAlive(stopped.pid), (await talk.ended(1)).reason]).toEqual([false, "shutdown"]);

    const second = machine.daemon(agent);
    const replaced = await machine.nextRun();
    machine.daemon(agent);
    expect((await machine.nextRun()).prompt).toContain("Do not lose me");
    expect(isAlive(replaced.pid)).toBe(false);
    expect((await second.exited).code).toBe(2);
  });

  test("kill -9 of the server in mid-turn loses neither the turn, its output nor the call that was waiting", async () => {
    const { agent, machine, talk } = await scene();
    const daemon = machine.daemon(agent);
    await talk.instruct("Go");
    const run = await machine.nextRun();
    const task = await claimNewTask(run);

    await server.kill();
    await daemon.printed(/offline/);
    await run.say("Said while the server was down.");
    writeFiles(run.cwd, { "a.txt": "a\n" });
    const finished = run.text("chorus_finish_task", finishing(task));
    server = await server.restart();
    await finished;
    run.end();

    expect((await talk.ended(1)).status).toBe("ended");
    expect((await talk.output()).filter(({ type }) => type === "text")).toHaveLength(1);
    expect(filesIn(await changeOf(task))).toEqual(["a.txt"]);
    await talk.instruct("Are you back?");
    expect((await machine.nextRun()).prompt).toContain("Are you back?");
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
    expect(machine.runs).toHaveLength(40);
    expect(await stopInInbox(await talks[0].read())).toMatchObject({
      reason: "loop",
      explanation: expect.stringContaining("20"),
    });
  }, 240_000);
});
