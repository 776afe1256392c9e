import { spawn } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inject } from "vitest";
import { LOGIN } from "./clients.ts";
import { createDatabase } from "./postgres.ts";
import { type Exit, type Watched, watch } from "./processes.ts";
import { scratchDir } from "./scratch.ts";

export const distDir = resolve(process.env.CHORUS_TEST_DIST ?? "dist");

export interface ChorusOptions {
  args?: string[];
  /** On top of a clean environment. Undefined removes one of the defaults: PORT, CHORUS_DATA_DIR, DEFAULT_PASSWORD or HOME. */
  env?: Record<string, string | undefined>;
  /** The program and its first arguments, in place of the built `chorus.js`. */
  command?: [string, ...string[]];
  cwd?: string;
  /** For root: the user and group to run as. */
  uid?: number;
}

export interface ServerProcess extends Watched {
  url: string;
  port: number;
  dataDir: string;
  /** SIGTERM. Safe to call on a server that has ended. */
  stop(): Promise<Exit>;
  /** kill -9. */
  kill(): Promise<Exit>;
  /** Stops it if it runs, and starts another on the same port and data. */
  restart(): Promise<ServerProcess>;
}

/** The variables of a server that starts as a newcomer's does, with the built-in password. */
export const BUILT_IN = { DEFAULT_PASSWORD: undefined };

/** The variables for a new database on this run's PostgreSQL, on which a server starts far sooner than embedded. */
export async function onPostgres(): Promise<{ DATABASE_URL?: string }> {
  const serverUrl = inject("postgresUrl");
  return { DATABASE_URL: serverUrl && (await createDatabase(serverUrl)) };
}

/** Another user may not be able to enter the checkout, so the command sees it in a scratch folder, by mounts of its own. */
function commandAs(uid: number): [string, ...string[]] {
  const view = scratchDir("checkout");
  const become = `/usr/bin/setpriv --reuid ${uid} --regid ${uid} --clear-groups`;
  const [dist, modules] = [join(view, "dist"), join(view, "node_modules")];
  for (const folder of [dist, modules]) mkdirSync(folder);
  chmodSync(view, 0o755);
  copyFileSync("package.json", join(view, "package.json"));
  const script = `/bin/mount --bind "$1" "$2" && /bin/mount --bind "$3" "$4" && shift 4 && exec ${become} "$@"`;
  const mounts = [distDir, dist, resolve("node_modules"), modules];
  return [
    "/usr/bin/unshare",
    "--mount",
    "/bin/sh",
    "-c",
    script,
    "sh",
    ...mounts,
    process.execPath,
    join(dist, "chorus.js"),
  ];
}

/** Starts the built command with a scratch home, a scratch data directory and any free port. */
export function spawnChorus({ args = [], env, command, cwd, uid }: ChorusOptions = {}): Watched {
  const home = scratchDir("home");
  const [program, ...first] = command ?? (uid ? commandAs(uid) : [process.execPath, join(distDir, "chorus.js")]);
  const clean = {
    // Only Node's own folder, for the `#!` line.
    PATH: dirname(process.execPath),
    SystemRoot: process.env.SystemRoot,
    HOME: home,
    USERPROFILE: home,
    PORT: "0",
    CHORUS_DATA_DIR: join(home, "data"),
    DEFAULT_PASSWORD: LOGIN.password,
  };
  return watch(spawn(program, [...first, ...args], { cwd: cwd ?? home, env: { ...clean, ...env } }));
}

/** For a command that ends by itself. */
export async function runChorus(options: ChorusOptions): Promise<Exit & { output: string }> {
  const chorus = spawnChorus(options);
  return { ...(await chorus.exited), output: chorus.output() };
}

/** Resolves once the server answers requests. The caller stops it. */
export async function startChorus(options: ChorusOptions = {}): Promise<ServerProcess> {
  const chorus = spawnChorus(options);
  await chorus.printed(/^ *Sign in .*\n/m);
  const [, port = ""] = await chorus.printed(/^ *Listening +\S+:(\d+)$/m);
  const [, dataDir = ""] = await chorus.printed(/^ *Data +(.+)$/m);

  return {
    ...chorus,
    url: `http://127.0.0.1:${port}`,
    port: Number(port),
    dataDir,
    stop: () => chorus.end("SIGTERM"),
    kill: () => chorus.end("SIGKILL"),
    async restart() {
      await chorus.end("SIGTERM");
      return startChorus({ ...options, env: { ...options.env, PORT: port, CHORUS_DATA_DIR: dataDir } });
    },
  };
}
