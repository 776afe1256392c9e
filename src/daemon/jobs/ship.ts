import { messageOf } from "../../client/errors.ts";
import { LIMITS } from "../../contract/api.ts";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { keyedTitle } from "../../contract/keys.ts";
import type { FollowedPullRequest, ShipJob } from "../../contract/shipping.ts";
import { clip, quoted } from "../../contract/text.ts";
import type { ShipReport, Trial } from "../../contract/trial.ts";
import { type Base, readBase } from "../checks/settings.ts";
import { localBase, moveWithFiles } from "../git/checkout.ts";
import type { IdeaBranch } from "../git/idea-branch.ts";
import { shortName } from "../git/repository.ts";
import { hasShipped, noteShipped, pastWhatShipped } from "../git/shipped.ts";
import { listed } from "../git/unsubmittable.ts";
import { say } from "../log.ts";
import { asObstacle, obstacleIn } from "../obstacle.ts";
import { PullRequests } from "../shipping/pull-requests.ts";
import { commitsGained, tryMerging } from "../shipping/trial.ts";
import { DONE, ideaBranchOf, notice, type Run } from "./job.ts";

/** Tries a finished branch against its base and, on a person's word, merges it there or opens its pull request. */

function branchMoved(): Error {
  const message = "The branch has gained commits since you looked at it, so it was not shipped. Look at it again.";
  return asObstacle(new Error(message), { id: "branch_moved" });
}

/** One ship job. It fills in `report` as it goes, so that what it found stands beside whatever then stops it. */
class Shipping {
  readonly report: ShipReport = {};
  readonly #branch: IdeaBranch;

  constructor(private readonly run: Run<ShipJob>) {
    this.#branch = ideaBranchOf(run, run.job.ideaBranch, run.progress.signal);
  }

  #tell(label: string, text: string): void {
    notice(this.run, text);
    say(label, `${quoted(keyedTitle(this.run.job))}: ${text}`);
  }

  async #try(base: Base, tip: string): Promise<{ merged: string; trial: Trial }> {
    const { merged, trial, diff } = await tryMerging(this.run, base, tip);
    Object.assign(this.report, { tip, baseCommit: base.commit, trial, diff });
    return { merged, trial };
  }

  /** The reply stops this job if the person has taken their word back meanwhile. */
  async #confirmOrder(): Promise<void> {
    await this.run.progress.flush();
    this.run.progress.signal.throwIfAborted();
  }

  /** Undefined if there is nothing to ship, and the report then says why. */
  async #tipToShip(base: Base): Promise<string | undefined> {
    const { clone, job } = this.run;
    const { repository } = clone;
    const footing = { base, lastMerge: job.head };
    const tip = job.how ? (await this.#branch.open(footing)).tip : await this.#branch.find(footing);
    const head = await repository.commits.find(job.head);
    if (head && (await hasShipped(repository, base.commit, head))) {
      await noteShipped(repository, head, base.commit);
      this.report.fate = "merged_here";
    } else if (tip && !(await hasShipped(repository, base.commit, tip))) return tip;
    else
      Object.assign(this.report, {
        fate: "discarded",
        problem: "Its branch has been deleted or reset, so it is set aside.",
        obstacle: { id: "branch_gone" },
      } satisfies ShipReport);
    return undefined;
  }

  async #catchUp(base: Base, tip: string): Promise<string> {
    const head = await pastWhatShipped(this.run.clone.repository, tip, base.commit);
    return head !== tip && (await this.#branch.advance(base, tip, { head, rounds: [] })) ? head : tip;
  }

  async #merge(tip: string): Promise<void> {
    const { repository } = this.run.clone;
    const { commits } = repository;
    for (;;) {
      const base = await readBase(repository, this.run.job.base);
      const { merged, trial } = await this.#try(base, tip);
      if (trial.conflicts.length > 0)
        throw asObstacle(
          new Error(`It was not merged, because it now conflicts with ${base.name} in ${listed(trial.conflicts)}.`),
          { id: "conflicts", branch: base.name, files: listed(trial.conflicts) },
        );
      if (trial.fault)
        throw asObstacle(
          new Error(`It was not merged, because the checks fail on the result of merging it into ${base.name}.`),
          { id: "checks_fail", branch: base.name },
        );
      await this.#confirmOrder();
      // The checks take their time, and the person may have committed meanwhile.
      if (base.commit !== (await localBase(repository, base.name))) continue;
      const ref = `refs/heads/${base.name}`;
      const moveRef = (): Promise<string> =>
        commits.git.text(["update-ref", "-m", "chorus: ship", ref, merged, base.commit]);
      await moveWithFiles(repository, ref, [base.commit, merged], moveRef);
      this.report.fate = "merged_here";
      return this.#tell(
        "shipped",
        `Merged into ${base.name}, which is now at ${merged.slice(0, 8)}. Nothing was pushed.`,
      );
    }
  }

  /** `base` has the commit to try it against. A first push may find that the remote has more than was `ordered`. */
  async #propose(pulls: PullRequests, base: Base, ordered?: string): Promise<void> {
    const { job } = this.run;
    await this.#confirmOrder();
    const { ref, tip } = await this.#branch.open({ base, lastMerge: job.head, remote: pulls.remote });
    const { trial } = await this.#try(base, tip);
    if (ordered && tip !== ordered) throw branchMoved();
    if (tip === job.pullRequest?.pushed) return;
    const draft = { title: keyedTitle(job), body: job.body ?? "", checks: trial.checks };
    const opened = await pulls.open(job.ideaBranch, tip, draft);
    this.report.pullRequest = opened;
    this.#tell(
      "pushed",
      opened.url ? `Its pull request is ${opened.url}` : `${shortName(ref)} is on ${pulls.remote.name}.`,
    );
  }

  /** An open pull request gets its fixes unasked. Any other work waits for the person's word. */
  async #update(known: FollowedPullRequest, local: Base): Promise<void> {
    const { clone, job, progress } = this.run;
    const pulls = await PullRequests.into(clone.repository, local, progress.signal);
    const { news, baseCommit } = await pulls.follow(known, job.ideaBranch, job.head);
    Object.assign(this.report, news);
    if (news.pullRequest.state !== "open") return;
    const base = { ...local, commit: baseCommit };
    const { tip } = await this.#branch.open({ base, lastMerge: job.head });
    const { taskUuids, otherCommits } = await commitsGained(clone.repository, tip, [known.pushed, baseCommit]);
    const isWanted = job.how
      ? tip === job.head
      : otherCommits.length === 0 && taskUuids.every((uuid) => job.fixTaskUuids.includes(uuid));
    if (isWanted) return this.#propose(pulls, base);
    await this.#try(base, tip);
    if (job.how) throw branchMoved();
  }

  async proceed(): Promise<void> {
    const { clone, job, progress } = this.run;
    const { repository } = clone;
    const base = await readBase(repository, this.run.job.base);
    if (job.pullRequest && job.how !== "merge") return this.#update(job.pullRequest, base);

    const tip = await this.#tipToShip(base);
    if (!tip) return;
    if (!job.how || tip !== job.head) {
      await this.#try(base, await this.#catchUp(base, tip));
      if (job.how) throw branchMoved();
    } else if (job.how === "merge") {
      await repository.alone("ship", progress.signal, () => this.#merge(tip));
    } else {
      const pulls = await PullRequests.into(repository, base, progress.signal);
      const theirs = { ...base, commit: await pulls.remote.base(base.name) };
      // Its pull request may have been opened and merged while a killed daemon was away.
      if (await hasShipped(repository, theirs.commit, tip)) this.report.fate = "shipped";
      else await this.#propose(pulls, base, await this.#catchUp(theirs, tip));
    }
  }
}

/** Whatever stops it goes to the person, on the branch's own item. It neither holds the repository nor pauses an agent. */
export async function runShip(run: Run<ShipJob>): Promise<TurnEnd> {
  const { seat, job, progress } = run;
  const shipping = new Shipping(run);
  try {
    await shipping.proceed();
  } catch (error) {
    progress.signal.throwIfAborted();
    const problem = clip(seat.mask(messageOf(error)), LIMITS.text);
    shipping.report.problem = problem;
    shipping.report.obstacle = obstacleIn(error);
    notice(run, problem);
    say("warning", `${quoted(keyedTitle(job))}: ${problem}`);
  }
  await progress.post("shipment", shipping.report);
  return DONE;
}
