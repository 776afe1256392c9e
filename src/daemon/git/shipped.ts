import { distinct } from "../../contract/collections.ts";
import { OWN_EMAIL } from "./commits.ts";
import { OWN_BRANCHES, type Repository } from "./repository.ts";

/** Where the work of an idea branch is once the base has it, which after a squash merge git alone cannot tell. */

/** In the message of each commit that the merge queue makes. */
export const TASK_TRAILER = "Chorus-Task";
export const ROUND_TRAILER = "Chorus-Round";

const SHIPPED = "refs/chorus/shipped/";

/** Remembers that `base` holds the work of `tip`. That also keeps the commits of a branch which is then deleted. */
export async function noteShipped(repository: Repository, tip: string, base: string): Promise<void> {
  await repository.setRef(SHIPPED + tip, await repository.commits.asMergeOf(base, tip));
}

/** For work that the base has lost again. */
export async function forgetShipped({ commits }: Repository, commit: string): Promise<void> {
  const notes = await commits.git.text(["for-each-ref", "--format=delete %(refname)", "--contains", commit, SHIPPED]);
  if (notes) await commits.git.text(["update-ref", "--stdin"], { input: `${notes}\n` });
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

/**
 * `tip`, joined with the copies that `base` has of its earlier work. After a squash, the rest of the branch would
 * otherwise bring that work a second time, and conflict with it.
 */
export async function pastWhatShipped({ commits }: Repository, tip: string, base: string): Promise<string> {
  const notes = await commits.git.text([
    "for-each-ref",
    "--format=%(objectname) %(parent)",
    `--no-merged=${tip}`,
    SHIPPED,
  ]);
  const own = (await commits.git.text(["rev-list", `${base}..${tip}`])).split("\n");
  let commit = tip;
  for (const [note = "", copy = "", original = ""] of notes.split("\n").map((line) => line.split(" "))) {
    if (!original || !own.includes(original) || !(await commits.contains(base, copy))) continue;
    const joined = await commits.join([commit, note], "Go on from what has shipped");
    if (joined.conflicts.length === 0) commit = joined.commit;
  }
  return commit;
}

/** A person who resolves a conflict in a squash or a rebase changes the diff, but git keeps the commits' messages. */
async function namesEveryRound({ commits }: Repository, base: string, commit: string): Promise<boolean> {
  const log = (range: string, format: string): Promise<string> =>
    commits.git.text(["rev-list", "--no-commit-header", `--format=${format}`, range]);
  const authors = (await log(`${base}..${commit}`, "%ae")).split("\n");
  if (authors.some((email) => email !== OWN_EMAIL)) return false;
  const rounds = (await log(`${base}..${commit}`, `%(trailers:key=${ROUND_TRAILER})`)).split("\n").filter(Boolean);
  const messages = (await log(`${commit}..${base}`, "%B")).split("\n").map((line) => line.trim());
  return rounds.length > 0 && rounds.every((line) => messages.includes(line));
}

/** Whether `base` has the work of an idea branch's commit, however it got there. */
export async function hasShipped(repository: Repository, base: string, commit: string): Promise<boolean> {
  const { commits } = repository;
  if (await commits.contains(base, commit)) return true;
  if (await commits.holds(base, await pastWhatShipped(repository, commit, base))) return true;
  const shipped = await shippedAs(repository, commit);
  return (
    (shipped !== undefined && (await commits.contains(base, shipped))) || namesEveryRound(repository, base, commit)
  );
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
