import { mkdirSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { nameFor } from "../contract/names.ts";
import { Checker } from "./checks/checker.ts";
import { Shell } from "./checks/commands.ts";
import type { Allow } from "./choices.ts";
import type { Repository } from "./git/repository.ts";
import { Sandbox } from "./sandbox/sandbox.ts";
import { Pool, type PoolName } from "./worktrees/pool.ts";
import { Furnisher } from "./worktrees/setup.ts";

/** A planner's worktree is not set up, so keeping one for each conversation costs little. */
const CONVERSATIONS_KEPT = 16;

/** All that the jobs in one repository share. */
export interface Clone {
  repository: Repository;
  /** Where its worktrees are made. */
  folder: string;
  pools: Record<PoolName, Pool>;
  sandbox: Sandbox;
  shell: Shell;
  furnisher: Furnisher;
  checker: Checker;
}

interface CloneOptions {
  /** The clone's own id. */
  id: string;
  chorusHome: string;
  allow: Allow;
  workers: number;
  mask(text: string): string;
}

export function openClone(repository: Repository, { id, chorusHome, allow, workers, mask }: CloneOptions): Clone {
  const name = nameFor(basename(repository.root), id);
  const [folder, cache] = ["worktrees", "cache"].map((kind) => {
    const path = join(chorusHome, kind, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return realpathSync.native(path);
  }) as [string, string];
  const poolOf = (pool: PoolName, spareUpTo = 0): Pool => new Pool(repository, pool, folder, chorusHome, spareUpTo);
  const pools = {
    work: poolOf("work", 2 * workers),
    plan: poolOf("plan", CONVERSATIONS_KEPT),
    check: poolOf("check"),
    review: poolOf("review"),
  };
  const sandbox = new Sandbox(repository, cache);
  const shell = new Shell(sandbox, allow, mask);
  const furnisher = new Furnisher(repository, shell);
  return {
    repository,
    folder,
    pools,
    sandbox,
    shell,
    furnisher,
    checker: new Checker(repository, pools.check, furnisher, shell),
  };
}
