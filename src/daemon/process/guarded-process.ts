import { fork } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exit, FromGuard, Launch, ToGuard } from "./guard.ts";
import { endProcessTree } from "./process-tree.ts";

const GUARD = new URL(import.meta.url.endsWith(".ts") ? "guard.ts" : "guard.js", import.meta.url);
const PULSE_MS = 5_000;
const STDERR_KEPT = 4_000;
/** A process that escaped the tree could hold the pipes open for ever. */
const DRAIN_MS = 2_000;

interface ClientRun extends Launch {
  prompt: string;
  /** A descriptor that stays open until the last process has ended, even if the daemon is killed. */
  lock: number;
  signal: AbortSignal;
  onLine(line: string): void;
}

export interface ClientExit extends Exit {
  /** The end of what it wrote there. */
  stderr: string;
}

/** Runs a client under the guard, and resolves once none of its processes is left. */
export async function runClient({ prompt, lock, signal, onLine, ...launch }: ClientRun): Promise<ClientExit> {
  // Detached, so that what kills the daemon's whole group leaves the guard to clean up.
  const guard = fork(GUARD, { stdio: ["pipe", "pipe", "pipe", "ipc", lock], detached: true });
  const [stdout, stderr] = [guard.stdout, guard.stderr] as [Readable, Readable];
  // A guard or client that has ended takes no more input. Its exit says why.
  const tell = (message: ToGuard): void => void guard.send(message, () => {});
  guard.stdin?.on("error", () => {}).end(prompt);

  let pid: number | undefined;
  let exit: Exit | undefined;
  let errors = "";
  guard.on("message", (message: FromGuard) => {
    if ("pid" in message) pid = message.pid;
    else exit = message;
  });
  createInterface({ input: stdout, crlfDelay: Number.POSITIVE_INFINITY }).on("line", onLine);
  stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-STDERR_KEPT);
  });

  const stop = (): void => tell("stop");
  const pulse = setInterval(tell, PULSE_MS, "alive");
  signal.addEventListener("abort", stop);
  tell(signal.aborted ? "stop" : launch);
  try {
    const [[guardCode, guardSignal]] = await Promise.all([once(guard, "exit"), once(guard, "disconnect")]);
    if (guardCode !== 0) await endProcessTree(launch.mark, pid);
    await Promise.race([Promise.all([finished(stdout), finished(stderr)]), sleep(DRAIN_MS, null, { ref: false })]);
    return { ...(exit ?? { code: null, signal: guardSignal ?? "SIGTERM" }), stderr: errors.trim() };
  } finally {
    clearInterval(pulse);
    signal.removeEventListener("abort", stop);
    stdout.destroy();
    stderr.destroy();
  }
}
