import { useEffect, useState } from "react";
import { useMedia } from "../../ui/use-media.ts";

const BEAT_MS = 220;

/** Counts up, for the room's animations. With reduced motion it stays at 0. */
export function useBeat(): number {
  const isStill = useMedia("(prefers-reduced-motion: reduce)");
  const [beat, setBeat] = useState(0);
  useEffect(() => {
    if (isStill) return;
    const timer = setInterval(() => document.hidden || setBeat((last) => last + 1), BEAT_MS);
    return () => clearInterval(timer);
  }, [isStill]);
  return isStill ? 0 : beat;
}
