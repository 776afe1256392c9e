import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { NATIVE_BACKEND_NAMES } from "../../src/daemon/choices.ts";
import { createTeam, type Team } from "../clients/support/team.ts";
import { gitPath, postgresBin } from "../support/programs.ts";
import { onPostgres, type ServerProcess, startChorus } from "../support/server-process.ts";
import { conversationOf } from "./daemon/conversation.ts";
import { writeFiles } from "./daemon/git.ts";
import { isAlive, QUICKLY, type Run } from "./daemon/machine.ts";
import { finish, openShop, type Shop } from "./daemon/shop.ts";

// What the daemon gets past with nobody there. night.test.ts has a whole night of it.

let server: ServerProcess;
let team: Team;
let database: pg.Client;

/** A shop without checks, whose agent can be talked to about new ideas, and has no reviewer. */
async function scene() {
  const shop = await openShop(team, { "README.md": "# Shop\n" }, "pm");
  const { agent, machine, projectUuid } = shop;

  async function talk(text: string) {
    const { uuid } = await team.lead.api.createIdea({ projectUuid, title: text });
    const conversation = conversationOf(team, agent.uuid, uuid);
    await conversation.instruct(text);
    return conversation;
  }

  async function task(title: string) {
    const taskUuid = await shop.task(title);
    return { taskUuid, work: conversationOf(team, agent.uuid, taskUuid, "task") };
  }

  return { shop, agent, machine, talk, task };
}

/** The server's next sweep finds that the limit has been reset. */
function passReset({ uuid }: { uuid: string }) {
  return database.query(`update hosts set "limitedUntil" = now() where "agentUuid" = $1`, [uuid]);
}

const secondsHeld = ({ heldUntil, endedAt }) => (Date.parse(heldUntil) - Date.parse(endedAt)) / 1000;
const stops = async (shop: Shop) => (await shop.inbox()).filter(({ kind }) => kind === "agent_stopped");

describe.skipIf(!gitPath || !postgresBin || process.platform === "win32")("a daemon in trouble", () => {
  beforeAll(async () => {
    const env = await onPostgres();
    server = await startChorus({ env });
    team = await createTeam(server);
    database = new pg.Client(env.DATABASE_URL);
    await database.connect();
  });
  afterAll(async () => {
    await database.end();
    await server.stop();
  });

  test("from a rejection until its reset no client starts, merges go on, and then all go on", async () => {
    const { shop, agent, machine, talk, task } = await scene();
    const { taskUuid } = await task("Built before");
    shop.daemon();
    await shop.build("Built before", { "a.txt": "a\n" });
    await shop.until(taskUuid, { step: "reviewing" });
    const first = await talk("First");
    const rejected = await shop.next();

    const error = await rejected.reject(3500);
    await expect.poll(async () => (await first.output()).at(-1)?.text, QUICKLY).toBe(error);
    const talks = [first, ...(await Promise.all(["Second", "Third", "Fourth"].map(talk)))];
    // The daemon has asked for work since, or it would not have merged.
    await team.lead.api.reviewTask({ taskUuid, verdict: "pass", notes: "" });
    await shop.until(taskUuid);
    rejected.end(error);
    const limited = await first.ended(1);

    expect([limited.reason, Math.round(secondsHeld(limited) / 500)]).toEqual(["usage_limit", 7]);
    expect(await Promise.all(talks.map((each) => each.read()))).toMatchObject(
      [1, 0, 0, 0].map((turns) => ({ state: "pending", turns })),
    );
    machine.onRun = (run) => run.end();
    await passReset(agent);
    for (const each of talks) expect((await each.ended(each === first ? 2 : 1)).status).toBe("ended");
    expect(machine.runs.filter(({ session }) => session === rejected.session)).toHaveLength(2);
    expect(await stops(shop)).toEqual([]);
  });

  test("with every client, a 429 that says when to retry is waited out, and the session goes on", async () => {
    const waits = NATIVE_BACKEND_NAMES.map(async (backend) => {
      const { shop, agent, talk } = await scene();
      const conversation = await talk("Go");
      shop.daemon({ args: ["--backend", backend] });
      const refused = await shop.next();
      refused.end("429 Too Many Requests. Retry after 10 seconds.");
      const limited = await conversation.ended(1);
      expect([limited.reason, Math.round(secondsHeld(limited))]).toEqual(["usage_limit", 10]);

      await passReset(agent);
      const again = await shop.next();
      again.end();
      expect([again.session, (await conversation.ended(2)).status]).toEqual([refused.session, "ended"]);
      expect(await stops(shop)).toEqual([]);
    });
    await Promise.all(waits);
  });

  test("each kind of job has its client and model, and a stand-in works only while the first is at its limit", async () => {
    const { shop, agent, machine, talk, task } = await scene();
    const reviewer = await team.agent("admin", "reviewer");
    const ranIn = ({ args }: Run) => args.filter((arg) => /^(-p|exec|run)$|large|small|careful/.test(arg)).join(" ");
    const { taskUuid, work } = await task("Begun");
    const daemon = shop.daemon({
      args: ["--build-with", "Claude-Code:large, opencode:own/small:8b", "--review-with", "codex:careful"],
      env: { CHORUS_REVIEWER_API_KEY: reviewer.key, CHORUS_PLAN_WITH: "opencode:own/small:8b" },
    });
    const first = await shop.next("Begun");
    writeFiles(first.cwd, { "half.txt": "half\n" });
    await talk("Meanwhile");
    const planner = await shop.next();
    planner.end();
    first.limit(3500);

    const standIn = await shop.next("Begun");
    expect(readFileSync(join(standIn.cwd, "half.txt"), "utf8")).toBe("half\n");
    await finish(standIn, { "rest.txt": "rest\n" });
    standIn.end();
    await shop.until(taskUuid);
    await passReset(agent);
    const hosts = async () =>
      (await team.lead.api.listAgentStates({})).agents.find(({ uuid }) => uuid === agent.uuid).hosts;
    // The daemon knows of so early a reset once the held host has asked again.
    const [{ now }] = (await database.query("select now()::text")).rows;
    const heard = `select from hosts where "agentUuid" = $1 and model = 'large' and "heardAt" > $2`;
    await expect.poll(async () => (await database.query(heard, [agent.uuid, now])).rowCount).toBe(1);
    await task("Afterwards");
    const last = await shop.next("Afterwards");

    const review = machine.runs.find(({ env }) => env.CHORUS_JOB === "review");
    expect([first, planner, standIn, review, last].map(ranIn)).toEqual([
      "-p large",
      "run own/small:8b",
      "run own/small:8b",
      'exec model="careful"',
      "-p large",
    ]);
    expect([await work.ended(1), await work.ended(2)]).toMatchObject([
      { client: "claude-code", model: "large", reason: "usage_limit" },
      { client: "opencode", model: "own/small:8b", status: "ended" },
    ]);
    expect(await hosts()).toMatchObject([
      { client: "opencode", standsInFor: ["build"] },
      { client: "claude-code", kinds: ["build"], standsInFor: [] },
    ]);
    expect(daemon.output()).toContain("Builds     Claude Code with large; at its limit, OpenCode with own/small:8b");
    expect(await stops(shop)).toEqual([]);
  });

  test("a free worker goes to a conversation before the next build, also when their clients differ", async () => {
    const { shop, talk, task } = await scene();
    for (const title of ["One", "Two", "Three", "Four"]) await task(title);
    shop.daemon({ args: ["--workers", "1", "--plan-with", "codex"] });
    for (const question of ["Why?", "How?", "When?"]) {
      const build = await shop.next();
      await talk(question);
      build.end();
      const answer = await shop.next();
      expect([build.env.CHORUS_JOB, answer.env.CHORUS_JOB]).toEqual(["build", undefined]);
      answer.end();
    }
  });

  test("a stand-in that is missing or signed out is passed over, and the work waits for the reset", async () => {
    const { shop, agent, talk } = await scene();
    const conversation = await talk("Go");
    shop.daemon({ args: ["--backend", "claude-code,codex,opencode"], env: { CHORUS_CODEX_PATH: "/nowhere" } });
    const first = await shop.next();
    first.limit(3500);
    (await shop.next()).end("Invalid API key");
    expect([await conversation.ended(2), await conversation.ended(3)]).toMatchObject([
      { client: "codex", reason: "usage_limit", error: expect.stringMatching(/cannot stand in.*CHORUS_CODEX_PATH/) },
      { client: "opencode", reason: "usage_limit", error: expect.stringMatching(/cannot stand in.*Invalid API key/) },
    ]);

    await database.query(`update hosts set "limitedUntil" = now() where "agentUuid" = $1 and client = 'claude-code'`, [
      agent.uuid,
    ]);
    const again = await shop.next();
    again.end();
    expect([again.session, (await conversation.ended(4)).status, await stops(shop)]).toEqual([
      first.session,
      "ended",
      [],
    ]);
  });

  test("a session whose every resume gives a 400, or that overflows, is replaced in the same worktree", async () => {
    const { shop, talk } = await scene();
    const conversation = await talk("First");
    shop.daemon();
    const spoilt = await shop.next();
    writeFiles(spoilt.cwd, { "half.txt": "half\n" });
    await spoilt.spoil();
    spoilt.end();
    await conversation.ended(1);

    await conversation.instruct("Second");
    const overflowing = await shop.next();
    await overflowing.spend(0.5);
    overflowing.end("Prompt is too long");
    const fresh = await shop.next();
    expect(fresh.prompt).toMatch(/Second.*none of its history/s);
    expect([fresh.cwd, readFileSync(join(fresh.cwd, "half.txt"), "utf8")]).toEqual([spoilt.cwd, "half\n"]);
    await fresh.spend(0.25);
    fresh.end();
    expect(await conversation.ended(2)).toMatchObject({ status: "ended", usage: { costUsd: 0.75 } });

    await conversation.instruct("Third");
    const runs = [spoilt, overflowing, fresh, await shop.next()];
    const sessions = runs.map(({ session }) => session);
    expect(sessions.map((session) => sessions.indexOf(session))).toEqual([0, 1, 2, 2]);
  });

  test("clients that stay after their result are ended, and their turns count as the result says", async () => {
    const { shop, talk } = await scene();
    const [good, bad] = [await talk("Succeed"), await talk("Fail")];
    shop.daemon({ args: ["--workers", "2"] });
    const runs = [await shop.next(), await shop.next()];
    await talk("Wait for a worker");

    for (const run of runs) run.stay(run.prompt.includes("Succeed") ? undefined : "The model is out of credit.");

    expect((await shop.next()).prompt).toContain("Wait for a worker");
    expect([await good.ended(1), await bad.ended(1)]).toMatchObject([
      { status: "ended" },
      { reason: "failed", error: expect.stringContaining("out of credit") },
    ]);
    expect(runs.map(({ pid }) => pid).filter(isAlive)).toEqual([]);
  });

  test("at the time limit a job that has changed files is continued, and one that has not is paused", async () => {
    const { shop, task } = await scene();
    const { work } = await task("Long");
    shop.daemon();
    async function runOutOfTime(number: number, files: Record<string, string>) {
      const run = await shop.next();
      writeFiles(run.cwd, files);
      await run.spend(number);
      await database.query("update turns set deadline = now() where uuid = $1", [(await work.turns()).at(-1).uuid]);
      // The reply to the report of this is the stop, so the client may not live to answer.
      void run.say("Still at it.");
      expect(await work.ended(number)).toMatchObject({ reason: "time_limit", usage: { costUsd: number } });
      return run;
    }

    const first = await runOutOfTime(1, { "half.txt": "half\n" });
    const second = await runOutOfTime(2, {});

    expect([second.session, second.cwd]).toEqual([first.session, first.cwd]);
    expect((await work.turns()).map(({ continued }) => continued)).toEqual([true, false]);
    expect(await stops(shop)).toMatchObject([{ reason: "time_limit" }]);
  });

  test("a question holds no worker, and its answer resumes the session that asked", async () => {
    const { shop, task } = await scene();
    const { taskUuid } = await task("Refunds");
    shop.daemon({ args: ["--workers", "1"] });
    const asker = await shop.next("Refunds");
    await task("Invoices");
    writeFiles(asker.cwd, { "refund.txt": "half\n" });

    await asker.call("chorus_ask", { taskUuid, question: "To the card, or as credit?" });
    asker.end();
    await shop.build("Invoices", { "invoice.txt": "one\n" });
    expect(await shop.inbox()).toContainEqual(expect.objectContaining({ kind: "question", entityUuid: taskUuid }));
    await team.lead.api.addComment({ targetType: "task", targetUuid: taskUuid, content: "As credit, always." });

    const answered = await shop.next("Refunds");
    expect([answered.session, answered.cwd]).toEqual([asker.session, asker.cwd]);
    expect(answered.prompt).toContain("As credit, always.");
    await finish(answered);
    const { diff } = await team.lead.api.getRoundDiff({ taskUuid, round: 1 });
    expect(diff.match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(["refund.txt"]);
  });

  test("Claude Code is told what is left of a budget, and a turn that it stops there waits for the budget", async () => {
    const { shop, agent, talk } = await scene();
    await team.lead.api.setWakeSettings({ agentUuid: agent.uuid, dailyUsdBudget: 2 });
    const conversation = await talk("First");
    shop.daemon();
    const first = await shop.next();
    await first.spend(0.5);
    first.end();
    await conversation.ended(1);

    await conversation.instruct("Second");
    const second = await shop.next();
    expect(second.args.join(" ")).toContain("--max-budget-usd 1.5");
    void second.spend(1.75);

    expect(await conversation.ended(2)).toMatchObject({ reason: "token_budget", usage: { costUsd: 1.75 } });
  });
});
