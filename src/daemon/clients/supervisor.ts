import type { TurnEnd } from "../../contract/host-protocol.ts";
import { maskSecrets } from "../../contract/masking/mask.ts";
import type { Progress } from "../../host/host.ts";
import { type ClientExit, runClient } from "../process/guarded-process.ts";
import type { Workplace } from "../workplaces.ts";
import type { Backend, Invocation, Listener } from "./backend.ts";
import type { Relay } from "./relay.ts";

export interface Run {
  backend: Backend;
  program: string;
  prompt: string;
  invocation: Invocation;
  workplace: Workplace;
  relay: Relay;
  progress: Progress;
  mask(text: string): string;
}

/** `hadSession` is false when the client ended before it opened or resumed one. */
export type RunEnd = TurnEnd & { hadSession: boolean };

/** A shell or a launcher passes on its child's death by signal N as the exit code 128 + N. */
function wasKilled({ code, signal }: ClientExit): boolean {
  return signal !== null || (code ?? 0) > 128;
}

/** Runs the client once, passes on what it says, and judges how it ended. */
export async function runOnce({
  backend,
  program,
  prompt,
  invocation,
  workplace,
  relay,
  progress,
  mask,
}: Run): Promise<RunEnd> {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  let hadSession = false;
  let isDisconnected = false;
  let isFinished = false;
  let conclusion: { failure: string | undefined } | undefined;

  const listener: Listener = {
    session(id) {
      hadSession = true;
      progress.session(id);
    },
    output(entry) {
      if (entry.type === "text" && !entry.text.trim()) return;
      progress.output({ ...entry, text: mask(entry.text) });
      // Not every client says that it has no tools. Without them, all that it goes on to spend is wasted.
      if (entry.type !== "notice" && !relay.connected && !relay.isBusy) listener.disconnected();
    },
    usage: (totals) => progress.usage(totals),
    concluded(failure) {
      conclusion = { failure };
    },
    finished() {
      isFinished = true;
      progress.finished();
    },
    disconnected() {
      isDisconnected = true;
      stop();
    },
  };
  const read = backend.reader(listener, invocation);

  function onLine(line: string): void {
    try {
      read(JSON.parse(line) as never);
    } catch {
      // A wrapper's chatter, or an event whose form has changed: the owner sees it as it came.
      if (line.trim()) progress.output({ type: "notice", text: mask(line) });
    }
  }

  function judge(exit: ClientExit): TurnEnd {
    const { title } = backend;
    const failed = (error: string): TurnEnd => ({ outcome: "failed", error });
    const succeeded = isFinished || (exit.code === 0 && conclusion && !conclusion.failure);
    if (exit.error) return failed(`${title} did not start (${exit.error}). Check ${backend.pathVariable}.`);
    if (isDisconnected || (!relay.connected && (succeeded || relay.failure))) {
      const cause = relay.failure?.message ?? "Check that its settings do not block or replace the MCP server chorus.";
      const error = `${title} did not connect to Chorus over MCP. ${cause}`;
      return { outcome: relay.failure?.passing ? "crashed" : "failed", error };
    }
    if (succeeded) return { outcome: "done" };
    if (wasKilled(exit)) return { outcome: "crashed", error: `${title} was killed (${exit.signal ?? exit.code}).` };
    if (conclusion?.failure) return failed(`${title} failed: ${conclusion.failure}`);
    return failed(`${title} exited with code ${exit.code} before it had finished. ${exit.stderr.slice(-1000)}`.trim());
  }

  const { args, env } = backend.command(invocation);
  const { cwd, lock, mark } = workplace;
  if (progress.signal.aborted) stop();
  progress.signal.addEventListener("abort", stop);
  const exit = await runClient({
    ...{ program, args, cwd, env: { ...invocation.env, ...env } },
    ...{ prompt, lock, mark, signal: stopping.signal, onLine },
  }).finally(() => progress.signal.removeEventListener("abort", stop));
  // The server's masking would come too late: `judge` may cut a secret from its name, and the daemon prints the error.
  const maskAll = (text: string): string => maskSecrets(mask(text));
  const { outcome, error } = judge({ ...exit, stderr: maskAll(exit.stderr) });
  return { outcome, error: error && maskAll(error), hadSession };
}
