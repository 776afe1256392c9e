import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ClientError } from "../client/errors.ts";
import { type Base, parseSettings, SETTINGS_FILE } from "../daemon/checks/settings.ts";
import { localBase, requireNothingHalfDone } from "../daemon/git/checkout.ts";
import { Git } from "../daemon/git/git.ts";
import type { Repository } from "../daemon/git/repository.ts";

/** A `chorus.yaml` that is not on the base yet. */
export interface Draft {
  name: string;
  text: string;
}

const MESSAGE = "Tell Chorus how to set up and test";
const MODE = "100644";

export async function hasSettingsFile({ commits }: Repository, commit: string): Promise<boolean> {
  return (await commits.git.list(["ls-tree", "-z", "--name-only", commit])).some((path) => SETTINGS_FILE.test(path));
}

export function draftInCheckout({ root }: Repository): Draft | undefined {
  const name = readdirSync(root).find((path) => SETTINGS_FILE.test(path));
  return name === undefined ? undefined : { name, text: readFileSync(join(root, name), "utf8") };
}

/** Leaves a file that is there as it is. */
export function writeDraft(folder: string, { name, text }: Draft): void {
  if (!existsSync(join(folder, name))) writeFileSync(join(folder, name), text, { flag: "wx" });
}

async function treeWithDraft(
  repository: Repository,
  commit: string,
  { name, text }: Draft,
): Promise<{ tree: string; blob: string }> {
  const git = await repository.git();
  const blob = await git.text(["hash-object", "-w", "--stdin", "--path", name], { input: text });
  return { blob, tree: await repository.commits.treeWith(commit, [`${MODE} ${blob}\t${name}`]) };
}

/** The base as it would be with the draft, on no branch. A linter that reads every file then judges this one too. */
export async function baseWithDraft(repository: Repository, base: Base, draft: Draft): Promise<Base> {
  const settings = parseSettings(draft.text, draft.name);
  const { tree } = await treeWithDraft(repository, base.commit, draft);
  const commit = await repository.commits.create({ tree, parents: [base.commit], message: MESSAGE });
  return { ...base, commit, settings, text: draft.text };
}

/**
 * Adds one commit to the base, as the user, that holds the draft and nothing else. Where the base is checked out, the
 * file appears there. No hook runs, since one may stash or rewrite the user's edits.
 */
export async function commitDraft(repository: Repository, base: string, draft: Draft): Promise<string> {
  const ref = `refs/heads/${base}`;
  const git = await repository.git();
  requireNothingHalfDone(repository, ref);
  if (!(await git.confirms(["var", "GIT_COMMITTER_IDENT"])))
    throw new ClientError("Git does not know who you are. Set user.name and user.email with git config.");
  const tip = await localBase(repository, base);
  if (await hasSettingsFile(repository, tip)) throw new ClientError(`${base} has got such a file meanwhile.`);

  const { tree, blob } = await treeWithDraft(repository, tip, draft);
  const signs = (await git.attempt(["config", "--type=bool", "commit.gpgSign"])) === "true";
  const commit = await git.text(["commit-tree", ...(signs ? ["-S"] : []), "-p", tip, "-m", MESSAGE, tree]);
  // The index comes first: if another git holds it, the branch has not moved yet.
  const checkout = await repository.checkoutOf(ref);
  if (checkout) {
    const there = await Git.in(checkout);
    writeDraft(checkout, draft);
    if (!(await there.text(["ls-files", "--", draft.name])))
      await there.text(["update-index", "--add", "--cacheinfo", `${MODE},${blob},${draft.name}`]);
  }
  await git.text(["update-ref", "-m", `commit: ${MESSAGE}`, ref, commit, tip]);
  return commit;
}
