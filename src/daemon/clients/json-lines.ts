import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { type Ending, startGuarded } from "../process/guarded-process.ts";
import type { Backend, ClientJob, Listener } from "./backend.ts";
import { findProgram, type Program } from "./program.ts";

interface EventListener extends Listener {
  /** The client's own account of how it went: why it failed, or undefined. The last one stands. */
  concluded(failure: string | undefined): void;
}

/** A client that is a program, and prints one event in JSON on each line. */
interface JsonLinesClient<Event> extends Program {
  command(job: ClientJob): { args: string[]; env?: NodeJS.ProcessEnv };
  /** Begins one run, and returns the reader of its events. `stdin` stays open, for answers too, until this ends it. */
  talk(job: ClientJob, listener: EventListener, stdin: Writable): (event: Event) => void;
}

/** A shell or a launcher passes on its child's death by signal N as the exit code 128 + N. */
function wasKilled({ code, signal }: Ending): boolean {
  return signal !== null || (code ?? 0) > 128;
}

function failed(error: string): TurnEnd {
  return { outcome: "failed", error };
}

export function jsonLinesBackend<Event>(client: JsonLinesClient<Event>): Backend {
  const { title, pathVariable } = client;
  const locate = (): string | Error => findProgram(client, process.env);

  async function run(job: ClientJob, listener: Listener, signal: AbortSignal): Promise<TurnEnd> {
    const program = locate();
    if (program instanceof Error) return failed(program.message);
    const { args, env } = client.command(job);
    const { cwd, lock, mark } = job.workplace;
    const child = startGuarded({ program, args, cwd, mark, env: { ...job.env, ...env } }, lock, signal);

    let isFinished = false;
    let conclusion: { failure: string | undefined } | undefined;
    const heard: EventListener = {
      ...listener,
      concluded(failure) {
        conclusion = { failure };
      },
      finished() {
        isFinished = true;
        listener.finished();
      },
    };
    const read = client.talk(job, heard, child.stdin);
    createInterface({ input: child.stdout, crlfDelay: Number.POSITIVE_INFINITY }).on("line", (line) => {
      try {
        read(JSON.parse(line));
      } catch {
        // A wrapper's chatter, or an event whose form has changed: the owner sees it as it came.
        if (line.trim()) listener.output({ type: "notice", text: line });
      }
    });

    const exit = await child.ended;
    if (exit.error) return failed(`${title} did not start (${exit.error}). Check ${pathVariable}.`);
    if (isFinished || (exit.code === 0 && conclusion && !conclusion.failure)) return { outcome: "done" };
    if (wasKilled(exit)) return { outcome: "crashed", error: `${title} was killed (${exit.signal ?? exit.code}).` };
    if (conclusion?.failure) return failed(`${title} failed: ${conclusion.failure}`);
    const lastWords = job.mask(exit.stderr).slice(-1000);
    return failed(`${title} exited with code ${exit.code} before it had finished. ${lastWords}`.trim());
  }

  return { title, locate, run };
}
