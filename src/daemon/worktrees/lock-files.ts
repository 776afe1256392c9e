import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path/posix";
import type { CheckResult } from "../../contract/delivery.ts";
import type { Watcher } from "../checks/commands.ts";
import type { Settings } from "../checks/settings.ts";
import type { Clone } from "../clone.ts";
import type { Commits } from "../git/commits.ts";
import type { Work } from "../git/worktree.ts";
import type { Slot } from "./slot.ts";

/** A worker that may run no command can edit a manifest, but not bring its lock file up to date. The daemon does that. */

const LOCKS: [manifest: string, lock: string, command: string][] = [
  ["package.json", "package-lock.json", "npm install --package-lock-only --ignore-scripts --no-audit --no-fund"],
  ["package.json", "pnpm-lock.yaml", "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts"],
  ["package.json", "yarn.lock", "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install"],
  ["package.json", "bun.lock", "bun install --lockfile-only"],
  ["pyproject.toml", "uv.lock", "uv lock"],
  ["pyproject.toml", "poetry.lock", "poetry lock"],
  ["Cargo.toml", "Cargo.lock", "cargo update --workspace"],
  ["go.mod", "go.sum", "go mod download all"],
  ["Gemfile", "Gemfile.lock", "bundle lock"],
];

/** No shell reads such a folder's name as anything else. */
const PLAIN = /^[\w@./-]+$/;

interface Lock {
  path: string;
  command: string;
}

async function nearestLock(
  commits: Commits,
  commit: string,
  manifest: string,
  folder: string,
): Promise<Lock | undefined> {
  for (const [, name, command] of LOCKS.filter(([kind]) => kind === manifest)) {
    const path = join(folder, name);
    if ((await commits.read(commit, path)) !== undefined) return { path, command: `cd ./${folder} && ${command}` };
  }
  return folder === "." ? undefined : nearestLock(commits, commit, manifest, dirname(folder));
}

/** The lock file of each manifest that the work has changed, and the command that updates it. */
async function locksBehind(commits: Commits, { start, commit }: Work): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const { path } of await commits.changes(start, commit)) {
    const lock = PLAIN.test(path) && (await nearestLock(commits, commit, basename(path), dirname(path)));
    if (lock) found.set(lock.path, lock.command);
  }
  return found;
}

/** The commands run in a checkout of their own, and only the lock files reach the worker's. */
export async function updateLockFiles(
  { repository, pools, shell, furnisher }: Clone,
  worker: Slot,
  work: Work,
  settings: Settings,
  watcher: Watcher,
): Promise<CheckResult[]> {
  const locks = await locksBehind(repository.commits, work);
  if (locks.size === 0) return [];
  return pools.check.use({ commit: work.commit }, watcher.signal, async (slot) => {
    await slot.reset(work.commit);
    await furnisher.copyInto(slot, await furnisher.filesToCopy(settings));
    const results: CheckResult[] = [];
    for (const [path, command] of locks) {
      const result = await shell.run(slot, { name: `update ${path}`, command, network: true }, settings, watcher);
      const updated = join(slot.worktree.folder, path);
      if (result.status === "passed" && isOwnFile(updated)) await worker.copyIn(updated, path);
      results.push(result);
    }
    return results;
  });
}

/** A link would have the daemon read a file that the sandbox hides. */
function isOwnFile(path: string): boolean {
  return Boolean(lstatSync(path, { throwIfNoEntry: false })?.isFile()) && realpathSync(path) === path;
}
