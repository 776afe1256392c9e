import { LIMITS } from "../../contract/api.ts";
import { distinct } from "../../contract/collections.ts";
import { type CheckResult, isRed } from "../../contract/delivery.ts";
import { keyedTitle } from "../../contract/keys.ts";
import type { ShipJob } from "../../contract/shipping.ts";
import { MAX_NAMED } from "../../contract/shipping.ts";
import { clip, isUuid } from "../../contract/text.ts";
import type { Trial } from "../../contract/trial.ts";
import type { Base } from "../checks/settings.ts";
import { OWN_EMAIL } from "../git/commits.ts";
import { fitDiff } from "../git/fit-diff.ts";
import { type Repository, shortName } from "../git/repository.ts";
import { TASK_TRAILER } from "../git/shipped.ts";
import { subjectOf } from "../git/worktree.ts";
import { type Run, watcherOf } from "../jobs/job.ts";
import { redAlready } from "../jobs/mending.ts";
import { remoteForPullRequests } from "./pull-requests.ts";

/** Merges an idea branch with its base, moves neither, and runs the checks on the result. */

/** What `tip` has that none of the `others` has. */
export async function commitsGained(
  { commits }: Repository,
  tip: string,
  others: string[],
): Promise<Pick<Trial, "taskUuids" | "otherCommits">> {
  const format = `--format=%ce%x00%(trailers:key=${TASK_TRAILER},valueonly,separator=%x20)%x00%s`;
  const log = await commits.git.text([
    "rev-list",
    "--no-commit-header",
    "--reverse",
    "--ignore-missing",
    format,
    tip,
    "--not",
    ...others,
  ]);
  const gained = log
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\0"));
  return {
    taskUuids: distinct(gained.flatMap(([, uuid = ""]) => (isUuid(uuid) ? uuid : []))),
    otherCommits: gained
      .flatMap(([email, , subject = ""]) => (email === OWN_EMAIL ? [] : clip(subject, LIMITS.title)))
      .slice(0, MAX_NAMED),
  };
}

/** As far as this clone knows, since a trial asks no remote. */
async function countUnpushed(
  { commits }: Repository,
  remote: string | undefined,
  base: Base,
  start: string,
): Promise<number> {
  const pushed = remote && (await commits.find(`refs/remotes/${remote}/${base.name}`));
  return pushed ? Number(await commits.git.text(["rev-list", "--count", `${pushed}..${start}`])) : 0;
}

async function faultOf(run: Run, checks: CheckResult[], base: Base, tip: string): Promise<Trial["fault"]> {
  if (!checks.some(isRed)) return null;
  if ((await redAlready(run.clone, checks, base.commit, base, watcherOf(run))).length > 0) return "base";
  return (await run.clone.repository.commits.contains(tip, base.commit)) ? "branch" : "combination";
}

/** `merged` is what the base would become. */
export async function tryMerging(
  run: Run<ShipJob>,
  base: Base,
  tip: string,
): Promise<{ merged: string; trial: Trial; diff: string }> {
  const { seat, clone, job } = run;
  const { repository, checker } = clone;
  const { commits } = repository;
  const { commit: merged, conflicts } = await commits.join([base.commit, tip], `Merge ${subjectOf(keyedTitle(job))}`);
  const checks = conflicts.length > 0 ? [] : await checker.ofTask(merged, [], base.settings, watcherOf(run));
  const start = (await commits.shared(base.commit, tip)) ?? base.commit;
  const remote = await remoteForPullRequests(repository, base);
  const diff = await (conflicts.length > 0 ? commits.diff(start, tip) : commits.diff(base.commit, merged));
  return {
    merged,
    diff: fitDiff(seat.mask(diff), shortName((await repository.branch(job.ideaBranch)).ref)),
    trial: {
      conflicts: conflicts.slice(0, MAX_NAMED),
      checks,
      fault: await faultOf(run, checks, base, tip),
      ...(await commitsGained(repository, tip, [base.commit])),
      remote: remote ?? null,
      unpushed: job.pullRequest ? 0 : await countUnpushed(repository, remote, base, start),
    },
  };
}
