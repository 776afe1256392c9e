import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf } from "../../client/errors.ts";
import type { Landing } from "../../contract/delivery.ts";
import { Git, GitError } from "./git.ts";
import { JsonFile } from "./json-file.ts";
import { type Repository, shortName } from "./repository.ts";
import { noteShipped, shippedAs } from "./shipped.ts";
import { takeBack } from "./strays.ts";

const JOURNAL = ".landing.json";

/** A move of the branch that the server may not have heard of. */
interface Journal extends Landing {
  from: string;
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
  #settled<Result>(work: (branch: { ref: string; tip: string | undefined }) => Promise<Result>): Promise<Result> {
    return this.repository.alone(this.name, this.signal, async () => {
      await takeBack(this.repository, shortName((await this.repository.branch(this.name)).ref));
      const journal = this.#journal.read();
      if (journal) await this.#settle(journal);
      return work(await this.repository.branch(this.name));
    });
  }

  async #settle({ from, head, rounds }: Journal): Promise<boolean> {
    const { ref, tip } = await this.repository.branch(this.name);
    const hasMoved = tip !== undefined && (await this.repository.commits.contains(tip, head));
    const stands = hasMoved && (await this.announce({ head, rounds }));
    if (tip === head && !stands) await this.#move(ref, head, from);
    await this.#journal.remove();
    return stands;
  }

  /** If a person has the branch checked out, their files follow, unless their own edits are in the way. */
  async #move(ref: string, from: string, to: string): Promise<void> {
    const folder = await this.repository.checkoutOf(ref);
    if (folder) {
      const git = await Git.in(folder);
      await git.attempt(["update-index", "-q", "--refresh"]);
      await git.text(["read-tree", "-m", "-u", from, to]).catch((error) => {
        throw new GitError(
          `${shortName(ref)} is checked out in ${folder}, with edits that are in the way. Stash them, or switch to another branch. ${messageOf(error)}`,
        );
      });
    }
    await this.repository.setRef(ref, to, from);
  }

  find(): Promise<string | undefined> {
    return this.#settled(async ({ tip }) => tip);
  }

  /** Where a missing branch starts: at its last merge, unless the base has that work, since its tasks are done. */
  async startFor(base: string, lastMerge: string | null): Promise<string> {
    const { repository } = this;
    const head = lastMerge && (await repository.commits.find(lastMerge));
    return !head || (await shippedAs(repository, head)) || (await repository.commits.holds(base, head)) ? base : head;
  }

  /** Makes the branch if it is not there. */
  open(base: string, lastMerge: string | null): Promise<{ ref: string; tip: string }> {
    return this.#settled(async ({ ref, tip }) => {
      const start = tip ?? (await this.startFor(base, lastMerge));
      if (!tip) await this.repository.setRef(ref, start, "");
      return { ref, tip: start };
    });
  }

  /** Moves it from `from` to `head`, which holds `rounds`. False if it is no longer there, or a round no longer waits. */
  advance(from: string, { head, rounds }: Landing): Promise<boolean> {
    return this.#settled(async ({ ref, tip }) => {
      if (tip !== from) return false;
      const journal = { from, head, rounds };
      if (rounds.length > 0) await this.#journal.write(journal);
      await this.#move(ref, from, head);
      return rounds.length === 0 || this.#settle(journal);
    });
  }

  /** Deletes it if `base` holds its work. Returns its ref if so. */
  removeIfHeld(base: string): Promise<string | undefined> {
    const { repository } = this;
    return this.#settled(async ({ ref, tip }) => {
      if (!tip || (await repository.checkoutOf(ref)) || !(await repository.commits.holds(base, tip))) return undefined;
      await noteShipped(repository, tip, base);
      await repository.commits.git.text(["update-ref", "-d", ref, tip]);
      return ref;
    });
  }
}
