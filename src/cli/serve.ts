import { readConfig, type ServerFlags } from "../server/config.ts";
import { startServer } from "../server/start.ts";

/** Every acknowledged write is already on disk, so leaving a stuck shutdown behind loses nothing. */
const STOP_LIMIT_MS = 9_000;

/** Bare `chorus`: serves until SIGINT or SIGTERM. */
export async function serve(flags: ServerFlags): Promise<void> {
  const config = readConfig(flags, process.env, Boolean(process.stdout.isTTY));
  const stopRequested = untilSignal();
  const server = await startServer(config);
  await stopRequested;
  await server.stop();
}

async function untilSignal(): Promise<void> {
  // The handlers stay: under npm one Ctrl-C arrives twice, and the second must not cut the shutdown short.
  await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));

  setTimeout(() => {
    console.error(`chorus: gave up on a clean shutdown after ${STOP_LIMIT_MS / 1000} s.`);
    process.exit(1);
  }, STOP_LIMIT_MS).unref();
}
