import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { devNull } from "node:os";

/** Git exited with an error. The message is git's own. */
export class GitError extends Error {
  constructor(
    message: string,
    readonly code = 1,
    readonly stdout: Buffer = Buffer.alloc(0),
  ) {
    super(message);
  }
}

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/**
 * Git runs programs that its configuration names, and those may be files in the work tree, which the agent writes:
 * hooks in `.husky`, a filter that is a script. The daemon's git runs none of them.
 */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=",
  "submodule.recurse=false",
  "core.quotePath=false",
  "core.sparseCheckout=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
];

/** Without it, a large file would be committed in place of its pointer. It runs nothing from the work tree. */
const TRUSTED_FILTER = "lfs";

/** These would turn every command to the repository of whoever started the daemon. */
export const REDIRECTING_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** The settings that disarm a configured filter or hook, given one of its keys. */
function switchOff(key: string): string[] {
  const [, section, name] = /^(filter|hook)\.(.+)\.\w+$/.exec(key) ?? [];
  if (section === "hook") return [`hook.${name}.enabled=false`];
  if (!section || name === TRUSTED_FILTER) return [];
  return ["clean", "smudge", "process", "required"].map((setting) => `filter.${name}.${setting}=`);
}

const ENVIRONMENT = { ...process.env, ...REDIRECTING_VARIABLES, GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" };

function flagsFor(settings: string[]): string[] {
  return settings.flatMap((setting) => ["-c", setting]);
}

function run(args: string[], settings: string[], { input, env, signal }: GitOptions): Promise<Buffer> {
  const options = {
    env: { ...ENVIRONMENT, ...env },
    encoding: "buffer" as const,
    maxBuffer: 256 * 1024 * 1024,
    windowsHide: true,
    signal,
  };
  return new Promise((resolve, reject) => {
    const child = execFile("git", [...flagsFor(settings), ...args], options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else
        reject(
          typeof error.code === "number" ? new GitError(`git: ${stderr.toString().trim()}`, error.code, stdout) : error,
        );
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

export function asInput(entries: string[]): GitOptions {
  return { input: Buffer.from(entries.map((entry) => `${entry}\0`).join(""), "latin1") };
}

/** A path from `Git.list`, as people and Node's functions spell it. */
export function readable(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

/** Git, pointed at one repository or worktree. No argument passes through a shell. */
export class Git {
  private constructor(
    private readonly location: string[],
    private readonly settings: string[],
    private readonly env: GitOptions["env"] = {},
  ) {}

  /** The repository that holds `folder`, with the filters and hooks that it configures now switched off. */
  static async in(folder: string): Promise<Git> {
    const keys = await run(["-C", folder, "config", "--list", "--name-only", "-z"], SETTINGS, {});
    const switchedOff = new Set(keys.toString().split("\0").flatMap(switchOff));
    return new Git(["-C", folder], [...SETTINGS, ...switchedOff]);
  }

  /** Naming both keeps git from reading the `.git` file in `workTree`, which the agent could have replaced. */
  at(gitDir: string, workTree: string): Git {
    return new Git(["-C", workTree, "--git-dir", gitDir, "--work-tree", workTree], this.settings);
  }

  /** The same, on another index than the work tree's own. */
  withIndex(path: string): Git {
    return new Git(this.location, this.settings, { GIT_INDEX_FILE: path });
  }

  bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    return run([...this.location, ...args], this.settings, { ...options, env: { ...this.env, ...options.env } });
  }

  /** For a command that goes on answering. */
  start(args: string[]): ChildProcessWithoutNullStreams {
    return spawn("git", [...flagsFor(this.settings), ...this.location, ...args], {
      env: { ...ENVIRONMENT, ...this.env },
      windowsHide: true,
    });
  }

  /** Without the last line break. */
  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** For a command with `-z`. Latin-1 carries each byte of a file name through unchanged, and `asInput` takes it back. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString("latin1").split("\0").slice(0, -1);
  }

  /** Whether the user's configuration says so, which this object's own settings override. */
  async requiresFilter(name: string): Promise<boolean> {
    const values = await this.attempt(["config", "--type=bool", "--get-all", `filter.${name}.required`]);
    return values?.includes("true") ?? false;
  }

  /** Whether the user's configuration has a filter of that name which this object has switched off. */
  skipsFilter(name: string): boolean {
    return this.settings.includes(`filter.${name}.clean=`);
  }

  /** The same, but leaving out the files that the user's sparse checkout does. */
  async asSparseAsConfigured(): Promise<Git> {
    const values = await this.attempt(["config", "--type=bool", "--get-all", "core.sparseCheckout"]);
    // The last value is this object's own.
    const own = values?.split("\n").at(-2) ?? "false";
    return new Git(this.location, [...this.settings, `core.sparseCheckout=${own}`], this.env);
  }

  /** Whether a command that answers with its exit code says yes. */
  async confirms(args: string[]): Promise<boolean> {
    return (await this.attempt(args)) !== undefined;
  }

  /** Undefined when git refuses, for commands that answer a question that way. */
  async attempt(args: string[], options?: GitOptions): Promise<string | undefined> {
    try {
      return await this.text(args, options);
    } catch (error) {
      if (error instanceof GitError) return undefined;
      throw error;
    }
  }
}
