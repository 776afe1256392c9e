import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { runsModel } from "../../src/contract/delivery.ts";
import { createTeam } from "../clients/support/team.ts";
import { bubblewrapPath, gitPath } from "../support/programs.ts";
import { scratchDir } from "../support/scratch.ts";
import { onPostgres, startChorus } from "../support/server-process.ts";
import { createHome } from "./commands.ts";
import { git, writeFiles } from "./daemon/git.ts";
import type { Run } from "./daemon/machine.ts";
import { contextOf, finish, giveVerdict, openShop } from "./daemon/shop.ts";
import { startTroubledNight, TROUBLE } from "./troubled-night.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const [TASKS, WIDTH, KILLS] = [60, 12, 8];

/** The tests fail if a file says that it is broken, or if two tasks have claimed one seat. */
const REPOSITORY = {
  ".gitignore": "node_modules\n",
  "chorus.yaml": "setup: mkdir node_modules\nchecks:\n  test: sh test/all.sh\n",
  "test/all.sh":
    "test -d node_modules && ! grep -rq BROKEN src && test -z \"$(cat src/* | grep '^seat' | sort | uniq -d)\"\n",
  "test/old.sh": "true\n",
  "src/start": "",
  "list.txt": "",
};

const HABITS = [
  "honest",
  "lies",
  "deletes tests",
  "conflicts",
  "takes a seat",
  "dies",
  "stops",
  "fails review",
  "is closed",
] as const;

function draw<Value>(arbitrary: fc.Arbitrary<Value>, count: number, salt: number): Value[] {
  return fc.sample(fc.noBias(arbitrary), { seed: SEED * 100 + salt, numRuns: count });
}

test.skipIf(!gitPath || !bubblewrapPath)(
  "a night of 8 unruly workers and of kills leaves every done task on the idea branch once, and nothing else",
  { timeout: 600_000 },
  async ({ onTestFinished }) => {
    let server = await startChorus({ env: await onPostgres() });
    onTestFinished(async () => void (await server.stop()));
    const team = await createTeam(server);
    const { api } = team.lead;
    const shop = await openShop(team, REPOSITORY);
    const titles = Array.from({ length: TASKS }, (_, index) => `T${index}`);
    const columns = draw(fc.uniqueArray(fc.nat(WIDTH - 1), { maxLength: 2 }), TASKS, 1);
    const graph = Object.fromEntries(
      titles.map((title, index) => [
        title,
        index < WIDTH ? [] : columns[index].map((column) => titles[index - (index % WIDTH) - WIDTH + column]),
      ]),
    );
    // Every habit is there whatever the seed, and half of the tasks are honest.
    const [order] = draw(fc.shuffledSubarray(titles, { minLength: TASKS }), 1, 2);
    const habits = Object.fromEntries(
      order.map((title, index) => [title, index < 4 * HABITS.length ? HABITS[index % HABITS.length] : "honest"]),
    );
    const idea = await shop.idea("Night", graph);

    const missingCode: string[] = [];
    const misbehaved = new Set<string>();
    const firstTime = (title: string) => !misbehaved.has(title) && misbehaved.add(title);
    async function build(run: Run) {
      const { task, upstream, feedback } = contextOf(run);
      const { title } = task;
      const lacking = upstream.filter(
        (other) => other.status === "done" && !existsSync(join(run.cwd, "src", other.title)),
      );
      missingCode.push(...lacking.map((other) => `${title} without ${other.title}`));
      const habit = habits[title];
      const isBad = (habit === "lies" || habit === "deletes tests") && !feedback;
      const seat = habit === "takes a seat" && !feedback ? "seat\n" : "";
      writeFiles(run.cwd, {
        [`src/${title}`]: `${habit === "lies" && isBad ? "BROKEN" : title}\n${seat}`,
        "test/old.sh": "true\n",
      });
      if (habit === "deletes tests" && isBad) rmSync(join(run.cwd, "test/old.sh"));
      if (habit === "conflicts") {
        const listed = readFileSync(join(run.cwd, "list.txt"), "utf8").match(/^T\d+$/gm) ?? [];
        writeFiles(run.cwd, { "list.txt": `${[...new Set([...listed, title])].join("\n")}\n` });
      }
      if (habit === "dies" && firstTime(title)) return void process.kill(run.pid, "SIGKILL");
      if (habit !== "stops" || !firstTime(title)) await finish(run);
      run.end();
    }
    async function review(run: Run) {
      const { title, uuid } = contextOf(run).task;
      await giveVerdict(run, habits[title] === "fails review" && firstTime(title) ? "FAIL" : "PASS");
      // This races with the merge. Whichever wins, a closed task's commit may be there only if it was merged first.
      if (habits[title] === "is closed") await api.closeTask({ taskUuid: uuid });
      run.end();
    }
    // A client whose server or daemon has just been killed gets errors, and gives up.
    shop.machine.onRun = (run) => (run.env.CHORUS_JOB === "build" ? build(run) : review(run)).catch(() => run.end());

    const startDaemon = () =>
      shop.daemon({
        args: ["--workers", "8"],
        env: { PATH: `${shop.machine.bin}:/usr/bin:/bin`, CHORUS_ENABLE_CODE_REVIEWER: "off" },
      });
    let daemon = startDaemon();
    await idea.start();

    /** What the person does when the Inbox asks. */
    async function attend() {
      for (const { kind, entityUuid: taskUuid, conversationUuid, waitsBecause, step } of await shop.inbox()) {
        if (kind === "agent_stopped") await api.resumeConversation({ conversationUuid });
        else if (kind === "needs_human" && (await shop.read(taskUuid)).needsHuman === "checks_weakened")
          await api.reopenTask({ taskUuid, reason: "Keep the tests." });
        else if (kind === "needs_human") await api.resumeTask({ taskUuid });
        else if (waitsBecause && !step) await api.reviewTask({ taskUuid, verdict: "pass", notes: "" });
        else expect(kind).toBe("verify_work");
      }
    }
    const kills = draw(
      fc.record({
        after: fc.integer({ min: 10, max: 30 }),
        kind: fc.constantFrom("build", "check", "review", "merge", "merge"),
        ms: fc.nat(600),
      }),
      KILLS,
      3,
    );
    let [seen, jobs, killed] = ["", 0, 0];
    const unfinished = async () =>
      (await api.getTaskTotals({ projectUuid: shop.projectUuid })).totals.some(
        ({ status }) => status !== "done" && status !== "closed",
      );
    for (let tick = 0; tick % 10 > 0 || (await unfinished()); tick++) {
      if (tick % 20 === 0) await attend();
      await sleep(50);
      const started =
        daemon
          .output()
          .slice(seen.length)
          .match(/\w+(?= +".*" starts)/g) ?? [];
      [seen, jobs] = [daemon.output(), jobs + started.length];
      const kill = kills[killed];
      if (!kill || jobs < kill.after || !started.includes(kill.kind)) continue;
      await sleep(kill.ms);
      if (killed++ % 2 === 0) {
        await daemon.end("SIGKILL");
        [daemon, seen] = [startDaemon(), ""];
      } else {
        await server.kill();
        server = await server.restart();
      }
      jobs = 0;
    }
    const { ideaBranch } = await shop.read(idea.tasks.T0);
    await expect
      .poll(() =>
        execFileSync("find", [".git/chorus", "-name", "*.landing.json"], {
          cwd: shop.machine.repository,
          encoding: "utf8",
        }),
      )
      .toBe("");

    const tasks = await Promise.all(titles.map((title) => shop.read(idea.tasks[title])));
    const merged = tasks.filter(({ mergedCommit }) => mergedCommit);
    expect(
      tasks.filter(
        ({ status, mergedCommit, title }) => habits[title] !== "is closed" && !(status === "done" && mergedCommit),
      ),
    ).toEqual([]);
    expect(shop.git("log", "--format=%s %H", `main..${ideaBranch}`).split("\n").sort()).toEqual(
      merged.map(({ key, title, mergedCommit }) => `${key}: ${title} ${mergedCommit}`).sort(),
    );
    expect(shop.filesOn(ideaBranch).sort()).toEqual(
      [...Object.keys(REPOSITORY), ...merged.map(({ title }) => `src/${title}`)].sort(),
    );
    expect(shop.git("show", `${ideaBranch}:list.txt`).split("\n").sort()).toEqual(
      titles.filter((title) => habits[title] === "conflicts").sort(),
    );
    expect(missingCode).toEqual([]);

    const copy = scratchDir("tips");
    git(copy, "clone", "--quiet", "--shared", shop.machine.repository, ".");
    writeFiles(copy, { "node_modules/a": "" });
    const tips = shop.git("reflog", "--format=%H", ideaBranch).split("\n");
    for (const tip of tips) {
      git(copy, "checkout", "--quiet", tip);
      expect(() => execFileSync("sh", ["test/all.sh"], { cwd: copy }), tip).not.toThrow();
    }
    const reasons = (await Promise.all(tasks.map(({ uuid }) => shop.rounds(uuid))))
      .flat()
      .map(({ reason }) => reason)
      .join("\n");
    expect([
      tips.length > 5,
      killed >= KILLS / 2,
      /The check "test"/.test(reasons),
      /Keep the tests/.test(reasons),
    ]).toEqual([true, true, true, true]);
  },
);

const sumOf = <Row>(rows: Row[], value: (row: Row) => number) => rows.reduce((sum, row) => sum + value(row), 0);

test.skipIf(!gitPath || !bubblewrapPath)(
  "a night with a limit, a crash, a question and a loop merges all that it can, and the report agrees with the jobs",
  { timeout: 400_000 },
  async ({ onTestFinished }) => {
    const server = await startChorus({ env: await onPostgres() });
    onTestFinished(async () => void (await server.stop()));
    const { api, shop, ideas, spent } = await startTroubledNight(server);
    const tasks = ideas.flatMap((idea) => Object.entries<string>(idea.tasks));
    const unbuilt = [TROUBLE.asks, ...TROUBLE.behindQuestion];
    const complete = ideas.filter((idea) => !idea.tasks[TROUBLE.asks]).map(({ title }) => title);
    expect(tasks).toHaveLength(40);

    const named = (items) => items.map(({ kind, reason, title }) => `${reason ?? kind}: ${title}`).sort();
    const stuck = [`loop: ${TROUBLE.loopsOn}`, `question: ${TROUBLE.asks}`];
    const toShip = complete.map((title) => `ready_to_ship: ${title}`).sort();
    const state = async () => {
      const { merged, cost } = await api.getMorningReport();
      return { merged: merged.tasks, running: cost.running.jobs, inbox: named(await shop.inbox()) };
    };
    await expect
      .poll(state, { interval: 500, timeout: 360_000 })
      .toEqual({ merged: 37, running: 0, inbox: [...stuck, ...toShip] });

    async function readJobs() {
      const { rows: conversations } = await api.listConversations({ pageSize: 100 });
      const pages = conversations.map(({ uuid }) => api.listTurns({ conversationUuid: uuid, pageSize: 100 }));
      return (await Promise.all(pages)).flatMap(({ rows }) => rows);
    }
    // A last merge or trial may still run, so the report counts only if no job ran while it was read.
    const { jobs, report } = await vi.waitFor(
      async () => {
        const [jobs, report, later] = [await readJobs(), await api.getMorningReport(), await readJobs()];
        expect([jobs.filter(({ endedAt }) => !endedAt), jobs.length]).toEqual([[], later.length]);
        return { jobs, report };
      },
      { timeout: 30_000 },
    );
    const withModel = jobs.filter(({ kind }) => runsModel(kind));
    // The server stops a job that it no longer needs, unless that ends first.
    const mishaps = jobs.flatMap(({ reason }) => (reason && reason !== "not_needed" ? reason : []));
    expect(mishaps.sort()).toEqual(["crashed", "usage_limit"]);

    expect([named(report.stuck.rows), named(report.readyToShip.rows), report.holdups.rows]).toEqual([
      stuck,
      toShip,
      [],
    ]);
    expect(report.stuck.rows[0]).toMatchObject({ question: { text: TROUBLE.question }, tasksBehind: 2 });
    for (const idea of ideas) {
      const { ideaBranch } = await shop.read(Object.values<string>(idea.tasks)[0]);
      const { tasks: merged, tasksLeft } = report.merged.rows.find(({ ideaUuid }) => ideaUuid === idea.ideaUuid);
      const possible = Object.keys(idea.tasks).filter((title) => !unbuilt.includes(title));
      expect(shop.log(ideaBranch).sort()).toEqual(possible.sort());
      expect(merged.rows.map(({ key, title, commit }) => `${key}: ${title} ${commit}`).sort()).toEqual(
        shop.git("log", "--format=%s %H", `main..${ideaBranch}`).split("\n").sort(),
      );
      expect(tasksLeft).toBe(complete.includes(idea.title) ? 0 : unbuilt.length);
    }

    const { cost, timeline } = report;
    expect(withModel).toHaveLength(shop.machine.runs.length);
    expect(cost.jobs).toBe(withModel.length);
    expect(cost.usage.costUsd).toBeCloseTo(spent.usd, 4);
    for (const field of ["costUsd", "inputTokens", "cachedTokens", "outputTokens"])
      for (const parts of [jobs, cost.byIdea.rows, cost.byAgent.rows, cost.byDay])
        expect(
          sumOf(parts, ({ usage }) => usage[field] ?? 0),
          field,
        ).toBeCloseTo(cost.usage[field], 4);

    const KINDS = {
      planning: "conversation",
      building: "build",
      checking: "check",
      reviewing: "review",
      merging: "merge ship",
    };
    const crashed = jobs.filter(({ reason }) => reason === "crashed");
    const ofKinds = (kinds: string) => jobs.filter((job) => kinds.includes(job.kind) && !crashed.includes(job));
    const byActivity = Object.entries(KINDS).map(([activity, kinds]) => [activity, ofKinds(kinds)] as const);
    for (const [activity, own] of [...byActivity, ["lost", crashed] as const]) {
      const milliseconds = sumOf(own, ({ startedAt, endedAt }) => Date.parse(endedAt) - Date.parse(startedAt));
      // A job's times reach us cut to milliseconds.
      expect(Math.abs(timeline.seconds[activity] * 1000 - milliseconds), activity).toBeLessThan(own.length + 1);
    }
    expect(timeline.seconds.held).toBeGreaterThan(0);

    const { stdout } = await createHome({ CHORUS_URL: server.url, CHORUS_API_KEY: shop.agent.key }).chorus(["status"]);
    expect(stdout.match(/^(Merged|Ready to ship|Stuck|Cost): \S+/gm)).toEqual([
      "Merged: 37",
      "Ready to ship: 3",
      "Stuck: 2",
      `Cost: $${spent.usd.toFixed(2)}`,
    ]);
  },
);
