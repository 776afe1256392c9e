import { distinct } from "../../contract/collections.ts";
import { readable } from "../git/git.ts";
import type { Repository } from "../git/repository.ts";
import type { Slot } from "./slot.ts";

/** The clients' settings in a worktree. They can name commands, which a client would run outside any sandbox. */

/** Where a client looks for these names: at the top, and in the folder that it starts in. */
export function settingsPaths({ prefix }: Repository, names: string[]): string[] {
  return distinct(["", prefix]).flatMap((folder) => names.map((name) => `:(literal)${folder}${name}`));
}

/** The files under `pathspecs` that came neither from the user's checkout nor from any of these commits. */
export async function changedSettings(
  { worktree, record }: Slot,
  pathspecs: string[],
  commits: string[],
): Promise<string[]> {
  const list = async (...args: string[]): Promise<string[]> =>
    (await worktree.git.list([...args, "--", ...pathspecs])).map(readable);
  let edited = await list("ls-files", "-z");
  for (const commit of distinct(commits)) {
    if (edited.length === 0) break;
    const differing = await list(
      "diff",
      "-z",
      "--name-only",
      "--no-renames",
      "--no-ext-diff",
      "--diff-filter=d",
      commit,
    );
    edited = edited.filter((path) => differing.includes(path));
  }
  const added = await list("ls-files", "-z", "--others", "--exclude-standard");
  return [...edited, ...added].filter((path) => !record.furnishing.copied.includes(path));
}
