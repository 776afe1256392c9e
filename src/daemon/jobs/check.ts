import { type CheckJob, type CheckResult, isRed } from "../../contract/delivery.ts";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { BrokenBase } from "../checks/broken-base.ts";
import { isSameCheck } from "../checks/checker.ts";
import { guardsOn } from "../checks/guards.ts";
import { type Base, hasChecks, readBase } from "../checks/settings.ts";
import { DONE, findNamedCommit, ideaBranchOf, notice, type Run, watcherOf } from "./job.ts";
import { conflictNotice, greenTip, mendItNotice, redAlready } from "./mending.ts";

/** The daemon checks one round. */

/** A criterion's check that passes without the task's work proves nothing about it. */
async function withStartOfCriteria(
  run: Run<CheckJob>,
  results: CheckResult[],
  start: string,
  base: Base,
): Promise<CheckResult[]> {
  if (results.some(isRed)) return results;
  const before = await run.clone.checker.ofCriteria(start, run.job.criteria, base.settings, watcherOf(run));
  return results.map((result) => {
    if (!result.criterionUuid) return result;
    return {
      ...result,
      passedAtStart: before.some((earlier) => isSameCheck(earlier, result) && earlier.status === "passed"),
    };
  });
}

/**
 * For a round whose start was red already: the results on its work together with a tip that has been mended since.
 * Undefined if the round has gone back to its worker instead.
 */
async function onMendedTip(
  run: Run<CheckJob>,
  commit: string,
  base: Base,
  results: CheckResult[],
  inherited: CheckResult[],
): Promise<CheckResult[] | undefined> {
  const { clone, job, progress } = run;
  const sendBack = async (reason: string): Promise<undefined> =>
    void (await progress.post("returns", { taskUuid: job.taskUuid, reason }));
  const branch = job.ideaBranch ? ideaBranchOf(run, job.ideaBranch, progress.signal) : undefined;
  try {
    const tip = await greenTip(clone, base, branch, watcherOf(run));
    const { commit: merged, conflicts } = await clone.repository.commits.join([commit, tip], "Merge the mended base");
    if (conflicts.length > 0) return await sendBack(conflictNotice(conflicts));
    notice(run, "The starting commit was broken, and has been mended since. The checks run with that merged in.");
    return await clone.checker.ofTask(merged, job.criteria, base.settings, watcherOf(run));
  } catch (error) {
    if (!(error instanceof BrokenBase)) throw error;
    const checks = results.map((result) => (inherited.includes(result) ? { ...result, passedAtStart: false } : result));
    await progress.post("checks", { checks, baseIsBroken: true });
    if (!job.goOn) throw error;
    return sendBack(mendItNotice(results.filter(isRed)));
  }
}

export async function runCheck(run: Run<CheckJob>): Promise<TurnEnd> {
  const { clone, job, progress } = run;
  const { commits } = clone.repository;
  const base = await readBase(clone.repository, job.base);
  const commit = await findNamedCommit(run, base, job.commit);
  if (!commit) {
    const isNeeded = hasChecks(base) || job.start !== null;
    await progress.post("checks", { impossible: isNeeded ? (job.commit ? "unknown_commit" : "no_commit") : undefined });
    return DONE;
  }

  const start =
    (await findNamedCommit(run, base, job.start)) ?? (await commits.shared(base.commit, commit)) ?? base.commit;
  const own = await clone.checker.ofTask(commit, job.criteria, base.settings, watcherOf(run));
  // A commit from outside that the base has already leaves no start to compare it with.
  const hasStart = start !== commit || job.start !== null;
  const inherited = hasStart ? await redAlready(clone, own, start, base, watcherOf(run), job.round > 1) : [];
  const results = inherited.length > 0 ? await onMendedTip(run, commit, base, own, inherited) : own;
  if (results && !results.some(isRed) && job.criteria.length > 0 && !(await clone.shell.hasSandbox()))
    await progress.post("checks", { impossible: "no_sandbox" });
  else if (results) {
    const checks = hasStart ? await withStartOfCriteria(run, results, start, base) : results;
    await progress.post("checks", { checks, guarded: await guardsOn(commits, start, commit, base.settings) });
  }
  return DONE;
}
