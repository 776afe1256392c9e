import { LIMITS } from "../../contract/api.ts";
import { type CheckResult, summaryOf } from "../../contract/delivery.ts";
import { oneLine } from "../../contract/names.ts";
import { type BranchNews, type FollowedPullRequest, inertText, MAX_NAMED } from "../../contract/shipping.ts";
import { clip } from "../../contract/text.ts";
import type { Base } from "../checks/settings.ts";
import { findForge } from "../forges/find-forge.ts";
import type { Forge, PullRequest } from "../forges/forge.ts";
import { Remote, RemoteError } from "../git/remote.ts";
import { type Repository, shortName } from "../git/repository.ts";
import { hasShipped, noteShipped } from "../git/shipped.ts";
import { asObstacle } from "../obstacle.ts";

type Sighting = Pick<PullRequest, "state" | "head" | "mergeCommit"> &
  Pick<FollowedPullRequest, "objections"> &
  Pick<Followed, "baseCommit">;

export interface Followed {
  news: BranchNews & { pullRequest: FollowedPullRequest };
  /** The tip of the base on the remote. */
  baseCommit: string;
  /** The pull request's own last commit, which somebody else may have pushed. */
  theirs: string;
}

export async function remoteForPullRequests(repository: Repository, { settings }: Base): Promise<string | undefined> {
  return settings.remote ?? repository.usualRemote();
}

function checksSection(checks: CheckResult[], base: string): string {
  const lines = checks.map((check) => `- ${inertText(oneLine(summaryOf(check)))}`);
  return `## Checks\n\n${lines.length > 0 ? `On the result of merging it into ${inertText(base)}:\n\n${lines.join("\n")}` : "None was run."}`;
}

/** A repository's pull requests into one base. Where its forge is unknown, a pushed branch stands for one. */
export class PullRequests {
  private constructor(
    private readonly repository: Repository,
    private readonly base: string,
    readonly remote: Remote,
    private readonly forge: Forge | undefined,
    private readonly signal: AbortSignal,
  ) {}

  static async into(repository: Repository, base: Base, signal: AbortSignal): Promise<PullRequests> {
    const name = await remoteForPullRequests(repository, base);
    if (!name)
      throw asObstacle(
        new RemoteError(
          `${repository.root} has no remote to push to. Add one with git remote add, or ship by a merge.`,
        ),
        { id: "no_remote", folder: repository.root },
      );
    const forge = await findForge(await new Remote(repository, name, signal).url(), process.env, signal);
    return new PullRequests(
      repository,
      base.name,
      new Remote(repository, name, signal, forge?.gitEnvironment),
      forge,
      signal,
    );
  }

  /** For a branch that has been pushed. It finds the one that is open already. */
  async open(
    name: string,
    pushed: string,
    draft: { title: string; body: string; checks: CheckResult[] },
  ): Promise<FollowedPullRequest> {
    const { base, forge, signal } = this;
    const branch = shortName((await this.remote.branch(name)).ref);
    const body = `${checksSection(draft.checks, base)}\n\n${draft.body}`;
    const opened = await forge?.open({ branch, base, title: oneLine(draft.title), body }, signal);
    return { number: opened?.number ?? null, url: opened?.url ?? null, state: "open", pushed, objections: [] };
  }

  async #askForge(number: number): Promise<Sighting> {
    const { forge, signal } = this;
    if (!forge)
      throw new RemoteError(`No forge answers for the remote ${this.remote.name}. Name it in CHORUS_FORGE_URL.`);
    const found = await forge.read(number, signal);
    const objections = found.state === "open" ? await forge.objections(found, signal) : [];
    return {
      ...found,
      // After the forge, since git would only say that it cannot sign in, and not that the token has expired.
      baseCommit: await this.remote.base(this.base),
      objections: objections.slice(0, MAX_NAMED).map((one) => ({ ...one, source: clip(one.source, LIMITS.title) })),
    };
  }

  /** A forge deletes the branch of a request that is closed, if its user says so. */
  async #askGit(name: string, pushed: string): Promise<Sighting> {
    const { repository, remote } = this;
    // In this order, since a merge deletes the branch too.
    const [{ tip }, baseCommit] = [await remote.branch(name), await remote.base(this.base)];
    const isMerged = (await remote.obtain(pushed)) && (await hasShipped(repository, baseCommit, pushed));
    return {
      state: isMerged ? "merged" : tip ? "open" : "closed",
      head: tip ?? pushed,
      mergeCommit: baseCommit,
      baseCommit,
      objections: [],
    };
  }

  /** What has become of one. `head` is its branch's, which may be ahead of it. */
  async follow({ number, url, pushed }: FollowedPullRequest, name: string, head: string): Promise<Followed> {
    const { repository, remote } = this;
    const sighting = await (number === null ? this.#askGit(name, pushed) : this.#askForge(number));
    const { state, head: theirs, mergeCommit, objections, baseCommit } = sighting;
    const pullRequest = { number, url, pushed, state, objections };
    if (state !== "merged") return { news: { pullRequest }, baseCommit, theirs };
    const { commits } = repository;
    const isWhole =
      pushed === head ||
      (number !== null &&
        (await remote.obtain(theirs)) &&
        (await remote.obtain(head)) &&
        (await commits.contains(theirs, head)));
    const work = await commits.find(isWhole ? head : pushed);
    if (work && mergeCommit && (await remote.obtain(mergeCommit))) await noteShipped(repository, work, mergeCommit);
    return { news: { pullRequest, fate: isWhole ? "shipped" : undefined }, baseCommit, theirs };
  }
}
