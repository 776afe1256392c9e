import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";

/** What a package manager or an interpreter fills. None is ever an agent's work. */
const DEPENDENCY_FOLDERS = new Set([
  "node_modules",
  "bower_components",
  ".pnpm-store",
  ".venv",
  "venv",
  ".tox",
  ".nox",
  "__pycache__",
]);

/** The outermost dependency folder on a path, which may be the path itself. */
export function dependencyFolderOf(path: string): string | undefined {
  const parts = path.split(/[\\/]/);
  const index = parts.findIndex((part) => DEPENDENCY_FOLDERS.has(part));
  return index < 0 ? undefined : parts.slice(0, index + 1).join("/");
}

/** Tools keep their caches among the dependencies, and every run changes those. */
const CACHE = /^(?:__pycache__|\.cache|\.tmp|\.vite(?:st|-temp)?|\.experimental-vitest-cache)$/;

/** Changes whenever a file in these folders is added, removed or written. */
export async function fingerprintOf(folders: string[]): Promise<string> {
  const hash = createHash("sha256");
  const pending = [...folders];
  for (const path of pending) {
    const stat = CACHE.test(basename(path)) ? undefined : lstatSync(path, { throwIfNoEntry: false });
    if (stat?.isDirectory()) pending.push(...(await readdir(path)).sort().map((name) => join(path, name)));
    // pnpm and uv link files from a store, and each new link elsewhere changes a file's ctime.
    else if (stat) hash.update(`${path} ${stat.size} ${stat.mtimeMs} ${stat.nlink > 1 ? "" : stat.ctimeMs}\n`);
  }
  return hash.digest("hex");
}
