import { sql } from "kysely";
import { passEvidence } from "../../contract/evidence.ts";
import { quoted } from "../../contract/text.ts";
import { isPerson } from "../../core/caller.ts";
import { conflict, FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import type { Context } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { type PostedVerdict, verdictsOn } from "../comments/verdicts.ts";
import { acceptanceOf, markCriteria, readCriteria } from "../tasks/criteria.ts";
import { needsHumanRefusal } from "../tasks/escalation.ts";
import { type LockedTask, taskTarget } from "../tasks/locked-task.ts";
import { taskMachine } from "../tasks/machine.ts";
import { type CurrentRound, currentRound, endRound, updateRound } from "../tasks/rounds.ts";
import { standingFailures } from "../tasks/standing-failures.ts";
import { countingPass, hadHandIn, hasOutsideEyes, isCoveredByPass, isOwnWork, judgeOf } from "./passes.ts";
import { verdictLine } from "./verdict-syntax.ts";
import { passOverFailures } from "./verdicts.ts";

function requireAllowedAgent({ caller }: Context, task: LockedTask): void {
  if (task.needsHuman) throw needsHumanRefusal(task.title, task.needsHuman);
  if (task.policy.verifier === "human") {
    throw refusal(
      "verifier_not_allowed",
      FOR_PROGRAMS,
      "In this project only a person verifies. Post your verdict with chorus_review_task and leave the task to them.",
    );
  }
  if (task.policy.verifier === "other_agent" && isOwnWork(task, judgeOf(caller))) {
    throw refusal(
      "verifier_not_allowed",
      FOR_PROGRAMS,
      "In this project an agent that worked on a task cannot verify it. Leave it to another agent or a person.",
    );
  }
}

/** A worker cannot rely on a pass that was given before the round's commit or diff was attached. */
async function verdictsToRelyOn(
  { db, caller }: Context,
  task: LockedTask,
  verdicts: PostedVerdict[],
): Promise<PostedVerdict[]> {
  if (!isOwnWork(task, judgeOf(caller))) return verdicts;
  const attached = await db
    .selectFrom("activities")
    .select("createdAt")
    .where("targetUuid", "=", task.uuid)
    .where("action", "=", "change_attached")
    .orderBy("seq", "desc")
    .limit(1)
    .executeTakeFirst();
  return attached ? verdicts.filter(({ createdAt }) => createdAt >= attached.createdAt) : verdicts;
}

/** For a round in which no pass counts. */
function requireNoPassNeeded({ caller }: Context, task: LockedTask): void {
  if (isOwnWork(task, judgeOf(caller))) {
    throw refusal(
      "verdict_required",
      FOR_PROGRAMS,
      "You worked on this task, so it needs a pass in this round from a person or another agent with task:admin. A subagent on your key counts as you. Leave it to them; it waits in the Inbox.",
    );
  }
  if (task.policy.requireVerdict && !isPerson(caller)) {
    throw refusal(
      "verdict_required",
      FOR_PROGRAMS,
      "This project needs a passing verdict from a reviewer in this round. Review it with chorus_review_task.",
    );
  }
}

async function requirePassedCriteria(
  context: Context,
  task: LockedTask,
  pass: PostedVerdict | undefined,
): Promise<void> {
  let criteria = await readCriteria(context, task.uuid);
  if (pass) {
    const evidence = passEvidence(verdictLine(pass.verdict), pass.author.name, pass.uuid);
    const marks = criteria.filter(isCoveredByPass).map(({ uuid }) => ({ uuid, status: "passed" as const, evidence }));
    await markCriteria(context, task.uuid, "verifier", marks, pass.author);
    criteria = criteria.map((one) => (isCoveredByPass(one) ? { ...one, status: "passed" } : one));
  }

  const { status, summary } = acceptanceOf(criteria);
  if (status === "passed") return;
  const unmet = criteria.filter((criterion) => criterion.required && criterion.status !== "passed");
  const remedy = isPerson(context.caller)
    ? "Mark them passed, or send the task back."
    : "Mark them with chorus_mark_acceptance_criteria, or reopen the task.";
  throw conflict(
    { id: "criteria_not_passed", unmet: unmet.length, required: summary.required },
    `${quoted(task.title)} cannot be verified. Of its ${summary.required} required criteria, ${summary.requiredPassed} passed, ${summary.requiredFailed} failed, ${summary.requiredPending} pending. ${remedy}`,
    { summary, criteria: unmet.map(({ uuid, description, status }) => ({ uuid, description, status })) },
  );
}

async function declaresChecks({ db }: Context, { projectUuid }: LockedTask): Promise<boolean> {
  const linked = await db
    .selectFrom("projects")
    .innerJoin("repositories", "repositories.uuid", "projects.repositoryUuid")
    .select("projects.uuid")
    .where("projects.uuid", "=", projectUuid)
    .where(sql<boolean>`"baseBranch" <> all("uncheckedBases")`)
    .executeTakeFirst();
  return linked !== undefined;
}

const UNCHECKED = {
  checks_failed: "The checks of this round have failed.",
  checks_pending: "The checks of this round have not passed yet.",
  checks_have_no_commit: "This round names no commit for the checks to run on.",
};

function whyUnchecked({ commit, checksPassed }: CurrentRound): keyof typeof UNCHECKED {
  if (checksPassed === false) return "checks_failed";
  return commit ? "checks_pending" : "checks_have_no_commit";
}

/** A person gets past checks that have not passed with a reason, which is logged. Returns whether one did. */
async function passOverChecks(
  context: Context,
  task: LockedTask,
  round: CurrentRound,
  reason: string | undefined,
): Promise<boolean> {
  if (round.checksPassed) return false;
  if (!round.build && round.checksPassed === null && !(await declaresChecks(context, task))) return false;
  const why = whyUnchecked(round);
  if (!isPerson(context.caller)) {
    throw refusal(
      "checks_required",
      FOR_PROGRAMS,
      `${UNCHECKED[why]} The daemon runs them on the submitted commit, and then has the task reviewed. Leave it to the daemon or a person.`,
    );
  }
  if (!reason) throw refusal("checks_required", { id: why }, `${UNCHECKED[why]} Give a reason to verify it anyway.`);
  context.emit({ type: "checks.overridden", subject: taskTarget(task), reason });
  return true;
}

/** The gate. A task becomes `done` only here or, if Chorus built it, in `markMerged` once it has passed here. */
export async function verify(context: Context, task: LockedTask, overrideReason: string | undefined): Promise<void> {
  const { caller, emit } = context;
  const subject = taskTarget(task);
  const done = taskMachine.after("verify", task);
  if (task.step === "merging")
    throw conflict(
      { id: "already_verified", title: task.title },
      `${quoted(task.title)} is verified already, and waits to be merged.`,
    );
  if (!isPerson(caller)) requireAllowedAgent(context, task);
  const submitted = task.repositoryUuid ? await currentRound(context, task) : undefined;
  const unchecked = submitted && (await passOverChecks(context, task, submitted, overrideReason));

  const verdicts = await verdictsOn(context, task.uuid);
  // Where nothing shows whether the work has changed, anyone but its workers can judge that.
  const failures = (await standingFailures(context, task, verdicts)).filter(
    ({ carried }) => carried !== "presumed" || !hasOutsideEyes(task, caller, verdicts),
  );
  const overridden = passOverFailures(context, subject, failures, overrideReason);
  const pass = countingPass(task, caller, await verdictsToRelyOn(context, task, verdicts));
  if (!pass) requireNoPassNeeded(context, task);
  await requirePassedCriteria(context, task, pass);

  const reason = overridden || unchecked ? overrideReason : undefined;
  const awaitsMerge = Boolean(submitted?.build && task.ideaBranchUuid);
  if (awaitsMerge) {
    const verified = { verifiedBy: caller.uuid, verifiedAt: task.now, reason, waitsBecause: null };
    await later(context.db, updateRound(context, task).set(verified));
    task.step = "merging";
  } else {
    await endRound(context, task, "verified", reason);
    task.status = done;
  }
  task.needsHuman = null;
  task.selfVerified = task.policy.verifier === "any" && hadHandIn(task, judgeOf(caller));
  const { round, selfVerified, dependentCount } = task;
  emit({ type: "task.verified", subject, round, selfVerified, hasDependents: dependentCount > 0, awaitsMerge });
}

/** For a verified task whose round is now on its idea branch, as `commit`. */
export async function markMerged(context: Context, task: LockedTask, commit: string): Promise<void> {
  const merged = updateRound(context, task).set({ mergedCommit: commit }).returning("verifiedBy");
  const { verifiedBy } = await merged.executeTakeFirstOrThrow();
  await endRound(context, task, "verified", undefined, verifiedBy ?? undefined);
  task.status = taskMachine.after("verify", task);
  task.mergeReturns = 0;
  const { round, dependentCount } = task;
  context.emit({ type: "task.merged", subject: taskTarget(task), round, commit, hasDependents: dependentCount > 0 });
}
