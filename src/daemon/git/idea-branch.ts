import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Landing } from "../../contract/delivery.ts";
import type { Base } from "../checks/settings.ts";
import { moveWithFiles } from "./checkout.ts";
import { GitError } from "./git.ts";
import { JsonFile } from "./json-file.ts";
import { Remote } from "./remote.ts";
import { type Branch, type Repository, shortName } from "./repository.ts";
import { hasShipped, noteShipped, shippedAs } from "./shipped.ts";
import { takeBack } from "./strays.ts";
import { listed } from "./unsubmittable.ts";

const JOURNAL = ".landing.json";

/** A move of the branch that the server may not have heard of. */
interface Journal extends Landing {
  from: string;
}

/** What a branch is made from, and where else it is kept. */
interface Footing {
  base: Base;
  /** Where the server last saw it. */
  lastMerge?: string | null;
  /** By default the one in `chorus.yaml`, if that names one. */
  remote?: Remote;
}

/** Tells the server of a move, and says whether it stands. */
export type Announce = (landing: Landing) => Promise<boolean>;

/**
 * The branch that gets an idea's verified work. It moves first, and then the server makes the tasks done. A journal
 * covers the time between: whoever finds one tells the server again, and moves the branch back if it says no.
 */
export class IdeaBranch {
  readonly #journal: JsonFile<Journal>;

  constructor(
    private readonly repository: Repository,
    readonly name: string,
    private readonly announce: Announce,
    private readonly signal: AbortSignal,
  ) {
    this.#journal = new JsonFile(join(repository.state, name + JOURNAL));
  }

  /** The names of the branches whose last move a killed daemon has left unsettled. */
  static unsettled({ state }: Repository): string[] {
    return readdirSync(state).flatMap((file) => (file.endsWith(JOURNAL) ? basename(file, JOURNAL) : []));
  }

  /** `work` gets the branch as the server knows it, and nobody else moves it meanwhile. */
  #settled<Result>(work: (branch: Branch) => Promise<Result>): Promise<Result> {
    return this.repository.alone(this.name, this.signal, async () => {
      await takeBack(this.repository, shortName((await this.repository.branch(this.name)).ref));
      const journal = this.#journal.read();
      if (journal) await this.#settle(journal);
      return work(await this.repository.branch(this.name));
    });
  }

  async #settle({ from, ...landing }: Journal): Promise<boolean> {
    const { head } = landing;
    const { ref, tip } = await this.repository.branch(this.name);
    const hasMoved = tip !== undefined && (await this.repository.commits.contains(tip, head));
    const stands = hasMoved && (await this.announce(landing));
    if (tip === head && !stands) await this.#move(ref, head, from);
    await this.#journal.remove();
    return stands;
  }

  #move(ref: string, from: string, to: string): Promise<void> {
    return moveWithFiles(this.repository, ref, [from, to], () => this.repository.setRef(ref, to, from));
  }

  /** A commit with the work of both. One that has shipped, or has been rewritten by a person, gives way. */
  async #reconcile(ours: string, theirs: string, remote: Remote): Promise<string> {
    const { repository } = this;
    const { commits } = repository;
    if (await commits.contains(ours, theirs)) return ours;
    if (await commits.contains(theirs, ours)) return theirs;
    if (await shippedAs(repository, theirs)) return ours;
    if (await commits.holds(theirs, ours)) return theirs;
    const { commit, conflicts } = await commits.join([ours, theirs], `Merge what ${remote.name} has`);
    if (conflicts.length === 0) return commit;
    throw new GitError(
      `${shortName((await repository.branch(this.name)).ref)} in ${repository.root} conflicts with its commit ${theirs} on ${remote.name}, in ${listed(conflicts)}. Merge that commit into it by hand.`,
    );
  }

  /**
   * Leaves the branch the same here and on the remote, with the work of both and of the last merge. The remote gets a
   * merge only after the server has accepted it, and a daemon may have died between the two.
   */
  async #share(remote: Remote, { base, lastMerge }: Footing, creates: boolean): Promise<string | undefined> {
    const { repository } = this;
    const head =
      lastMerge && (await remote.obtain(lastMerge)) ? await this.startFor(base.commit, lastMerge) : base.commit;
    for (;;) {
      const [{ ref, tip }, theirs] = [await repository.branch(this.name), await remote.branch(this.name)];
      const isSpent = !tip && theirs.tip && (await shippedAs(repository, theirs.tip));
      let commit = tip ?? (isSpent ? undefined : theirs.tip) ?? (creates || head !== base.commit ? head : undefined);
      if (!commit) return undefined;
      if (theirs.tip) commit = await this.#reconcile(commit, theirs.tip, remote);
      if (head !== base.commit && !(await repository.commits.holds(commit, head)))
        commit = await this.#reconcile(commit, head, remote);
      if (commit !== theirs.tip && !(await remote.move(theirs, commit))) continue;
      if (commit !== tip) await (tip ? this.#move(ref, tip, commit) : repository.setRef(ref, commit, ""));
      return commit;
    }
  }

  #remoteOf({ base, remote }: Footing): Remote | undefined {
    return remote ?? Remote.sharing(this.repository, base, this.signal);
  }

  /** Without a `footing`, no remote is asked. */
  find(footing?: Footing): Promise<string | undefined> {
    const remote = footing && this.#remoteOf(footing);
    return this.#settled(async ({ tip }) => (remote ? this.#share(remote, footing, false) : tip));
  }

  /** Where a missing branch starts: at its last merge, unless the base has that work, since its tasks are done. */
  async startFor(base: string, lastMerge: string | null): Promise<string> {
    const { repository } = this;
    const head = lastMerge && (await repository.commits.find(lastMerge));
    return !head || (await shippedAs(repository, head)) || (await hasShipped(repository, base, head)) ? base : head;
  }

  /** Makes the branch if it is not there. */
  open(footing: Footing): Promise<{ ref: string; tip: string }> {
    const remote = this.#remoteOf(footing);
    return this.#settled(async ({ ref, tip: local }) => {
      const tip = remote ? await this.#share(remote, footing, true) : local;
      const start = tip ?? (await this.startFor(footing.base.commit, footing.lastMerge ?? null));
      if (!tip) await this.repository.setRef(ref, start, "");
      return { ref, tip: start };
    });
  }

  /** Moves it from `from` to `head`, which holds `rounds`. False if it is no longer there, or the server says no. */
  async advance(base: Base, from: string, landing: Landing): Promise<boolean> {
    const { head, rounds } = landing;
    const remote = this.#remoteOf({ base });
    if (rounds.length > 0) await remote?.keep(this.name, [head, ...rounds.map(({ commit }) => commit)]);
    return this.#settled(async ({ ref, tip }) => {
      if (tip !== from) return false;
      const journal = { from, ...landing };
      if (rounds.length > 0) await this.#journal.write(journal);
      await this.#move(ref, from, head);
      const stands = rounds.length === 0 || (await this.#settle(journal));
      if (stands && remote) await this.#share(remote, { base }, false);
      return stands;
    });
  }

  /** Deletes it if `base` holds its work. Returns its ref if so. */
  removeIfHeld(base: string): Promise<string | undefined> {
    const { repository } = this;
    return this.#settled(async ({ ref, tip }) => {
      if (!tip || (await repository.checkoutOf(ref)) || !(await hasShipped(repository, base, tip))) return undefined;
      await noteShipped(repository, tip, base);
      await repository.commits.git.text(["update-ref", "-d", ref, tip]);
      return ref;
    });
  }
}
