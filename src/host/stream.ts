import { createParser } from "eventsource-parser";
import { type Endpoint, open } from "../client/http.ts";
import type { HostFrame } from "../contract/host-protocol.ts";
import { backOff } from "./retry.ts";

const SILENCE_MS = 60_000;

/**
 * Holds a host's stream until `signal` is aborted. It is only a doorbell, so no failure here is an error: `onClose`
 * prompts the host's next call, whose answer says what is wrong.
 */
export async function holdStream(
  endpoint: Endpoint,
  path: () => string,
  signal: AbortSignal,
  { onFrame, onClose }: { onFrame(frame: HostFrame): void; onClose(): void },
): Promise<void> {
  for (let failures = 0; !signal.aborted; failures++) {
    const connection = new AbortController();
    const close = (): void => connection.abort();
    const silence = setTimeout(close, SILENCE_MS);
    signal.addEventListener("abort", close);
    const parser = createParser({ onEvent: ({ data }) => onFrame(JSON.parse(data)) });
    try {
      const response = await open({ ...endpoint, signal: connection.signal }, path());
      for await (const text of response.setEncoding("utf8")) {
        parser.feed(text);
        silence.refresh();
        failures = 0;
      }
    } catch {
      // Reconnected below.
    }
    clearTimeout(silence);
    signal.removeEventListener("abort", close);
    onClose();
    await backOff(failures, signal);
  }
}
