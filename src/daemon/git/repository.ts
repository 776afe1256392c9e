import { randomUUID } from "node:crypto";
import { closeSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import type { RepositoryFacts } from "../../contract/delivery.ts";
import { lockFile } from "../../file-lock.ts";
import { StartupError } from "../../startup-error.ts";
import { Commits } from "./commits.ts";
import { Git, GitError } from "./git.ts";
import { JsonFile } from "./json-file.ts";

/** The second is for a repository with a branch named `chorus`, beside which git allows no `chorus/...`. */
const PREFIXES = ["chorus", "chorus-work"] as const;

export const OWN_BRANCHES = PREFIXES.map((prefix) => `refs/heads/${prefix}/`);

/** Merging without a work tree takes this version. */
const OLDEST_GIT = "2.38";

function isUnderGit(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isUnderGit(dirname(folder)));
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}

export interface Branch {
  ref: string;
  tip: string | undefined;
}

/** The refs that decide where a branch of ours is: the two that it may have, and the one that rules the first out. */
export function refsOfBranch(name: string): [usual: string, other: string, obstacle: string] {
  return [`${OWN_BRANCHES[0]}${name}`, `${OWN_BRANCHES[1]}${name}`, `refs/heads/${PREFIXES[0]}`];
}

export async function locateBranch(name: string, find: (ref: string) => Promise<string | undefined>): Promise<Branch> {
  const [usual, other, obstacle] = refsOfBranch(name);
  for (const ref of [usual, other]) {
    const tip = await find(ref);
    if (tip) return { ref, tip };
  }
  return { ref: (await find(obstacle)) ? other : usual, tip: undefined };
}

/** The same for every way of spelling a remote, and without the credentials that it may hold. */
export function addressOf(url: string): string {
  const bare = url
    .replace(/^[\w+]+:\/\//, "")
    .replace(/^[^/]*@/, "")
    .replace(/[?#].*/, "");
  return bare
    .replace(/^([^/:]{2,}):(?:\d+\/)?\/?/, "$1/")
    .replace(/(?:\.git)?\/*$/, "")
    .toLowerCase();
}

/** The clone that the daemon was started in, and its refs. */
export class Repository {
  /** What every daemon in this clone shares: locks, records and the results of checks. No client may write there. */
  readonly state: string;
  readonly commits: Commits;

  private constructor(
    /** The user's own checkout. */
    readonly root: string,
    /** Where the daemon was started, below `root`. */
    readonly prefix: string,
    readonly commonDir: string,
    git: Git,
  ) {
    this.state = join(commonDir, "chorus");
    const scratch = join(this.state, "scratch");
    mkdirSync(scratch, { recursive: true });
    this.commits = new Commits(git, commonDir, scratch);
  }

  /** Undefined outside a repository. */
  static async holding(folder: string): Promise<Repository | undefined> {
    if (!isUnderGit(folder)) return undefined;
    const unusable = (cause: string): StartupError =>
      new StartupError(`Cannot use the repository at ${folder}. ${cause}`);
    const ask = ["rev-parse", "--show-toplevel", "--git-common-dir", "--show-prefix"];
    const [git, answer, version] = await Git.in(folder)
      .then((git) => Promise.all([git, git.text(ask), git.text(["version"])]))
      .catch((error) => {
        throw unusable(
          error instanceof GitError ? error.message : "Git did not start. Install it, and put it on PATH.",
        );
      });
    if (version.replace(/^\D+/, "").localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0)
      throw unusable(`The daemon needs git ${OLDEST_GIT} or later, and this is ${version}. Upgrade it.`);
    if (!(await git.attempt(["rev-list", "--max-count=1", "--all"])))
      throw unusable("It has no commit for a branch to start from. Make one: git commit --allow-empty -m Start");
    const [root = "", commonDir = "", prefix = ""] = answer.split("\n");
    return new Repository(root, prefix, realpathSync.native(resolve(folder, commonDir)), git);
  }

  /** In the user's checkout. It reads the configuration afresh, so that a filter which is new is switched off too. */
  git(): Promise<Git> {
    return Git.in(this.root);
  }

  /** Runs `work` while no other daemon or job in this clone holds the lock of that name. */
  async alone<Result>(name: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const lock = await lockFile(join(this.state, `${name}.lock`), signal);
    return work().finally(() => closeSync(lock));
  }

  async identify(signal: AbortSignal): Promise<Omit<RepositoryFacts, "hasChecks">> {
    const git = await this.git();
    const file = new JsonFile<string>(join(this.state, "clone.json"));
    const clone = await this.alone("clone", signal, async () => {
      const id = file.read() ?? randomUUID();
      await file.write(id);
      return id;
    });
    const remote = await this.usualRemote();
    const url = remote && (await git.attempt(["remote", "get-url", "--", remote]));
    const address = url ? addressOf(url.startsWith(".") ? resolve(this.root, url) : url) : undefined;
    return { name: basename(this.root), clone, remote: address, defaultBase: await this.#defaultBase(git, remote) };
  }

  async usualRemote(): Promise<string | undefined> {
    const remotes = (await this.commits.git.text(["remote"])).split("\n").filter(Boolean);
    return remotes.includes("origin") ? "origin" : remotes[0];
  }

  async #defaultBase(git: Git, remote: string | undefined): Promise<string> {
    const ofRemote = remote && (await git.attempt(["symbolic-ref", `refs/remotes/${remote}/HEAD`]));
    const checkedOut = await git.attempt(["symbolic-ref", "HEAD"]);
    for (const name of [
      ofRemote?.slice(`refs/remotes/${remote}/`.length),
      "main",
      "master",
      checkedOut && shortName(checkedOut),
    ])
      if (name && (await this.findBase(name))) return name;
    throw new StartupError(
      `The repository at ${this.root} has no branch to start from. Check one out: git switch -c main`,
    );
  }

  /** The local branch or, in a clone that has never checked it out, a remote's. */
  async findBase(name: string): Promise<string | undefined> {
    const local = await this.commits.find(`refs/heads/${name}`);
    if (local) return local;
    const patterns = ["--count=1", "--format=%(objectname)", `refs/remotes/*/${name}`];
    return (await this.commits.git.text(["for-each-ref", ...patterns])) || undefined;
  }

  /** The ref of one of Chorus's branches, and its tip if it exists. */
  branch(name: string): Promise<Branch> {
    return locateBranch(name, (ref) => this.commits.find(ref));
  }

  /** The caller is the only one of ours that may move this ref now, so a lock on it is a killed git's. */
  async setRef(ref: string, to: string, from?: string): Promise<void> {
    await rm(join(this.commonDir, `${ref}.lock`), { force: true });
    await this.commits.git.text(["update-ref", "-m", "chorus", ref, to, ...(from === undefined ? [] : [from])]);
  }

  /** Every linked worktree, by the repository's own list, since a worktree's `.git` file is within an agent's reach. */
  worktrees(): { gitDir: string; folder: string }[] {
    const listed = join(this.commonDir, "worktrees");
    return (existsSync(listed) ? readdirSync(listed) : []).flatMap((name) => {
      const gitDir = join(listed, name);
      const pointer = readIfThere(join(gitDir, "gitdir"));
      return pointer ? { gitDir, folder: resolve(gitDir, pointer.trim(), "..") } : [];
    });
  }

  /** The folder in which a branch is checked out, if it is. */
  async checkoutOf(ref: string): Promise<string | undefined> {
    const ask = (): Promise<string> => this.commits.git.text(["for-each-ref", "--format=%(worktreepath)", ref]);
    // Git fails on a worktree that another command is still creating.
    const folder = await ask().catch(() => this.alone("worktrees", AbortSignal.timeout(60_000), ask));
    return folder && existsSync(folder) ? folder : undefined;
  }
}

export function readIfThere(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}
