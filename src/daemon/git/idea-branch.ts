import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Landing } from "../../contract/delivery.ts";
import type { Base } from "../checks/settings.ts";
import { AGREED, agreeOn, joinCopies } from "./agreement.ts";
import { moveWithFiles } from "./checkout.ts";
import { JsonFile } from "./json-file.ts";
import { Remote } from "./remote.ts";
import { type Branch, type Repository, shortName } from "./repository.ts";
import { hasShipped, noteShipped, shippedAs } from "./shipped.ts";
import { takeBack } from "./strays.ts";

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

  /**
   * Leaves the branch the same here and on the remote. The remote's gets a merge only after the server has accepted it,
   * and a daemon may have died between the two. The remote then still keeps that commit apart, and it is added now.
   */
  async #share(remote: Remote, { base, lastMerge = null }: Footing, creates: boolean): Promise<string | undefined> {
    const { repository, name } = this;
    const owed = lastMerge && (await remote.keeps(name, lastMerge)) ? lastMerge : undefined;
    for (;;) {
      const [{ ref, tip }, theirs] = [await repository.branch(name), await remote.branch(name)];
      let commit = await agreeOn(repository, name, tip, theirs.tip);
      if (owed) commit = await joinCopies(repository, name, commit ?? theirs.tip ?? owed, owed);
      if (!commit && !creates) return undefined;
      if (!commit && lastMerge) await remote.obtain(lastMerge);
      commit ??=
        theirs.tip && !(await shippedAs(repository, theirs.tip))
          ? theirs.tip
          : await this.startFor(base.commit, lastMerge);
      if (commit !== theirs.tip && !(await remote.move(theirs, commit))) continue;
      if (commit !== tip) await (tip ? this.#move(ref, tip, commit) : repository.setRef(ref, commit, ""));
      if (commit !== (await repository.commits.find(AGREED + name))) await repository.setRef(AGREED + name, commit);
      if (owed) await remote.release(name, owed);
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
    if (rounds.length > 0) await remote?.keep(this.name, [head]);
    return this.#settled(async ({ ref, tip }) => {
      if (tip !== from) return false;
      const journal = { from, ...landing };
      if (rounds.length > 0) await this.#journal.write(journal);
      await this.#move(ref, from, head);
      const stands = rounds.length === 0 || (await this.#settle(journal));
      if (stands && remote) await this.#share(remote, { base, lastMerge: head }, false);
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
      await repository.commits.git.text(["update-ref", "-d", AGREED + this.name]);
      return ref;
    });
  }
}
