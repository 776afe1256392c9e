import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../client/errors.ts";
import { distinct } from "../../contract/collections.ts";
import { asObstacle } from "../obstacle.ts";
import type { FileChange } from "./commits.ts";
import { asInput, Git, GitError, readable } from "./git.ts";
import { type Repository, readIfThere, shortName } from "./repository.ts";
import { listed } from "./unsubmittable.ts";

/** Moves a branch that a person may have checked out. Their files follow, and none of their edits is touched. */

/** What git leaves in a worktree's git folder while an operation waits to be finished. */
const HALF_DONE = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

/** A rebase detaches HEAD, and writes the branch when it ends. */
export function requireNothingHalfDone(repository: Repository, ref: string): void {
  for (const { gitDir, folder } of [
    { gitDir: repository.commonDir, folder: repository.root },
    ...repository.worktrees(),
  ]) {
    const says = (file: string): string | undefined => readIfThere(join(gitDir, file))?.trim();
    const isRebased = ["rebase-merge", "rebase-apply"].some((state) => says(`${state}/head-name`) === ref);
    const pending = Object.entries(HALF_DONE).find(([file]) => existsSync(join(gitDir, file)));
    const operation = isRebased ? "rebase" : says("HEAD") === `ref: ${ref}` && pending?.[1];
    if (operation)
      throw asObstacle(
        new GitError(
          `${shortName(ref)} is in the middle of a ${operation} in ${folder}. Finish or abort that, and try again.`,
        ),
        { id: "half_done", branch: shortName(ref), folder },
      );
  }
}

/** The path and each folder above it. */
function lineageOf(path: string): string[] {
  return path === "." ? [] : [...lineageOf(dirname(path)), path];
}

/** The files that the move would overwrite, and that hold something of the person's. Git would not spare an ignored one. */
async function editsInTheWay(
  git: Git,
  folder: string,
  [from, to]: [string, string],
  changes: FileChange[],
): Promise<string[]> {
  const differing = (commit: string): Promise<string[]> =>
    git.list(["diff-index", "-z", "--name-only", "--cached", commit]);
  // A daemon that was killed may have brought the files along already.
  const notYetThere = new Set(await differing(to));
  const due = changes.filter(({ path }) => notYetThere.has(path));
  const edited = new Set([...(await differing(from)), ...(await git.list(["diff-files", "-z", "--name-only"]))]);
  const deleted = new Set(changes.flatMap(({ path, status }) => (status === "D" ? readable(path) : [])));

  const inTheWay = due.flatMap(({ path }) => (edited.has(path) ? readable(path) : []));
  for (const path of due.flatMap(({ path, status }) => (status === "A" ? readable(path) : []))) {
    const kindOf = (part: string): "folder" | "file" | undefined => {
      const stat = lstatSync(join(folder, part), { throwIfNoEntry: false });
      return stat && (stat.isDirectory() ? "folder" : "file");
    };
    const file = lineageOf(path).find((part) => kindOf(part) === "file");
    if (file && !deleted.has(file)) inTheWay.push(file);
    if (!file && kindOf(path) === "folder")
      inTheWay.push(...(await git.list(["ls-files", "-z", "--others", "--", `:(literal)${path}`])).map(readable));
  }
  return distinct(inTheWay);
}

/** Such as git-crypt's. They would be written in their stored form. */
async function filteredFiles(git: Git, changes: FileChange[]): Promise<string[]> {
  const fields = await git.list(["check-attr", "-z", "--stdin", "filter"], asInput(changes.map(({ path }) => path)));
  return fields.flatMap((path, index) =>
    index % 3 === 0 && git.skipsFilter(fields[index + 2] ?? "") ? readable(path) : [],
  );
}

/** In a clone that has never checked the base out, this makes its branch, as `git switch` would. */
export async function localBase(repository: Repository, name: string): Promise<string> {
  const [git, ref] = [await repository.git(), `refs/heads/${name}`];
  if (!(await repository.commits.find(ref))) {
    const upstream = await git.text(["for-each-ref", "--count=1", "--format=%(refname)", `refs/remotes/*/${name}`]);
    await git.text(["branch", "--track", name, upstream]);
  }
  return git.text(["rev-parse", "--verify", ref]);
}

/** `moveRef` moves the ref itself. If it throws, the files are put back. */
export async function moveWithFiles(
  repository: Repository,
  ref: string,
  [from, to]: [string, string],
  moveRef: () => Promise<unknown>,
): Promise<void> {
  requireNothingHalfDone(repository, ref);
  const folder = await repository.checkoutOf(ref);
  if (!folder) return void (await moveRef());
  const git = await (await Git.in(folder)).asSparseAsConfigured();
  await git.attempt(["update-index", "-q", "--refresh"]);
  const checkedOut = `${shortName(ref)} is checked out in ${folder}`;
  const changes = await repository.commits.changes(from, to);
  const filtered = await filteredFiles(git, changes);
  if (filtered.length > 0)
    throw new GitError(
      `${checkedOut}, where a git filter that the daemon does not run applies to ${listed(filtered)}. Nothing was changed. Switch to another branch, and try again.`,
    );
  const inTheWay = await editsInTheWay(git, folder, [from, to], changes);
  if (inTheWay.length > 0)
    throw asObstacle(
      new GitError(
        `${checkedOut}, with uncommitted files that are in the way: ${listed(inTheWay)}. Nothing was changed. Commit, stash or move them, or switch to another branch, and try again.`,
      ),
      { id: "files_in_the_way", branch: shortName(ref), folder, files: listed(inTheWay) },
    );
  await git.text(["read-tree", "-m", "-u", from, to]).catch((error) => {
    throw new GitError(`${checkedOut}, and its files could not be updated. ${messageOf(error)}`);
  });
  await moveRef().catch(async (error) => {
    // A commit of the person's that came between has the new files in it.
    if ((await repository.commits.find(ref)) === from) await git.attempt(["read-tree", "-m", "-u", to, from]);
    throw error;
  });
}
