import { basename } from "node:path/posix";
import { groupBy } from "../contract/collections.ts";
import { type FinishedBranch, MAX_BRANCHES_ASKED } from "../contract/delivery.ts";
import type { Base } from "./checks/settings.ts";
import type { Clone } from "./clone.ts";
import { AGREED } from "./git/agreement.ts";
import { Remote } from "./git/remote.ts";
import { OWN_BRANCHES, type Repository, shortName } from "./git/repository.ts";
import { hasShipped, shippedAs } from "./git/shipped.ts";
import { ideaBranchOf, type Seat } from "./jobs/job.ts";
import { say } from "./log.ts";

/** Deletes the branches whose work the base holds. No other branch is ever deleted. */

const isTask = ({ name }: FinishedBranch): boolean => name.startsWith("task-");

/** The base on the remote that has Chorus's branches, as of the user's last push or fetch. */
export async function pushedBaseOf({ commits }: Repository, { name, settings }: Base): Promise<string | undefined> {
  return settings.remote ? commits.find(`refs/remotes/${settings.remote}/${name}`) : undefined;
}

async function holdsTask(
  repository: Repository,
  base: string,
  { merged }: FinishedBranch,
  tip: string,
): Promise<boolean> {
  // What was merged is a copy of what was submitted. Anything that the branch has gained since is only there.
  const work = tip === merged?.submitted ? merged.commit : tip;
  return repository.commits.contains(base, (await shippedAs(repository, work)) ?? work);
}

async function removeTaskBranch(
  { repository, pools }: Clone,
  branch: FinishedBranch,
  base: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { git } = repository.commits;
  const { ref, tip } = await repository.branch(branch.name);
  if (!tip || !(await holdsTask(repository, base, branch, tip))) return undefined;
  await pools.work.visitIdle(
    ({ owner, isUnsaved }) => owner?.ref === ref && !isUnsaved,
    signal,
    async (slot) => slot.reset(tip),
  );
  if (await repository.checkoutOf(ref)) return undefined;
  // Another daemon in this clone may have been quicker.
  if (!(await git.confirms(["update-ref", "-d", ref, tip]))) return undefined;
  await git.attempt(["update-ref", "-d", AGREED + branch.name]);
  return ref;
}

async function finishedAmong(seat: Seat, names: string[], signal: AbortSignal): Promise<FinishedBranch[]> {
  const finished: FinishedBranch[] = [];
  for (let from = 0; from < names.length; from += MAX_BRANCHES_ASKED) {
    const asked = { names: names.slice(from, from + MAX_BRANCHES_ASKED) };
    finished.push(...(await seat.post<{ branches: FinishedBranch[] }>("finished-branches", asked, signal)).branches);
  }
  return finished;
}

/** Other clones need a branch there until the remote's own base holds its work. */
async function tidyRemote(seat: Seat, repository: Repository, base: Base, signal: AbortSignal): Promise<void> {
  const [remote, pushed] = [Remote.sharing(repository, base, signal), await pushedBaseOf(repository, base)];
  if (!remote || !pushed) return;
  const refs = await remote.list(OWN_BRANCHES.map((prefix) => `${prefix}*`));
  const byName = new Map([...refs].map(([ref, tip]) => [basename(ref), { ref, tip }]));
  for (const finished of await finishedAmong(seat, [...byName.keys()], signal)) {
    const branch = byName.get(finished.name);
    if (!branch || finished.base !== base.name || !(await remote.obtain(branch.tip))) continue;
    const isHeld = isTask(finished)
      ? holdsTask(repository, pushed, finished, branch.tip)
      : hasShipped(repository, pushed, branch.tip);
    if (!(await isHeld)) continue;
    await remote.remove(finished.name, branch);
    say(
      "tidied",
      `${base.name} on ${remote.name} holds the work of ${shortName(branch.ref)}, so that branch is deleted there.`,
    );
  }
}

export async function tidyBranches(seat: Seat, clone: Clone, bases: Base[], signal: AbortSignal): Promise<void> {
  const { repository } = clone;
  const refs = await repository.commits.git.text(["for-each-ref", "--format=%(refname:lstrip=3)", ...OWN_BRANCHES]);
  const finished = await finishedAmong(seat, refs.split("\n").filter(Boolean), signal);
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
  for (const base of bases) await tidyRemote(seat, repository, base, signal);
}
