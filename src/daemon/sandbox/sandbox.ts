import { execFile } from "node:child_process";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, sep } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../../client/errors.ts";
import { distinct } from "../../contract/collections.ts";
import { BrokenBase } from "../checks/broken-base.ts";
import { findProgram } from "../clients/program.ts";
import type { Repository } from "../git/repository.ts";
import { sandboxEnvironment } from "./environment.ts";
import { findToolchains, SYSTEM } from "./toolchains.ts";

/** Runs an agent's code with bubblewrap, in a file system that has only what the code needs. */

export interface Invocation {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

export interface Confinement {
  /** The one folder of the repository's that may be written. */
  folder: string;
  gitDir: string;
  network: boolean;
}

const TEMPORARY = "/tmp";
/** It goes with the command, so that no run can leave settings for the next. */
const HOME = "/tmp/home";

/** Of the system's files, root could read these although they are secrets. */
const SECRET_FOLDERS = ["/etc/ssh", "/etc/ssl/private"];
const SECRET_FILES = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-"];

/** Enough for git to read the history. Not `config` or the rest, which may hold tokens and git-crypt's keys. */
const OF_GIT = ["HEAD", "objects", "refs", "packed-refs", "shallow", "info"];

const readOnly = (paths: string[]): string[] => paths.flatMap((path) => ["--ro-bind-try", path, path]);

export class Sandbox {
  #working: string | undefined;

  constructor(
    private readonly repository: Repository,
    /** A folder for packages, which every command may write. */
    private readonly cache: string,
  ) {}

  /** The path of a bubblewrap that works here, or an error that says what to install. */
  async locate(): Promise<string | BrokenBase> {
    if (this.#working) return this.#working;
    const missing = (remedy: string): BrokenBase =>
      new BrokenBase(
        `This machine has no sandbox, so the daemon runs no setup and no check of an agent's code. ${remedy}`,
      );
    if (process.platform !== "linux")
      return missing(
        "The sandbox needs Linux and bubblewrap. Run the daemon in a Linux virtual machine or, where nothing is at stake, with --allow all.",
      );
    // It is a part of the system, which the PATH of a service may leave out.
    const env = { ...process.env, PATH: [process.env.PATH, "/usr/bin"].join(delimiter) };
    const program = findProgram({ title: "bubblewrap", program: "bwrap", pathVariable: "CHORUS_BWRAP_PATH" }, env);
    if (program instanceof Error)
      return missing(
        "Install bubblewrap (apt install bubblewrap, dnf install bubblewrap), or point CHORUS_BWRAP_PATH at it.",
      );
    try {
      await promisify(execFile)(program, [...this.#isolation(false), ...readOnly(SYSTEM), "/bin/sh", "-c", ":"], {
        env: {},
      });
    } catch (error) {
      const cause = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
      return missing(`bubblewrap is installed, but does not work (${cause}). Allow it to make user namespaces.`);
    }
    this.#working = program;
    return program;
  }

  #isolation(network: boolean): string[] {
    const alone = [
      "--unshare-all",
      ...(network ? ["--share-net"] : []),
      "--cap-drop",
      "ALL",
      "--new-session",
      "--die-with-parent",
    ];
    return [...alone, "--proc", "/proc", "--dev", "/dev", "--tmpfs", TEMPORARY, "--dir", HOME];
  }

  async wrap({ program, args, env }: Invocation, { folder, gitDir, network }: Confinement): Promise<Invocation> {
    const bubblewrap = await this.locate();
    if (bubblewrap instanceof Error) throw bubblewrap;
    const { root, commonDir } = this.repository;
    const home = realpathSync(homedir());
    const toolchains = findToolchains(process.env, home, [root, dirname(this.cache)]);
    // Each is an empty folder that cannot be written, even if it lies in one that is shown, or in the temporary one.
    const blank = distinct([home, root, dirname(folder), ...SECRET_FOLDERS])
      .filter((path) => existsSync(path) && ![sep, TEMPORARY].includes(path))
      .sort();
    mkdirSync(this.cache, { recursive: true, mode: 0o700 });
    const mounts = [
      readOnly(SYSTEM),
      blank.flatMap((path) => ["--tmpfs", path]),
      SECRET_FILES.filter(existsSync).flatMap((path) => ["--ro-bind", "/dev/null", path]),
      readOnly(["/etc/resolv.conf"].filter(existsSync).map((path) => realpathSync(path))),
      readOnly([...toolchains.paths, ...OF_GIT.map((name) => join(commonDir, name)), gitDir]),
      [folder, this.cache].flatMap((path) => ["--bind", path, path]),
      readOnly([join(folder, ".git")]),
      [...blank, "/"].flatMap((path) => ["--remount-ro", path]),
    ];
    return {
      program: bubblewrap,
      args: [...this.#isolation(network), ...mounts.flat(), "--chdir", folder, "--", program, ...args],
      env: { ...sandboxEnvironment(process.env, this.cache), ...toolchains.env, HOME, TMPDIR: TEMPORARY, ...env },
    };
  }
}
