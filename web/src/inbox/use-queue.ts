import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { inboxKey, type Rows, usePages } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";

export type Item = Row<"getInbox">;

/** The step at which Chorus has a round in hand, so that it needs nobody. */
export function stepUnderWay({ kind, step, waitsBecause }: Item): Item["step"] {
  return kind === "verify_work" && !waitsBecause ? step : null;
}

export interface Queue {
  query: UseInfiniteQueryResult<Rows<Item>>;
  /** What waits for a person, then what Chorus has in hand, and the open item in its old place if it has left. */
  items: Item[];
  openKey: string | undefined;
  open: Item | undefined;
  /** Someone else decided the open item. It stays on screen until the person moves on. */
  hasLeft: boolean;
  /** Opens an item, or with none the bare list. */
  show(item: Item | undefined): void;
  /** Opens the next item that needs a person, or else the first, leaving the open one behind. */
  moveOn(): void;
  /** The person has decided this item. */
  finish(key: string): void;
  /** The person has acted on this item, which may or may not have ended it. */
  finishIfGone(key: string): void;
}

/**
 * The Inbox as a queue. The address says which item is open, and only the person's own acts change it, but for a
 * round that it has opened for want of anything else. Once that has left, the next item that needs them takes its place.
 */
export function useQueue(): Queue {
  const navigate = useNavigate();
  const { itemKey: openKey } = useParams({ strict: false });
  const query = usePages("getInbox", { pageSize: 50 });
  const [finishedKey, setFinishedKey] = useState<string>();
  const [fillerKey, setFillerKey] = useState<string>();
  const [lastSeen, setLastSeen] = useState<{ item: Item; index: number }>();

  const waiting = query.data?.rows.filter((item) => inboxKey(item) !== finishedKey) ?? [];
  const index = waiting.findIndex((item) => inboxKey(item) === openKey);
  const found = waiting[index];
  if (found && (found !== lastSeen?.item || index !== lastSeen.index)) setLastSeen({ item: found, index });
  const kept = !found && lastSeen && inboxKey(lastSeen.item) === openKey ? lastSeen : undefined;
  const items = kept ? waiting.toSpliced(kept.index, 0, kept.item) : waiting;
  const open = found ?? kept?.item;

  // A link can name an item beyond the pages that are loaded.
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  const needsMore = Boolean(openKey) && !open && hasNextPage && !isFetching && !isError;
  useEffect(() => {
    if (needsMore) fetchNextPage();
  }, [needsMore, fetchNextPage]);

  function show(item: Item | undefined): Promise<void> {
    if (!item) return navigate({ to: "/inbox", replace: true });
    return navigate({ to: "/inbox/$itemKey", params: { itemKey: inboxKey(item) }, replace: true });
  }

  function moveOn(): Promise<void> {
    const others = [...items.slice(open ? items.indexOf(open) + 1 : 0), ...items].filter((item) => item !== open);
    const next = others.find((item) => !stepUnderWay(item)) ?? others[0];
    setFillerKey(next && stepUnderWay(next) ? inboxKey(next) : undefined);
    return show(next);
  }

  // A decision ends in a dialog or a request that began some renders ago, perhaps on another item or page.
  const latest = useRef<{ openKey: string | undefined; moveOn(): Promise<void> }>(undefined);
  useLayoutEffect(() => {
    latest.current = { openKey, moveOn };
    return () => {
      latest.current = undefined;
    };
  });

  async function finish(key: string): Promise<void> {
    if (latest.current?.openKey !== key) return;
    setFinishedKey(key);
    await Promise.all([latest.current.moveOn(), query.refetch()]);
    setFinishedKey((finished) => (finished === key ? undefined : finished));
  }

  async function finishIfGone(key: string): Promise<void> {
    const { data } = await query.refetch();
    if (!data?.rows.some((item) => inboxKey(item) === key)) await finish(key);
  }

  const hasLeft = Boolean(kept) && finishedKey !== openKey;
  const givesWay = hasLeft && fillerKey === openKey && waiting.some((item) => !stepUnderWay(item));
  useEffect(() => {
    if (givesWay) latest.current?.moveOn();
  }, [givesWay]);
  return { query, items, openKey, open, hasLeft, show, moveOn, finish, finishIfGone };
}
