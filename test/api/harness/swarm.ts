import { createHash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { type Agent, agentClient, type Person, type Send } from "../../support/clients.ts";
import { evidenceFor, openSession } from "./steps.ts";

const WORKERS = 30;
const REVIEWERS = 3;
/** A task depends on up to two of the layer before its own. */
const LAYERS = 5;
const IDLE_MS = 400;

export interface Swarm {
  /** May spread its requests over replicas. */
  send: Send;
  lead: Person;
  /** Resolves once the lease of a task whose worker is silent has lapsed. */
  endLease(taskUuid: string): Promise<void>;
  /** For a swarm whose `endLease` really waits. */
  leaseSeconds?: number;
  /** 300 by default; a multiple of 5. */
  tasks?: number;
}

interface SentReport {
  taskUuid: string;
  attempt: number;
  text: string;
  accepted: boolean;
}

/** A number in [0, 1) that depends on its labels alone, so that fates do not follow the order of calls. */
function roll(...labels: unknown[]): number {
  return createHash("sha256").update(labels.join()).digest().readUInt32BE() / 2 ** 32;
}

function taskGraph(size: number) {
  const layer = size / LAYERS;
  return Array.from({ length: size }, (_, index) => {
    const layerBefore = (Math.floor(index / layer) - 1) * layer;
    const picks = layerBefore < 0 ? [] : [1, 2].map((pick) => layerBefore + Math.floor(roll(index, pick) * layer));
    return {
      title: `Task ${index}`,
      draftUuid: `t${index}`,
      dependsOnDraftUuids: picks.map((pick) => `t${pick}`),
      acceptanceCriteriaItems: [{ description: "It works" }],
    };
  });
}

/** Has 30 unreliable workers and 3 reviewers drain the tasks, and checks the record against what each was told. */
export async function runSwarm({ send, lead, endLease, leaseSeconds, tasks: size = 300 }: Swarm) {
  const { uuid: projectUuid } = await lead.api.createProject({ name: "Swarm" });
  await lead.api.updateProject({ projectUuid, policy: { verifier: "other_agent", requireVerdict: true } });
  await lead.api.createTasks({ projectUuid, tasks: taskGraph(size) });
  const graph = async () => (await lead.api.getTaskGraph({ projectUuid })).tasks;

  const claims: string[] = [];
  const reports: SentReport[] = [];
  const counts = { silent: 0, restored: 0, fenced: 0, retried: 0, failed: 0 };
  let calls = 0;
  let over = false;

  async function createAgent(name: string, role: string): Promise<Agent> {
    const { uuid } = await lead.api.createAgent({ name, roles: [role] });
    return agentClient(send, { uuid, name, key: (await lead.api.createApiKey({ agentUuid: uuid })).key });
  }

  /** One reply in ten is dropped and asked for again: half of them at once, so that the two requests race. */
  async function call(agent: Agent, tool: string, args: object): Promise<string> {
    const request = { ...args, requestId: randomUUID() };
    const fate = roll("drop", calls++);
    if (fate >= 0.1) return agent.text(tool, request);
    counts.retried++;
    const dropped = agent.text(tool, request).catch(() => {});
    if (fate < 0.05) await dropped;
    return agent.text(tool, request).finally(() => dropped);
  }

  async function attemptTask(agent: Agent, sessionUuid: string | undefined, task): Promise<void> {
    const [taskUuid, attempt] = [task.uuid, task.attempt.number];
    const fate = (question: string) => roll(task.title, attempt, question);
    async function report(tool: string, more: object = {}): Promise<boolean> {
      const text = `Report ${randomUUID()}`;
      const accepted = await call(agent, tool, { taskUuid, attempt, sessionUuid, report: text, ...more }).then(
        () => true,
        (error) => (error.message.startsWith("lease_lost: ") ? false : Promise.reject(error)),
      );
      reports.push({ taskUuid, attempt, text, accepted });
      return accepted;
    }
    const finish = () => report("chorus_finish_task", { criteria: evidenceFor(task) });

    claims.push(`${taskUuid}/${attempt}`);
    expect(await report("chorus_report_work"), "a live holder's report").toBe(true);
    if (fate("silent") >= 0.2) return expect(await finish(), "a live holder's finish").toBe(true);

    counts.silent++;
    await endLease(taskUuid);
    if (fate("returns") < 0.4) return;
    if (fate("soon") < 0.6) await waitForSuccessor(taskUuid);
    counts[(await finish()) ? "restored" : "fenced"]++;
  }

  /** Gives up after a while, since every other worker may be waiting too. */
  async function waitForSuccessor(taskUuid: string): Promise<void> {
    for (let looks = 0; looks < 5 && (await lead.api.getTask({ taskUuid })).status === "open"; looks++)
      await sleep(IDLE_MS);
  }

  /** The person's only part: resuming the stuck tasks that others wait for. */
  async function resumeBlockers(): Promise<void> {
    const tasks = await graph();
    for (const { uuid, needsHuman } of tasks)
      if (needsHuman && tasks.some((other) => other.dependsOn.includes(uuid)))
        await lead.api.resumeTask({ taskUuid: uuid });
  }

  async function work(agent: Agent, sessionUuid: string | undefined): Promise<void> {
    while (!over) {
      const next = JSON.parse(await call(agent, "chorus_claim_next_task", { projectUuid, sessionUuid, leaseSeconds }));
      if (next.task) await attemptTask(agent, sessionUuid, next.task);
      else if (next.reason.startsWith("waiting")) await sleep(IDLE_MS * 2);
      else if (next.counts.blocked > 0) await resumeBlockers();
      else return;
    }
  }

  async function judge(agent: Agent, share: number): Promise<void> {
    while (!over) {
      const { tasks } = await agent.call("chorus_list_tasks", { projectUuid, status: "to_verify", pageSize: 100 });
      const mine = tasks.filter(({ title }) => Math.floor(roll(title) * REVIEWERS) === share);
      if (mine.length === 0) await sleep(IDLE_MS);
      await Promise.all(
        mine.map(({ uuid: taskUuid, title, round }) => {
          const verdict = roll(title, round, "verdict") < 0.15 ? "fail" : "pass";
          if (verdict === "fail") counts.failed++;
          return call(agent, "chorus_review_task", { taskUuid, round, verdict, notes: "Read." });
        }),
      );
    }
  }

  const shared = await createAgent("Shared key", "developer");
  const crew: [Agent, string | undefined][] = [];
  for (let index = 0; index < WORKERS; index++) {
    const agent = index < WORKERS / 2 ? shared : await createAgent(`Worker ${index}`, "developer");
    crew.push([agent, index < WORKERS / 4 ? undefined : await openSession(agent, `Session ${index}`)]);
  }
  const reviewers = Array.from({ length: REVIEWERS }, async (_, share) =>
    judge(await createAgent(`Reviewer ${share}`, "admin"), share),
  );
  const workers = crew.map(([agent, sessionUuid]) => work(agent, sessionUuid));
  await Promise.race([Promise.all(workers), ...reviewers]).finally(async () => {
    over = true;
    await Promise.allSettled([...workers, ...reviewers]);
  });
  await Promise.all(reviewers);

  const tasks = await graph();
  expect(tasks.filter(({ status, needsHuman }) => status === "done" || needsHuman)).toHaveLength(size);
  expect(new Set(claims).size, "no attempt was given to two workers").toBe(claims.length);
  for (const { uuid } of tasks) await expectFaithfulRecord(lead, uuid, reports);
  return { ...counts, attempts: claims.length, done: tasks.filter(({ status }) => status === "done").length };
}

async function expectFaithfulRecord(lead: Person, taskUuid: string, all: SentReport[]): Promise<void> {
  const { attempts, rounds } = await lead.api.getTaskHistory({ taskUuid });
  const { rows } = await lead.api.listComments({ targetType: "task", targetUuid: taskUuid, pageSize: 100 });
  const stored = rows.reverse().filter(({ kind }) => kind !== "comment");

  const sent = all.filter((report) => report.taskUuid === taskUuid);
  expect(
    stored.map(({ content, attempt, kind }) => [/Report \S+$/.exec(content)?.[0], attempt, kind]).sort(),
    "no report is lost or doubled",
  ).toEqual(sent.map(({ text, attempt, accepted }) => [text, attempt, accepted ? "report" : "late_report"]).sort());

  const holders = stored.filter(({ kind }) => kind === "report").map(({ attempt }) => attempt);
  expect(holders, "no holder is heard once the next has been").toEqual(holders.toSorted((a, b) => a - b));
  for (const [index, { startedAt }] of attempts.entries())
    if (index > 0) expect(attempts[index - 1].endedAt <= startedAt, "attempts do not overlap").toBe(true);
  expect(
    rounds.map(({ attempt, verdicts }) => [attempt, verdicts.length]),
    "each submission is one round with one verdict",
  ).toEqual(attempts.filter(({ outcome }) => outcome === "submitted").map(({ number }) => [number, 1]));
}
