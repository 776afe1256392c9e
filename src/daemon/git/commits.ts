import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { distinct } from "../../contract/collections.ts";
import { oneLine } from "../../contract/names.ts";
import { asInput, type Git, GitError } from "./git.ts";
import { memo } from "./memo.ts";
import { ObjectReader } from "./object-reader.ts";

export const OWN_EMAIL = "agent@chorus.invalid";

/** A file that differs between two commits. Its path is as `Git.list` gives it. */
export interface FileChange {
  path: string;
  /** `A`, `D`, `M` or `T`. */
  status: string;
  /** As `update-index --index-info` takes it: the file before, and after. */
  before: string;
  after: string;
}

export interface Merged {
  tree: string;
  /** The files that did not merge. Where they are text, the tree has them with the conflicts marked. */
  conflicts: string[];
}

interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  /** An agent's name. */
  author?: string;
  /** With a fixed time, the same commit comes out each time. */
  date?: string;
}

/**
 * Reads and makes commits with no work tree, so that no `.gitattributes` of an agent's can hide a file's lines or run
 * a merge driver. It uses git's plumbing, which opens no editor, signs nothing and starts no upkeep.
 */
export class Commits {
  #emptyTree: Promise<string> | undefined;
  readonly #git: Git;
  readonly #objects: ObjectReader;
  readonly #shared = memo<string | undefined>();

  /** `scratch` is a folder that holds no file of the repository's. */
  constructor(
    git: Git,
    commonDir: string,
    private readonly scratch: string,
  ) {
    this.#git = git.at(commonDir, scratch).withIndex(join(scratch, "no-index"));
    this.#objects = new ObjectReader(this.#git);
  }

  get git(): Git {
    return this.#git;
  }

  close(): void {
    this.#objects.close();
  }

  /** The commit that a ref or an id names, if there is one. Every other method takes commits by their ids. */
  async find(name: string): Promise<string | undefined> {
    return (await this.#objects.read(`${name}^{commit}`))?.id;
  }

  async treeOf(commit: string): Promise<string> {
    const tree = await this.#objects.read(`${commit}^{tree}`);
    if (!tree) throw new GitError(`This clone has no commit ${commit}.`);
    return tree.id;
  }

  async #parentsOf(commit: string): Promise<string[]> {
    const [header = ""] = (await this.#objects.read(commit))?.content.toString().split("\n\n") ?? [];
    return header.match(/(?<=^parent )\w+/gm) ?? [];
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (await this.shared(commit, ancestor)) === ancestor;
  }

  /** The newest commit that `one` shares with a merge of the `others`. */
  async shared(one: string, ...others: string[]): Promise<string | undefined> {
    if (others.includes(one) || (others.length === 1 && (await this.#parentsOf(String(others))).includes(one)))
      return one;
    const commits = others.length === 1 ? [one, ...others].sort() : [one, ...others];
    const ask = (): Promise<string | undefined> =>
      this.#git.text(["merge-base", ...commits]).catch((error) => {
        // Any other failure, such as a commit that has not been fetched yet, must not be remembered as an answer.
        if (error instanceof GitError && error.code === 1) return undefined;
        throw error;
      });
    return this.#shared(commits.join(), ask);
  }

  /** Without those that another of them contains, in the order given. */
  async newestOf(commits: string[]): Promise<string[]> {
    const all = distinct(commits);
    if (all.length < 2) return all;
    const independent = await this.#git.text(["merge-base", "--independent", ...all]);
    return all.filter((commit) => independent.includes(commit));
  }

  create({ tree, parents, message, author, date }: NewCommit): Promise<string> {
    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, author ? `${oneLine(author)} (Chorus)` : "Chorus"],
      [`GIT_${role}_EMAIL`, OWN_EMAIL],
      ...(date ? [[`GIT_${role}_DATE`, date]] : []),
    ]);
    const args = ["commit-tree", "--no-gpg-sign", ...parents.flatMap((parent) => ["-p", parent]), tree];
    return this.#git.text(args, { input: `${message}\n`, env: Object.fromEntries(identity) });
  }

  async merge(ours: string, theirs: string): Promise<Merged> {
    if ((await this.#parentsOf(theirs)).includes(ours)) return { tree: await this.treeOf(theirs), conflicts: [] };
    const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
    const output = await this.#git.bytes(args).catch((error) => {
      if (error instanceof GitError && error.code === 1 && error.stdout.length > 0) return error.stdout;
      throw error;
    });
    const [tree = "", ...conflicts] = output.toString().split("\0").filter(Boolean);
    return { tree, conflicts };
  }

  /** A commit that contains all of them: one of themselves if it does, and otherwise a merge, conflicts and all. */
  async join(
    [first, ...others]: [string, ...string[]],
    message: string,
  ): Promise<{ commit: string; conflicts: string[] }> {
    let commit = first;
    const conflicts: string[] = [];
    for (const other of distinct(others)) {
      const shared = await this.shared(commit, other);
      if (shared === commit) commit = other;
      else if (shared !== other) {
        const merged = await this.merge(commit, other);
        conflicts.push(...merged.conflicts);
        commit = await this.create({ tree: merged.tree, parents: [commit, other], message });
      }
    }
    return { commit, conflicts: distinct(conflicts) };
  }

  /** `copy`, with `original` as a second parent. Merging it tells git that the work of both is one and the same. */
  async asMergeOf(copy: string, original: string): Promise<string> {
    const message = "Go on from what was merged";
    return this.create({
      tree: `${copy}^{tree}`,
      parents: distinct([copy, original]),
      message,
      date: "2000-01-01T00:00:00Z",
    });
  }

  /** Whether `base` has all the work of `commit`: by a merge, a rebase or a squash. */
  async holds(base: string, commit: string): Promise<boolean> {
    const shared = await this.shared(base, commit);
    if (!shared || shared === commit) return shared === commit;
    const { tree, conflicts } = await this.merge(base, commit);
    if (conflicts.length === 0) return tree === (await this.treeOf(base));
    // The base may have changed the same lines again since it took them.
    const squashed = await this.create({ tree: `${commit}^{tree}`, parents: [shared], message: "Squashed" });
    return (await this.#git.text(["cherry", base, squashed])).startsWith("-");
  }

  async changes(from: string, to: string, options: string[] = [], pathspecs: string[] = []): Promise<FileChange[]> {
    const fields = await this.#git.list([
      "diff-tree",
      "-r",
      "-z",
      "--no-renames",
      ...options,
      from,
      to,
      "--",
      ...pathspecs,
    ]);
    return fields.flatMap((field, index) => {
      if (index % 2 === 1) return [];
      const [oldMode, newMode, oldId, newId, status = ""] = field.slice(1).split(" ");
      const path = fields[index + 1] ?? "";
      return { path, status, before: `${oldMode} ${oldId}\t${path}`, after: `${newMode} ${newId}\t${path}` };
    });
  }

  /** A commit's files that match, each as an addition. */
  async files(commit: string, pathspecs: string[]): Promise<FileChange[]> {
    this.#emptyTree ??= this.#git.text(["hash-object", "-t", "tree", "--stdin"]);
    return this.changes(await this.#emptyTree, commit, [], pathspecs);
  }

  diff(from: string, to: string): Promise<string> {
    return this.#git.bytes(["diff-tree", "-p", "-M", "--no-ext-diff", "--no-textconv", from, to]).then(String);
  }

  /** The text of a file, if the commit has it. */
  async read(commit: string, path: string): Promise<string | undefined> {
    const file = await this.#objects.read(`${commit}:${path}`);
    return file && new TextDecoder().decode(file.content);
  }

  /** Runs `use` with an index that holds the files of `commit`. */
  async withIndexOf<Result>(commit: string, use: (git: Git) => Promise<Result>): Promise<Result> {
    const path = join(this.scratch, `${randomUUID()}.index`);
    const git = this.#git.withIndex(path);
    try {
      await git.text(["read-tree", commit]);
      return await use(git);
    } finally {
      await rm(path, { force: true });
    }
  }

  /** The tree of `commit`, with these entries of `FileChange`s in place of its own. */
  async treeWith(commit: string, entries: string[]): Promise<string> {
    if (entries.length === 0) return this.treeOf(commit);
    return this.withIndexOf(commit, async (git) => {
      await git.text(["update-index", "-z", "--index-info"], asInput(entries));
      return git.text(["write-tree"]);
    });
  }
}
