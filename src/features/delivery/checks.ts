import type { Expression, RawBuilder } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { uuidsOf } from "../../contract/collections.ts";
import { type CheckResult, type CriterionCheck, describeChecks, isRed, summaryOf } from "../../contract/delivery.ts";
import type { Weakening } from "../../contract/findings.ts";
import { storable } from "../../contract/text.ts";
import type { Context } from "../../core/operation.ts";
import { later } from "../../db/sending.ts";
import { json, sub } from "../../db/sql.ts";
import { sendBack } from "../reviews/reopening.ts";
import { markCriteria, readCriteria } from "../tasks/criteria.ts";
import { escalate } from "../tasks/escalation.ts";
import { type LockedTask, taskTarget } from "../tasks/locked-task.ts";
import { currentRound, failRound, leaveToPerson, updateRound } from "../tasks/rounds.ts";

/** What follows from the checks of a round. */

const EVIDENCE_OUTPUT = 500;

export function criterionChecksOf(taskUuid: Expression<string>): RawBuilder<CriterionCheck[]> {
  return jsonArrayFrom(
    sub
      .selectFrom("criteria")
      .select(["criteria.uuid", "criteria.description", "criteria.required", "criteria.check"])
      .where("criteria.taskUuid", "=", taskUuid)
      .where("criteria.check", "is not", null)
      .orderBy("criteria.sortOrder")
      .$narrowType<{ check: string }>(),
  );
}

/** A criterion's check replaces what its worker said of it. */
async function markCheckedCriteria(context: Context, task: LockedTask, checks: CheckResult[]): Promise<void> {
  if (!checks.some(({ criterionUuid }) => criterionUuid)) return;
  const known = uuidsOf(await readCriteria(context, task.uuid));
  const marks = checks.flatMap((check) => {
    const { criterionUuid: uuid, status, output } = check;
    if (!uuid || !known.includes(uuid)) return [];
    const evidence = `${summaryOf(check)}\n${storable(output.slice(-EVIDENCE_OUTPUT))}`.trim();
    return { uuid, status: status === "passed" ? status : ("failed" as const), evidence };
  });
  await markCriteria(context, task.uuid, "worker", marks);
}

export async function storeChecks(
  context: Context,
  task: LockedTask,
  checks: CheckResult[],
  guarded?: Weakening[],
): Promise<void> {
  const stored = {
    checks: json(checks),
    checksPassed: !checks.some(isRed),
    guarded: guarded && json(guarded),
    waitsBecause: null,
  };
  await later(context.db, updateRound(context, task).set(stored));
  await markCheckedCriteria(context, task, checks);
  const passed = checks.filter(({ status }) => status === "passed").length;
  if (checks.length > 0)
    context.emit({
      type: "task.checked",
      subject: taskTarget(task),
      round: task.round,
      passed,
      failed: checks.length - passed,
    });
}

/** For a round that waits for its checks. It goes on to a reviewer, back to its worker, or to a person. */
export async function concludeChecks(
  context: Context,
  task: LockedTask,
  checks: CheckResult[],
  guarded: Weakening[],
): Promise<void> {
  await storeChecks(context, task, checks, guarded);
  if (checks.some(isRed)) {
    await failRound(context, task);
    // At the limit the round stays open, so that a person can still override its checks.
    if (task.needsHuman) task.step = null;
    else await sendBack(context, task, { reason: describeChecks(checks.filter(isRed)), fails: true });
    return;
  }
  if (guarded.length > 0)
    escalate(context, task, { reason: "checks_weakened", holderUuid: task.assigneeUuid, unprompted: true });
  const { failed } = await currentRound(context, task);
  if (failed) await leaveToPerson(context, task, "verdict_given");
  else task.step = task.needsHuman ? null : "reviewing";
}
