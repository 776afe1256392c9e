import { type CheckResult, describeChecks, isRed } from "../../contract/delivery.ts";
import { BrokenBase } from "../checks/broken-base.ts";
import { isFailedSetup, isSameCheck } from "../checks/checker.ts";
import type { Watcher } from "../checks/commands.ts";
import type { Base } from "../checks/settings.ts";
import type { Clone } from "../clone.ts";
import type { IdeaBranch } from "../git/idea-branch.ts";
import { shortName } from "../git/repository.ts";
import { listed } from "../git/unsubmittable.ts";

/** What a job does on finding that the commit which it started from is red. */

export function brokenBase(where: string, red: CheckResult[]): BrokenBase {
  return new BrokenBase(`This fails on ${where}, before the task has changed it.\n${describeChecks(red)}`);
}

/**
 * The tip of the idea branch if it is green. If it is not, a person may have mended the base since the branch started:
 * it then takes the base in. Throws `BrokenBase` if that does not help. Without a branch, this is about the base.
 */
export async function greenTip(
  { repository, checker }: Pick<Clone, "repository" | "checker">,
  base: Base,
  branch: IdeaBranch | undefined,
  watcher: Watcher,
  afresh = false,
): Promise<string> {
  const redOn = async (commit: string): Promise<CheckResult[]> =>
    (await checker.ofRepository(commit, base.settings, watcher, { afresh })).filter(isRed);
  const tip = await branch?.find({ base });
  const red = await redOn(tip ?? base.commit);
  if (red.length === 0) return tip ?? base.commit;
  if (!branch || !tip || tip === base.commit) throw brokenBase(base.name, red);

  const { commit, conflicts } = await repository.commits.join([tip, base.commit], `Merge ${base.name}`);
  const stillRed = commit === tip || conflicts.length > 0 ? red : await redOn(commit);
  if (stillRed.length > 0)
    throw brokenBase(
      commit === base.commit
        ? base.name
        : `${shortName((await repository.branch(branch.name)).ref)} (which has any red check that you overrode)`,
      stillRed,
    );
  return (await branch.advance(base, tip, { head: commit, rounds: [] }))
    ? commit
    : greenTip({ repository, checker }, base, branch, watcher);
}

/**
 * Those of the repository's red checks that are red on `start` too. Its earlier pass is not believed when setup has
 * failed or the task `isRepeat`, since a registry or a service may have gone down since.
 */
export async function redAlready(
  { checker }: Clone,
  results: CheckResult[],
  start: string,
  base: Base,
  watcher: Watcher,
  isRepeat = false,
): Promise<CheckResult[]> {
  const red = results.filter((result) => isRed(result) && !result.criterionUuid);
  if (red.length === 0) return [];
  const afresh = isRepeat || red.some(isFailedSetup);
  const before = (await checker.ofRepository(start, base.settings, watcher, { afresh })).filter(isRed);
  return red.filter((result) => before.some((earlier) => isSameCheck(earlier, result)));
}

export function conflictNotice(conflicts: string[]): string {
  return `Your work conflicts with what has been merged meanwhile, in ${listed(conflicts)}. Resolve the conflicts, keeping the intent of both sides, and finish again.`;
}

/** For a worker, after a person has said to go on. */
export function mendItNotice(red: CheckResult[]): string {
  return `These checks failed before your work too. A person has said to go on, so make them pass.\n${describeChecks(red)}`;
}
