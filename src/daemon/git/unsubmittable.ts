import { existsSync, lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { distinct } from "../../contract/collections.ts";
import { type Git, readable } from "./git.ts";
import { type Repository, readIfThere, shortName } from "./repository.ts";
import { CHECKOUT, logOfHead } from "./strays.ts";

/** The worktree is in a state in which a commit of its files would not be all of the work. The message says what to mend. */
export class Unsubmittable extends Error {}

const NAMED = 20;

/** It has no words of its own, since it also stands in sentences of other languages. */
export function listed(names: string[]): string {
  return names.slice(0, NAMED).join(", ") + (names.length > NAMED ? `, … (+${names.length - NAMED})` : "");
}

const MARKER = /^(?:<{7}|>{7}) /m;
/** The daemon's merges label each side with its commit, which no file that is about conflicts would. */
const OWN_MARKER = "^(<{7}|>{7}) [0-9a-f]{40}";

function unresolved(paths: string[]): Unsubmittable {
  return new Unsubmittable(
    `These files still have conflict markers: ${listed(paths)}. Resolve each conflict, and remove its markers.`,
  );
}

export interface GitState {
  git: Git;
  gitDir: string;
  folder: string;
}

export function headOf({ commits }: Repository, gitDir: string): Promise<string | undefined> {
  return commits.find(`worktrees/${basename(gitDir)}/HEAD`);
}

/** The parents of the next commit: HEAD, and whatever a merge that the agent has started brings in. */
export async function parentsOfWork(
  repository: Repository,
  { git, gitDir, folder }: GitState,
  ref: string,
): Promise<[string, ...string[]]> {
  const { commits } = repository;
  if (["rebase-merge", "rebase-apply", "sequencer"].some((name) => existsSync(join(gitDir, name))))
    throw new Unsubmittable(
      "A rebase or a series of cherry-picks is half done. Finish it with --continue, or undo it with --abort.",
    );
  const merging = readIfThere(join(gitDir, "MERGE_HEAD"))?.split("\n").filter(Boolean) ?? [];
  const unmerged = distinct(
    ((await git.attempt(["ls-files", "-z", "--unmerged"])) ?? "")
      .split("\0")
      .filter(Boolean)
      .map((line) => line.slice(line.indexOf("\t") + 1)),
  );
  const marked = unmerged.filter(
    (path) =>
      lstatSync(join(folder, path), { throwIfNoEntry: false })?.isFile() &&
      MARKER.test(readFileSync(join(folder, path), "utf8")),
  );
  if (marked.length > 0) throw unresolved(marked);

  const [head, tip] = [await headOf(repository, gitDir), await commits.find(ref)];
  if (!head) throw new Unsubmittable(`HEAD has no commit. Go back with: git checkout ${tip ? shortName(ref) : "-"}`);
  if (tip && (await commits.shared(tip, head, ...merging)) !== tip)
    throw new Unsubmittable(
      `You have left ${shortName(ref)}, which has commits that the worktree lacks. Bring them in with: git merge ${shortName(ref)}`,
    );
  return [head, ...merging];
}

/** Work that the agent has put aside would be missing from the round without anyone's knowing. */
export async function requireNothingAside(
  { commits }: Repository,
  { git, gitDir }: GitState,
  ref: string,
  commit: string,
): Promise<void> {
  const moves = logOfHead(gitDir);
  const visited = [shortName(ref), ...moves.flatMap((line) => CHECKOUT.exec(line)?.[0] ?? [])];
  const stashes = (await commits.find("refs/stash"))
    ? (await git.text(["log", "--walk-reflogs", "--format=%gd %gs", "refs/stash"])).split("\n")
    : [];
  const stash = stashes.find((line) =>
    visited.some((branch) => line.toLowerCase().includes(` on ${branch.toLowerCase()}: `)),
  );
  if (stash) {
    const [name] = stash.split(" ");
    throw new Unsubmittable(
      `Some of your work is stashed. Bring it back with git stash pop ${name}, or give it up with git stash drop ${name}.`,
    );
  }
  const own = moves.flatMap((line) => /^\S+ (\S+) [^\t]*\tcommit/.exec(line)?.[1] ?? []);
  if (own.length === 0) return;
  const holding = distinct(own).flatMap((id) => ["--contains", id]);
  const elsewhere = await commits.git.text([
    "for-each-ref",
    "--format=%(refname)",
    ...holding,
    "--no-merged",
    commit,
    "refs/heads/",
  ]);
  const branches = elsewhere.split("\n").filter((name) => name !== ref && visited.includes(shortName(name)));
  if (branches.length > 0)
    throw new Unsubmittable(
      `You have committed work on ${listed(branches.map(shortName))} that the worktree lacks. Merge it, or delete that branch if it is not wanted.`,
    );
}

/** `since` is a commit of the idea branch. */
export async function requireResolved({ commits }: Repository, since: string, tree: string): Promise<void> {
  const marked = await commits.changes(since, tree, ["-G", OWN_MARKER, "--diff-filter=d"]);
  if (marked.length > 0) throw unresolved(marked.map(({ path }) => readable(path)));
}
