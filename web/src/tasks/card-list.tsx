import { type ReactNode, use } from "react";
import type { Input } from "../api/types.ts";
import { SelectBox } from "../queue/select-box.tsx";
import { SelectionContext } from "../queue/selection.ts";
import { Scroller } from "../ui/page.tsx";
import { ErrorState, Loading } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import type { Card } from "./types.ts";
import { useCardWindow } from "./use-card-window.ts";

interface CardListProps {
  filter: Input<"listTaskCards">;
  /** Every row has this height, so that any scroll position names its page. */
  rowHeight: number;
  className?: string;
  rowClassName?: string;
  empty?: ReactNode;
  children(card: Card): ReactNode;
}

/** A scrolling list of any number of tasks, of which only those in view are drawn. */
export function CardList({ filter, rowHeight, className, rowClassName, empty, children }: CardListProps): ReactNode {
  const { scroller, total, slots, error, retry } = useCardWindow(filter, rowHeight);
  const selection = use(SelectionContext);

  function row(card: Card): ReactNode {
    if (!selection) return children(card);
    return (
      <div className="flex h-full">
        <SelectBox card={card} statuses={filter.statuses} selection={selection} />
        <div className="min-w-0 flex-1">{children(card)}</div>
      </div>
    );
  }

  return (
    <Scroller
      ref={scroller}
      data-fits-width
      className={cn("min-h-0 flex-1 will-change-scroll contain-strict", className)}
    >
      {error && (
        <div className="sticky top-0 z-10 bg-surface">
          <ErrorState error={error} onRetry={retry} />
        </div>
      )}
      {total === undefined && !error && <Loading />}
      {total === 0 && empty}
      <ul style={{ height: (total ?? 0) * rowHeight }} className="relative">
        {slots.map(({ index, top, card }) => (
          <li
            key={card?.uuid ?? index}
            aria-posinset={index + 1}
            aria-setsize={total}
            style={{ top, height: rowHeight }}
            className={cn("absolute inset-x-0 contain-layout contain-size", rowClassName)}
          >
            {card ? (
              row(card)
            ) : (
              <div data-loading className="h-full p-1">
                <div className="h-full rounded-md bg-subtle" />
              </div>
            )}
          </li>
        ))}
      </ul>
    </Scroller>
  );
}
