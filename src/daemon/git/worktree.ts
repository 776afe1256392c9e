import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Git, GitOptions } from "./git.ts";
import type { JsonFile } from "./json-file.ts";

/** What one submission added to the branch. */
interface Span {
  taskUuid: string;
  /** A commit or a tree. */
  from: string;
  to: string;
}

export interface WorktreeRecord {
  name: string;
  /** The commit that the branch started from. */
  base: string;
  /** End to end from `base`, so that each change made on the branch is in some task's diff. */
  spans: Span[];
}

export interface Change {
  commit: string;
  diff: string;
}

export interface Commit {
  taskUuid: string;
  subject: string;
  author: string;
}

export function branchOf({ name }: WorktreeRecord): string {
  return `chorus/${name}`;
}

/** Looking inside a submodule would run git there, under a configuration that the agent could have written. */
const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"];

/** One conversation's work tree. It uses git's plumbing, which opens no editor, signs nothing and starts no upkeep. */
export class Worktree {
  readonly #git: Git;
  /** Sees no work tree, so that no `.gitattributes` there can hide a file's lines from the reviewer. */
  readonly #objects: Git;

  constructor(
    private readonly repository: Git,
    readonly folder: string,
    gitDir: string,
    private readonly file: JsonFile<WorktreeRecord>,
    private record: WorktreeRecord,
  ) {
    this.#git = repository.at(gitDir, folder);
    this.#objects = repository.at(gitDir, dirname(file.path));
  }

  get branch(): string {
    return branchOf(this.record);
  }

  head(): Promise<string> {
    return this.#git.text(["rev-parse", "HEAD"]);
  }

  /** Ignored files count as work too, until something has been submitted. After that they are build output. */
  async isClean(): Promise<boolean> {
    const ignored = this.record.spans.length === 0 ? ["--ignored"] : [];
    return (await this.#git.text([...STATUS, "--untracked-files=normal", ...ignored])) === "";
  }

  /**
   * Commits what is uncommitted, and gives the task all that the branch has gained since the last submission.
   * `change` is the task's whole change, over all its rounds. `undo` is for a submission that is then refused: the
   * commit stays, and counts towards the next one.
   */
  async submit(commit: Commit): Promise<{ change: Change | undefined; undo(): Promise<void> }> {
    const before = this.record;
    const [submitted, to] = [before.spans.at(-1)?.to ?? before.base, await this.#commitAll(commit)];
    const from = await this.#withUpstream(submitted, to);
    const isEmpty = (await this.#treeOf(from)) === (await this.#treeOf(to));
    const spans = isEmpty ? before.spans : [...before.spans, { taskUuid: commit.taskUuid, from, to }];
    const own = spans.filter(({ taskUuid }) => taskUuid === commit.taskUuid);
    const last = own.at(-1);
    const change = last && { commit: last.to, diff: await this.#diffOf(own) };
    await this.#save({ ...before, spans });
    return { change, undo: () => this.#save(before) };
  }

  #save(record: WorktreeRecord): Promise<void> {
    this.record = record;
    return this.file.write(record);
  }

  async #commitAll({ taskUuid, subject, author }: Commit): Promise<string> {
    const git = this.#git;
    // Latin-1 carries each byte of a file name through unchanged.
    const entries = (await git.bytes([...STATUS, "--untracked-files=all"])).toString("latin1").split("\0");
    const paths = entries.filter(Boolean).map((entry) => `${entry.slice("XY ".length)}\0`);
    await git.text(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      input: Buffer.from(paths.join(""), "latin1"),
    });

    const [tree, head] = [await git.text(["write-tree"]), await this.head()];
    if (tree === (await this.#treeOf(head))) return head;
    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, `${author} (Chorus)`],
      [`GIT_${role}_EMAIL`, "agent@chorus.invalid"],
    ]);
    const commit = await git.text(["commit-tree", "--no-gpg-sign", "-p", head, tree], {
      input: `${subject}\n\nChorus-Task: ${taskUuid}\n`,
      env: Object.fromEntries(identity),
    });
    await git.text(["update-ref", "-m", "chorus: submission", "HEAD", commit, head]);
    return commit;
  }

  #treeOf(commit: string): Promise<string> {
    return this.#git.text(["rev-parse", `${commit}^{tree}`]);
  }

  /** What was submitted, plus what a merge or rebase has since brought into `head` from the repository's own branch. */
  async #withUpstream(submitted: string, head: string): Promise<string> {
    const now = await this.repository.attempt(["merge-base", "HEAD", head]);
    const then = now && (await this.repository.attempt(["merge-base", now, submitted]));
    return (now && then && then !== now && (await this.#replay(then, now, submitted))) || submitted;
  }

  /** One patch where the spans can be joined. If anything else changed one of their files in between, one per span. */
  async #diffOf(spans: Span[]): Promise<string> {
    const patches: { from: string; to: string }[] = [];
    for (const { from, to } of spans) {
      const previous = patches.at(-1);
      const joined = previous && (await this.#replay(from, to, previous.to));
      if (previous && joined) previous.to = joined;
      else patches.push({ from, to });
    }
    const diff = ["diff-tree", "-p", "-M", "--no-ext-diff", "--no-textconv"];
    const texts = await this.#withBlankIndex((options) =>
      Promise.all(patches.map(({ from, to }) => this.#objects.bytes([...diff, from, to], options))),
    );
    return Buffer.concat(texts).toString();
  }

  /** The tree `onto` with the files that changed between `from` and `to`, unless `onto` has other versions of them. */
  #replay(from: string, to: string, onto: string): Promise<string | undefined> {
    return this.#withBlankIndex(async (options) => {
      const merged = await this.#objects.attempt(["read-tree", "-i", "-m", "--aggressive", from, onto, to], options);
      return merged === undefined ? undefined : this.#objects.attempt(["write-tree"], options);
    });
  }

  #withBlankIndex<Result>(use: (options: GitOptions) => Promise<Result>): Promise<Result> {
    const index = join(dirname(this.file.path), `${randomUUID()}.index`);
    return use({ env: { GIT_INDEX_FILE: index } }).finally(() => rm(index, { force: true }));
  }
}
