import { type ChildProcessWithoutNullStreams, fork } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exit, FromGuard, Launch, ToGuard } from "./guard.ts";
import { endProcessTree } from "./process-tree.ts";

const GUARD = new URL(import.meta.url.endsWith(".ts") ? "guard.ts" : "guard.js", import.meta.url);
const PULSE_MS = 5_000;
/** How much of the end of a process's standard error its caller keeps. */
export const STDERR_KEPT = 4_000;
/** A process that escaped the tree could hold the pipes open for ever. */
const DRAIN_MS = 2_000;

interface GuardedProcess {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Resolves once none of its processes is left. */
  ended: Promise<Exit>;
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
  guard.on("message", (message: FromGuard) => {
    if ("pid" in message) pid = message.pid;
    else exit = message;
  });

  const stop = (): void => tell("stop");
  const pulse = setInterval(tell, PULSE_MS, "alive");
  signal.addEventListener("abort", stop);
  tell(signal.aborted ? "stop" : launch);
  const ended = Promise.all([once(guard, "exit"), once(guard, "disconnect")])
    .then(async ([[guardCode, guardSignal]]): Promise<Exit> => {
      if (guardCode !== 0) await endProcessTree(launch.mark, pid);
      await Promise.race([Promise.all([finished(stdout), finished(stderr)]), sleep(DRAIN_MS, null, { ref: false })]);
      return exit ?? { code: null, signal: guardSignal ?? "SIGTERM" };
    })
    .finally(() => {
      clearInterval(pulse);
      signal.removeEventListener("abort", stop);
      stdout.destroy();
      stderr.destroy();
    });
  return { stdin, stdout, stderr, ended };
}
