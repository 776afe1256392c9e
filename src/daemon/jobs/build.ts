import { basename } from "node:path";
import { messageOf } from "../../client/errors.ts";
import { type BuildJob, type CheckResult, describeChecks, RUN_CHECKS_TOOL } from "../../contract/delivery.ts";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { keyedTitle } from "../../contract/keys.ts";
import { quoted } from "../../contract/text.ts";
import { type Base, hasChecks, readBase } from "../checks/settings.ts";
import type { IdeaBranch } from "../git/idea-branch.ts";
import { Remote } from "../git/remote.ts";
import { shortName } from "../git/repository.ts";
import { carrierOf } from "../git/shipped.ts";
import { takeBack } from "../git/strays.ts";
import { latestWork, pushWork } from "../git/task-branch.ts";
import { listed } from "../git/unsubmittable.ts";
import { type Owner, subjectOf } from "../git/worktree.ts";
import type { Slot } from "../worktrees/slot.ts";
import { notingChanges, placeIn, runClient } from "./client.ts";
import { findNamedCommit, ideaBranchOf, notice, type Run, remoteOf, watcherOf } from "./job.ts";
import { brokenBase, greenTip } from "./mending.ts";
import { requireTrustedSettings } from "./trusted-settings.ts";
import { WorkerTools } from "./worker-tools.ts";

/** A worker builds one task, in a worktree and on a branch of its own. */

/** The job may have been stopped, and a daemon that shuts down waits for this. */
const LAST_PUSH_MS = 5000;

/**
 * The commits that bring in the code of the done tasks which it depends on, or of the base that it is to fit, and a word
 * on each that cannot be had.
 */
async function upstreamOf(
  run: Run<BuildJob>,
  tip: string,
  base: Base,
): Promise<{ carriers: string[]; notes: string[] }> {
  const { repository } = run.clone;
  const [carriers, notes]: [string[], string[]] = [[], []];
  for (const { title, commit: named, isMerged } of run.job.upstream) {
    const commit = await findNamedCommit(run, base, named);
    if (commit) carriers.push(await carrierOf(repository, commit, tip, base.commit));
    else if (!isMerged)
      notes.push(
        `${quoted(title)} was built elsewhere, and this clone lacks its commit. If its code is not here, say so and release the task.`,
      );
    else
      throw new Error(
        `This task needs the code of ${quoted(title)}, and ${repository.root} lacks its commit ${named}. Fetch it there, or reopen that task.`,
      );
  }
  if (run.job.brings) {
    const tried = await findNamedCommit(run, base, run.job.brings);
    // A pull request's base may be ahead of the one in this clone.
    carriers.push(tried && !(await repository.commits.contains(base.commit, tried)) ? tried : base.commit);
  }
  return { carriers, notes };
}

interface Arrival {
  owner: Owner;
  /** What the worker has to know of its worktree. */
  notes: (string | undefined)[];
  setupFailure: CheckResult | undefined;
}

/**
 * Puts the task's work so far into the worktree, with the idea branch's tip and its dependencies merged in.
 * With `cleans`, setup starts without the untracked files even in the task's own worktree. The agent's are put aside.
 */
async function arrive(run: Run<BuildJob>, slot: Slot, base: Base, tip: string, cleans = false): Promise<Arrival> {
  const { seat, clone, job } = run;
  const { repository, furnisher } = clone;
  const { commits } = repository;
  const problem = await slot.save();
  const { ref } = await repository.branch(job.branch);
  const { commit: own, keptOn } = await latestWork(repository, job.branch, remoteOf(run, base));
  const isClean = cleans || slot.record.owner?.ref !== ref;
  const { carriers, notes } = await upstreamOf(run, tip, base);
  if (keptOn) notice(run, `Another clone has worked on this task since. This clone's earlier edits are on ${keptOn}.`);
  const owner: Owner = {
    ref,
    title: keyedTitle(job),
    author: seat.agentName,
    foundations: [tip, base.commit, ...carriers],
  };
  if (problem) {
    await slot.moveIn(owner, undefined);
    return { owner, notes: [...notes, `The worktree is as you left it. ${problem.message}`], setupFailure: undefined };
  }

  const merged = own && job.merged && (await findNamedCommit(run, base, job.merged.commit));
  const absorbed =
    merged && job.merged
      ? [await commits.asMergeOf(await carrierOf(repository, merged, tip, base.commit), job.merged.submitted)]
      : [];
  const { commit, conflicts } = await commits.join(
    [own ?? tip, ...absorbed, tip, ...carriers],
    `Merge what is new into ${subjectOf(owner.title)}`,
  );
  await slot.moveIn(owner, commit);
  const setupFailure = await furnisher.furnish(slot, commit, base.settings, watcherOf(run), { isClean });
  if (run.seat.backend.obeysEnvFile && run.seat.allow !== "all") await furnisher.removeEnvFiles(slot);
  if (conflicts.length > 0)
    notes.push(
      `Newer work has been merged into your worktree, and these files conflict: ${listed(conflicts)}. In each marked conflict, the first side is yours.`,
    );
  return { owner, notes, setupFailure };
}

/** Like `arrive`, but a setup that fails through no fault of the task's has the base mended, or holds the repository. */
async function arriveOnSoundBase(
  run: Run<BuildJob>,
  slot: Slot,
  base: Base,
  branch: IdeaBranch,
  tip: string,
): Promise<Arrival> {
  const { clone, job } = run;
  const arrival = await arrive(run, slot, base, tip);
  const { setupFailure } = arrival;
  if (!setupFailure || job.goOn) return arrival;
  const [own, atTip] = await Promise.all(
    [(await slot.worktree.head()) ?? tip, tip].map((commit) => clone.furnisher.stampOf(commit, base.settings)),
  );
  if (own !== atTip) return arrival;
  const green = await greenTip(clone, base, branch, watcherOf(run));
  // Setup passes in a clean checkout of that, so what a killed or failed run has left here may be in its way.
  const again = await arrive(run, slot, base, green, true);
  if (again.setupFailure) throw brokenBase(base.name, [again.setupFailure]);
  return again;
}

/** Unfinished edits go to the remote too, so that a worker in another clone need not start again. */
async function leaveForOthers(run: Run<BuildJob>, base: Base): Promise<void> {
  const { repository } = run.clone;
  const remote = Remote.sharing(repository, base, AbortSignal.timeout(LAST_PUSH_MS));
  if (remote)
    await pushWork(repository, run.job.branch, remote).catch((error) =>
      notice(run, `Its unfinished edits are only in this clone. ${messageOf(error)}`),
    );
}

export async function runBuild(run: Run<BuildJob>): Promise<TurnEnd> {
  const { clone, job, progress } = run;
  const { repository } = clone;
  const base = await readBase(repository, job.base);
  const branch = ideaBranchOf(run, job.ideaBranch, progress.signal);
  const { ref: ideaRef, tip } = await branch.open({ base, lastMerge: job.head });
  const { ref } = await repository.branch(job.branch);
  const wish = {
    commit: tip,
    ref,
    stamp: await clone.furnisher.stampOf(tip, base.settings),
    mayReturn: (other: string) => job.unfinished.includes(basename(other)),
  };

  return clone.pools.work.use(wish, progress.signal, async (slot, isFormer) => {
    const over = new AbortController();
    let tools: WorkerTools | undefined;
    try {
      const { owner, notes, setupFailure } = await arriveOnSoundBase(run, slot, base, branch, tip);
      await progress.post("branches", { branch: shortName(owner.ref), ideaBranch: shortName(ideaRef) });
      await requireTrustedSettings(run, slot, owner);
      const place = placeIn(clone, slot);
      notice(run, `Working in ${place.cwd}, on ${shortName(owner.ref)}.`);
      const hasAnyCheck = hasChecks(base) || job.criteria.length > 0;
      const about = [
        `You are in a git worktree of your own, on the branch ${shortName(owner.ref)}; stay on it.${hasAnyCheck ? ` Run the checks with ${RUN_CHECKS_TOOL} before you finish; that also updates the lock file of a manifest that you have edited.` : ""} A server that you start may use ten ports from ${slot.port} on.`,
        ...notes,
        setupFailure && `Setup fails in this worktree, and has to pass.\n${describeChecks([setupFailure])}`,
      ];
      tools = new WorkerTools(run, slot, owner, branch, AbortSignal.any([progress.signal, over.signal]));
      const { intercept } = tools;
      return await notingChanges(run, slot, owner, () =>
        runClient(run, {
          kind: "build",
          place,
          about,
          mayResume: isFormer,
          intercept,
          mask: slot.maskCopied,
        }),
      );
    } finally {
      over.abort();
      await tools?.idle();
      await Promise.all([job.base, shortName(ideaRef)].map((name) => takeBack(repository, name)));
      const problem = await slot.save();
      if (problem) notice(run, `The worktree is kept as it is, since its work cannot be committed. ${problem.message}`);
      await leaveForOthers(run, base);
    }
  });
}
