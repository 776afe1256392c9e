import { Console } from "node:console";
import { createWriteStream } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, symlink } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { readConfig } from "../server/config/config.ts";
import { directUrlOf } from "../server/http/address.ts";
import { startServer } from "../server/start.ts";
import { stopRequest } from "./signals.ts";

/** Long enough for a visitor to follow each step. */
const BEAT_MS = 1200;

/** Keeps the user's git configuration and Node options from the daemon's git and from the sample's tests. */
function isolateEnvironment(scratch: string): void {
  for (const name of Object.keys(process.env)) if (/^(?:GIT|NODE)_/i.test(name)) delete process.env[name];
  Object.assign(process.env, {
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    // Git reads its global ignore and attributes files from there.
    XDG_CONFIG_HOME: scratch,
  });
}

/** The sample's tests run with this very Node, since a version manager's shim may not work in the sandbox. */
async function putNodeOnPath(scratch: string): Promise<void> {
  // Windows has no sandbox, and lets only an administrator make a link.
  if (process.platform === "win32") return;
  const bin = join(scratch, "bin");
  await mkdir(bin);
  await symlink(process.execPath, join(bin, "node"));
  process.env.PATH = [bin, process.env.PATH].filter(Boolean).join(delimiter);
}

/** `chorus demo`. Its server ignores the environment, so that it can never touch a real database. */
export async function demo({ port = "0", beat = BEAT_MS }: { port?: string; beat?: number }): Promise<void> {
  const { requested, signal } = stopRequest();
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "chorus-demo-")));
  // The daemons print a line for every job, which would bury the demo's own.
  const daemonLog = createWriteStream(join(scratch, "daemon.log"));
  globalThis.console = new Console(daemonLog, process.stderr);
  try {
    isolateEnvironment(scratch);
    await putNodeOnPath(scratch);
    // Not before now, since the daemon's git copies the environment when it is loaded.
    const { buildStage, playDemo } = await import("../demo/stage.ts");
    const stage = await buildStage(scratch);
    // A real agent can be connected to the demo, so its password must not be one that the agent knows.
    const env = { LOG_LEVEL: "warn", CHORUS_GENERATE_PASSWORD: "true" };
    const config = readConfig({ port, dataDir: join(scratch, "data") }, env, Boolean(process.stdout.isTTY));
    // Cookies ignore ports, so on localhost this sign-in would replace the one to the person's real server.
    const { url, defaultUser, stop } = await startServer(config, { urlOf: directUrlOf });
    const login = { email: defaultUser.email, password: defaultUser.generatedPassword ?? "" };
    await Promise.all([playDemo(stage, { url, login, beatMs: beat, signal }), requested]).finally(stop);
  } catch (error) {
    // Ctrl-C also ends a git that is running.
    if (!signal.aborted) throw error;
  } finally {
    await new Promise((resolve) => daemonLog.end(resolve));
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
