import { readConfig, type ServerFlags } from "../server/config/config.ts";
import { keepHeapSmall } from "../server/heap.ts";
import { type StartOptions, startServer } from "../server/start.ts";
import { stopRequest } from "./signals.ts";

/** Bare `chorus`: serves until SIGINT or SIGTERM. */
export async function serve(flags: ServerFlags, urlOf?: StartOptions["urlOf"]): Promise<void> {
  keepHeapSmall();
  const config = readConfig(flags, process.env, Boolean(process.stdout.isTTY));
  const { requested, signal } = stopRequest();
  const server = await startServer(config, { signal, urlOf });
  await requested;
  await server.stop();
}
