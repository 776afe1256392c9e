import { lstatSync, lutimesSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { distinct } from "../../contract/collections.ts";
import { dependencyFolderOf } from "../git/dependency-folders.ts";
import { readable } from "../git/git.ts";
import type { Slot } from "./slot.ts";

/** What the result of `setup` depends on, and so when it has to run again. */

/** The files that say what a package manager installs. */
export const MANIFESTS = [
  ...[
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-*.yaml",
    "bun.lock*",
    "deno.lock",
    ".npmrc",
    ".yarnrc*",
    ".nvmrc",
    "patches/*.patch",
    "*.prisma",
  ],
  ...[
    "pyproject.toml",
    "requirements*.txt",
    "requirements/*.txt",
    "setup.py",
    "setup.cfg",
    "Pipfile*",
    "poetry.lock",
    "uv.lock",
    "pdm.lock",
    ".python-version",
  ],
  ...[
    "Cargo.toml",
    "Cargo.lock",
    "go.mod",
    "go.sum",
    "go.work",
    "Gemfile*",
    "*.gemspec",
    "composer.json",
    "composer.lock",
    "mix.exs",
    "mix.lock",
  ],
  ...[
    "pom.xml",
    "*.gradle",
    "*.gradle.kts",
    "*.csproj",
    "packages.lock.json",
    "pubspec.*",
    "Package.swift",
    "Package.resolved",
    "Makefile",
    ".tool-versions",
  ],
].map((name) => `:(glob)**/${name}`);

/** What package managers leave beside their folders, whatever the project's own code says. */
const INSTALLED =
  /(?:^|\/)(?:\.husky|\.yarn|\.pnp\.[\w.]+|\.bundle|vendor|deps|[^/]+\.egg-info|[^/]+[.-]lock(?:\.json|\.yaml|b)?)(?:\/|$)/;

/** `pip install .` copies the project into the environment, and notes that in the package's `direct_url.json`. */
async function holdsCopyOfProject({ worktree: { git, folder } }: Slot, environment: string): Promise<boolean> {
  const pattern = `:(glob)${environment}**/site-packages/*.dist-info/direct_url.json`;
  for (const path of await git.list(["ls-files", "-z", "--others", "--", pattern])) {
    const origin = await readFile(join(folder, path), "utf8").catch(() => "");
    if (origin.includes('"dir_info"') && !/"editable":\s*true/.test(origin)) return true;
  }
  return false;
}

/** What setup has made from the project's own code. It would be stale for any other commit. */
export async function builtFromSource(slot: Slot): Promise<string[]> {
  const built: string[] = [];
  for (const path of slot.record.furnishing.made) {
    const isEnvironment = /(?:^|\/)\.?venv\/$/.test(path);
    if (isEnvironment ? await holdsCopyOfProject(slot, path) : !dependencyFolderOf(path) && !INSTALLED.test(path))
      built.push(path);
  }
  return built;
}

export const ALL_FILES = ["."];
/** More would make too long a command line. */
const MAX_PATHSPECS = 200;

/** A disk that is mounted with `noatime` does not. */
function recordsReads(folder: string): boolean {
  const probe = join(folder, ".git");
  lutimesSync(probe, 0, lstatSync(probe).mtime);
  readFileSync(probe);
  return lstatSync(probe).atimeMs > 0;
}

/**
 * Begins to watch which of the project's files are read, apart from manifests, and returns the function that says so
 * in pathspecs. It goes by access times, and says undefined on a disk that keeps none.
 */
export async function watchSources({ worktree: { git, folder } }: Slot): Promise<() => string[] | undefined> {
  if (!recordsReads(folder)) return () => undefined;
  const manifests = new Set(await git.list(["ls-files", "-z", "--", ...MANIFESTS]));
  const sources = (await git.list(["ls-files", "-z"])).filter((path) => !manifests.has(path)).map(readable);
  const readSinceWritten = (): { path: string; mtime: Date }[] =>
    sources.flatMap((path) => {
      const stat = lstatSync(join(folder, path), { throwIfNoEntry: false });
      return stat?.isFile() && stat.atimeMs > stat.mtimeMs ? { path, mtime: stat.mtime } : [];
    });
  // Linux notes only the first read after a write, unless the access time is set back.
  for (const { path, mtime } of readSinceWritten()) lutimesSync(join(folder, path), 0, mtime);

  return () => {
    // A generator that has read a file would also read a new one beside it.
    const places = distinct(readSinceWritten().map(({ path }) => (dirname(path) === "." ? path : dirname(path))));
    return places.length > MAX_PATHSPECS ? ALL_FILES : places.map((path) => `:(literal)${path}`);
  };
}

const PLAIN_INSTALL = /^(?:npm|pnpm|yarn|bun)(?: (?:ci|install|i))?(?: --[\w=-]+)*$/;
/** In a `package.json`: a script that an install runs, or a package that it copies from the repository. */
const USES_OWN_CODE = '"(pre|post)?(install|prepare)"[[:space:]]*:|"file:|"injected"';

/** Whether the command is a plain install, in a project that gives it none of its own code to run or copy. */
export async function onlyInstalls({ worktree: { git } }: Slot, command: string): Promise<boolean> {
  if (!PLAIN_INSTALL.test(command)) return false;
  return !(await git.confirms(["grep", "--quiet", "-E", USES_OWN_CODE, "HEAD", "--", ":(glob)**/package.json"]));
}
