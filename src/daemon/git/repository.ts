import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { StartupError } from "../../startup-error.ts";
import { oneAtATime } from "../one-at-a-time.ts";
import { Git, GitError } from "./git.ts";
import type { JsonFile } from "./json-file.ts";
import { branchOf, Worktree, type WorktreeRecord } from "./worktree.ts";

function isUnderGit(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isUnderGit(dirname(folder)));
}

/** The repository that the daemon was started in. It adds and removes worktrees, and never pushes or merges. */
export class Repository {
  /** Git fails on a worktree that another command is still creating. */
  readonly #inTurn = oneAtATime();

  private constructor(
    readonly folder: string,
    /** Where `folder` is below the repository's top. */
    readonly prefix: string,
    readonly commonDir: string,
  ) {}

  /** Undefined outside a repository. */
  static async holding(folder: string): Promise<Repository | undefined> {
    if (!isUnderGit(folder)) return undefined;
    try {
      const git = await Git.in(folder);
      const commonDir = resolve(folder, await git.text(["rev-parse", "--git-common-dir"]));
      if (await git.attempt(["rev-parse", "--verify", "HEAD"]))
        return new Repository(folder, await git.text(["rev-parse", "--show-prefix"]), commonDir);
    } catch (error) {
      const cause = error instanceof GitError ? error.message : "Git did not start. Install it, and put it on PATH.";
      throw new StartupError(`Cannot use the repository at ${folder}. ${cause}`);
    }
    throw new StartupError(
      `The repository at ${folder} has no commit for a branch to start from. Make one: git commit --allow-empty -m Start`,
    );
  }

  /** The conversation's worktree under `parent`, made from the repository's HEAD if `file` records none. */
  open(parent: string, file: JsonFile<WorktreeRecord>, nameIfNew: string): Promise<Worktree> {
    return this.#inTurn(async () => {
      const git = await Git.in(this.folder);
      const recorded = file.read();
      const name = recorded?.name ?? nameIfNew;
      const folder = join(parent, name);
      const present = recorded && this.#find(git, folder, file, recorded);
      if (present) return present;

      // The record is written first, so a crash may have left it without a branch. A person may have deleted either.
      const fresh: WorktreeRecord = { name, base: await git.text(["rev-parse", "HEAD"]), spans: [] };
      const branch = branchOf(fresh);
      const hasBranch = await git.attempt(["rev-parse", "--verify", `refs/heads/${branch}`]);
      const record = hasBranch ? (recorded ?? { ...fresh, base: hasBranch }) : fresh;
      await file.write(record);
      if (!existsSync(folder)) await git.attempt(["worktree", "remove", folder]);
      if (!this.#find(git, folder, file, record))
        await git.text(["worktree", "add", ...(hasBranch ? [folder, branch] : ["-b", branch, folder, record.base])]);
      const made = this.#find(git, folder, file, record);
      if (!made) throw new GitError(`git does not list ${folder} among the worktrees. Run: git worktree repair`);
      return made;
    });
  }

  /** Removes a worktree and its branch if it is clean, and merged into the branch checked out here. Says which. */
  removeIfMerged(parent: string, file: JsonFile<WorktreeRecord>): Promise<string | undefined> {
    return this.#inTurn(async () => {
      const record = file.read();
      if (!record) return undefined;
      const git = await Git.in(this.folder);
      const worktree = this.#find(git, join(parent, record.name), file, record);
      // A detached HEAD keeps nothing: it is how a person looks at a branch before deciding.
      const target = await git.attempt(["symbolic-ref", "HEAD"]);
      const ref = `refs/heads/${branchOf(record)}`;
      const tip = await git.attempt(["rev-parse", "--verify", ref]);
      if (!worktree || !target || !tip || target === ref) return undefined;
      for (const commit of new Set([tip, await worktree.head()])) {
        if ((await git.attempt(["merge-base", "--is-ancestor", commit, target])) === undefined) return undefined;
      }
      if (!(await worktree.isClean())) return undefined;
      // Never forced: git checks once more, and also keeps a worktree that is locked or has submodules.
      if ((await git.attempt(["worktree", "remove", worktree.folder])) === undefined) return undefined;
      await git.attempt(["branch", "--delete", worktree.branch]);
      await file.remove();
      return worktree.branch;
    });
  }

  /** Goes by the repository's own list, since the worktree's `.git` file is within the agent's reach. */
  #find(git: Git, folder: string, file: JsonFile<WorktreeRecord>, record: WorktreeRecord): Worktree | undefined {
    const listed = join(this.commonDir, "worktrees");
    if (!existsSync(folder) || !existsSync(listed)) return undefined;
    const gitDir = readdirSync(listed)
      .map((name) => join(listed, name))
      .find((candidate) => {
        const pointer = join(candidate, "gitdir");
        return existsSync(pointer) && resolve(candidate, readFileSync(pointer, "utf8").trim(), "..") === folder;
      });
    return gitDir ? new Worktree(git, folder, gitDir, file, record) : undefined;
  }
}
