import { expect } from "vitest";
import type { Team } from "../../clients/support/team.ts";
import { LONG_ENOUGH, taskInput } from "../../support/world.ts";
import { git, writeFiles } from "./git.ts";
import { createMachine, QUICKLY, type Run } from "./machine.ts";

/** A repository whose tests need what its setup installs. Each file in `test/` is a script that throws or does not. */
export const SHOP = {
  ".gitignore": "node_modules\n",
  "package.json": '{ "name": "shop" }\n',
  "chorus.yaml": "setup: node install.js\nchecks:\n  test: node run.js\n",
  "install.js": `const fs = require("fs");
fs.mkdirSync("node_modules/same", { recursive: true });
fs.writeFileSync("node_modules/same/index.js", "module.exports = require('assert').strictEqual");\n`,
  "run.js":
    'for (const name of require("fs").readdirSync("test")) require("./test/" + name);\nconsole.log("all passed");\n',
  "price.js": "module.exports = 10;\n",
  "test/price.js": 'require("same")(require("../price.js"), 10);\n',
};

/** The task's context, as a worker or a reviewer has it in its prompt. */
export const contextOf = ({ prompt }: Run) => JSON.parse(/^\{"task":.*$/m.exec(prompt)[0]);

/** The lines of a git log, without the key that starts the subject of a task's commit. */
export const titlesIn = (log: string) => log.split("\n").flatMap((line) => line.replace(/^[A-Z\d]+-\d+: /, "") || []);

/** Writes the files, and says that every criterion is met, whether or not it is. */
export function finish(run: Run, files: Record<string, string> = {}, taskUuid: string = contextOf(run).task.key) {
  writeFiles(run.cwd, files);
  const { acceptanceCriteriaItems } = contextOf(run).task;
  const criteria = acceptanceCriteriaItems.map(({ uuid }) => ({
    uuid,
    devStatus: "passed",
    devEvidence: "Tests pass.",
  }));
  return run.call("chorus_finish_task", { taskUuid, report: "Built.", criteria });
}

export function giveVerdict(run: Run, verdict = "PASS") {
  const type = ["task", "proposal", "idea"].find((name) => run.env[`CHORUS_${name.toUpperCase()}_UUID`]);
  const targetUuid = run.env[`CHORUS_${type.toUpperCase()}_UUID`];
  return run.text("chorus_add_comment", { targetType: type, targetUuid, content: `I read it.\n\nVERDICT: ${verdict}` });
}

/** A project of its own, with a repository and an agent. Reviews pass by themselves, and builds wait for the test. */
export async function openShop(team: Team, files: Record<string, string> = SHOP, preset = "admin") {
  const { api } = team.lead;
  const [agent, machine] = [await team.agent(preset, "builder"), await createMachine(team.url, files)];
  const { uuid: projectUuid } = await api.createProject({ name: "Shop" });
  const waiting: Run[] = [];
  const shop = {
    agent,
    machine,
    projectUuid: projectUuid as string,
    git: (...args: string[]) => git(machine.repository, ...args),
    onReview: (async (run) => {
      await giveVerdict(run);
      run.end();
    }) as (run: Run) => unknown,
    daemon: ({
      as = agent,
      args = [] as string[],
      ...options
    }: {
      as?: { key: string };
      args?: string[];
      env?: object;
      cwd?: string;
      uid?: number;
    } = {}) => machine.daemon(as, { ...options, args: ["--project", projectUuid, ...args] }),

    /** The next build or conversation, of the task with this title if one is given. */
    async next(title?: string): Promise<Run> {
      const indexOf = () =>
        waiting.findIndex((run) => !title || (run.env.CHORUS_JOB && contextOf(run).task.title === title));
      await expect.poll(indexOf, { ...QUICKLY, message: `A run for ${title ?? "anything"}` }).toBeGreaterThan(-1);
      return waiting.splice(indexOf(), 1)[0];
    },

    async build(title: string, written: Record<string, string> = {}) {
      const run = await shop.next(title);
      await finish(run, written);
      run.end();
      return run;
    },

    /** A task with no idea, assigned to the agent. */
    async task(title: string, fields: object = {}): Promise<string> {
      const [{ uuid }] = (await api.createTasks({ projectUuid, tasks: [taskInput(title, fields)] })).tasks;
      await api.assignTask({ taskUuid: uuid, agentUuid: agent.uuid });
      return uuid;
    },

    /** An approved idea of the agent's. `graph` gives each task's title, and the titles that it depends on. */
    async idea(title: string, graph: Record<string, string[]>) {
      const { uuid: ideaUuid } = await api.createIdea({ projectUuid, title });
      await agent.api.claimIdea({ ideaUuid });
      await agent.api.skipElaboration({ ideaUuid, reason: "It is clear." });
      const { uuid: proposalUuid } = await agent.api.createProposal({
        ...{ projectUuid, title, inputType: "idea", inputUuids: [ideaUuid] },
        documentDrafts: [{ type: "tech_design", title: "Design", content: LONG_ENOUGH }],
        taskDrafts: Object.entries(graph).map(([name, after]) =>
          taskInput(name, { uuid: name, dependsOnDraftUuids: after }),
        ),
      });
      await agent.api.submitProposal({ proposalUuid });
      const { materializedTasks } = await api.approveProposal({ proposalUuid });
      const tasks: Record<string, string> = Object.fromEntries(
        materializedTasks.map((task) => [task.title, task.taskUuid]),
      );
      return { ideaUuid, proposalUuid, tasks, start: () => api.startDevelopment({ ideaUuid }) };
    },

    read: (taskUuid: string) => api.getTask({ taskUuid }),
    rounds: async (taskUuid: string) => (await api.getTaskHistory({ taskUuid })).rounds,
    inbox: async () => (await api.getInbox({ pageSize: 100 })).rows.filter((item) => item.projectUuid === projectUuid),
    async until(taskUuid: string, state: object = { status: "done" }) {
      await expect.poll(() => shop.read(taskUuid), QUICKLY).toMatchObject(state);
      return shop.read(taskUuid);
    },
    /** The subjects of what a branch has gained, oldest first, without their keys. */
    log: (branch: string) => titlesIn(shop.git("log", "--reverse", "--first-parent", "--format=%s", `main..${branch}`)),
    filesOn: (commit: string) => shop.git("ls-tree", "-r", "--name-only", commit).split("\n"),
    commit(written: Record<string, string>, message = "By hand") {
      writeFiles(machine.repository, written);
      shop.git("add", "--", ...Object.keys(written));
      shop.git("commit", "-m", message);
    },
  };
  // A client that is stopped in the middle of a review never answers, which is no fault.
  machine.onRun = (run) =>
    run.env.CHORUS_JOB === "review" ? Promise.resolve(shop.onReview(run)).catch(() => run.end()) : waiting.push(run);
  return shop;
}

export type Shop = Awaited<ReturnType<typeof openShop>>;
