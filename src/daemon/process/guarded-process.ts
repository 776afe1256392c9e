import { type ChildProcessWithoutNullStreams, fork } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exit, FromGuard, Launch, ToGuard } from "./guard.ts";
import { endProcessTree } from "./process-tree.ts";

const GUARD = new URL(import.meta.url.endsWith(".ts") ? "guard.ts" : "guard.js", import.meta.url);
const PULSE_MS = 5_000;
export const STDERR_KEPT = 4_000;
/** A process that escaped the tree could hold the pipes open for ever. */
const DRAIN_MS = 2_000;

export interface Ending extends Exit {
  /** The end of what it wrote there. */
  stderr: string;
}

interface GuardedProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Resolves once none of its processes is left. */
  ended: Promise<Ending>;
}

/** `lock` is a descriptor that stays open until the last process has ended, even if the daemon is killed. */
export function startGuarded(launch: Launch, lock: number, signal: AbortSignal): GuardedProcess {
  // Detached, so that what kills the daemon's whole group leaves the guard to clean up.
  const guard = fork(GUARD, { stdio: ["pipe", "pipe", "pipe", "ipc", lock], detached: true });
  const { stdin, stdout, stderr } = guard as ChildProcessWithoutNullStreams;
  // A guard or client that has ended takes no more input. Its exit says why.
  const tell = (message: ToGuard): void => void guard.send(message, () => {});
  stdin.on("error", () => {});

  let pid: number | undefined;
  let exit: Exit | undefined;
  let errors = "";
  guard.on("message", (message: FromGuard) => {
    if ("pid" in message) pid = message.pid;
    else exit = message;
  });
  stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-STDERR_KEPT);
  });

  const stop = (): void => tell("stop");
  const pulse = setInterval(tell, PULSE_MS, "alive");
  signal.addEventListener("abort", stop);
  tell(signal.aborted ? "stop" : launch);
  const ended = Promise.all([once(guard, "exit"), once(guard, "disconnect")])
    .then(async ([[guardCode, guardSignal]]): Promise<Ending> => {
      if (guardCode !== 0) await endProcessTree(launch.mark, pid);
      await Promise.race([Promise.all([finished(stdout), finished(stderr)]), sleep(DRAIN_MS, null, { ref: false })]);
      return { ...(exit ?? { code: null, signal: guardSignal ?? "SIGTERM" }), stderr: errors.trim() };
    })
    .finally(() => {
      clearInterval(pulse);
      signal.removeEventListener("abort", stop);
      stdout.destroy();
      stderr.destroy();
    });
  return { stdin, stdout, stderr, ended };
}
