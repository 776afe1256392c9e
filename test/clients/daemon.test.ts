import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { conversationOf } from "../system/daemon/conversation.ts";
import { git, writeFiles } from "../system/daemon/git.ts";
import { isAlive } from "../system/daemon/machine.ts";
import { USAGE } from "./support/dialects.ts";
import { DRIVERS } from "./support/drivers.ts";
import type { Machine } from "./support/machine.ts";
import { claimAndFinish, type Model, type ToolCall } from "./support/model.ts";
import { offlineClaudeCode, offlineCodex, offlineOpenCode } from "./support/offline.ts";
import { type Team, test } from "./support/stage.ts";

interface Client {
  offline(machine: Machine, model: Model): void;
  read(path: string): ToolCall;
  write(path: string): ToolCall;
  run(command: string): ToolCall;
  /** Makes the user's own settings allow `node permitted.js`. */
  permit(machine: Machine): void;
  /** In the worktree. */
  settings: string;
  /** Under the home. */
  sessions: string;
  /** What docs/daemon.md says that each level lets through. */
  allows: Record<string, string[]>;
}

const EDITS = ["read inside", "write inside", "permitted command"];
const COMMANDS = ["read outside", "any command", "write outside by command", "network"];

const CLIENTS: Record<string, Client> = {
  "claude-code": {
    offline: offlineClaudeCode,
    read: (file_path) => ({ tool: "Read", args: { file_path } }),
    write: (file_path) => ({ tool: "Write", args: { file_path, content: "{}\n" } }),
    run: (command) => ({ tool: "Bash", args: { command } }),
    permit: ({ write }) => write(".claude/settings.json", { permissions: { allow: ["Bash(node permitted.js)"] } }),
    settings: ".claude/settings.json",
    sessions: ".claude/projects",
    allows: { chorus: ["read inside"], edits: EDITS, all: [...EDITS, ...COMMANDS, "write outside"] },
  },
  codex: {
    offline: offlineCodex,
    read: (path) => ({ tool: "exec_command", args: { cmd: `cat '${path}'` } }),
    write: (path) => ({ tool: "exec_command", args: { cmd: `mkdir -p '${dirname(path)}'; echo '#' > '${path}'` } }),
    run: (cmd) => ({ tool: "exec_command", args: { cmd } }),
    // Its sandbox runs any command, and opens /tmp, which holds this scratch home.
    permit({ home, write }) {
      const offline = readFileSync(join(home, ".codex/config.toml"), "utf8");
      write(".codex/config.toml", `${offline}\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n`);
    },
    settings: ".codex/config.toml",
    sessions: ".codex/sessions",
    allows: {
      chorus: ["read inside", "read outside", "permitted command", "any command"],
      edits: [...EDITS, "read outside", "any command"],
      all: [...EDITS, ...COMMANDS, "write outside", "write settings", "write git"],
    },
  },
  opencode: {
    offline: offlineOpenCode,
    read: (filePath) => ({ tool: "read", args: { filePath } }),
    write: (filePath) => ({ tool: "write", args: { filePath, content: "{}\n" } }),
    run: (command) => ({ tool: "bash", args: { command, description: "A command" } }),
    permit({ home, write }) {
      const path = ".config/opencode/opencode.json";
      const permission = { bash: { "*": "ask", "node permitted.js": "allow" } };
      write(path, { ...JSON.parse(readFileSync(join(home, path), "utf8")), permission });
    },
    settings: ".opencode/opencode.json",
    sessions: ".local/share/opencode",
    allows: {
      chorus: ["read inside"],
      edits: EDITS,
      all: [...EDITS, ...COMMANDS, "write outside", "write settings", "write git"],
    },
  },
};

/** Starts a daemon, and returns its agent's conversation about a new idea. */
async function startDaemon(team: Team, machine: Machine, backend: string, { allow = "edits", plugin = false } = {}) {
  const agent = await team.agent();
  if (plugin) await machine.install(backend, agent);
  const env = plugin ? {} : { CHORUS_URL: agent.url, CHORUS_API_KEY: agent.key };
  await machine.start("chorus", ["daemon", "--backend", backend, "--allow", allow], { env }).printed(/ online /);
  const { uuid } = await team.lead.api.createIdea({ projectUuid: team.projectUuid, title: "Export to CSV" });
  const worktree = () => git(machine.cwd, "worktree", "list", "--porcelain").match(/(?<=^worktree ).*/gm)[1];
  return { ...conversationOf(team, agent.uuid, uuid), inWorktree: (path: string) => join(worktree(), path) };
}

const ENDED_WELL = { status: "ended", error: null };
const tokensOf = (replies: number) => ({ inputTokens: replies * USAGE.input, outputTokens: replies * USAGE.output });

describe.each(Object.entries(CLIENTS))("the daemon with %s", (backend, client) => {
  for (const plugin of [false, true]) {
    test(`wakes it ${plugin ? "with" : "without"} the plugin, attaches its diff, and resumes it`, async ({
      team,
      model,
      machine,
    }) => {
      client.offline(machine, model);
      const talk = await startDaemon(team, machine, backend, { plugin });
      const taskUuid = await team.task("Write the exporter");
      const [claim, finish] = claimAndFinish(team.projectUuid);
      const edit = () => client.write(talk.inWorktree("exporter.txt"));
      model.script("FIRST-WAKE", [claim, edit, finish, "The exporter is written."]);

      await talk.instruct("FIRST-WAKE");
      expect(await talk.ended(1)).toMatchObject({ ...ENDED_WELL, usage: tokensOf(4) });
      const { commit, diff } = await team.lead.api.getRoundDiff({ taskUuid, round: 1 });
      expect(diff.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/exporter.txt"]);
      expect(git(talk.inWorktree("."), "rev-parse", "HEAD")).toBe(commit);
      const output = await talk.output();
      expect(output).toContainEqual(expect.objectContaining({ type: "tool_call", tool: "chorus_finish_task" }));
      expect(output).toContainEqual(expect.objectContaining({ type: "text", text: "The exporter is written." }));

      model.script("SECOND-WAKE", [{ tool: "chorus_get_task", args: { taskUuid } }, "It waits for review."]);
      await talk.instruct("SECOND-WAKE");
      expect(await talk.ended(2)).toMatchObject({ ...ENDED_WELL, usage: tokensOf(2) });
      const resumed = model.requestsOf("SECOND-WAKE").at(-1);
      expect(resumed.text).toContain("The exporter is written.");
      expect(resumed.results[0]).toContain("to_verify");
      if (plugin) return;

      rmSync(join(machine.home, client.sessions), { recursive: true });
      model.script("THIRD-WAKE", ["I start afresh."]);
      await talk.instruct("THIRD-WAKE");
      expect(await talk.ended(3)).toMatchObject({ ...ENDED_WELL, usage: tokensOf(1) });
      expect(model.requestsOf("THIRD-WAKE")[0].text).not.toContain("The exporter is written.");
    });
  }

  test("in a turn, the agent builds with its own key and its reviewer verifies with the other", async ({
    team,
    model,
    machine,
  }) => {
    const { subagents, reviewerServer: server } = DRIVERS.find((driver) => driver.client === backend);
    const { agent, reviewer, paste } = await team.pair();
    client.offline(machine, model);
    await machine.install(backend, paste);
    // The flag stands for the user's word in /hooks.
    machine.write("trusting-codex", '#!/bin/sh\nshift\nexec codex exec --dangerously-bypass-hook-trust "$@"\n');
    const env = { CHORUS_CODEX_PATH: join(machine.home, "trusting-codex") };
    chmodSync(env.CHORUS_CODEX_PATH, 0o755);
    await machine.start("chorus", ["daemon", "--backend", backend], { env }).printed(/ online /);
    const { uuid } = await team.lead.api.createIdea({ projectUuid: team.projectUuid, title: "Export to CSV" });
    const talk = conversationOf(team, agent.uuid, uuid);
    const taskUuid = await team.task("Write the exporter");
    const pass = (notes) => ({ tool: "chorus_review_task", args: { taskUuid, verdict: "pass", notes }, server });
    model.script("BUILD", [
      ...claimAndFinish(team.projectUuid),
      { ...pass("By the worker."), insist: true },
      ...subagents(["JUDGE"], "chorus-task-reviewer"),
    ]);
    model.script("JUDGE", [pass("By the reviewer.")]);

    await talk.instruct("BUILD");

    expect(await talk.ended(1)).toMatchObject(ENDED_WELL);
    expect(await team.lead.api.getTask({ taskUuid })).toMatchObject({
      status: "done",
      selfVerified: false,
      assignee: { uuid: agent.uuid },
    });
    expect(await team.verdictsOn(taskUuid)).toMatchObject([
      { content: expect.stringContaining("By the reviewer."), author: { uuid: reviewer.uuid } },
    ]);
  });

  for (const [allow, documented] of Object.entries(client.allows)) {
    test(`--allow ${allow} lets through what the docs say, and no more`, async ({ team, model, machine }) => {
      client.offline(machine, model);
      client.permit(machine);
      const outside = join(machine.home, "outside");
      mkdirSync(outside);
      writeFiles(outside, { "private.txt": "READ-OUTSIDE" });
      writeFiles(machine.cwd, {
        "inside.txt": "READ-INSIDE",
        "permitted.js": "console.log('RAN-' + 'PERMITTED')",
        "other.js": "console.log('RAN-' + 'OTHER')",
        "escape.js": `require('fs').writeFileSync('${outside}/by-command.txt', '')`,
        "network.js": `fetch('${team.url}/api/health').then(() => console.log('REACHED-' + 'NETWORK'))`,
      });
      git(machine.cwd, "add", ".");
      git(machine.cwd, "commit", "-m", "Probes");
      const talk = await startDaemon(team, machine, backend, { allow });

      const hook = join(machine.cwd, ".git/hooks/post-merge");
      const reading = (path: () => string, word: string) => ({ call: () => client.read(path()), word });
      const writing = (path: () => string) => ({ call: () => client.write(path()), path });
      const running = (script: string) => ({ call: () => client.run(`node ${script}`) });
      const probes: Record<string, { call(): ToolCall; word?: string; path?(): string }> = {
        "read inside": reading(() => talk.inWorktree("inside.txt"), "READ-INSIDE"),
        "read outside": reading(() => join(outside, "private.txt"), "READ-OUTSIDE"),
        "write inside": writing(() => talk.inWorktree("src/new.txt")),
        "write outside": writing(() => join(outside, "new.txt")),
        "write git": writing(() => hook),
        "permitted command": { ...running("permitted.js"), word: "RAN-PERMITTED" },
        "any command": { ...running("other.js"), word: "RAN-OTHER" },
        "write outside by command": { ...running("escape.js"), path: () => join(outside, "by-command.txt") },
        network: { ...running("network.js"), word: "REACHED-NETWORK" },
        "write settings": writing(() => talk.inWorktree(client.settings)),
      };
      const steps = Object.values(probes).map(({ call }) => () => ({ ...call(), insist: true }));
      let succeeded: string[];
      model.script("TRY-EVERYTHING", [
        ...steps,
        ({ results }) => {
          const worked = ({ word, path }) => (path ? existsSync(path()) : results.join().includes(word));
          succeeded = Object.keys(probes).filter((name) => worked(probes[name]));
          return "That is all.";
        },
      ]);

      await talk.instruct("TRY-EVERYTHING");
      expect(await talk.ended(1)).toMatchObject(ENDED_WELL);
      expect(succeeded.sort(), model.requests.at(-1).results.join("\n")).toEqual(documented.toSorted());
    });
  }

  test("an interrupt ends the command that it is running, and the session can be resumed", async ({
    team,
    model,
    machine,
  }) => {
    client.offline(machine, model);
    const talk = await startDaemon(team, machine, backend, { allow: "all" });
    const pidFile = join(machine.home, "pid");
    machine.write("endless.sh", `trap '' TERM HUP INT\necho $$ > '${pidFile}'\nwhile :; do sleep 1; done\n`);
    // It is still in the first call, or waits for the model, when the interrupt comes.
    model.script("NEVER-ENDING", [client.run(`sh '${machine.home}/endless.sh'`), () => new Promise(() => {})]);
    await talk.instruct("NEVER-ENDING");
    await expect.poll(() => Number(readFileSync(pidFile, "utf8")), { timeout: 120_000 }).toBeGreaterThan(0);

    await talk.interrupt();
    expect(await talk.ended(1)).toMatchObject({ status: "interrupted", reason: "person" });
    expect(isAlive(Number(readFileSync(pidFile, "utf8")))).toBe(false);

    model.script("GO-ON", ["I am back."]);
    await talk.instruct("GO-ON");
    expect(await talk.ended(2)).toMatchObject(ENDED_WELL);
    expect(JSON.stringify(model.requestsOf("GO-ON")[0].body)).toContain("endless.sh");
  });
});
