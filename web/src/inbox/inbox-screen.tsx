import { CircleCheck } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "../ui/button.tsx";
import { useHotkey } from "../ui/keyboard.tsx";
import { PageBody, PageHeader } from "../ui/page.tsx";
import { Empty, Loaded, Loading } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { EmptyInbox } from "./empty-inbox.tsx";
import { ItemList } from "./item-list.tsx";
import { OpenItem } from "./open-item.tsx";
import { type Queue, useQueue } from "./use-queue.ts";

/** Tailwind's `lg`, from which the list and the open item fit side by side. */
const WIDE = matchMedia("(min-width: 64rem)");

function onWidthChange(listener: () => void): () => void {
  WIDE.addEventListener("change", listener);
  return () => WIDE.removeEventListener("change", listener);
}

export function InboxScreen(): ReactNode {
  const { t } = useTranslation("inbox");
  const queue = useQueue();
  const { query, items, open, openUuid, show } = queue;
  const isWide = useSyncExternalStore(onWidthChange, () => WIDE.matches);

  const showFirst = useEffectEvent(() => show(items[0]));
  const needsFirst = isWide && !openUuid && items.length > 0 && !query.isStale;
  useEffect(() => {
    if (needsFirst) showFirst();
  }, [needsFirst]);

  function step(by: 1 | -1): void {
    const next = open ? items[items.indexOf(open) + by] : items[0];
    if (next) show(next);
    else if (queue.hasLeft) queue.moveOn();
  }
  useHotkey(["j", "arrowdown"], () => step(1));
  useHotkey(["k", "arrowup"], () => step(-1));

  if (items.length === 0 && !openUuid) {
    return (
      <>
        <PageHeader title={t("title")} />
        <PageBody>
          <Loaded query={query}>{() => <EmptyInbox />}</Loaded>
        </PageBody>
      </>
    );
  }

  return (
    <div className="flex min-h-0 flex-1">
      <div className={cn("flex w-full shrink-0 flex-col lg:w-72 lg:border-r 2xl:w-88", openUuid && "max-lg:hidden")}>
        <PageHeader title={t("title")} detail={<span className="text-muted tabular-nums">{query.data?.total}</span>} />
        <ItemList queue={queue} />
      </div>
      {open && <OpenItem key={open.entityUuid} item={open} queue={queue} />}
      {openUuid && !open && <NotWaiting queue={queue} />}
    </div>
  );
}

function NotWaiting({ queue: { query, items, moveOn } }: { queue: Queue }): ReactNode {
  const { t } = useTranslation("inbox");
  return (
    <div className="min-w-0 flex-1">
      <Loaded query={query}>
        {() =>
          query.hasNextPage ? (
            <Loading />
          ) : (
            <Empty icon={CircleCheck} title={t("missing")} hint={t("missingHint")}>
              <Button onClick={moveOn}>{t(items.length > 0 ? "next" : "back")}</Button>
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}
