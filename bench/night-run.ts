import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { rest } from "../src/client/rest.ts";
import type { TaskContext } from "../src/features/context/assemble.ts";
import { watch } from "../test/support/processes.ts";
import { chorusIn, type Server, type ServerOptions, scratchHome, startServer } from "./server.ts";

/** One night: a real server, daemon, repository and sandbox, with a scripted client in place of a model. */

export const WORKERS = 8;

export interface Night {
  tasks: number;
  /** Of a layer. Each task depends on two of the layer before it. */
  width: number;
  /** What the client takes for a task. */
  seconds: number;
  /** In the repository. */
  files: number;
}

export interface Morning {
  wallSeconds: number;
  /** From the verification of a task's last dependency to its client. Empty where tasks also wait for a worker. */
  handovers: number[];
  checkRuns: number;
  setupRuns: number;
  /** Of the server, the daemon and all that the daemon started, the scripted client included. */
  cpuSeconds: number;
  worktrees: number;
  diskMegabytes: number;
  /** What a worker reads besides its task's context. */
  fixedBytes: number;
  callsToFinish: number;
}

interface Started {
  prompt: string;
  cwd: string;
  env: Record<string, string>;
  session?: string;
}

function makeRepository(folder: string, files: number): void {
  const written: Record<string, string> = {
    ".gitignore": "node_modules\n",
    "package.json": "{}\n",
    "chorus.yaml": "setup: mkdir -p node_modules/a\nchecks:\n  test: test -d node_modules/a\n",
  };
  for (let file = 0; file < files; file++)
    written[`src/${file % 200}/${file}.js`] = `export const value = ${file};\n`.repeat(20);
  for (const [path, text] of Object.entries(written)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const identity = ["-c", "user.name=Benchmark", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];
  for (const args of [
    ["init", "-b", "main"],
    ["add", "."],
    ["commit", "-m", "Start"],
    ["repack", "-ad"],
  ])
    execFileSync("git", [...identity, ...args], { cwd: folder, env: { PATH: process.env.PATH }, stdio: "ignore" });
}

function dependenciesOf(index: number, width: number): number[] {
  const above = index - (index % width) - width;
  return above < 0 ? [] : [index, index + 1].map((column) => above + (column % width));
}

/** An approved idea. A proposal holds 500 tasks at most, so all layers but the first are added to it afterwards. */
async function plan(server: Server, { tasks, width }: Night) {
  const agent = await server.newAgent("builder", "admin_agent");
  const { uuid: projectUuid } = await server.asPerson("createProject", { name: "Night" });
  const { uuid: ideaUuid } = await server.asPerson("createIdea", { projectUuid, title: "Night" });
  await agent.api("claimIdea", { ideaUuid });
  await agent.api("skipElaboration", { ideaUuid, reason: "It is clear." });
  const draftOf = (index: number) => ({
    title: `Task ${index}`,
    acceptanceCriteriaItems: [{ description: "It works" }],
  });
  const { uuid: proposalUuid } = await agent.api("createProposal", {
    ...{ projectUuid, title: "Night", inputType: "idea", inputUuids: [ideaUuid] },
    documentDrafts: [{ type: "tech_design", title: "Design", content: "Each task adds one file. ".repeat(10) }],
    taskDrafts: Array.from({ length: width }, (_, index) => draftOf(index)),
  });
  await agent.api("submitProposal", { proposalUuid });
  const uuids = (await server.asPerson("approveProposal", { proposalUuid })).materializedTasks.map(
    ({ taskUuid }) => taskUuid,
  );
  while (uuids.length < tasks) {
    const layer = Array.from(
      { length: Math.min(width, tasks - uuids.length) },
      (_, column) => uuids.length + column,
    ).map((index) => ({
      ...draftOf(index),
      dependsOnTaskUuids: dependenciesOf(index, width).map((other) => String(uuids[other])),
    }));
    uuids.push(
      ...(await server.asPerson("createTasks", { projectUuid, proposalUuid, tasks: layer })).tasks.map(
        ({ uuid }) => uuid,
      ),
    );
  }
  return { agent, projectUuid, ideaUuid, uuids };
}

/** Its own time and that of the children that it has waited for. Linux counts in hundredths of a second. */
function cpuSecondsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "").split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

async function bytesOfTools({ CHORUS_URL, CHORUS_API_KEY }: Started["env"]): Promise<number> {
  const response = await fetch(`${CHORUS_URL}/api/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${CHORUS_API_KEY}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  return Buffer.byteLength(JSON.stringify(JSON.parse(/\{.*\}/.exec(await response.text())?.[0] ?? "").result.tools));
}

/** How often each command has run, by the output of the agent's turns. */
async function commandsRun({ url, cookie }: Server): Promise<string[]> {
  const names: string[] = [];
  const get = <Data>(path: string, query = {}): Promise<Data> => rest({ url, cookie }, "GET", path, { query });
  for (let page = 1; ; page++) {
    const conversations = await get<{ uuid: string }[]>("/conversations", { page, pageSize: 100 });
    if (conversations.length === 0) return names;
    for (const conversation of conversations) {
      for (const turn of await get<{ uuid: string }[]>(`/conversations/${conversation.uuid}/turns`)) {
        const { entries } = await get<{ entries: { type: string; tool: string }[] }>(`/turns/${turn.uuid}/output`, {
          limit: 500,
        });
        names.push(...entries.filter(({ type }) => type === "tool_call").map(({ tool }) => tool));
      }
    }
  }
}

export async function runNight(night: Night, options: ServerOptions): Promise<Morning> {
  const [server, home] = [await startServer(options), await scratchHome()];
  const [repository, client] = [join(home, "repository"), join(home, "client")];
  makeRepository(repository, night.files);
  const standIn = new URL("../test/system/daemon/stand-in.mjs", import.meta.url);
  writeFileSync(client, `#!${process.execPath}\nimport(${JSON.stringify(standIn)});\n`, { mode: 0o755 });
  const { agent, projectUuid, ideaUuid, uuids } = await plan(server, night);

  const [startedAt, verifiedAt] = [new Map<string, number>(), new Map<string, number>()];
  let fixedBytes = 0;
  async function stepFor({ prompt, cwd, env }: Started): Promise<object> {
    const taskUuid = String(env.CHORUS_TASK_UUID);
    if (env.CHORUS_JOB === "review") {
      verifiedAt.set(taskUuid, performance.now());
      return { tool: "chorus_review_task", input: { taskUuid, verdict: "pass", notes: "Fine." } };
    }
    startedAt.set(taskUuid, performance.now());
    const context = /^\{"task":.*$/m.exec(prompt)?.[0] ?? "";
    fixedBytes ||= Buffer.byteLength(prompt) - Buffer.byteLength(context) + (await bytesOfTools(env));
    await sleep(night.seconds * 1000);
    writeFileSync(join(cwd, `${taskUuid}.js`), "export {};\n");
    const { acceptanceCriteriaItems }: TaskContext["task"] = JSON.parse(context).task;
    const criteria = acceptanceCriteriaItems.map(({ uuid }) => ({
      uuid,
      devStatus: "passed",
      devEvidence: "It does.",
    }));
    return { tool: "chorus_finish_task", input: { taskUuid, report: "Built.", criteria } };
  }
  const control = createServer(async (request, response) => {
    const { result } = (await json(request)) as { result: Started };
    response.end(JSON.stringify(result.session ? { step: "call", ...(await stepFor(result)) } : { step: "end" }));
  }).listen(0, "127.0.0.1");
  await once(control, "listening");

  const env = {
    ...{ HOME: home, PATH: process.env.PATH, CHORUS_URL: server.url, CHORUS_API_KEY: agent.connection.key },
    ...{ CHORUS_CLAUDE_PATH: client, CHORUS_ENABLE_CODE_REVIEWER: "off" },
    STAND_IN_CONTROL: `http://127.0.0.1:${(control.address() as AddressInfo).port}`,
  };
  const flags = process.env.BENCH_NODE_FLAGS?.split(" ") ?? [];
  const daemon = watch(
    spawn(
      process.execPath,
      [...flags, chorusIn(options.dist), "daemon", "--cwd", repository, "--workers", String(WORKERS)],
      { env },
    ),
  );
  try {
    await daemon.printed(/ linked /);
    const cpuSeconds = (): number => cpuSecondsOf(server.pid) + cpuSecondsOf(Number(daemon.child.pid));
    const [cpuBefore, evening] = [cpuSeconds(), performance.now()];
    await server.asPerson("startDevelopment", { ideaUuid });
    const isDone = async (): Promise<boolean> =>
      (await server.asPerson("getTaskTotals", { projectUuid })).totals.every(({ status }) => status === "done");
    while (verifiedAt.size < night.tasks || !(await isDone())) {
      if (/ (?:failed|held|crashed) /.test(daemon.output()))
        throw new Error(`A job went wrong:\n${daemon.output().slice(-3000)}`);
      await sleep(100);
    }
    const [wallSeconds, cpu] = [(performance.now() - evening) / 1000, cpuSeconds() - cpuBefore];

    const handovers = uuids.flatMap((uuid, index) => {
      const [last] = dependenciesOf(index, night.width)
        .map((other) => String(uuids[other]))
        .sort((a, b) => Number(verifiedAt.get(b)) - Number(verifiedAt.get(a)));
      return last && night.width <= WORKERS ? (Number(startedAt.get(uuid)) - Number(verifiedAt.get(last))) / 1000 : [];
    });
    const commands = await commandsRun(server);
    const count = (name: string): number => commands.filter((other) => other === name).length;
    const worktrees = join(home, ".chorus", "worktrees");
    return {
      wallSeconds,
      handovers,
      checkRuns: count("test"),
      setupRuns: count("setup"),
      cpuSeconds: cpu,
      worktrees: readdirSync(join(repository, ".git", "worktrees")).length,
      diskMegabytes: Number.parseInt(execFileSync("du", ["-sm", worktrees], { encoding: "utf8" }), 10),
      fixedBytes,
      callsToFinish: count("chorus_finish_task") / night.tasks,
    };
  } finally {
    await daemon.end("SIGTERM");
    control.close().closeAllConnections();
    await server.stop();
    rmSync(home, { recursive: true });
  }
}
