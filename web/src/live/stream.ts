import { useEffect, useState } from "react";
import type { EventFrame } from "../../../src/features/events/frames.ts";
import { refresh } from "../api/cache.ts";
import { call } from "../api/client.ts";
import { noteChange } from "./changes.ts";
import { notePresence } from "./presence.ts";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;

/** Follows the company's events until the returned function is called. */
function followEvents(setLost: (isLost: boolean) => void): () => void {
  let source: EventSource | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  let lastEventId = "";
  let failures = 0;

  function receive(event: MessageEvent<string>): void {
    const frame: EventFrame = JSON.parse(event.data);
    if (frame.type === "change") noteChange(frame);
    else if (frame.type === "presence") notePresence(frame);
    // What was read before the first connection has no events to correct it.
    else if (frame.type === "reset" || (frame.type === "ready" && !lastEventId)) refresh();
    lastEventId = event.lastEventId || lastEventId;
  }

  function disconnect(): void {
    clearTimeout(retry);
    source?.close();
  }

  // EventSource gives up for good on a 401 or a proxy's 502, so retrying is done here.
  function fail(): void {
    disconnect();
    setLost(true);
    retry = setTimeout(connect, Math.min(FIRST_RETRY_MS * 2 ** failures++, LONGEST_RETRY_MS));
    // It also hides the status. If the sign-in has ended, this call finds out.
    call("getMe", {}).catch(() => {});
  }

  function connect(): void {
    disconnect();
    // A browser allows six connections to a host, so six tabs that each held a stream would hang.
    if (document.hidden) return;
    source = new EventSource(lastEventId ? `/api/events?${new URLSearchParams({ lastEventId })}` : "/api/events");
    source.onmessage = receive;
    source.onerror = fail;
    source.onopen = () => {
      failures = 0;
      setLost(false);
      refresh((query) => query.state.status === "error" || query.state.fetchFailureCount > 0);
    };
  }

  const listening = new AbortController();
  document.addEventListener("visibilitychange", connect, listening);
  // After a change of network, the old connection may be dead without having closed.
  window.addEventListener("online", connect, listening);
  window.addEventListener("offline", connect, listening);
  connect();
  return () => {
    listening.abort();
    disconnect();
  };
}

/** Keeps every read current while the caller is mounted. */
export function useLiveUpdates(): { isLost: boolean } {
  const [isLost, setLost] = useState(false);
  useEffect(() => followEvents(setLost), []);
  return { isLost };
}
