import { groupBy } from "../contract/collections.ts";
import { type FinishedBranch, MAX_BRANCHES_ASKED } from "../contract/delivery.ts";
import type { Clone } from "./clone.ts";
import { OWN_BRANCHES, shortName } from "./git/repository.ts";
import { shippedAs } from "./git/shipped.ts";
import { ideaBranchOf, type Seat } from "./jobs/job.ts";
import { say } from "./log.ts";

/** Deletes the branches whose work the base holds. No other branch is ever deleted. */

async function removeTaskBranch(
  { repository, pools }: Clone,
  { name, merged }: FinishedBranch,
  base: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { commits } = repository;
  const { ref, tip } = await repository.branch(name);
  if (!tip) return undefined;
  // What was merged is a copy of what was submitted. Anything that the branch has gained since is only there.
  const work = tip === merged?.submitted ? merged.commit : tip;
  const shipped = await shippedAs(repository, work);
  if (!(await commits.contains(base, shipped ?? work))) return undefined;
  await pools.work.visitIdle(
    ({ owner, isUnsaved }) => owner?.ref === ref && !isUnsaved,
    signal,
    async (slot) => slot.reset(tip),
  );
  if (await repository.checkoutOf(ref)) return undefined;
  await commits.git.text(["update-ref", "-d", ref, tip]);
  return ref;
}

export async function tidyBranches(seat: Seat, clone: Clone, signal: AbortSignal): Promise<void> {
  const { repository } = clone;
  const refs = await repository.commits.git.text(["for-each-ref", "--format=%(refname:lstrip=3)", ...OWN_BRANCHES]);
  const names = refs.split("\n").filter(Boolean);
  const finished: FinishedBranch[] = [];
  for (let from = 0; from < names.length; from += MAX_BRANCHES_ASKED) {
    const asked = { names: names.slice(from, from + MAX_BRANCHES_ASKED) };
    finished.push(...(await seat.post<{ branches: FinishedBranch[] }>("finished-branches", asked, signal)).branches);
  }
  const isTask = ({ name }: FinishedBranch): boolean => name.startsWith("task-");
  for (const [baseName, branches] of groupBy(finished, ({ base }) => base)) {
    const base = await repository.findBase(baseName);
    if (!base) continue;
    const report = (ref: string | undefined): void => {
      if (ref) say("tidied", `${baseName} holds the work of ${shortName(ref)}, so that branch is deleted.`);
    };
    // Idea branches come first, since that is how a squash merge of their tasks is found.
    for (const { name } of branches.filter((branch) => !isTask(branch))) {
      const ref = await ideaBranchOf({ seat, clone }, name, signal).removeIfHeld(base);
      if (ref) await seat.post("survey", { tidied: [name] }, signal);
      report(ref);
    }
    for (const branch of branches.filter(isTask))
      if (!signal.aborted) report(await removeTaskBranch(clone, branch, base, signal));
  }
}
