import { distinct } from "../../contract/collections.ts";
import { OWN_BRANCHES, type Repository } from "./repository.ts";

/** Where the work of an idea branch is once the base has it, which after a squash merge git alone cannot tell. */

const SHIPPED = "refs/chorus/shipped/";

/** Remembers that `base` holds the work of `tip`. That also keeps the commits of a branch which is then deleted. */
export async function noteShipped(repository: Repository, tip: string, base: string): Promise<void> {
  await repository.setRef(SHIPPED + tip, await repository.commits.asMergeOf(base, tip));
}

/** The commit of the base that was found to hold this one's work, if any was. */
export async function shippedAs({ commits }: Repository, commit: string): Promise<string | undefined> {
  const parents = await commits.git.attempt([
    "for-each-ref",
    "--count=1",
    "--format=%(parent)",
    "--contains",
    commit,
    SHIPPED,
  ]);
  return parents?.split(" ")[0] || undefined;
}

/** The commit to merge so as to have the work of `commit`: itself, or the base's copy of it. */
export async function carrierOf(repository: Repository, commit: string, tip: string, base: string): Promise<string> {
  const { commits } = repository;
  if ((await commits.contains(tip, commit)) || (await commits.contains(base, commit))) return commit;
  const shipped = await shippedAs(repository, commit);
  if (shipped && (await commits.contains(base, shipped))) return shipped;
  const ideaBranches = OWN_BRANCHES.map((prefix) => `${prefix}idea-*`);
  const tips = await commits.git.text([
    "for-each-ref",
    "--format=%(objectname)",
    "--contains",
    commit,
    ...ideaBranches,
  ]);
  for (const holder of distinct([...tips.split("\n").filter(Boolean), commit])) {
    if (await commits.holds(tip, holder)) return tip;
    if (await commits.holds(base, holder)) return base;
  }
  return commit;
}
