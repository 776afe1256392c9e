import { existsSync, lstatSync, realpathSync } from "node:fs";
import { copyFile, cp, mkdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { readable } from "../git/git.ts";
import type { JsonFile } from "../git/json-file.ts";
import type { Furnishing } from "../git/left-out.ts";
import { Unsubmittable } from "../git/unsubmittable.ts";
import type { Owner, Worktree } from "../git/worktree.ts";
import type { FolderLock } from "../process/folder-lock.ts";
import { isInside } from "../sandbox/toolchains.ts";

export interface SlotRecord {
  folder: string;
  /** Whose work it holds, or held last. */
  owner?: Owner;
  /** Its files may differ from what is on its owner's ref, so nobody else may have it. */
  isUnsaved?: boolean;
  /** Files of its owner's that no commit may hold. */
  uncommitted?: string[];
  /** When each of its latest owners came, by their refs. A client's session is tied to the folder that it ran in. */
  visits: Record<string, number>;
  furnishing: Furnishing;
  /** What `setup` ran for, and how it left the dependency folders. `sources` are the pathspecs of the code that it used. */
  setup?: { stamp: string; sources: string[]; sourcesStamp: string; fingerprint: string };
}

export const UNFURNISHED: Furnishing = { copied: [], made: [], madeAt: 0 };

const VISITS_KEPT = 200;

function holdsData(path: string): boolean {
  const stat = lstatSync(path);
  return !stat.isSocket() && !stat.isFIFO();
}

/** A worktree of a pool, while one job holds it. Setup is slow, so it goes from job to job with its dependencies. */
export class Slot implements FolderLock {
  /** Hides the secrets in the files that were copied here. */
  maskCopied: (text: string) => string = (text) => text;

  constructor(
    readonly worktree: Worktree,
    private readonly file: JsonFile<SlotRecord>,
    public record: SlotRecord,
    readonly lock: number,
    readonly mark: string,
    /** The first of its ten. */
    readonly port: number,
  ) {}

  update(change: Partial<SlotRecord>): Promise<void> {
    this.record = { ...this.record, ...change };
    return this.file.write(this.record);
  }

  /** Puts its owner's work on the owner's ref. If that cannot be done, this says why, and the files stay as they are. */
  async save(): Promise<Unsubmittable | undefined> {
    const { owner, furnishing, isUnsaved } = this.record;
    if (!owner || !isUnsaved) return undefined;
    try {
      const { leftOut } = await this.worktree.save(owner, furnishing);
      await this.update({
        isUnsaved: false,
        uncommitted: leftOut.filter(({ isWork }) => isWork).map(({ path }) => readable(path)),
      });
      return undefined;
    } catch (error) {
      if (error instanceof Unsubmittable) return error;
      throw error;
    }
  }

  async #putAside(): Promise<void> {
    const { owner, uncommitted = [], folder } = this.record;
    if (!owner) return;
    // A new folder each time, so that no copy is written through a link in an earlier one.
    const aside = join(dirname(folder), "left-out", basename(owner.ref), String(Date.now()));
    for (const path of uncommitted.filter((name) => existsSync(join(folder, name))))
      await cp(join(folder, path), join(aside, path), { recursive: true, verbatimSymlinks: true, filter: holdsData });
  }

  /** Does nothing if an agent has left a link on the way, which would have this write anywhere. */
  async copyIn(source: string, path: string): Promise<void> {
    const { folder } = this.worktree;
    const target = join(folder, path);
    let parent = dirname(target);
    while (!existsSync(parent)) parent = dirname(parent);
    if (!isInside(folder, realpathSync(parent))) return;
    await mkdir(dirname(target), { recursive: true });
    await rm(target, { recursive: true, force: true });
    await copyFile(source, target);
  }

  /** Checks out a commit, and removes all that is neither in it nor left by `setup`. Its last owner's work is saved. */
  async reset(commit: string, options?: { ref?: string; tree?: string }): Promise<void> {
    const { owner, furnishing } = this.record;
    if (owner) {
      await this.#putAside();
      await this.update({ owner: undefined, uncommitted: [] });
    }
    await this.worktree.checkOut(commit, options);
    await this.worktree.clean(furnishing.made);
  }

  /** Checks out `commit` on the owner's ref. Where it is that owner's already, its untracked files stay. */
  async moveIn(owner: Owner, commit: string | undefined): Promise<void> {
    const { ref } = owner;
    if (commit && this.record.owner?.ref !== ref) await this.reset(commit, { ref });
    else if (commit) {
      await this.#putAside();
      if (commit !== (await this.worktree.head())) await this.worktree.checkOut(commit, { ref });
    }
    const visits = Object.entries({ ...this.record.visits, [ref]: Date.now() }).sort(([, a], [, b]) => b - a);
    await this.update({ owner, isUnsaved: true, visits: Object.fromEntries(visits.slice(0, VISITS_KEPT)) });
  }
}
