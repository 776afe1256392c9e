// The process between the daemon and a client. It ends the client's process tree when the client exits, when the
// daemon asks, dies or freezes, and only then exits itself, which frees the workplace's lock that it inherited.
import spawn from "cross-spawn";
import { endProcessTree, MARK_VARIABLE } from "./process-tree.ts";

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  mark: string;
  /** To end it, first interrupt it as Ctrl+C would. */
  interrupts?: boolean;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the client could not be started. */
  error?: string;
}

export type ToGuard = Launch | "alive" | "stop";
export type FromGuard = { pid: number | undefined } | Exit;

/** Less than the 90 s after which the server gives a turn to another host. */
const DAEMON_SILENCE_MS = 75_000;

let end = async (): Promise<void> => {};
let ending: Promise<never> | undefined;

function stop(): void {
  ending ??= end().then(() => process.exit());
}

function tell(message: FromGuard): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

function start({ program, args, cwd, env, mark, interrupts }: Launch): void {
  const client = spawn(program, args, {
    cwd,
    env: { ...env, [MARK_VARIABLE]: mark },
    stdio: "inherit",
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  end = () => endProcessTree(mark, client.pid, interrupts);
  void tell({ pid: client.pid });
  client.on("error", ({ message }) => tell({ code: null, signal: null, error: message }).then(stop));
  client.on("exit", (code, signal) => tell({ code, signal }).then(stop));
}

const silence = setTimeout(stop, DAEMON_SILENCE_MS);

process.on("message", (message: ToGuard) => {
  if (message === "alive") silence.refresh();
  else if (message === "stop") stop();
  else if (!ending) start(message);
});
for (const event of ["disconnect", "SIGTERM", "SIGINT", "SIGHUP"]) process.on(event, stop);
// The daemon may have died while this file was loading.
if (!process.connected) stop();
