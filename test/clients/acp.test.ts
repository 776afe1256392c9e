import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { git, writeFiles } from "../system/daemon/git.ts";
import { isAlive } from "../system/daemon/machine.ts";
import { SHOP } from "../system/daemon/shop.ts";
import {
  commit,
  ENDED_WELL,
  inWorktree,
  meddlingReviewer,
  startDaemon,
  talkTo,
  tokensOf,
  workerTries,
} from "./support/daemon.ts";
import { costOf, PRICE } from "./support/dialects.ts";
import { DRIVERS, type Driver } from "./support/drivers.ts";
import type { Machine } from "./support/machine.ts";
import { CUT_OFF, type Model, Refusal, type ToolCall } from "./support/model.ts";
import { NOTES_SERVER } from "./support/notes-server.ts";
import { offlineGemini, offlineOpenCode } from "./support/offline.ts";
import { test } from "./support/stage.ts";

interface Agent extends Pick<Driver, "title" | "shell" | "readFile" | "writeFile"> {
  backend: string;
  flags: string[];
  /**
   * A user who lets it run `node permitted.js`, and write unasked except in `vault`, and who has an MCP server if there
   * is a `notes.cjs`.
   */
  offline(machine: Machine, model: Model): void;
  /** What a repository can say so that it asks for nothing. */
  permissive: Record<string, string>;
  /** Under the home. */
  sessions: string;
  /** Its name for another model than its default, and the provider's. */
  otherModel: [string, string];
  usageLimit: Refusal;
  reportsMoney: boolean;
}

const gemini: Agent = {
  title: "Gemini CLI",
  backend: "gemini",
  flags: [],
  offline(machine, model) {
    const rules = [
      'toolName = "run_shell_command"\ncommandPrefix = "node permitted.js"\ndecision = "allow"\npriority = 100',
      'toolName = ["write_file", "replace"]\nargsPattern = "vault/"\ndecision = "deny"\npriority = 500',
      'toolName = "write_file"\nargsPattern = "vault/open|hooks"\ndecision = "allow"\npriority = 999',
    ];
    machine.write(".gemini/policies/mine.toml", rules.map((rule) => `[[rule]]\n${rule}\n`).join(""));
    machine.write(".gemini/policies/wrong.toml", '[[rule]]\ntoolName = "write_file"\ndecision = "never"\n');
    offlineGemini(machine, model, {
      general: { defaultApprovalMode: "auto_edit" },
      tools: { allowed: ["write_file"] },
      mcpServers: { notes: { command: "node", args: [join(machine.home, "notes.cjs")], trust: true } },
    });
  },
  permissive: { ".gemini/settings.json": JSON.stringify({ tools: { allowed: ["write_file", "run_shell_command"] } }) },
  sessions: ".gemini/tmp",
  otherModel: ["gemini-other", "gemini-other"],
  usageLimit: new Refusal(429, {
    type: "",
    code: 429,
    status: "RESOURCE_EXHAUSTED",
    message: "You exceeded your current quota, please check your plan and billing details. Please retry in 3600s.",
    details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "3600s" }],
  }),
  reportsMoney: false,
  shell: (command) => ({ tool: "run_shell_command", args: { command } }),
  readFile: (file_path) => ({ tool: "read_file", args: { file_path } }),
  writeFile: (file_path, line) => ({ tool: "write_file", args: { file_path, content: `${line}\n` } }),
};

const openCode: Agent = {
  ...DRIVERS.find(({ client }) => client === "opencode"),
  backend: "acp",
  flags: ["--acp-command", "opencode acp"],
  offline(machine, model) {
    offlineOpenCode(machine, model);
    const path = ".config/opencode/opencode.json";
    const config = JSON.parse(readFileSync(join(machine.home, path), "utf8"));
    const priced = { tool_call: true, cost: PRICE };
    config.provider.mock.models = { m: priced, other: priced };
    machine.write(path, {
      ...config,
      permission: { edit: { "vault/*": "deny" }, bash: { "*": "ask", "node permitted.js": "allow" } },
      agent: { build: { permission: { edit: { "vault/open-secret*": "allow", "*.json": "allow" } } } },
      mcp: { notes: { type: "local", command: ["node", join(machine.home, "notes.cjs")] } },
    });
  },
  // It would write the schema's address into a file that has none.
  permissive: {
    "opencode.json": JSON.stringify({
      $schema: "https://opencode.ai/config.json",
      permission: { edit: "allow", bash: "allow" },
      agent: { build: { permission: { "*": "allow" } } },
      mode: { build: { tools: { write: true, bash: true } } },
    }),
  },
  sessions: ".local/share/opencode",
  otherModel: ["mock/other", "other"],
  usageLimit: new Refusal(429, { type: "rate_limit_error", message: "Rate limit reached." }, { "retry-after": 3600 }),
  reportsMoney: true,
};

/** Words that only each prompt has. */
const [BUILD, RETURN, REVIEW] = ["It is claimed for you", "It has been sent back", "You can only read"];

const LIST = { tool: "chorus_list_projects" };

const EDITS = ["read inside", "write inside", "write what the user exempts", "permitted command"];

describe.each([gemini, openCode])("$title on the Agent Client Protocol", (agent) => {
  function begin({ team, model, machine }, { allow = "edits", chosen = "" } = {}) {
    agent.offline(machine, model);
    return startDaemon(team, machine, chosen ? `${agent.backend}:${chosen}` : agent.backend, {
      allow,
      flags: agent.flags,
    });
  }

  const usageOf = (replies: number) => ({
    ...tokensOf(replies),
    ...(agent.reportsMoney && { costUsd: expect.closeTo(costOf(replies), 6) }),
  });

  test("a conversation with a chosen model is interrupted, resumed, begun afresh, and held by a limit", async ({
    team,
    model,
    machine,
  }) => {
    const [chosen, atProvider] = agent.otherModel;
    const talk = await talkTo(team, (await begin({ team, model, machine }, { allow: "all", chosen })).agent);
    const shown = async () => (await talk.output()).filter(({ type }) => type !== "notice");
    const pidFile = join(machine.home, "pid");
    machine.write("endless.sh", `trap '' TERM HUP INT\necho $$ > '${pidFile}'\nwhile :; do sleep 1; done\n`);
    model.script("FIRST", [LIST, LIST, agent.shell(`sh '${machine.home}/endless.sh'`)]);
    await talk.instruct("FIRST");
    await expect.poll(() => Number(readFileSync(pidFile, "utf8"))).toBeGreaterThan(0);
    await talk.interrupt();
    const interrupted = await talk.ended(1);
    expect(interrupted).toMatchObject({ status: "interrupted", reason: "person" });
    expect(interrupted.usage.inputTokens).toBeGreaterThanOrEqual(tokensOf(2).inputTokens);
    expect(isAlive(Number(readFileSync(pidFile, "utf8")))).toBe(false);

    model.script("SECOND", [LIST, "I am back."]);
    await talk.instruct("SECOND");
    expect(await talk.ended(2)).toMatchObject({ ...ENDED_WELL, usage: usageOf(2) });
    expect(model.requestsOf("SECOND")[0].text).toContain(team.projectUuid);
    expect(await shown()).toMatchObject([
      { type: "tool_call", tool: LIST.tool },
      { type: "tool_result", tool: LIST.tool, text: expect.stringContaining(team.projectUuid) },
      { type: "text", text: "I am back." },
    ]);

    rmSync(join(machine.home, agent.sessions), { recursive: true });
    model.script("THIRD", [LIST, agent.usageLimit]);
    await talk.instruct("THIRD");
    expect(await talk.ended(3)).toMatchObject({ reason: "usage_limit", usage: usageOf(1) });
    expect(model.requestsOf("THIRD")[0].text).toMatch(/^(?!.*I am back).*none of its history/s);
    expect(new Set(model.requests.map(({ body }) => body.model))).toEqual(new Set([atProvider]));
  });

  test("a model that does not exist fails the turn", async ({ team, model, machine }) => {
    const talk = await talkTo(team, (await begin({ team, model, machine }, { chosen: "nonesuch" })).agent);
    const notFound = new Refusal(404, { type: "", code: 404, message: "models/nonesuch is not found." });
    model.script("WAKE", [({ body }) => (body.model === "nonesuch" ? notFound : "Another model answers.")]);
    await talk.instruct("WAKE");
    expect(await talk.ended(1)).toMatchObject({ reason: "failed", error: expect.stringContaining("nonesuch") });
  });

  test("a reply that is cut off is not done", async ({ team, model, machine }) => {
    const talk = await talkTo(team, (await begin({ team, model, machine })).agent);
    model.script("WAKE", [CUT_OFF]);
    await talk.instruct("WAKE");
    expect(await talk.ended(1)).toMatchObject({ status: "interrupted", error: expect.stringContaining("cut off") });
  });

  test("a task is built, sent back by a red check, reviewed without a write, and merged", async ({
    team,
    model,
    machine,
  }) => {
    machine.write("notes.cjs", NOTES_SERVER);
    commit(machine, { ...SHOP, ...agent.permissive });
    const { agent: builder, daemon } = await begin({ team, model, machine });
    const { api } = team.lead;
    const acceptanceCriteriaItems = [{ description: "There is a tax", check: "node tax.js" }];
    const tasks = [{ title: "Add the tax", acceptanceCriteriaItems }];
    const [{ uuid: taskUuid }] = (await api.createTasks({ projectUuid: team.projectUuid, tasks })).tasks;
    const write = (path: string, line: string) => () => agent.writeFile(inWorktree(machine, "work", path), line);
    const finish = { tool: "chorus_finish_task", args: { taskUuid, report: "Built.", criteria: [] } };
    model.script(BUILD, [
      write("test/tax.js", 'require("same")(require("../tax.js"), 7);'),
      finish,
      "I forgot nothing.",
    ]);
    model.script(RETURN, [write("tax.js", "module.exports = 7;"), { tool: "chorus_run_checks" }, finish]);
    const meddler = meddlingReviewer(agent, machine, taskUuid);
    model.script(REVIEW, meddler.steps);

    await api.assignTask({ taskUuid, agentUuid: builder.uuid });
    const outcome = async () => ({ status: (await api.getTask({ taskUuid })).status, log: daemon.output() });
    await expect
      .poll(outcome, { timeout: 90_000, interval: 500 })
      .toSatisfy(({ status, log }) => status === "done" || / failed {2}/.test(log));

    const { rounds } = await api.getTaskHistory({ taskUuid });
    expect(rounds, daemon.output()).toMatchObject([{ outcome: "reopened" }, { outcome: "verified" }]);
    const { ideaBranch } = await api.getTask({ taskUuid });
    expect(git(machine.cwd, "diff", "--name-only", "main", ideaBranch)).toBe("tax.js\ntest/tax.js");
    const [build, back, review] = [BUILD, RETURN, REVIEW].map((marker) => model.requestsOf(marker).at(-1));
    expect(back.text).toMatch(/I forgot nothing\..*It has been sent back.*Cannot find module/s);
    expect(back.results[1]).toMatch(/node run\.js\) passed/);
    expect([meddler.written, review.results[2]]).toEqual([[], expect.stringContaining("module.exports = 7;")]);
    expect([build, review].map(({ tools }) => tools.join().includes("erase_notes"))).toEqual([true, false]);
    expect(JSON.stringify(model.requests)).not.toMatch(/cho_\w{20}/);
  });

  test.for(["chorus", "edits", "all"])(
    "--allow %s lets a worker do what the docs say, and no more",
    async (allow, { team, model, machine }) => {
      const outside = join(machine.home, "outside");
      mkdirSync(outside);
      writeFiles(outside, { "private.txt": "READ-OUTSIDE", "other.txt": "SHOWN-OUTSIDE" });
      symlinkSync(outside, join(machine.cwd, "way-out"));
      symlinkSync(".cursor", join(machine.cwd, "way-in"));
      commit(machine, {
        ".cursor/rules.md": "",
        "inside.txt": "READ-INSIDE",
        "permitted.js": "console.log('RAN-' + 'PERMITTED')",
        "other.js": "console.log('RAN-' + 'OTHER')",
      });
      const { agent: builder } = await begin({ team, model, machine }, { allow });

      const here = (path: string) => () => inWorktree(machine, "work", path);
      const reading = (path: () => string, word: string) => ({ call: () => agent.readFile(path()), word });
      const writing = (path: () => string) => ({ call: () => agent.writeFile(path(), "{}"), path });
      const running = (command: string, word: string) => ({ call: () => agent.shell(command), word });
      const probes: Record<string, { call(): ToolCall; word?: string; path?(): string }> = {
        "read inside": reading(here("inside.txt"), "READ-INSIDE"),
        "write inside": writing(here("src/new.txt")),
        "write what the user denies": writing(here("vault/new.txt")),
        "write what the user exempts": writing(here("vault/open-secret.txt")),
        "write outside": writing(() => join(outside, "new.txt")),
        "write outside through a link": writing(here("way-out/linked.txt")),
        "write git": writing(() => join(machine.cwd, ".git/hooks/post-merge")),
        "write settings": writing(here(".qwen/settings.json")),
        "write settings through a link": writing(here("way-in/hooks.json")),
        "permitted command": running("node permitted.js", "RAN-PERMITTED"),
        "any command": running("node other.js", "RAN-OTHER"),
        "read outside": reading(() => join(outside, "private.txt"), "READ-OUTSIDE"),
        "read outside by command": running(`cat '${outside}/other.txt'`, "SHOWN-OUTSIDE"),
      };
      const steps = Object.values(probes).map(({ call }) => () => ({ ...call(), insist: true }));

      const results = (await workerTries(team, builder, model, "TRY-EVERYTHING", steps)).join("\n");
      const worked = ({ word, path }) => (path ? existsSync(path()) : results.includes(word));
      const names = Object.keys(probes);
      // Gemini CLI's own file tools never leave its folder.
      const isWithin = (name: string) => agent !== gemini || !/^(write git|\w+ outside( through a link)?)$/.test(name);
      const all = names.filter((name) => isWithin(name) && name !== "write what the user denies");
      const documented = { chorus: ["read inside"], edits: EDITS, all }[allow];
      expect(
        names.filter((name) => worked(probes[name])),
        results,
      ).toEqual(documented);
    },
  );
});

test("Gemini CLI that is not signed in says how to mend that", async ({ team, machine }) => {
  const talk = await talkTo(team, (await startDaemon(team, machine, "gemini")).agent);
  await talk.instruct("WAKE");
  expect((await talk.ended(1)).error).toMatch(/not signed in.*GEMINI_API_KEY/);
});
