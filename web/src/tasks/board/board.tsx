import { DndContext, type DragEndEvent, DragOverlay, useDroppable } from "@dnd-kit/core";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { showError } from "../../api/hooks.ts";
import type { Result } from "../../api/types.ts";
import { TaskStatusIcon } from "../../shared/badges.tsx";
import { withClosed } from "../../shared/with-closed.ts";
import { cn } from "../../ui/style.ts";
import { CardList } from "../card-list.tsx";
import { Hours } from "../card-parts.tsx";
import type { Card, Scope } from "../types.ts";
import { BoardCard, CARD_CLASS, CardFace, type Dragged } from "./card.tsx";
import { COLUMNS, COUNTED, type ColumnName, STATUSES } from "./columns.ts";
import { announcements, columnAt, draggedBy, findColumn, LIFTED_CARD, useBoardSensors } from "./dragging.ts";
import { noteDrop } from "./flight.ts";

const ROW_HEIGHT = 112;

type Totals = Result<"getTaskTotals">["totals"];

interface BoardProps {
  scope: Scope;
  totals: Totals | undefined;
  onOpen(taskUuid: string): void;
}

export function Board({ scope, totals, onOpen }: BoardProps): ReactNode {
  const { t } = useTranslation("tasks");
  // The card as it was picked up: a round that arrives during the drag is not the one that the person decided on.
  const [dragged, setDragged] = useState<Partial<Dragged>>({});
  const [sent, setSent] = useState<Card>();

  async function finish({ active, over }: DragEndEvent): Promise<void> {
    const { card, column: from } = dragged;
    const to = columnAt(over);
    setDragged({});
    if (!card || !to || to === from) return;
    if (active.rect.current.translated) noteDrop(card.uuid, active.rect.current.translated);
    setSent(card);
    await import("./drop.ts").then(({ drop }) => drop(card, to, () => onOpen(card.uuid))).catch(showError);
    setSent((latest) => (latest === card ? undefined : latest));
  }

  return (
    <DndContext
      sensors={useBoardSensors()}
      collisionDetection={findColumn}
      accessibility={{ announcements, screenReaderInstructions: { draggable: t("board.instructions") } }}
      onDragStart={({ active }) => setDragged(draggedBy(active))}
      onDragCancel={() => setDragged({})}
      onDragEnd={finish}
    >
      <div className="flex min-h-0 flex-1 gap-2.5 overflow-x-auto p-3 md:px-4">
        {COLUMNS.map((name) => (
          <Column key={name} name={name} scope={scope} totals={totals} away={dragged.card ?? sent} />
        ))}
      </div>
      <DragOverlay className={LIFTED_CARD} dropAnimation={null} zIndex={40} transition="none">
        {dragged.card && (
          <div aria-hidden className={cn(CARD_CLASS, "cursor-grabbing border-accent shadow-float")}>
            <CardFace card={dragged.card} />
          </div>
        )}
      </DragOverlay>
    </DndContext>
  );
}

interface ColumnProps extends Pick<BoardProps, "scope" | "totals"> {
  name: ColumnName;
  /** The card that is being dragged, or whose move the server has not answered yet. */
  away: Card | undefined;
}

function Column({ name, scope, totals, away }: ColumnProps): ReactNode {
  const { t } = useTranslation("tasks");
  const { setNodeRef, isOver } = useDroppable({ id: name });
  const statuses = STATUSES[name];
  const own = totals?.filter(({ status }) => COUNTED[name].includes(status));
  const closed = statuses.includes("closed") ? totals?.find(({ status }) => status === "closed") : undefined;
  const sum = (part: "count" | "storyPoints"): number => own?.reduce((all, total) => all + total[part], 0) ?? 0;
  return (
    <section
      ref={setNodeRef}
      aria-label={t(`columns.${name}`)}
      className={cn(
        "flex min-w-60 flex-1 basis-0 flex-col rounded-xl bg-canvas",
        isOver && "bg-accent-soft ring-1 ring-accent",
      )}
    >
      <header className="flex h-9 shrink-0 items-end gap-2 px-4 pb-0.5 text-muted text-xs leading-5">
        <span aria-hidden className="mb-0.5">
          <TaskStatusIcon status={statuses[0]} />
        </span>
        <h2 className="font-semibold text-fg text-sm">{t(`columns.${name}`)}</h2>
        <span className="flex-1 tabular-nums">
          {own && withClosed(t("board.count", { total: sum("count") }), closed?.count ?? 0)}
        </span>
        <Hours hours={sum("storyPoints") || null} />
      </header>
      <CardList
        filter={{ ...scope, statuses }}
        rowHeight={ROW_HEIGHT}
        className="rounded-b-xl pt-2.5"
        rowClassName="px-2 pb-1.5 transition-[top] duration-300"
        empty={<p className="px-4 py-6 text-center text-muted">{t(`board.empty.${name}`)}</p>}
      >
        {(card) => (
          <BoardCard card={card} column={name} isAway={card.uuid === away?.uuid && card.status === away.status} />
        )}
      </CardList>
    </section>
  );
}
