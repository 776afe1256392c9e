import { createHash } from "node:crypto";
import { closeSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { lockFile, tryLockFile } from "../file-lock.ts";
import { JsonFile } from "./git/json-file.ts";
import { Repository } from "./git/repository.ts";
import type { Worktree, WorktreeRecord } from "./git/worktree.ts";
import { nameFor } from "../contract/names.ts";
import { endProcessTree } from "./process/process-tree.ts";

const RECORD = ".worktree.json";
const IN_PLACE = "in-place";

/** The sole right to a work tree, among all daemons of this user. */
interface Hold {
  /** The system frees the lock when the last process that has this descriptor ends. */
  lock: number;
  /** What the processes that work there carry in their environment. */
  mark: string;
}

export interface Workplace extends Hold {
  cwd: string;
  /** Undefined outside a repository. */
  worktree: Worktree | undefined;
  leave(): Promise<void>;
}

interface TidyListener {
  onRemoved(branch: string): void;
  onError(error: unknown): void;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 32);
}

/** Where turns run: a worktree for each conversation or, outside a repository, the folder itself. */
export class Workplaces {
  private constructor(
    readonly folder: string,
    readonly repository: Repository | undefined,
    /** Outside the repository, where its tools would find the copies, and outside `.git`, which clients protect. */
    readonly worktrees: string,
    /** Records and locks. */
    readonly state: string,
  ) {}

  static async of(folder: string, chorusHome: string): Promise<Workplaces> {
    const repository = await Repository.holding(folder);
    const name = nameFor(basename(folder), digest(folder), 8);
    const [worktrees, state] = ["worktrees", "daemon"].map((kind) => {
      const path = join(chorusHome, kind, name);
      mkdirSync(path, { recursive: true, mode: 0o700 });
      return realpathSync.native(path);
    }) as [string, string];
    return new Workplaces(folder, repository, worktrees, state);
  }

  /** Waits while another daemon's turn, or what is left of one, still works there. */
  async enter(conversation: { uuid: string; title: string }, signal: AbortSignal): Promise<Workplace> {
    const { repository } = this;
    const place = repository ? conversation.uuid : IN_PLACE;
    const hold = await this.#hold(place, await lockFile(this.#lockOf(place), signal));
    const release = (): void => closeSync(hold.lock);
    if (!repository) return { ...hold, cwd: this.folder, worktree: undefined, leave: async () => release() };

    try {
      const record = this.#recordOf(place);
      // A failure to remove fails no turn; `tidy` reports it.
      const removeIfMerged = (): Promise<unknown> => repository.removeIfMerged(this.worktrees, record).catch(() => {});
      // So that a conversation whose work has been merged goes on from the repository's present state.
      await removeIfMerged();
      const worktree = await repository.open(this.worktrees, record, nameFor(conversation.title, conversation.uuid));
      const cwd = resolve(worktree.folder, repository.prefix);
      mkdirSync(cwd, { recursive: true });
      const leave = (): Promise<void> => removeIfMerged().then(release);
      return { ...hold, cwd, worktree, leave };
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Ends what a killed daemon left running, and removes the idle worktrees that are clean and merged. */
  async tidy(signal: AbortSignal, { onRemoved, onError }: TidyListener): Promise<void> {
    const records = readdirSync(this.state).filter((name) => name.endsWith(RECORD));
    for (const place of this.repository ? records.map((name) => basename(name, RECORD)) : [IN_PLACE]) {
      const lock = signal.aborted ? undefined : tryLockFile(this.#lockOf(place));
      if (lock === undefined) continue;
      await this.#hold(place, lock);
      const branch = await this.repository?.removeIfMerged(this.worktrees, this.#recordOf(place)).catch(onError);
      closeSync(lock);
      if (branch) onRemoved(branch);
    }
  }

  #recordOf(place: string): JsonFile<WorktreeRecord> {
    return new JsonFile(join(this.state, `${place}${RECORD}`));
  }

  #lockOf(place: string): string {
    return join(this.state, `${place}.lock`);
  }

  async #hold(place: string, lock: number): Promise<Hold> {
    const mark = digest(this.#lockOf(place));
    // With the lock free, a marked process has lost both its daemon and its guard.
    await endProcessTree(mark);
    return { lock, mark };
  }
}
