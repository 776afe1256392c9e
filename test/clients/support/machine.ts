import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { type Watched, watch } from "../../support/processes.ts";
import { scratchDir } from "../../support/scratch.ts";

export interface RunOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Standard input, which is then closed. */
  input?: string;
}

/**
 * A user's machine, for one test: a scratch home with an empty git repository in it. Its PATH has `chorus`, `claude`,
 * `codex`, `opencode`, `openclaw`, `conformance`, `node`, `node24`, `git`, `rg` and the usual small tools.
 */
export function createMachine() {
  // With a space, as many have.
  const home = scratchDir("my home");
  const cwd = join(home, "repository");
  /** All that its programs get. Add to it freely. */
  const env: Record<string, string | undefined> = {
    HOME: home,
    PATH: process.env.CHORUS_TEST_BIN,
    TMPDIR: scratchDir("tmp"),
    SHELL: join(process.env.CHORUS_TEST_BIN, "bash"),
  };

  /** Writes a file under the home. An object becomes JSON. */
  function write(path: string, content: string | object): void {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }

  /** Starts a program in a process group of its own, which is killed when the test ends. */
  function start(program: string, args: string[], options: RunOptions = {}): Watched & { stdout(): string } {
    const child = spawn(program, args, { cwd: options.cwd ?? cwd, env: { ...env, ...options.env }, detached: true });
    child.stdin.on("error", () => {}).end(options.input);
    const watched = watch(child);
    let stdout = "";
    child.stdout.on("data", (text) => {
      stdout += text;
    });
    onTestFinished(() => {
      try {
        process.kill(-child.pid, "SIGKILL");
      } catch {
        // The whole group has ended.
      }
    });
    return { ...watched, stdout: () => stdout };
  }

  /** Resolves to standard output, and rejects with all the output unless the program exits with 0. */
  async function run(program: string, args: string[], options?: RunOptions): Promise<string> {
    const started = start(program, args, options);
    const { code, signal } = await started.exited;
    if (code !== 0) throw new Error(`${program} ended with ${code ?? signal}:\n${started.output()}`);
    return started.stdout();
  }

  write(".gitconfig", "[user]\nname = Tests\nemail = tests@example.test\n[init]\ndefaultBranch = main\n");
  execFileSync("git", ["init", "--quiet", cwd], { env });
  execFileSync("git", ["commit", "--quiet", "--allow-empty", "-m", "Start"], { env, cwd });

  return {
    home,
    cwd,
    env,
    write,
    start,
    run,
    /** Our installer. The key is in its environment alone, so the client has to find what was saved. */
    install: (client: string, { url, key }: { url: string; key: string }, more: RunOptions["env"] = {}) =>
      run("chorus", ["agents", "add", "--agents", client], { env: { CHORUS_URL: url, CHORUS_API_KEY: key, ...more } }),
  };
}

export type Machine = ReturnType<typeof createMachine>;
