import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { Refused } from "../../support/clients.ts";
import { gitPath } from "../../support/programs.ts";
import { scratchDir } from "../../support/scratch.ts";
import { spawnChorus } from "../../support/server-process.ts";
import { scratchRepository } from "./git.ts";

export const QUICKLY = { interval: 20, timeout: 60_000 };

/** A process that has ended and that nobody has reaped does no work. */
export function isAlive(pid: number): boolean {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}

interface Started {
  pid: number;
  /** The guard. */
  ppid: number;
  args: string[];
  env: Record<string, string>;
  prompt: string;
  session: string;
  sessionFile: string;
  cwd: string;
}

/** One run of the stand-in, which does nothing until it is told. */
function remoteControl(started: Started, first: ServerResponse) {
  let waiting = first;
  let settle: (result: unknown) => void;
  const send = (step: object) => waiting.end(JSON.stringify(step));
  const ask = <Result>(step: object) =>
    new Promise<Result>((resolve) => {
      settle = resolve;
      send(step);
    });

  async function text(tool: string, input: object = {}): Promise<string> {
    const result = await ask<{ text: string; isError?: boolean }>({ step: "call", tool, input });
    if (result.isError) throw new Refused(result.text);
    return result.text;
  }

  return {
    ...started,
    text,
    call: async (tool: string, input?: object) => JSON.parse(await text(tool, input)),
    say: (words: string) => ask({ step: "say", text: words }),
    /** Resolves to the process id of a runaway grandchild. */
    runAway: ({ deaf = false } = {}) => ask<number>({ step: "runAway", deaf }),
    /** Adds to the cost that it reports, which Codex does not. Past its budget Claude Code ends, and never answers. */
    spend: (amount: number) => ask({ step: "spend", amount }),
    /** Ends at a usage limit that resets in so many seconds. */
    limit: (seconds: number) => void send({ step: "limit", seconds }),
    /** Only Claude Code's notice of that limit. Resolves to the error to end with. */
    reject: (seconds: number) => ask<string>({ step: "reject", seconds }),
    /** From now on every resume of its session fails with a 400, unseen by the test. */
    spoil: () => ask({ step: "spoil" }),
    /** Prints its result, and never exits. */
    stay: (error?: string) => void send({ step: "end", error, stays: true }),
    end: (error?: string) => void send({ step: "end", error }),
    answered(result: unknown, next: ServerResponse) {
      waiting = next;
      settle(result);
    },
  };
}

export type Run = ReturnType<typeof remoteControl>;

/** A home, a repository, and a PATH with git and node alone. The only client that a daemon can find here is the stand-in. */
export async function createMachine(url: string, files?: Record<string, string>) {
  const [home, bin, repository] = [scratchDir("home"), scratchDir("bin"), scratchRepository(files)];
  const standIn = join(bin, "stand-in");
  symlinkSync(gitPath, join(bin, "git"));
  symlinkSync(process.execPath, join(bin, "node"));
  // A copy, since another user may not be able to enter the checkout.
  copyFileSync(new URL("stand-in.mjs", import.meta.url), `${standIn}.mjs`);
  writeFileSync(standIn, `#!${process.execPath}\nimport("./stand-in.mjs");\n`, { mode: 0o755 });

  const runs: Run[] = [];
  let taken = 0;
  const control = createServer(async (request, response) => {
    const { pid, result } = (await json(request)) as { pid: number; result: Started };
    if (!result?.session) return runs.findLast((run) => run.pid === pid).answered(result, response);
    runs.push(remoteControl(result, response));
    machine.onRun?.(runs.at(-1));
  }).listen(0, "127.0.0.1");
  await once(control, "listening");
  onTestFinished(() => control.close().closeAllConnections());

  const machine = {
    home,
    bin,
    repository,
    runs,
    /** Where the stand-in asks for its next step. */
    controlUrl: `http://127.0.0.1:${(control.address() as AddressInfo).port}`,
    onRun: undefined as ((run: Run) => unknown) | undefined,

    async nextRun(): Promise<Run> {
      const index = taken++;
      await expect.poll(() => runs.length, QUICKLY).toBeGreaterThan(index);
      return runs[index];
    },

    /** Ends with the test. */
    daemon({ key }: { key: string }, { args = [] as string[], env = {}, cwd = repository, uid = undefined } = {}) {
      const clients = ["CLAUDE", "CODEX", "OPENCODE"].map((name) => [`CHORUS_${name}_PATH`, standIn]);
      const own = { STAND_IN_CONTROL: machine.controlUrl, ...env };
      const daemon = spawnChorus({
        uid,
        cwd: home,
        args: ["daemon", "--cwd", cwd, ...args],
        env: { HOME: home, PATH: bin, CHORUS_URL: url, CHORUS_API_KEY: key, ...Object.fromEntries(clients), ...own },
      });
      onTestFinished(async () => void (await daemon.end("SIGTERM")));
      return daemon;
    },
  };
  return machine;
}

export type Machine = Awaited<ReturnType<typeof createMachine>>;
