import { useMemo } from "react";
import { useAnnounced } from "./use-announced.ts";

/** Tailwind's `lg`, from which a list and its open item fit side by side. */
export const WIDE = "(min-width: 64rem)";

export function useMedia(query: string): boolean {
  const media = useMemo(() => matchMedia(query), [query]);
  return useAnnounced(media, "change", () => matchMedia(query).matches);
}
