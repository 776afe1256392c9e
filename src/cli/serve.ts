import { readConfig, type ServerFlags } from "../server/config.ts";
import { keepHeapSmall } from "../server/heap.ts";
import { startServer } from "../server/start.ts";
import { untilSignal } from "./signals.ts";

/** Bare `chorus`: serves until SIGINT or SIGTERM. */
export async function serve(flags: ServerFlags): Promise<void> {
  keepHeapSmall();
  const config = readConfig(flags, process.env, Boolean(process.stdout.isTTY));
  const stopRequested = untilSignal();
  const starting = new AbortController();
  void stopRequested.then(() => starting.abort());
  const server = await startServer(config, starting.signal);
  await stopRequested;
  await server.stop();
}
