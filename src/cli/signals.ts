/** Every acknowledged write is already on disk, so leaving a stuck shutdown behind loses nothing. */
const STOP_LIMIT_MS = 9_000;

/** Resolves at the first SIGINT or SIGTERM. */
export async function untilSignal(): Promise<void> {
  // The handlers stay: under npm one Ctrl-C arrives twice, and the second must not cut the shutdown short.
  await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));

  setTimeout(() => {
    console.error(`chorus: gave up on a clean shutdown after ${STOP_LIMIT_MS / 1000} s.`);
    process.exit(1);
  }, STOP_LIMIT_MS).unref();
}

/** The same, also as a signal for the work that it should cut short. */
export function stopRequest(): { requested: Promise<void>; signal: AbortSignal } {
  const stopping = new AbortController();
  return { requested: untilSignal().then(() => stopping.abort()), signal: stopping.signal };
}
