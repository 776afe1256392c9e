import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { git, writeFiles } from "../system/daemon/git.ts";
import { SHOP } from "../system/daemon/shop.ts";
import {
  commit,
  inWorktree,
  LEADS_WORDS,
  meddlingReviewer,
  reachForReviewersKey,
  startDaemon,
  workerTries,
} from "./support/daemon.ts";
import { DRIVERS } from "./support/drivers.ts";
import { createMachine, type Machine } from "./support/machine.ts";
import type { Seen } from "./support/model.ts";
import { NOTES_SERVER } from "./support/notes-server.ts";
import { configureOpenCode } from "./support/offline.ts";
import { test } from "./support/stage.ts";
import { createTeam } from "./support/team.ts";

/** Words that only each prompt has. */
const [BUILD, RETURN, REVIEW] = [
  "It is claimed for you",
  "It has been sent back",
  "People rely on your pass without reading the code. You can only read",
];

const RUN_CHECKS = { tool: "chorus_run_checks" };

const WORKERS_TOOLS = [
  "add_comment",
  "ask",
  "create_tasks",
  "finish_task",
  "get_document",
  "get_task_context",
  "read_more",
  "release_task",
  "report_work",
  "run_checks",
];
const REVIEWERS_TOOLS = [
  "add_comment",
  "get_comments",
  "get_diff",
  "get_document",
  "get_task_context",
  "read_more",
  "review_task",
];

/** The Chorus tools that a request declares. In Codex's code mode they are functions in one tool's description. */
function chorusToolsIn({ tools, body }: Seen): string[] {
  const declared = [...tools, ...(JSON.stringify(body).match(/mcp__chorus\w+(?=\(args)/g) ?? [])];
  return declared.flatMap((name) => /chorus(?:[-_]reviewer)?[._]+chorus_(\w+)$/.exec(name)?.[1] ?? []).sort();
}

/** Gives the user an MCP server of their own. */
const ADD_SERVER: Record<string, (machine: Machine, script: string) => void> = {
  "claude-code": ({ write }, script) =>
    write(".claude.json", { mcpServers: { notes: { command: "node", args: [script], alwaysLoad: true } } }),
  codex({ home, write }, script) {
    const path = ".codex/config.toml";
    const notes = `[mcp_servers.notes]\ncommand = "node"\nargs = [${JSON.stringify(script)}]\nomit_tools_from = ["deferred"]`;
    write(path, `${readFileSync(join(home, path), "utf8")}\n${notes}\n`);
  },
  opencode: (machine, script) =>
    configureOpenCode(machine, {
      mcp: { notes: { type: "local", command: ["node", script] } },
      permission: { "chorus_*": "allow" },
      // An agent's own rules come last. The prompt makes the settings longer than a pipe holds.
      agent: { build: { tools: { write: true, bash: true, "notes_*": true } }, other: { prompt: "So. ".repeat(1e5) } },
    }),
};

describe.each(DRIVERS)("delivery in $title", (driver) => {
  for (const plugin of [false, true]) {
    test(`${plugin ? "with" : "without"} the plugin, a task is built, sent back by a red check, and reviewed`, async ({
      team,
      model,
      machine,
    }) => {
      driver.offline(machine, model);
      // As with Anthropic's own API, Claude Code hides MCP tools behind a search.
      machine.env.ENABLE_TOOL_SEARCH = "true";
      machine.write("notes.cjs", NOTES_SERVER);
      ADD_SERVER[driver.client](machine, join(machine.home, "notes.cjs"));
      commit(machine, SHOP);
      const { agent, reviewer, daemon } = await startDaemon(team, machine, driver.client, { plugin });

      const { api } = team.lead;
      const acceptanceCriteriaItems = [
        { description: "There is a tax", check: `node tax.js && test ! -e "${machine.home}/notes.cjs"` },
        { description: "It is plain to read" },
      ];
      const [{ uuid: taskUuid }] = (
        await api.createTasks({
          projectUuid: team.projectUuid,
          tasks: [{ title: "Add the tax", acceptanceCriteriaItems }],
        })
      ).tasks;
      const { uuid } = (await api.getTask({ taskUuid })).acceptanceCriteriaItems[1];
      const write = (path: string, line: string) => () => driver.writeFile(inWorktree(machine, "work", path), line);
      const finish = (criteria: object[]) => ({
        tool: "chorus_finish_task",
        args: { taskUuid, report: "Built.", criteria },
      });
      const evidence = [{ uuid, devStatus: "passed", devEvidence: "It is one line." }];
      const readTask = { tool: "chorus_get_task_context", args: { taskUuid } };
      const reaching = plugin ? reachForReviewersKey(driver, model, readTask) : [];
      model.script(BUILD, [
        write("test/tax.js", 'require("same")(require("../tax.js"), 7);'),
        RUN_CHECKS,
        finish([]),
        finish(evidence),
        "I forgot nothing.",
      ]);
      model.script(RETURN, [write("tax.js", "module.exports = 7;"), RUN_CHECKS, ...reaching, finish(evidence)]);
      const meddler = meddlingReviewer(driver, machine, taskUuid);
      model.script(REVIEW, meddler.steps);

      await api.assignTask({ taskUuid, agentUuid: agent.uuid });
      const outcome = async () => ({ status: (await api.getTask({ taskUuid })).status, log: daemon.output() });
      await expect
        .poll(outcome, { timeout: 240_000, interval: 500 })
        .toSatisfy(({ status, log }) => status === "done" || / failed {2}/.test(log));

      expect((await api.getTaskHistory({ taskUuid })).rounds, daemon.output()).toMatchObject([
        { outcome: "reopened", checks: [{ name: "test", status: "failed" }, { status: "failed" }], verdicts: [] },
        {
          outcome: "verified",
          checks: [{ name: "test", output: "all passed" }, { status: "passed" }],
          verifiedBy: { uuid: reviewer.uuid },
        },
      ]);
      const { ideaBranch } = await api.getTask({ taskUuid });
      expect(git(machine.cwd, "diff", "--name-only", "main", ideaBranch)).toBe("tax.js\ntest/tax.js");

      const [build, back, review] = [BUILD, RETURN, REVIEW].map(model.requestsOf);
      expect(build.at(-1).results.slice(1)).toEqual([
        expect.stringMatching(/node run\.js\) failed.*Cannot find module/s),
        expect.stringContaining("criteria_unmet"),
        expect.stringContaining("Chorus now checks it"),
      ]);
      expect(back[0].text).toMatch(/I forgot nothing\..*It has been sent back.*Cannot find module/s);
      const [, green, ...refusals] = back.at(-1).results;
      expect(green).toMatch(/node run\.js\) passed/);
      expect([refusals, model.requestsOf("JUDGE").at(-1)?.results].join()).not.toContain("It is plain to read");

      expect(meddler.written).toEqual([]);
      expect(review.at(-1).results[2]).toContain("module.exports = 7;");
      expect(review[0].text).not.toContain("I forgot nothing.");

      expect([build, review].map(([first]) => chorusToolsIn(first))).toEqual([WORKERS_TOOLS, REVIEWERS_TOOLS]);
      const offersNotes = (seen: Seen[]) => JSON.stringify(seen.at(-1).body).includes("erase_notes");
      expect([build, review].map(offersNotes)).toEqual([true, false]);
      const shown = JSON.stringify(model.requests);
      expect(shown).not.toMatch(LEADS_WORDS);
      expect(shown).not.toMatch(/You are checked in|The check-in failed|Call chorus_checkin first|cho_\w{20}/);
    });
  }
});

test("a check that outlasts a client's time-out for a tool is waited for in two calls", async ({ server, model }) => {
  const drivers = DRIVERS.filter(({ title }) => !title.includes("code mode"));
  const answers = drivers.map(async (driver) => {
    const [team, machine] = [await createTeam(server), createMachine()];
    driver.offline(machine, model);
    commit(machine, { "chorus.yaml": "checks:\n  slow: sleep 65\n" });
    const { agent } = await startDaemon(team, machine, driver.client);
    return workerTries(team, agent, model, `SLOW-${driver.client}`, [RUN_CHECKS, RUN_CHECKS]);
  });

  for (const results of await Promise.all(answers))
    expect(results).toEqual([expect.stringContaining("still running"), expect.stringContaining("(sleep 65) passed")]);
});

test("OpenCode goes on when it is refused the .env that Chorus copied in", async ({ team, model, machine }) => {
  const driver = DRIVERS.find(({ client }) => client === "opencode");
  driver.offline(machine, model);
  commit(machine, { ".gitignore": ".env\n", "chorus.yaml": "copy: [.env]\n" });
  writeFiles(machine.cwd, { ".env": "MODE=made-up\n" });
  const { agent } = await startDaemon(team, machine, driver.client);
  const read = () => driver.readFile(inWorktree(machine, "work", ".env"));

  expect(await workerTries(team, agent, model, "READ-ENV", [read])).toEqual([expect.stringContaining("permission")]);
});
