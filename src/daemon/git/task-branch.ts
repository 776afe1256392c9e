import { AGREED, keepAside } from "./agreement.ts";
import type { Remote } from "./remote.ts";
import type { Repository } from "./repository.ts";

/** A task's branch on the remote, by which a worker in another clone goes on from where the last one stopped. */

/**
 * The commit that the task's worker goes on from. If another clone has worked on it since, that is its commit, and
 * edits of this clone's that it lacks are kept on a branch, which `keptOn` names.
 */
export async function latestWork(
  repository: Repository,
  name: string,
  remote: Remote | undefined,
): Promise<{ commit: string | undefined; keptOn?: string }> {
  const { commits } = repository;
  const { ref, tip: own } = await repository.branch(name);
  const theirs = (await remote?.branch(name))?.tip;
  if (!theirs || (own && theirs === (await commits.find(AGREED + name)))) return { commit: own };
  if (own && (await commits.contains(own, theirs))) return { commit: own };
  const keptOn = own && !(await commits.contains(theirs, own)) ? await keepAside(repository, own) : undefined;
  if (!own) await repository.setRef(ref, theirs, "");
  return { commit: theirs, keptOn };
}

/** Without `overwrites`, it is left alone if the remote's has work that this one lacks. */
export async function pushWork(
  repository: Repository,
  name: string,
  remote: Remote,
  overwrites = false,
): Promise<void> {
  const { commits } = repository;
  const { tip } = await repository.branch(name);
  const agreed = await commits.find(AGREED + name);
  if (!tip || (tip === agreed && !overwrites)) return;
  const theirs = await remote.branch(name);
  if (theirs.tip && !overwrites && !(await commits.contains(tip, theirs.tip))) return;
  if (tip === theirs.tip || (await remote.move(theirs, tip))) await repository.setRef(AGREED + name, tip);
  else await pushWork(repository, name, remote, overwrites);
}
