import { say } from "../log.ts";
import { GitError } from "./git.ts";
import { type Repository, shortName } from "./repository.ts";
import { shippedAs } from "./shipped.ts";
import { listed } from "./unsubmittable.ts";

/** Decides between a branch here and the same branch on the remote. */

/** For each branch, the commit on which this clone and the remote last agreed. It tells which of the two has moved. */
export const AGREED = "refs/chorus/agreed/";

/** For a commit that a branch is about to leave behind. Returns the branch that now has it. */
export async function keepAside(repository: Repository, commit: string): Promise<string> {
  const { ref } = await repository.branch(`stray-${commit.slice(0, 12)}`);
  await repository.setRef(ref, commit);
  return shortName(ref);
}

export async function joinCopies(repository: Repository, name: string, ours: string, theirs: string): Promise<string> {
  const { commit, conflicts } = await repository.commits.join([ours, theirs], "Merge what the remote has");
  if (conflicts.length === 0) return commit;
  throw new GitError(
    `${shortName((await repository.branch(name)).ref)} in ${repository.root} conflicts with its commit ${theirs} on the remote, in ${listed(conflicts)}. Merge that commit into it by hand.`,
  );
}

/**
 * The commit that an idea branch is to have in both places, or undefined if it is to have none here. Where only one
 * side has changed, that side wins, even if a person has amended, reset or deleted it.
 */
export async function agreeOn(
  repository: Repository,
  name: string,
  ours: string | undefined,
  theirs: string | undefined,
): Promise<string | undefined> {
  const { commits } = repository;
  const agreed = await commits.find(AGREED + name);
  if (!theirs || theirs === agreed || theirs === ours) return ours;
  if (ours && (await commits.contains(theirs, ours))) return theirs;
  if (await shippedAs(repository, theirs)) return ours;
  if (!ours) return theirs;
  if (ours !== agreed) return joinCopies(repository, name, ours, theirs);
  if (!(await commits.holds(theirs, ours)))
    say("warning", `${name} was rewritten on the remote. What it had is kept on ${await keepAside(repository, ours)}.`);
  return theirs;
}
