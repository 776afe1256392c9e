import { isPerson } from "../../core/caller.ts";
import { uuidsOf } from "../../core/collections.ts";
import { conflict, refusal } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { quoted } from "../../core/text.ts";
import { hasWorkedOn } from "../tasks/attempts.ts";
import { type LockedTask, taskTarget } from "../tasks/change.ts";
import { acceptanceOf, markCriteria, readCriteria } from "../tasks/criteria.ts";
import { needsHumanRefusal } from "../tasks/escalation.ts";
import { taskMachine } from "../tasks/machine.ts";
import { endRound } from "../tasks/rounds.ts";
import { verdictLine } from "./verdict-syntax.ts";
import { type PostedVerdict, passOverFailures, verdictsOn } from "./verdicts.ts";

function isExcludedAsWorker(task: LockedTask, actorUuid: string): boolean {
  return task.policy.verifier !== "any" && hasWorkedOn(task, actorUuid);
}

function passCounts(task: LockedTask, { verdict, byReviewer, author }: PostedVerdict): boolean {
  return verdict !== "fail" && byReviewer && !isExcludedAsWorker(task, author.uuid);
}

function requireAllowedAgent({ caller }: Context, task: LockedTask): void {
  if (task.needsHuman) throw needsHumanRefusal(task.title, task.needsHuman);
  if (task.policy.verifier === "human") {
    throw refusal(
      "verifier_not_allowed",
      "In this project only a person verifies. Post your verdict with chorus_review_task and leave the task to them.",
    );
  }
  if (isExcludedAsWorker(task, caller.uuid)) {
    throw refusal(
      "verifier_not_allowed",
      "In this project an agent that worked on a task cannot verify it. Leave it to another agent or a person.",
    );
  }
}

async function requirePassedCriteria(
  context: Context,
  task: LockedTask,
  pass: PostedVerdict | undefined,
): Promise<void> {
  let criteria = await readCriteria(context, task.uuid);
  const pending = uuidsOf(criteria.filter(({ status }) => status === "pending"));
  if (pass && pending.length > 0) {
    const evidence = `${verdictLine(pass.verdict)} by ${pass.author.name} (comment ${pass.uuid})`;
    await markCriteria(
      context,
      task.uuid,
      "verifier",
      pending.map((uuid) => ({ uuid, status: "passed", evidence })),
      pass.author,
    );
    criteria = criteria.map((criterion) =>
      criterion.status === "pending" ? { ...criterion, status: "passed" } : criterion,
    );
  }

  const { status, summary } = acceptanceOf(criteria);
  if (status === "passed") return;
  const unmet = criteria.filter((criterion) => criterion.required && criterion.status !== "passed");
  const remedy = isPerson(context.caller)
    ? "Mark them passed, or send the task back."
    : "Mark them with chorus_mark_acceptance_criteria, or reopen the task.";
  throw conflict(
    `${quoted(task.title)} cannot be verified. Of its ${summary.required} required criteria, ${summary.requiredPassed} passed, ${summary.requiredFailed} failed, ${summary.requiredPending} pending. ${remedy}`,
    { summary, criteria: unmet.map(({ uuid, description, status }) => ({ uuid, description, status })) },
  );
}

/** The gate: the only code that makes a task `done`. */
export async function verify(context: Context, task: LockedTask, overrideReason: string | undefined): Promise<void> {
  const { caller, journal } = context;
  const subject = taskTarget(task);
  const done = taskMachine.after("verify", task);
  if (!isPerson(caller)) requireAllowedAgent(context, task);

  const verdicts = await verdictsOn(context, task.uuid, task.round);
  const overridden = passOverFailures(context, subject, verdicts, overrideReason);
  const pass = verdicts.findLast((verdict) => passCounts(task, verdict));
  if (!pass && task.policy.requireVerdict && !isPerson(caller)) {
    throw refusal(
      "verdict_required",
      "This project needs a passing verdict from a reviewer in this round. Review it with chorus_review_task.",
    );
  }
  await requirePassedCriteria(context, task, pass);

  await endRound(context, task, "verified", overridden ? overrideReason : undefined);
  task.status = done;
  task.needsHuman = null;
  task.selfVerified = hasWorkedOn(task, caller.uuid);
  journal.log(subject, "verified", { round: task.round, selfVerified: task.selfVerified });
  journal.notify({ kind: "task_verified", subject, to: [task.assigneeUuid] });
}
