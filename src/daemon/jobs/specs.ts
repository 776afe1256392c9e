import { lstatSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "../../contract/api.ts";
import { distinct } from "../../contract/collections.ts";
import { type CheckResult, describeChecks, isRed, type MergeJob } from "../../contract/delivery.ts";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { clip, indented } from "../../contract/text.ts";
import type { Base } from "../checks/settings.ts";
import { readable } from "../git/git.ts";
import type { IdeaBranch } from "../git/idea-branch.ts";
import type { Repository } from "../git/repository.ts";
import { type Owner, startOf, subjectOf } from "../git/worktree.ts";
import { UNFURNISHED } from "../worktrees/slot.ts";
import { LANDED_PLANS, PLANS } from "./conversation.ts";
import { DONE, type Run, watcherOf } from "./job.ts";
import { redAlready } from "./mending.ts";

/** A planner's spec files reach the idea branch at the approval, and are archived there after the last task. */

const FOLDERS = ["openspec", ".chorus/specs"].map((folder) => `:(glob)**/${folder}/**`);
const OPEN_CHANGE = /^(?<root>(?:.*\/)?)openspec\/changes\/(?!archive\/)(?<slug>\w[\w.-]*)\//;
const LASTING_SPEC = /(?:^|\/)\.chorus\/specs\/[^/]+\/spec\.md$/;
const ACTIVE = /^(?<before>\uFEFF?---\r?\n(?:(?!---).*\r?\n)*?status:[ \t]*)(?<quote>["']?)active\k<quote>/i;

interface SpecChange {
  /** As `Commits.treeWith` takes them. */
  entries: string[];
  message: string;
  problem?: string;
}

async function specsWritten(
  run: Run<MergeJob>,
  plan: string | undefined,
  tip: string,
  base: Base,
): Promise<SpecChange> {
  const { commits } = run.clone.repository;
  const changes = plan
    ? await commits.changes((await startOf(commits, [plan], [tip, base.commit])).start, plan, [], FOLDERS)
    : [];
  return { entries: changes.map(({ after }) => after), message: `Add the specs of ${subjectOf(run.turn.topic.title)}` };
}

/** The spec files that the idea branch has added or changed. */
async function specsOn({ commits }: Repository, tip: string, base: Base): Promise<string[]> {
  const changes = await commits.changes(
    (await commits.shared(base.commit, tip)) ?? base.commit,
    tip,
    ["--diff-filter=d"],
    FOLDERS,
  );
  return changes.map(({ path }) => readable(path));
}

async function specsArchived(run: Run<MergeJob>, tip: string, base: Base): Promise<SpecChange> {
  const { repository, pools, shell } = run.clone;
  const paths = await specsOn(repository, tip, base);
  const message = `Archive the specs of ${subjectOf(run.turn.topic.title)}`;
  const commands = distinct(
    paths.flatMap((path) => {
      const { root = "", slug } = OPEN_CHANGE.exec(path)?.groups ?? {};
      return slug && /^[\w./-]*$/.test(root)
        ? `cd ./${root} && OPENSPEC_TELEMETRY=0 openspec archive ${slug} --yes`
        : [];
    }),
  );
  return pools.review.use({ commit: tip }, run.progress.signal, async (slot) => {
    await slot.reset(tip);
    for (const path of paths
      .filter((name) => LASTING_SPEC.test(name))
      .map((name) => join(slot.worktree.folder, name))) {
      if (lstatSync(path).isFile())
        await writeFile(path, (await readFile(path, "utf8")).replace(ACTIVE, "$<before>done"));
    }
    const results: CheckResult[] = [];
    for (const command of commands)
      results.push(await shell.run(slot, { name: "archive", command, network: false }, base.settings, watcherOf(run)));
    const owner: Owner = { ref: "refs/chorus/none", title: message, author: run.seat.agentName, foundations: [tip] };
    const { tree } = await slot.worktree.peek(owner, UNFURNISHED);
    const entries = (await repository.commits.changes(tip, tree, [], FOLDERS)).map(({ after }) => after);
    const red = results.filter(isRed);
    return {
      entries,
      message,
      problem:
        red.length > 0
          ? `The OpenSpec change was not archived. Archive it on the idea's branch.\n\n${fencedOutput(red)}`
          : undefined,
    };
  });
}

function fencedOutput(red: CheckResult[]): string {
  return indented(describeChecks(red));
}

export async function runSpecs(
  run: Run<MergeJob>,
  specs: NonNullable<MergeJob["specs"]>,
  base: Base,
  branch: IdeaBranch,
): Promise<TurnEnd> {
  const { repository } = run.clone;
  const { commits } = repository;
  const footing = { base, lastMerge: run.job.head };
  const tip = (await branch.find(footing)) ?? (await branch.startFor(base.commit, run.job.head));
  const plan = specs.action === "land" ? await commits.find(PLANS + specs.from) : undefined;
  const change = await (specs.action === "land" ? specsWritten(run, plan, tip, base) : specsArchived(run, tip, base));
  let { problem } = change;
  let head = tip;

  const tree = await commits.treeWith(tip, change.entries);
  if (tree !== (await commits.treeOf(tip))) {
    const commit = await commits.create({ tree, parents: [tip], message: change.message });
    const red = (await run.clone.checker.ofRepository(commit, base.settings, watcherOf(run))).filter(isRed);
    const isTheirFault = red.length > (await redAlready(run.clone, red, tip, base, watcherOf(run))).length;
    if (isTheirFault)
      problem = `The spec files were not committed to the idea's branch, because they fail its checks.\n\n${fencedOutput(red)}`;
    else {
      await branch.open(footing);
      // The branch has moved meanwhile, so the next job does this again.
      if (!(await branch.advance(base, tip, { head: commit, rounds: [] }))) return DONE;
      head = commit;
    }
  }
  const hasSpecs = (await specsOn(repository, head, base)).length > 0;
  if (specs.action === "land" && plan && head !== tip)
    await repository.setRef(LANDED_PLANS + specs.from, await commits.asMergeOf(head, plan));
  await run.progress.post("specs", {
    head: hasSpecs ? head : undefined,
    problem: problem && clip(problem, LIMITS.text),
  });
  return DONE;
}
