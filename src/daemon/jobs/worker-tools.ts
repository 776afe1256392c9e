import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../client/errors.ts";
import { rest } from "../../client/rest.ts";
import { LIMITS } from "../../contract/api.ts";
import { unlessEmpty } from "../../contract/collections.ts";
import { type BuildJob, type CheckResult, describeChecks, RUN_CHECKS_TOOL } from "../../contract/delivery.ts";
import { describeLeftOut } from "../../contract/findings.ts";
import { parseRecordKey } from "../../contract/keys.ts";
import type { Watcher } from "../checks/commands.ts";
import { type Base, readBase } from "../checks/settings.ts";
import { maskerOf } from "../clients/environment.ts";
import { type Intercept, type ToolCall, type ToolReply, WAIT_MS } from "../clients/relay.ts";
import { fitDiff } from "../git/fit-diff.ts";
import { readable } from "../git/git.ts";
import type { IdeaBranch } from "../git/idea-branch.ts";
import { shortName } from "../git/repository.ts";
import { pushWork } from "../git/task-branch.ts";
import { Unsubmittable } from "../git/unsubmittable.ts";
import type { Owner, Work } from "../git/worktree.ts";
import { updateLockFiles } from "../worktrees/lock-files.ts";
import type { Slot } from "../worktrees/slot.ts";
import { notice, type Run, remoteOf } from "./job.ts";

/** The two tools of a worker's that need its worktree. The daemon answers both. */
export class WorkerTools {
  /** The latest run of the checks, and the files that it is about: before and after the lock files were updated. */
  #checking: { trees: string[]; results: Promise<CheckResult[]>; stop: AbortController } | undefined;
  #finishing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly run: Run<BuildJob>,
    private readonly slot: Slot,
    private readonly owner: Owner,
    private readonly branch: IdeaBranch,
    private readonly signal: AbortSignal,
  ) {}

  readonly intercept: Intercept = async ({ name, arguments: args }) => {
    try {
      if (name === RUN_CHECKS_TOOL) return await this.#runChecks();
      if (name !== "chorus_finish_task" || !(await this.#isOwnTask(args.taskUuid))) return undefined;
      const finishing = this.#finish(args);
      this.#finishing = finishing.catch(() => {});
      return await finishing;
    } catch (error) {
      const text =
        error instanceof Unsubmittable
          ? `Nothing was submitted or checked. ${error.message} Then call again.`
          : messageOf(error);
      return { text, isError: true };
    }
  };

  /** Resolves once nothing that a call has started is left, after `signal` has been aborted. */
  async idle(): Promise<void> {
    await Promise.allSettled([this.#checking?.results, this.#finishing]);
  }

  /** A task has more than one key after a move or a new prefix, and only the server knows them all. */
  async #isOwnTask(named: unknown): Promise<boolean> {
    const { job, seat } = this.run;
    const text = String(named ?? job.taskUuid);
    const key = parseRecordKey(text);
    if (!key) return text.trim().toLowerCase() === job.taskUuid;
    if (key === job.key) return true;
    const { uuid } = await rest<{ uuid: string }>({ ...seat.connection, timeoutMs: WAIT_MS }, "GET", `/resolve/${key}`);
    return uuid === job.taskUuid;
  }

  /** The agent may have merged what has reached either branch since it started. That is not its work. */
  async #current(): Promise<{ base: Base; owner: Owner }> {
    const base = await readBase(this.run.clone.repository, this.run.job.base);
    const [tip, ...others] = this.owner.foundations;
    return { base, owner: { ...this.owner, foundations: [(await this.branch.find()) ?? tip, base.commit, ...others] } };
  }

  async #check(
    work: Work,
    owner: Owner,
    { settings }: Base,
    watcher: Watcher,
    trees: string[],
  ): Promise<CheckResult[]> {
    const { clone, job } = this.run;
    const locks = settings.setup ? await updateLockFiles(clone, this.slot, work, settings, watcher) : [];
    const { commit, tree } =
      locks.length > 0 ? await this.slot.worktree.peek(owner, this.slot.record.furnishing) : work;
    trees.push(tree);
    return [...locks, ...(await clone.checker.ofTask(commit, job.criteria, settings, watcher, { once: true }))];
  }

  async #runChecks(): Promise<ToolReply> {
    const patience = sleep(WAIT_MS, undefined, { ref: false });
    const { base, owner } = await this.#current();
    const work = await this.slot.worktree.peek(owner, this.slot.record.furnishing);
    if (!this.#checking?.trees.includes(work.tree)) {
      this.#checking?.stop.abort();
      const [stop, trees] = [new AbortController(), [work.tree]];
      const watcher = { signal: AbortSignal.any([this.signal, stop.signal]), output: () => {} };
      this.#checking = { trees, stop, results: this.#check(work, owner, base, watcher, trees) };
    }
    const results = await Promise.race([this.#checking.results, patience]);
    if (!results)
      return {
        text: `The checks are still running. Call ${RUN_CHECKS_TOOL} again to wait for them; an edit starts them afresh.`,
      };
    return {
      text: describeChecks(results) || "There are no checks: chorus.yaml declares none, and no criterion has one.",
    };
  }

  /** Before the round opens, since any clone may then be the one to check it. */
  async #share(base: Base, commit: string, start: string): Promise<void> {
    const { clone, job, progress } = this.run;
    const remote = remoteOf(this.run, base);
    if (!remote) return;
    await remote.keep(job.branch, [commit, start]);
    // The reply stops this job if another clone has been given the task.
    await progress.flush();
    await pushWork(clone.repository, job.branch, remote, true);
  }

  async #finish({ report, criteria }: ToolCall["arguments"]): Promise<ToolReply> {
    const { seat, clone, progress } = this.run;
    const { commits } = clone.repository;
    const { base, owner } = await this.#current();
    const {
      commit,
      tree,
      start,
      brings,
      leftOut: all,
    } = await this.slot.worktree.submit(owner, this.slot.record.furnishing);
    const branch = shortName(owner.ref);
    const changesNothing = tree === (await commits.treeOf(start));
    const leftOut = all
      .sort((a, b) => Number(b.isWork) - Number(a.isWork))
      .slice(0, LIMITS.uuids)
      .map(({ path, reason }) => ({ path: readable(path), reason }));
    const maskKey = maskerOf({ CHORUS_API_KEY: progress.key });
    const diff = fitDiff(maskKey(seat.mask(this.slot.maskCopied(await commits.diff(start, commit)))), branch);
    const build = { branch, start, brings, leftOut, changesNothing };
    await this.#share(base, commit, start);
    const submitted = await progress.post<object>(
      "submission",
      { report, criteria, commit, diff, build },
      AbortSignal.timeout(WAIT_MS),
    );

    const remarks = [...(changesNothing ? ["It changes no file."] : []), ...leftOut.map(describeLeftOut)];
    notice(this.run, [`Submitted ${commit.slice(0, 8)} on ${branch}.`, ...remarks].join(" "));
    const next =
      "Chorus now checks it, has it reviewed and merges it. End your turn: if it comes back, you are started again.";
    return { text: JSON.stringify({ ...submitted, warnings: unlessEmpty(remarks), next }) };
  }
}
