import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { say } from "../log.ts";
import { type Repository, readIfThere, shortName } from "./repository.ts";

/** An agent that may run git can check out the base or an idea branch and commit there, past every check. */

/** A file in the git folder of each worktree that is the daemon's. */
export const OWN_WORKTREE = "chorus";

/** A worktree's own log of HEAD starts empty with each task. */
export function logOfHead(gitDir: string): string[] {
  return (readIfThere(join(gitDir, "logs", "HEAD")) ?? "").split("\n");
}

/** In a line of that log, the branch or commit that was checked out. */
export const CHECKOUT = /(?<=\tcheckout: moving from \S+ to )\S+$/;

/** Where the branch would be without the moves that this log of a worktree's HEAD made while it was on it. */
function withoutMoves(log: string[], branch: string, tip: string): string {
  const moves: { from: string; to: string }[] = [];
  let current: string | undefined;
  for (const line of log) {
    const [from = "", to = ""] = line.split(" ");
    const entered = CHECKOUT.exec(line)?.[0];
    if (!entered && current === branch) moves.push({ from, to });
    current = entered ?? current;
  }
  return moves.reduceRight((commit, { from, to }) => (commit === to ? from : commit), tip);
}

/** Puts such commits on a branch of their own, as if the agent had made that one, and moves `branch` back. */
export async function takeBack(repository: Repository, branch: string): Promise<void> {
  const { commits } = repository;
  const ref = `refs/heads/${branch}`;
  for (const { gitDir } of repository.worktrees()) {
    const lines = existsSync(join(gitDir, OWN_WORKTREE)) ? logOfHead(gitDir) : [];
    const entries = lines.filter((line) => CHECKOUT.exec(line)?.[0] === branch);
    const tip = entries.length > 0 ? await commits.find(ref) : undefined;
    const rightful = tip && withoutMoves(lines, branch, tip);
    if (!tip || !rightful || rightful === tip) continue;

    const { ref: stray } = await repository.branch(`stray-${tip.slice(0, 12)}`);
    const name = shortName(stray);
    await commits.git.attempt(["update-ref", stray, tip, ""]);
    if (readIfThere(join(gitDir, "HEAD"))?.trim() === `ref: ${ref}`)
      await writeFile(join(gitDir, "HEAD"), `ref: ${stray}\n`);
    if (await commits.git.confirms(["update-ref", "-m", "chorus", ref, rightful, tip]))
      say("warning", `An agent committed on ${branch}. That has been moved to ${name}.`);
    const rewritten = lines.map((line) => (entries.includes(line) ? line.replace(CHECKOUT, name) : line));
    await writeFile(join(gitDir, "logs", "HEAD"), rewritten.join("\n"));
  }
}
