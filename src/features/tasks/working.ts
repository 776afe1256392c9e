import { z } from "zod";
import type { ReportFacts } from "../../contract/events.ts";
import { isBlank, quoted } from "../../contract/text.ts";
import type { Policy } from "../../contract/vocabulary.ts";
import { ChorusError, conflict, FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import { longText, masked, note, requestId } from "../../core/fields.ts";
import { type Context, operation } from "../../core/operation.ts";
import { postComment } from "../comments/comments.ts";
import { leaveTask, openAttemptOf } from "./attempts.ts";
import { changeTask } from "./change.ts";
import { acceptanceOf, applySelfChecks, readCriteria, selfChecks } from "./criteria.ts";
import { admitWorker, type Worker, workOn } from "./holder.ts";
import type { Work } from "./late-work.ts";
import { type LockedTask, taskTarget } from "./locked-task.ts";
import { joinSubmission, setStatus, start, submit, type WorkStatus } from "./moves.ts";
import { taskUuid } from "./reading.ts";
import { amendRound, currentRound, isOtherChange, requireNotPassed } from "./rounds.ts";
import { changeFields, changeOf, workerFields, workerOf, workStatus } from "./worker-fields.ts";

/** A report is never read as a verdict. */
async function postReport(context: Context, task: LockedTask, facts: ReportFacts & { report: string }): Promise<void> {
  const last = task.attempts.at(-1);
  const attempt = last?.agentUuid === context.caller.uuid ? last.number : null;
  await postComment(context, taskTarget(task), { content: facts.report, kind: "report", attempt }, facts);
}

/** Returns why the status was not applied, if it was not. A refused status must not cost the worker its report. */
async function tryStatus(
  context: Context,
  task: LockedTask,
  status: WorkStatus,
  worker: Worker,
): Promise<string | undefined> {
  try {
    await setStatus(context, task, status, worker);
    return undefined;
  } catch (error) {
    if (error instanceof ChorusError) return error.message;
    throw error;
  }
}

export const reportWork = operation({
  tool: "chorus_report_work",
  route: "POST /tasks/:taskUuid/reports",
  description: "Post progress on your task, which also renews its lease. If you die, the next worker reads this.",
  permission: "task:write",
  effect: "overwrite",
  input: z.object({ taskUuid, report: masked(note), status: workStatus, ...workerFields, requestId }),
  async run(context, { report, status, ...input }) {
    const worker = await workerOf(context, input);
    return changeTask(context, input.taskUuid, async (task) => {
      await workOn(context, task, worker, { report });
      const statusRefusal = status && (await tryStatus(context, task, status, worker));
      await postReport(context, task, { report, statusUpdated: status && !statusRefusal ? status : null });
      return { uuid: task.uuid, status: task.status, attempt: openAttemptOf(task)?.number, report, statusRefusal };
    });
  },
  brief: ({ status, report, statusRefusal }) =>
    `Report saved. ${statusRefusal ? `The status was not applied. ${statusRefusal}` : `The task is ${status}.`}\n\n${report}`,
});

export const selfCheckCriteria = operation({
  tool: "chorus_report_criteria_self_check",
  route: "POST /tasks/:taskUuid/self-checks",
  description:
    "Record your own check of some of your task's criteria, with evidence. A verifier marks them separately.",
  permission: "task:write",
  effect: "overwrite",
  input: z.object({ taskUuid, criteria: selfChecks, ...workerFields }),
  async run(context, { criteria, ...input }) {
    const worker = await workerOf(context, input);
    return changeTask(context, input.taskUuid, async (task) => {
      await workOn(context, task, worker);
      await requireNotPassed(context, task);
      await applySelfChecks(context, task.uuid, criteria);
      context.emit({ type: "task.self_checked", subject: taskTarget(task), count: criteria.length });
      return acceptanceOf(await readCriteria(context, task.uuid));
    });
  },
});

export const submitTask = operation({
  tool: "chorus_submit_for_verify",
  route: "POST /tasks/:taskUuid/submit",
  description:
    "Submit your task in progress for verification. chorus_finish_task does this with the report and self-check.",
  permission: "task:write",
  effect: "overwrite",
  input: z.object({ taskUuid, summary: masked(longText).optional(), ...workerFields }),
  async run(context, { summary, ...input }) {
    const worker = await workerOf(context, input);
    return changeTask(context, input.taskUuid, async (task) => {
      await workOn(context, task, worker, { report: summary });
      await submit(context, task, worker, { report: summary });
      context.emit({ type: "task.submitted", subject: taskTarget(task), round: task.round, summary });
      return { uuid: task.uuid, status: task.status, round: task.round };
    });
  },
});

const VERIFIER: Record<Policy["verifier"], string> = {
  any: "A person or an agent with task:admin verifies it",
  independent: "A person or another agent with task:admin verifies it, or passes it first",
  other_agent: "A person, or an agent with task:admin that made no attempt on it, verifies it",
  human: "A person verifies it",
};

function whoVerifies({ verifier, requireVerdict }: Policy): string {
  const afterVerdict = requireVerdict && (verifier === "any" || verifier === "other_agent");
  return `${VERIFIER[verifier]}${afterVerdict ? ", after a passing verdict" : ""}. Your work on it is over.`;
}

/** In a round that Chorus built, a criterion's check is its evidence. */
async function requireEvidence(context: Context, task: LockedTask, { build }: Work): Promise<void> {
  const unmet = (await readCriteria(context, task.uuid)).filter(
    ({ required, check, devStatus, devEvidence }) =>
      required && !(build && check) && (devStatus !== "passed" || isBlank(devEvidence)),
  );
  if (unmet.length === 0) return;
  const names = unmet.map(({ uuid, description }) => `${quoted(description)} (${uuid})`).join(", ");
  throw refusal(
    "criteria_unmet",
    FOR_PROGRAMS,
    `These required criteria need devStatus "passed" and devEvidence: ${names}. Meet them and call again, or report what stops you and release the task.`,
    { criteria: unmet.map(({ uuid, description }) => ({ uuid, description })) },
  );
}

/** Reports, self-checks and submits. */
export async function finish(
  context: Context,
  task: LockedTask,
  worker: Worker,
  work: Work & { report: string },
  criteria: z.output<typeof selfChecks>,
): Promise<void> {
  await workOn(context, task, worker, work);
  if (task.status === "assigned") await start(context, task, worker);
  await submit(context, task, worker, work);
  await applySelfChecks(context, task.uuid, criteria);
  await requireEvidence(context, task, work);
  await postReport(context, task, { report: work.report });
  for (const sessionUuid of [worker.session?.uuid, task.attempts.at(-1)?.sessionUuid]) {
    if (sessionUuid) leaveTask(task, sessionUuid);
  }
  context.emit({ type: "task.submitted", subject: taskTarget(task), round: task.round });
}

export const finishTask = operation({
  tool: "chorus_finish_task",
  route: "POST /tasks/:taskUuid/finish",
  description:
    "Report, self-check and submit your task in one call. Each required criterion must be passed, with evidence.",
  permission: "task:write",
  effect: "overwrite",
  input: z.object({
    taskUuid,
    report: masked(note).describe("Files, commits and tests."),
    criteria: selfChecks,
    ...changeFields,
    ...workerFields,
    requestId,
  }),
  async run(context, { report, criteria, ...input }) {
    const worker = await workerOf(context, input);
    const work = { report, ...changeOf(input) };
    return changeTask(context, input.taskUuid, async (task) => {
      await finish(context, task, worker, work, criteria);
      return { uuid: task.uuid, status: task.status, round: task.round, next: whoVerifies(task.policy) };
    });
  },
});

export const attachChange = operation({
  route: "POST /tasks/:taskUuid/change",
  description:
    "As the assignee, attach a commit and diff to an open review round that has none. This is no submission.",
  permission: "task:write",
  effect: "write",
  input: z.object({ taskUuid, ...changeFields, ...workerFields }),
  async run(context, input) {
    const worker = await workerOf(context, input);
    const change = changeOf(input);
    return changeTask(context, input.taskUuid, async (task) => {
      await admitWorker(context, task, worker, change);
      if (task.status !== "to_verify")
        throw conflict(FOR_PROGRAMS, `The task is ${task.status}, so it has no open review round. Submit it first.`);
      const round = await currentRound(context, task);
      if (isOtherChange(round, change)) {
        throw conflict(
          FOR_PROGRAMS,
          "This round already holds another commit, pull request or diff. Submit the task again to have a new one reviewed.",
        );
      }
      joinSubmission(context, task, worker);
      await amendRound(context, task, change);
      context.emit({
        type: "task.change_attached",
        subject: taskTarget(task),
        round: task.round,
        commit: change.commit,
      });
      return { uuid: task.uuid, round: task.round };
    });
  },
});
