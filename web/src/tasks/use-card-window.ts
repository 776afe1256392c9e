import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type RefObject, useRef, useState } from "react";
import { readOptions } from "../api/hooks.ts";
import type { Input } from "../api/types.ts";
import type { Card } from "./types.ts";

const PAGE_SIZE = 50;
const PIXELS_AHEAD = 400;

export interface Slot {
  index: number;
  top: number;
  /** Undefined while its page loads. */
  card: Card | undefined;
}

interface CardWindow {
  scroller: RefObject<HTMLDivElement | null>;
  /** Undefined until the first page is there. */
  total: number | undefined;
  slots: Slot[];
  error: Error | undefined;
  retry(): void;
}

function pageOf(index: number): number {
  return Math.floor(index / PAGE_SIZE) + 1;
}

/**
 * The rows of a long list that are in view. Only their pages are read and kept current, so a live update costs
 * the same at the five-thousandth task as at the first. Key its component by `filter`.
 */
export function useCardWindow(filter: Input<"listTaskCards">, rowHeight: number): CardWindow {
  const scroller = useRef<HTMLDivElement>(null);
  const [pages, setPages] = useState([1]);
  const [total, setTotal] = useState<number>();
  const reads = useQueries({
    queries: pages.map((page) => ({
      ...readOptions("listTaskCards", { ...filter, page, pageSize: PAGE_SIZE }),
      gcTime: 30_000,
    })),
  });
  const newestFirst = reads.toSorted((one, other) => other.dataUpdatedAt - one.dataUpdatedAt);
  const latestTotal = newestFirst[0]?.data?.total ?? total;
  if (latestTotal !== total) setTotal(latestTotal);

  const items = useVirtualizer({
    count: total ?? 0,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    useFlushSync: false,
    overscan: Math.ceil(PIXELS_AHEAD / rowHeight),
  }).getVirtualItems();

  // A drag of the scroll bar passes many pages. Asking for the next only after an answer skips most of them.
  const inView = [...new Set(items.map(({ index }) => pageOf(index)))];
  const isWaiting = reads.some(({ isLoading }) => isLoading);
  if (!isWaiting && inView.length > 0 && String(inView) !== String(pages)) setPages(inView);

  // A card that moved between two requests is on both pages. The later answer stands.
  const placed = new Set<string>();
  const cards = new Map<number, Card>();
  for (const { data } of newestFirst) {
    data?.rows.forEach((card, row) => {
      if (!placed.has(card.uuid)) cards.set((data.page - 1) * PAGE_SIZE + row, card);
      placed.add(card.uuid);
    });
  }

  const failed = reads.find(({ isLoadingError }) => isLoadingError);
  return {
    scroller,
    total,
    slots: items.map(({ index, start }) => ({ index, top: start, card: cards.get(index) })),
    error: failed?.error ?? undefined,
    retry: () => failed?.refetch(),
  };
}
