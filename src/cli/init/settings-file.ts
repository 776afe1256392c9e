import { ClientError } from "../../client/errors.ts";
import { indented } from "../../contract/text.ts";
import type { Base } from "../../daemon/checks/settings.ts";
import { GitError } from "../../daemon/git/git.ts";
import type { Repository } from "../../daemon/git/repository.ts";
import { commitDraft, type Draft, draftInCheckout, hasSettingsFile, writeDraft } from "../../init/draft.ts";
import { proposeSettings } from "../../init/propose.ts";
import { ask } from "../ask.ts";
import type { InitFlags } from "./flags.ts";

/** Shows the `chorus.yaml` that the base should get: the checkout's own, or else a proposal. Undefined for none. */
export async function showDraft(repository: Repository, base: Base): Promise<Draft | undefined> {
  if (await hasSettingsFile(repository, base.commit)) return undefined;
  const own = draftInCheckout(repository);
  if (own) {
    console.log(`${own.name} is in your checkout, but not yet on ${base.name}.\n`);
    return own;
  }
  const { text, remarks } = await proposeSettings(repository.commits, base.commit);
  const proposal = text
    ? `This chorus.yaml fits what is on ${base.name}:\n\n${indented(text.trim())}\n`
    : `Nothing on ${base.name} says how to test it: no package.json, pyproject.toml, Cargo.toml, go.mod or make test.`;
  console.log(`${[proposal, ...remarks].join("\n").trim()}\n`);
  return text ? { name: "chorus.yaml", text } : undefined;
}

async function wantsCommit({ commit, yes }: InitFlags, { name }: Draft, base: string): Promise<boolean> {
  if (!commit || yes) return commit;
  return ask("Give --yes to commit the file, or --no-commit.", ({ confirm }) =>
    confirm({ message: `Commit ${name}, and nothing else, to ${base}?` }),
  );
}

/** Commits a draft that has passed, if the person agrees. Any other is left in the checkout. Resolves to which. */
export async function settleDraft(
  flags: InitFlags,
  repository: Repository,
  { draft, base, hasPassed }: { draft: Draft; base: string; hasPassed: boolean },
): Promise<boolean> {
  const { name } = draft;
  function leave(advice: string): false {
    writeDraft(repository.root, draft);
    console.log(`${name} is in your checkout, and counts once it is committed on ${base}. ${advice}`);
    return false;
  }
  if (!hasPassed) return leave("Mend the fault above, and run chorus init again.");
  if (!(await wantsCommit(flags, draft, base))) return leave("chorus init can do that later.");
  try {
    const commit = await commitDraft(repository, base, draft);
    console.log(`Committed ${name} to ${base}, as ${commit.slice(0, 12)}. Nothing was pushed.`);
  } catch (error) {
    if (!(error instanceof ClientError || error instanceof GitError)) throw error;
    process.exitCode = 1;
    return leave(`That failed: ${error.message}`);
  }
  const git = await repository.git();
  if (draftInCheckout(repository) && !(await git.text(["ls-files", "--", name])))
    console.log(`Delete your untracked copy before you switch to ${base}, or git will refuse to.`);
  return true;
}
