import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { open } from "../src/client/http.ts";
import { type Backlog, finishing, type HeldTask, RARE_WORD, REPORT } from "./backlog.ts";
import { type Figure, percentile, under } from "./figures.ts";
import type { Agent, Server } from "./server.ts";

const AGENTS = 200;
const STREAMS = 50;
const PERIOD_MS = 2000;
/** Errors count from the start, and times from then on. */
const WARM_UP_MS = 4000;

/** Each agent goes round this, from a place of its own: 70% reads, 20% reports, 10% claims or finishes. */
const MIX = ["task", "list", "report", "task", "search", "turn", "context", "task", "report", "list"] as const;

interface Run {
  backlog: Backlog;
  latencies: number[];
  delays: number[];
  errors: unknown[];
  /** When the latest report on each task was sent, and which streams have yet to show it. */
  reports: Map<string, { sentAt: number; unseenBy: Set<number> }>;
  finished: number;
}

async function claim(agent: Agent, { projectUuid }: Backlog): Promise<HeldTask> {
  const { task, reason } = JSON.parse(await agent.tool("chorus_claim_next_task", { projectUuid }));
  if (!task) throw new Error(`There was no task to claim: ${reason}`);
  return task;
}

/** An agent holds one task or two, so that it always has one to report on. */
async function act(run: Run, agent: Agent, held: HeldTask[], step: (typeof MIX)[number]): Promise<unknown> {
  const [task] = held as [HeldTask];
  const taskUuid = task.uuid;
  switch (step) {
    case "task":
      return agent.tool("chorus_get_task", { taskUuid });
    case "context":
      return agent.tool("chorus_get_task_context", { taskUuid });
    case "list":
      return agent.tool("chorus_get_unblocked_tasks", { projectUuid: run.backlog.projectUuid });
    case "search":
      return agent.tool("chorus_search", { query: RARE_WORD });
    case "report":
      run.reports.set(taskUuid, { sentAt: performance.now(), unseenBy: new Set(Array(STREAMS).keys()) });
      return agent.tool("chorus_report_work", { taskUuid, attempt: task.attempt.number, report: REPORT });
    case "turn":
      if (held.length === 1) return held.push(await claim(agent, run.backlog));
      held.shift();
      await agent.tool("chorus_finish_task", finishing(task));
      return run.finished++;
  }
}

async function watchStream(run: Run, { url, cookie }: Server, index: number, signal: AbortSignal): Promise<void> {
  const parser = createParser({
    onEvent({ data }) {
      const { type, entityUuid } = JSON.parse(data);
      const report = type === "change" ? run.reports.get(entityUuid) : undefined;
      if (report?.unseenBy.delete(index)) run.delays.push(performance.now() - report.sentAt);
    },
  });
  const stream = await open({ url, cookie, signal }, "/api/events");
  stream.setEncoding("utf8").on("data", parser.feed);
  stream.on("error", () => {});
  stream.on("close", () => signal.aborted || run.errors.push(new Error("A stream was closed.")));
}

/** Adds a ready task for each that was finished. */
async function replenish(run: Run, endsAt: number): Promise<void> {
  for (let added = 0; performance.now() < endsAt; await sleep(1000))
    added += (await run.backlog.addReady(run.finished - added)).length;
}

export async function measureLoad(server: Server, backlog: Backlog, seconds: number): Promise<Figure[]> {
  const run: Run = { backlog, latencies: [], delays: [], errors: [], reports: new Map(), finished: 0 };
  await backlog.addReady(2 * AGENTS);
  const crew: { agent: Agent; held: HeldTask[] }[] = [];
  for (let index = 0; index < AGENTS; index++) {
    const agent = await server.newAgent(`Worker ${index}`);
    const held = [await claim(agent, backlog)];
    if (index % 20 >= 10) held.push(await claim(agent, backlog));
    crew.push({ agent, held });
  }

  const ended = new AbortController();
  setMaxListeners(STREAMS, ended.signal);
  for (let index = 0; index < STREAMS; index++) await watchStream(run, server, index, ended.signal);

  const startsAt = performance.now();
  const endsAt = startsAt + WARM_UP_MS + seconds * 1000;
  setTimeout(() => Object.assign(run, { latencies: [], delays: [] }), WARM_UP_MS);
  const working = crew.map(async ({ agent, held }, index) => {
    // A call's time counts from when it was due, so a slow server cannot thin out its own load.
    for (let due = startsAt + (index * PERIOD_MS) / AGENTS, step = index; due < endsAt; due += PERIOD_MS, step++) {
      await sleep(Math.max(0, due - performance.now()));
      await act(run, agent, held, MIX[step % MIX.length] ?? "task").catch((error) => run.errors.push(error));
      run.latencies.push(performance.now() - due);
    }
  });
  await Promise.all([...working, replenish(run, endsAt)]);
  await sleep(1000);
  ended.abort();

  const unseen = [...run.reports.values()].filter(({ unseenBy }) => unseenBy.size > 0);
  const errors = run.errors.length + unseen.length;
  if (errors > 0) console.error(run.errors[0] ?? `${unseen.length} reports did not reach every stream.`);
  return [
    { what: "Under load: errors", target: "none", shown: `${errors} in ${run.latencies.length} calls`, met: !errors },
    under("Under load: a call, p99", percentile(run.latencies, 0.99), 250, "ms"),
    under("Under load: write to stream, p95", percentile(run.delays, 0.95), 50, "ms"),
  ];
}
