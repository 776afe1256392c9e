import { sql } from "kysely";
import { z } from "zod";
import { LIMITS } from "../../../contract/api.ts";
import type { Job, JobKindName } from "../../../contract/delivery.ts";
import { LEFT_OUT_REASONS, WEAKENING_KINDS } from "../../../contract/findings.ts";
import { conflict, FOR_PROGRAMS, refusal } from "../../../core/errors.ts";
import { listOf, masked, note, textUpTo, uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { postComment } from "../../comments/comments.ts";
import { concludeChecks, storeChecks } from "../../delivery/checks.ts";
import { branchName, branchNews, checkResults, commitId, obstacle, trial } from "../../delivery/fields.ts";
import { holdRepository } from "../../delivery/holds.ts";
import { returnToWorker } from "../../delivery/merges.ts";
import { entityField, findTarget } from "../../targets.ts";
import { changeTask } from "../../tasks/change.ts";
import { selfChecks } from "../../tasks/criteria.ts";
import { currentRound, leaveToPerson } from "../../tasks/rounds.ts";
import { changeFields, changeOf } from "../../tasks/worker-fields.ts";
import { finish } from "../../tasks/working.ts";
import { lockOwnTurn, turnInput } from "../jobs/reports.ts";
import { MERGE_KEY } from "./merge-job.ts";
import { conclude } from "./ship-job.ts";
import { markDelivered } from "./site.ts";

/** What a host says that a job has come to. Each call is safe to repeat. */

type JobOf<Kind> = Extract<Job, { kind: Kind }>;

async function lockJob<Kind extends JobKindName>(context: Context, turnUuid: string, kinds: Kind[]) {
  const turn = await lockOwnTurn(context, turnUuid);
  if (!kinds.some((kind) => kind === turn.job?.kind))
    throw conflict(FOR_PROGRAMS, `This call is for a ${kinds.join(" or ")} job.`);
  if (turn.status !== "running")
    throw refusal("lease_lost", FOR_PROGRAMS, "This job is over, and another may have taken its place. Stop working.");
  return { turn, job: turn.job as JobOf<Kind> };
}

export const nameBranches = operation({
  route: "POST /turns/:turnUuid/branches",
  description: "As a host, say on which branches a build works.",
  permission: "task:write",
  effect: "write",
  input: turnInput.extend({ branch: branchName, ideaBranch: branchName }),
  async run(context, { turnUuid, branch, ideaBranch }) {
    const { job } = await lockJob(context, turnUuid, ["build"]);
    await changeTask(context, job.taskUuid, async (task) => {
      task.branch = branch;
      const { db } = context;
      const stored = db
        .updateTable("idea_branches")
        .set({ branch: ideaBranch })
        .where("uuid", "=", task.ideaBranchUuid);
      await later(db, stored.where("branch", "is distinct from", ideaBranch));
    });
    return { branch, ideaBranch };
  },
});

const build = z.object({
  branch: branchName,
  start: commitId,
  brings: listOf(commitId, LIMITS.dependencies + 1),
  leftOut: listOf(z.object({ path: masked(textUpTo(4096)), reason: z.enum(LEFT_OUT_REASONS) }), LIMITS.uuids),
  changesNothing: z.boolean(),
});

export const submitBuild = operation({
  route: "POST /turns/:turnUuid/submission",
  description:
    "As a host, submit a build's task with its worker's report, and the commit that you made of its worktree.",
  permission: "task:write",
  effect: "write",
  input: turnInput.extend({
    report: masked(note),
    criteria: selfChecks.default([]),
    commit: commitId,
    diff: changeFields.diff,
    build,
  }),
  async run(context, { turnUuid, report, criteria, build, ...change }) {
    const { job } = await lockJob(context, turnUuid, ["build"]);
    return changeTask(context, job.taskUuid, async (task) => {
      const { uuid } = task;
      const last = task.attempts[job.attempt - 1];
      const isRepeat = last?.outcome === "submitted" && (await currentRound(context, task)).commit === change.commit;
      if (!isRepeat) {
        if (last?.outcome === "submitted" && task.status !== "to_verify")
          throw conflict(
            FOR_PROGRAMS,
            `What you submitted has been judged, and the task is ${task.status}. End your turn: if more is needed, you are started again.`,
          );
        await finish(context, task, { attempt: job.attempt }, { report, ...changeOf(change), build }, criteria);
        await markDelivered(context, turnUuid);
      }
      return { uuid, status: task.status, round: task.round, commit: change.commit, branch: build.branch };
    });
  },
});

export const reportChecks = operation({
  route: "POST /turns/:turnUuid/checks",
  description: "As a host, give the results of a check job. They are dropped if the round no longer waits for them.",
  permission: "task:write",
  effect: "write",
  input: turnInput.extend({
    checks: checkResults.default([]),
    guarded: listOf(z.object({ kind: z.enum(WEAKENING_KINDS), names: masked(textUpTo(4096)) }), LIMITS.uuids)
      .default([])
      .describe("How the change weakens the checks."),
    impossible: z
      .enum(["no_commit", "unknown_commit", "no_sandbox"])
      .optional()
      .describe("Why the checks could not run."),
    baseIsBroken: z
      .boolean()
      .default(false)
      .describe("What is red is no fault of the round, which then stays as it is."),
  }),
  async run(context, { turnUuid, checks, guarded, impossible, baseIsBroken }) {
    const { job } = await lockJob(context, turnUuid, ["check"]);
    return changeTask(context, job.taskUuid, async (task) => {
      const waits =
        task.step === "checking" &&
        task.round === job.round &&
        (await currentRound(context, task)).commit === job.commit;
      if (waits && impossible) await leaveToPerson(context, task, impossible);
      else if (waits && baseIsBroken) await storeChecks(context, task, checks);
      else if (waits) await concludeChecks(context, task, checks, guarded);
      return { uuid: task.uuid, status: task.status, step: task.step };
    });
  },
});

export const returnRound = operation({
  route: "POST /turns/:turnUuid/returns",
  description: "As a host, send a round back to its worker for a cause that is not its fault, such as a conflict.",
  permission: "task:write",
  effect: "write",
  input: turnInput.extend({ taskUuid: uuidOf("Task"), reason: masked(note) }),
  async run(context, { turnUuid, taskUuid, reason }) {
    await lockOwnTurn(context, turnUuid);
    await findTarget(context, "task", taskUuid);
    const { job } = await lockJob(context, turnUuid, ["check", "merge"]);
    const given = (job.kind === "check" ? [job] : job.rounds).find((one) => one.taskUuid === taskUuid);
    return changeTask(context, taskUuid, async (task) => {
      if (task.round === given?.round && task.step === (job.kind === "check" ? "checking" : "merging"))
        await returnToWorker(context, task, reason);
      return { uuid: task.uuid, status: task.status };
    });
  },
});

export const reportBrokenBase = operation({
  route: "POST /turns/:turnUuid/hold",
  description: "As a host, say that a job cannot go on because its base is broken. That holds the repository.",
  permission: "task:write",
  effect: "write",
  input: turnInput.extend({ message: masked(note) }),
  async run(context, { turnUuid, message }) {
    const { turn, job } = await lockJob(context, turnUuid, ["build", "check", "review", "merge"]);
    const { repositoryUuid, uuid: projectUuid } = await context.db
      .selectFrom("conversations")
      .innerJoin("projects", (join) => join.on("projects.uuid", "=", entityField("conversations", "projectUuid")))
      .select(["projects.uuid", "repositoryUuid"])
      .where("conversations.uuid", "=", turn.conversationUuid)
      .executeTakeFirstOrThrow();
    if (repositoryUuid)
      await holdRepository(context, repositoryUuid, {
        projectUuid,
        base: job.base,
        ideaBranch: job.ideaBranch,
        message,
      });
    // A review that is delivered is never asked for again, so one that was held ends as any silent one does.
    if (job.kind !== "review") await markDelivered(context, turnUuid);
    return { repositoryUuid };
  },
});

export const reportSpecs = operation({
  route: "POST /turns/:turnUuid/specs",
  description: "As a host, say that a merge job for spec files is over.",
  permission: "task:write",
  effect: "write",
  input: turnInput.extend({
    head: commitId.optional().describe("The idea branch's new tip, if it has spec files."),
    problem: masked(note).optional().describe("What could not be done. It is posted on the idea."),
  }),
  async run(context, { turnUuid, head, problem }) {
    const { db } = context;
    const { turn, job } = await lockJob(context, turnUuid, ["merge"]);
    if (!job.specs) throw conflict(FOR_PROGRAMS, "This job is not for spec files.");
    if (turn.deliveredAt) return {};
    const hasLanded = job.specs.action === "land" && head;
    const change = hasLanded
      ? ({ specs: "landed", clone: sql.ref<string>("specsClone") } as const)
      : { specs: null, head };
    const uuid = turn.exclusionKey?.slice(MERGE_KEY.length) ?? null;
    const branch = await db
      .updateTable("idea_branches")
      .set(change)
      .where("uuid", "=", uuid)
      .returning("ideaUuid")
      .executeTakeFirst();
    if (problem && branch?.ideaUuid)
      await postComment(context, await findTarget(context, "idea", branch.ideaUuid), { content: problem });
    await markDelivered(context, turnUuid);
    return {};
  },
});

export const reportShipment = operation({
  route: "POST /turns/:turnUuid/shipment",
  description: "As a host, say what a ship job has found and done. A clash with the base becomes a task.",
  permission: "task:write",
  effect: "write",
  input: turnInput.extend({
    tip: commitId.optional(),
    baseCommit: commitId.optional(),
    trial: trial.optional(),
    diff: changeFields.diff,
    problem: masked(note).optional(),
    obstacle: obstacle.optional().describe("The problem as data, which the web app words."),
    ...branchNews,
  }),
  async run(context, { turnUuid, diff, ...report }) {
    const { turn } = await lockJob(context, turnUuid, ["ship"]);
    if (!turn.deliveredAt) await conclude(context, turn, { ...report, diff: changeOf({ diff }).diff });
    await markDelivered(context, turnUuid);
    return {};
  },
});
