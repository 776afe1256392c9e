import { stripVTControlCharacters } from "node:util";
import { type CheckResult, MAX_CHECK_OUTPUT, summaryOf } from "../../contract/delivery.ts";
import { maskSecrets } from "../../contract/masking/mask.ts";
import { storable } from "../../contract/text.ts";
import type { Progress } from "../../host/running-turn.ts";
import type { Allow } from "../choices.ts";
import { withoutChorusKeys } from "../clients/environment.ts";
import { STDERR_KEPT, startGuarded } from "../process/guarded-process.ts";
import type { Invocation, Sandbox } from "../sandbox/sandbox.ts";
import type { Slot } from "../worktrees/slot.ts";
import { BrokenBase } from "./broken-base.ts";
import type { Settings } from "./settings.ts";

export interface Command extends Pick<CheckResult, "name" | "command" | "criterionUuid" | "optional"> {
  network: boolean;
  /** Text from the server, which runs in the sandbox whatever the daemon allows. */
  isUntrusted?: boolean;
}

/** Hears what a job's commands do. */
export type Watcher = Pick<Progress, "signal" | "output">;

const START_KEPT = 2500;
const GAP = "\n[...]\n";
/** Read beyond what is kept, so that a secret at either cut is seen whole. */
const READ = 2 * MAX_CHECK_OUTPUT;

/** A command's output, in bounded memory. */
class Excerpt {
  #start = "";
  #end = "";
  #hasGap = false;

  add(text: string): void {
    const room = READ - this.#start.length;
    this.#start += text.slice(0, room);
    const end = this.#end + text.slice(room);
    this.#hasGap ||= end.length > READ;
    this.#end = end.slice(-READ);
  }

  text(mask: (text: string) => string): string {
    const parts = this.#hasGap ? [this.#start, this.#end] : [this.#start + this.#end];
    const whole = parts
      .map((part) => maskSecrets(mask(stripVTControlCharacters(part))))
      .join(GAP)
      .trim();
    if (whole.length <= MAX_CHECK_OUTPUT) return storable(whole);
    return storable(whole.slice(0, START_KEPT) + GAP + whole.slice(START_KEPT + GAP.length - MAX_CHECK_OUTPUT));
  }
}

function shellFor(command: string): Omit<Invocation, "env"> {
  if (process.platform === "win32") return { program: "cmd.exe", args: ["/d", "/s", "/c", `${command} 2>&1`] };
  return { program: "/bin/sh", args: ["-c", `exec 2>&1\n${command}`] };
}

/** Runs setup and checks in a worktree. */
export class Shell {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly allow: Allow,
    private readonly mask: (text: string) => string,
  ) {}

  async hasSandbox(): Promise<boolean> {
    return !((await this.sandbox.locate()) instanceof Error);
  }

  async #invocation({ worktree, port }: Slot, { command, network, isUntrusted }: Command): Promise<Invocation> {
    const plain = { ...shellFor(command), env: { CI: "true", CHORUS_PORT: String(port) } };
    if (this.allow === "all" && !isUntrusted)
      return { ...plain, env: { ...withoutChorusKeys(process.env), PWD: worktree.folder, ...plain.env } };
    return this.sandbox.wrap(plain, { folder: worktree.folder, gitDir: worktree.gitDir, network });
  }

  /** Rejects if the watcher's signal ends it, since that says nothing about the code. */
  async run(
    slot: Slot,
    command: Command,
    { timeoutMinutes }: Settings,
    { signal, output }: Watcher,
  ): Promise<CheckResult> {
    const { network, isUntrusted, ...named } = command;
    const launch = { ...(await this.#invocation(slot, command)), cwd: slot.worktree.folder, mark: slot.mark };
    output({ type: "tool_call", tool: command.name, text: this.mask(command.command) });
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), timeoutMinutes * 60_000);
    const startedAt = performance.now();
    const child = startGuarded(launch, slot.lock, AbortSignal.any([signal, limit.signal]));
    const excerpt = new Excerpt();
    child.stdin.end();
    child.stdout.setEncoding("utf8").on("data", (text: string) => excerpt.add(text));
    let errors = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      errors = (errors + text).slice(-STDERR_KEPT);
    });
    const { code, error } = await child.ended.finally(() => clearTimeout(timer));
    const stderr = errors.trim();
    signal.throwIfAborted();
    // The command's own errors are in its output, so these are the sandbox's.
    if (error || stderr.startsWith("bwrap:"))
      throw new BrokenBase(`The command ${command.command} could not be started. ${error ?? stderr}`);
    excerpt.add(stderr);

    const status = limit.signal.aborted ? "timed_out" : code === 0 ? "passed" : "failed";
    const result: CheckResult = {
      ...named,
      status,
      exitCode: status === "timed_out" ? null : code,
      seconds: Math.round((performance.now() - startedAt) / 100) / 10,
      output: excerpt.text((text) => slot.maskCopied(this.mask(text))),
    };
    output({ type: "tool_result", tool: command.name, text: `${summaryOf(result)}\n${result.output}` });
    return result;
  }
}
