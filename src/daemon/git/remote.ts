import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../client/errors.ts";
import { BrokenBase } from "../checks/broken-base.ts";
import type { Base } from "../checks/settings.ts";
import { type Branch, locateBranch, type Repository, refsOfBranch } from "./repository.ts";

/** Commits that other clones will ask for by their ids. These refs are never moved, so no late push can lose one. */
const KEPT = "refs/chorus/kept/";
/** Git would otherwise wait for ever on a dead connection, or on ssh asking for a passphrase. */
const CALL_LIMIT_MS = 5 * 60_000;
const TRIES = 3;
const PAUSE_MS = 1000;

const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-prune", "--refmap="];
/** A pack appears whole. Loose objects would let another job find a commit before its files are there. */
const AS_PACK = ["-c", "fetch.unpackLimit=1"];
const PUSH = ["push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];

/** A remote that cannot be used stops every job alike, so it holds the repository as a broken base does. */
export class RemoteError extends BrokenBase {}

/** A git remote, reached with the user's own git settings. It only ever writes refs that are Chorus's. */
export class Remote {
  constructor(
    private readonly repository: Repository,
    readonly name: string,
    private readonly signal: AbortSignal,
    /** For signing in. */
    private readonly env: Record<string, string> = {},
  ) {}

  /** The one that `chorus.yaml` lets Chorus keep its branches on. */
  static sharing(
    repository: Repository,
    { settings }: Pick<Base, "settings">,
    signal: AbortSignal,
  ): Remote | undefined {
    if (!settings.remote) return undefined;
    if (existsSync(join(repository.commonDir, "shallow")))
      throw new RemoteError(
        `${repository.root} is a shallow clone, which cannot share branches. Run: git fetch --unshallow`,
      );
    return new Remote(repository, settings.remote, signal);
  }

  async url(): Promise<string> {
    const { commits, root } = this.repository;
    const url = await commits.git.attempt(["remote", "get-url", "--push", "--", this.name]);
    if (url) return url;
    throw new RemoteError(
      `${root} has no remote ${this.name}. Add it with git remote add, or change remote in chorus.yaml.`,
    );
  }

  async #git(command: string[], args: string[], tries = TRIES): Promise<string> {
    const { repository, name, env } = this;
    await this.url();
    for (let left = tries - 1; ; left--) {
      const signal = AbortSignal.any([this.signal, AbortSignal.timeout(CALL_LIMIT_MS)]);
      try {
        return await (await repository.git()).text([...AS_PACK, ...command, "--", name, ...args], { env, signal });
      } catch (error) {
        this.signal.throwIfAborted();
        const cause = signal.aborted ? "It did not answer." : messageOf(error).replace(/(?<=:\/\/)[^/\s]*@/g, "");
        if (left === 0 || signal.aborted)
          throw new RemoteError(
            `git ${command[0]} failed on the remote ${name}. It has to work in ${repository.root} without asking for a password. ${cause}`,
          );
      }
      await sleep(PAUSE_MS, null, { signal: this.signal });
    }
  }

  /** The commit of each ref that matches. */
  async list(patterns: string[]): Promise<Map<string, string>> {
    const lines = (await this.#git(["ls-remote", "--refs"], patterns)).split("\n").filter(Boolean);
    return new Map(lines.map((line) => line.split("\t").reverse() as [string, string]));
  }

  /** False if neither this clone nor the remote has it. */
  async obtain(commit: string): Promise<boolean> {
    if (await this.repository.commits.find(commit)) return true;
    const fetch = (tries?: number): Promise<boolean> => this.#git(FETCH, [commit], tries).then(() => true);
    return fetch(1).catch(async () => [...(await this.list([])).values()].includes(commit) && fetch());
  }

  /** One of Chorus's branches as it is there, with its commits fetched. */
  async branch(name: string): Promise<Branch> {
    const refs = await this.list(refsOfBranch(name));
    const branch = await locateBranch(name, async (ref) => refs.get(ref));
    return !branch.tip || (await this.obtain(branch.tip)) ? branch : this.branch(name);
  }

  /** The tip of the base there, with its commits fetched. No ref of the user's moves. */
  async base(name: string): Promise<string> {
    const tip = (await this.list([`refs/heads/${name}`])).get(`refs/heads/${name}`);
    if (tip && (await this.obtain(tip))) return tip;
    throw new RemoteError(`The remote ${this.name} has no branch ${name}. Push it there first.`);
  }

  async #push(commit: string, refspecs: string[], options: string[] = [], tries?: number): Promise<void> {
    // Git LFS uploads in a hook, and the daemon's git runs none.
    if (existsSync(join(this.repository.commonDir, "lfs", "objects"))) await this.#git(["lfs", "push"], [commit]);
    await this.#git([...PUSH, ...options], refspecs, tries);
  }

  /** Throws unless it can be read and lets this user push. It sends nothing. */
  async requireAccess(commit: string): Promise<void> {
    await this.list(["HEAD"]);
    await this.#git([...PUSH, "--dry-run"], [`${commit}:${KEPT}${commit}`]);
  }

  /** False if somebody else has moved it since it was read. */
  async move({ ref, tip = "" }: Branch, to: string): Promise<boolean> {
    const push = (tries?: number): Promise<boolean> =>
      this.#push(to, [`${to}:${ref}`], [`--force-with-lease=${ref}:${tip}`], tries).then(() => true);
    return push(1).catch(async () => ((await this.list([ref])).get(ref) ?? "") === tip && push());
  }

  /** Makes commits of a branch's available to other clones, until `release` or `remove`. The first contains the others. */
  keep(name: string, commits: [string, ...string[]]): Promise<void> {
    return this.#push(
      commits[0],
      [...new Set(commits)].map((commit) => `${commit}:${KEPT}${name}/${commit}`),
    );
  }

  /** Whether a commit is still kept for a branch. If so, it is fetched. */
  async keeps(name: string, commit: string): Promise<boolean> {
    return (await this.list([`${KEPT}${name}/${commit}`])).size > 0 && this.obtain(commit);
  }

  /** For a kept commit that its branch now has. Another clone may have done this first. */
  async release(name: string, commit: string): Promise<void> {
    await this.#git(PUSH, [`:${KEPT}${name}/${commit}`], 1).catch(async (error) => {
      if (await this.keeps(name, commit)) throw error;
    });
  }

  /** Deletes a branch, and what was kept for it. */
  async remove(name: string, { ref, tip }: Branch): Promise<void> {
    const kept = [...(await this.list([`${KEPT}${name}/*`])).keys()];
    const refspecs = [...(tip ? [ref] : []), ...kept].map((one) => `:${one}`);
    if (refspecs.length > 0) await this.#git([...PUSH, "--atomic", `--force-with-lease=${ref}:${tip ?? ""}`], refspecs);
  }
}
