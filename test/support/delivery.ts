import { createHash, randomBytes, randomUUID } from "node:crypto";
import { JOB_KEY_PREFIX, JOB_KIND_NAMES } from "../../src/contract/delivery.ts";
import type { Agent } from "./clients.ts";

export const commitOf = (label: string) => createHash("sha1").update(label).digest("hex");

export function check(name = "test", status = "passed", fields: object = {}) {
  const exitCode = { passed: 0, failed: 1, timed_out: null }[status];
  return { name, command: `npm run ${name}`, status, exitCode, seconds: 1.5, output: `${name} ${status}`, ...fields };
}

export const TRIAL = {
  conflicts: [],
  checks: [check()],
  fault: null,
  taskUuids: [],
  otherCommits: [],
  remote: "origin",
  unpushed: 0,
};

export const REPOSITORY = { name: "shop", clone: "clone-1", defaultBase: "main", hasChecks: true };

/** A host with a repository, which does by hand what a daemon would, with made-up commits. */
export async function daemonOf(agent: Agent, { repository = {}, ...more }: Record<string, unknown> = {}, headers = {}) {
  const { api } = agent;
  // A test of shipping asks for those jobs itself.
  const kinds = JOB_KIND_NAMES.filter((kind) => kind !== "ship");
  const place = { client: "claude-code", machine: "laptop", directory: "/repo", kinds };
  const registration = { ...place, repository: { ...REPOSITORY, ...(repository as object) }, ...more };
  const hostUuid: string = (await api.registerHost(registration, headers)).uuid;

  async function take(fields: object = {}) {
    const [turnUuid, key] = [randomUUID(), JOB_KEY_PREFIX + randomBytes(32).toString("base64url")];
    const { turn } = await api.takeTurn({ hostUuid, turnUuid, key, ...fields });
    if (!turn) return null;
    const { job } = turn;
    const asClient = job.kind === "conversation" ? { "x-chorus-turn": turnUuid } : { authorization: `Bearer ${key}` };
    let reports = 0;
    return {
      ...turn,
      key,
      kind: job.kind,
      /** Calls a tool as the job's client would. */
      call: (tool: string, args: object = {}) => agent.call(`chorus_${tool}`, args, asClient),
      report: (fields: object = {}) => api.reportTurn({ turnUuid, number: ++reports, ...fields }),
      end: (outcome = "done", error?: string, more: object = {}) => api.endTurn({ turnUuid, outcome, error, ...more }),
      hold: (message: string) => api.reportBrokenBase({ turnUuid, message }),
      checked: (checks: object[] = [check()], fields: object = {}) => api.reportChecks({ turnUuid, checks, ...fields }),
      sendBack: (taskUuid: string, reason: string) => api.returnRound({ turnUuid, taskUuid, reason }),
      async submit({ build = {}, ...fields }: Record<string, unknown> = {}) {
        const branch = `chorus/${job.branch}`;
        await api.nameBranches({ turnUuid, branch, ideaBranch: `chorus/${job.ideaBranch}` });
        const { acceptanceCriteriaItems } = await api.getTask({ taskUuid: job.taskUuid });
        const criteria = acceptanceCriteriaItems
          .filter(({ check }) => !check)
          .map(({ uuid }) => ({ uuid, devStatus: "passed", devEvidence: "I ran it." }));
        const found = { branch, start: commitOf("start"), brings: [], leftOut: [], changesNothing: false };
        const diff = `diff --git a/a.js b/a.js\n--- /dev/null\n+++ b/a.js\n@@ -0,0 +1 @@\n+export const attempt = ${job.attempt};\n`;
        const change = { commit: commitOf(turnUuid), diff, build: { ...found, ...(build as object) } };
        return api.submitBuild({ turnUuid, report: "Built.", criteria, ...change, ...fields });
      },
      async land(): Promise<boolean> {
        const rounds = job.rounds.map(({ taskUuid, round }) => ({
          taskUuid,
          round,
          commit: commitOf(taskUuid + round),
        }));
        return (await api.reportLanding({ hostUuid, head: rounds.at(-1).commit, rounds })).accepted;
      },
    };
  }

  /** Takes the next job, which must be of this kind, lets `work` do it, and ends it. */
  async function run(kind: string, work?: (job: Awaited<ReturnType<typeof take>>) => unknown) {
    const job = await take();
    if (job?.kind !== kind) throw new Error(`Expected a ${kind} job, and got ${job?.kind ?? "none"}.`);
    await (work ?? USUAL[kind])?.(job);
    await job.end();
    return job;
  }

  /** Runs every job there is, in the usual way but for the kinds that `works` names. Returns them. */
  async function drain(works: Record<string, (job: Awaited<ReturnType<typeof take>>) => unknown> = {}) {
    const jobs = [];
    for (let job = await take(); job; job = await take()) {
      if (jobs.push(job) > 200) throw new Error("The jobs do not end.");
      await (works[job.kind] ?? USUAL[job.kind])?.(job);
      await job.end();
    }
    return jobs;
  }

  return { hostUuid, take, run, drain };
}

const USUAL = {
  build: (job) => job.submit(),
  check: (job) => job.checked(),
  review: ({ call, job: { subject } }) =>
    call("add_comment", { targetType: subject.type, targetUuid: subject.uuid, content: "Fine.\n\nVERDICT: PASS" }),
  merge: (job) => job.land(),
};
