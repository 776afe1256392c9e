import { useIsFetching } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { isTextField } from "../ui/keyboard.tsx";

/** Longer than the gap within a double press, and shorter than reading a title. */
const GLANCE_MS = 400;

const MOVING_KEYS = /^([jk ]|Arrow\w+|Page\w+|Tab|Escape|Shift|F\d+)$/;

/**
 * Whether the person can have seen `version` of the open item: it has loaded, and been on screen for a glance.
 * Until then no key acts on it, and each press starts the glance again, so that drumming on a key decides one item.
 * A key that is held down never acts.
 */
export function useSeen(version: string): boolean {
  const [openedAt] = useState(Date.now);
  const [seenVersion, setSeenVersion] = useState<string>();
  const [earlyPresses, setEarlyPresses] = useState(0);
  const isSeen = seenVersion === version;
  const isLoading =
    useIsFetching({
      type: "active",
      predicate: ({ queryKey, state }) => queryKey[0] !== "getInbox" && state.dataUpdatedAt < openedAt,
    }) > 0;

  useEffect(() => {
    if (isLoading) return;
    const timer = setTimeout(() => setSeenVersion(version), GLANCE_MS);
    return () => clearTimeout(timer);
  }, [isLoading, version, earlyPresses]);

  useEffect(() => {
    function holdBack(event: KeyboardEvent): void {
      if ((isSeen && !event.repeat) || MOVING_KEYS.test(event.key) || event.metaKey || event.ctrlKey) return;
      if (isTextField(event.target)) return;
      event.stopPropagation();
      if (!event.repeat) setEarlyPresses((count) => count + 1);
    }
    window.addEventListener("keydown", holdBack, { capture: true });
    return () => window.removeEventListener("keydown", holdBack, { capture: true });
  }, [isSeen]);

  return isSeen;
}
