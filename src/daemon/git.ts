import { execFile } from "node:child_process";
import { devNull } from "node:os";

/** Git exited with an error. The message is git's own. */
export class GitError extends Error {}

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
}

/**
 * Git runs programs that its configuration names, and those may be files in the work tree, which the agent writes:
 * hooks in `.husky`, a filter that is a script. The daemon's git runs none of them.
 */
const SETTINGS: [string, string][] = [
  ["core.hooksPath", devNull],
  ["core.fsmonitor", "false"],
  ["submodule.recurse", "false"],
  ["core.quotePath", "false"],
];

/** Without it, a large file would be committed in place of its pointer. It runs nothing from the work tree. */
const TRUSTED_FILTER = "lfs";

/** These would turn every command to the repository of whoever started the daemon. */
export const REDIRECTING_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

function run(args: string[], settings: [string, string][], { input, env }: GitOptions): Promise<Buffer> {
  const configured = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const options = {
    env: {
      ...process.env,
      ...REDIRECTING_VARIABLES,
      ...Object.fromEntries(configured),
      GIT_CONFIG_COUNT: String(settings.length),
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
      ...env,
    },
    encoding: "buffer" as const,
    maxBuffer: 256 * 1024 * 1024,
    windowsHide: true,
  };
  return new Promise((resolve, reject) => {
    const child = execFile("git", args, options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else reject(typeof error.code === "number" ? new GitError(`git: ${stderr.toString().trim()}`) : error);
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Git, pointed at one repository or worktree. No argument passes through a shell. */
export class Git {
  readonly #location: string[];
  readonly #settings: [string, string][];

  private constructor(location: string[], settings: [string, string][]) {
    this.#location = location;
    this.#settings = settings;
  }

  /** The repository that holds `folder`, with the filters that it configures now switched off. */
  static async in(folder: string): Promise<Git> {
    const names = await run(["-C", folder, "config", "--list", "--name-only", "-z"], SETTINGS, {});
    const filters = new Set(
      names
        .toString()
        .split("\0")
        .flatMap((name) => /^filter\.(.+)\.\w+$/s.exec(name)?.[1] ?? []),
    );
    filters.delete(TRUSTED_FILTER);
    const switchedOff = [...filters].flatMap((filter) =>
      ["clean", "smudge", "process", "required"].map((key): [string, string] => [`filter.${filter}.${key}`, ""]),
    );
    return new Git(["-C", folder], [...SETTINGS, ...switchedOff]);
  }

  /** Naming both keeps git from reading the `.git` file in `workTree`, which the agent could have replaced. */
  at(gitDir: string, workTree: string): Git {
    return new Git(["-C", workTree, "--git-dir", gitDir, "--work-tree", workTree], this.#settings);
  }

  bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    return run([...this.#location, ...args], this.#settings, options);
  }

  /** Without the last line break. */
  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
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
