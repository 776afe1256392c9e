import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../client/errors.ts";
import { causeOf, endOf, type Failure, type RunEnd } from "../../host/failure.ts";
import type { Exit, Launch } from "../process/guard.ts";
import { STDERR_KEPT, startGuarded } from "../process/guarded-process.ts";
import type { Backend, ClientJob, Listener } from "./backend.ts";
import { findProgram, type Program } from "./program.ts";

/** How long a client may stay after its result. Codex can take 5 s to exit. */
const GRACE_MS = 10_000;
/** How long a client that was asked to stop has to do so, before the guard ends it. */
const CANCEL_MS = 3_000;
const LAST_WORDS = 1000;

export interface EventListener extends Omit<Listener, "finished"> {
  /**
   * The client's own account of how it went: why it failed, or undefined. The last one stands. A client that stays is
   * ended after a grace. Where more work may follow, `patienceMs` replaces the grace, and can be infinite.
   */
  concluded(failure: Failure | undefined, patienceMs?: number): void;
  /** The client is at work. Even if it has concluded well before, it is not done until it does so again. */
  goesOn(): void;
  /** Ends the client now. */
  giveUp(failure: Failure): void;
  /** The client's own record of what it has used could not be read. */
  uncounted(error: unknown): void;
}

export interface Reader<Event> {
  event(event: Event): void;
  /** Gets each line of standard error, and returns true for one that is not meant for people. */
  log?(line: string): boolean;
  /** Asks the client to stop, for one that takes such a request, and resolves once it has. */
  cancel?(): Promise<void>;
  /** Called once nothing of the client is left. */
  ended?(): Promise<void>;
}

/** A client that is a program, and prints one event in JSON on each line. */
export interface JsonLinesClient<Event> extends Program {
  command(job: ClientJob): Pick<Launch, "args" | "interrupts"> & { env?: NodeJS.ProcessEnv };
  /** Begins one run. `stdin` stays open, for answers too, until this ends it. */
  talk(job: ClientJob, listener: EventListener, run: { stdin: Writable; program: string }): Reader<Event>;
}

/** Follows what a client says of its own end, and ends one that has no more to do. */
class Conclusion {
  readonly #ending = new AbortController();
  readonly signal: AbortSignal;
  said: { failure: Failure | undefined } | undefined;
  isFinished = false;
  #grace: NodeJS.Timeout | undefined;

  constructor(
    private readonly listener: Listener,
    stop: AbortSignal,
  ) {
    this.signal = AbortSignal.any([stop, this.#ending.signal]);
  }

  /** Whether the client was ended for staying, so that how it died says nothing. */
  get wasEnforced(): boolean {
    return this.#ending.signal.aborted;
  }

  /** What a client says while it is being ended is only about that. */
  reach(failure: Failure | undefined, patienceMs?: number): void {
    if (this.signal.aborted) return;
    this.said = { failure };
    this.#finish(!failure && patienceMs === undefined);
    this.listener.limited(failure !== undefined && causeOf(failure) === "limit");
    if (patienceMs !== Number.POSITIVE_INFINITY) this.#grace = setTimeout(() => this.enforce(), patienceMs ?? GRACE_MS);
  }

  postpone(): void {
    if (this.signal.aborted) return;
    if (!this.said?.failure) this.said = undefined;
    this.#finish(false);
  }

  enforce(): void {
    clearTimeout(this.#grace);
    this.#ending.abort();
  }

  #finish(isFinished: boolean): void {
    clearTimeout(this.#grace);
    this.isFinished = isFinished;
    this.listener.finished(isFinished);
  }
}

/** A shell or a launcher passes on its child's death by signal N as the exit code 128 + N. */
function wasKilled({ code, signal }: Exit): boolean {
  return signal !== null || (code ?? 0) > 128;
}

function onLines(input: Readable, read: (line: string) => void, unread: (line: string) => void): void {
  createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }).on("line", (line) => {
    try {
      read(line);
    } catch {
      unread(line);
    }
  });
}

export function jsonLinesBackend<Event>(client: JsonLinesClient<Event>): Backend {
  const { title, pathVariable } = client;
  const locate = (): string | Error => findProgram(client, process.env);

  function judge(exit: Exit, { said, isFinished, wasEnforced }: Conclusion, lastWords: string): RunEnd {
    if (exit.error)
      return { outcome: "failed", error: `${title} did not start (${exit.error}). Check ${pathVariable}.` };
    if (said?.failure) return endOf(title, said.failure);
    if (isFinished || (said && (exit.code === 0 || wasEnforced))) return { outcome: "done" };
    if (wasKilled(exit)) return { outcome: "crashed", error: `${title} was killed (${exit.signal ?? exit.code}).` };
    // The lines before it may be about anything.
    const last = endOf(title, { words: lastWords.slice(lastWords.lastIndexOf("\n") + 1) });
    if (last.outcome === "limited") return last;
    return { ...last, error: `${title} exited with code ${exit.code} before it had finished. ${lastWords}`.trim() };
  }

  async function run(job: ClientJob, listener: Listener, signal: AbortSignal): Promise<RunEnd> {
    const program = locate();
    if (program instanceof Error) return { outcome: "failed", error: program.message };
    const { env, ...command } = client.command(job);
    const { cwd, lock, mark } = job.workplace;
    const conclusion = new Conclusion(listener, signal);
    const launch = { ...command, program, cwd, mark, env: { ...job.env, ...env } };
    const ending = new AbortController();
    if (signal.aborted) ending.abort();
    const child = startGuarded(launch, lock, ending.signal);

    const heard: EventListener = {
      ...listener,
      concluded: (failure, patienceMs) => conclusion.reach(failure, patienceMs),
      goesOn: () => conclusion.postpone(),
      giveUp(failure) {
        conclusion.reach(failure);
        conclusion.enforce();
      },
      uncounted: (error) =>
        listener.output({ type: "notice", text: `This job's usage may be too low: ${messageOf(error)}` }),
    };
    const reader = client.talk(job, heard, { stdin: child.stdin, program });
    conclusion.signal.addEventListener("abort", async () => {
      if (reader.cancel) await Promise.race([reader.cancel(), sleep(CANCEL_MS, null, { ref: false })]);
      ending.abort();
    });
    onLines(
      child.stdout,
      (line) => reader.event(JSON.parse(line)),
      // A wrapper's chatter, or an event whose form has changed: the owner sees it as it came.
      (line) => line.trim() && listener.output({ type: "notice", text: line }),
    );
    let errors = "";
    const keep = (line: string): void => {
      errors = `${errors}\n${line}`.slice(-STDERR_KEPT);
    };
    onLines(child.stderr, (line) => reader.log?.(line) || keep(line), keep);

    const exit = await child.ended;
    const end = judge(exit, conclusion, job.mask(errors.trim()).slice(-LAST_WORDS));
    conclusion.enforce();
    await reader.ended?.();
    return end;
  }

  return { title, locate, run };
}
