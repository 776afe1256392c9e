import { useDraggable } from "@dnd-kit/core";
import { memo, type ReactNode, useLayoutEffect } from "react";
import { useTranslation } from "react-i18next";
import { PresenceOutline } from "../../live/presence-outline.tsx";
import { PriorityBadge, TaskStatusIcon } from "../../shared/badges.tsx";
import { KeyedTitle } from "../../shared/record-key.tsx";
import { ActorName } from "../../ui/avatar.tsx";
import { cn } from "../../ui/style.ts";
import { CriteriaCount, Flags, Hours } from "../card-parts.tsx";
import { TaskLink } from "../task-link.tsx";
import type { Card } from "../types.ts";
import type { ColumnName } from "./columns.ts";
import { land } from "./flight.ts";

export const CARD_CLASS = "card relative flex h-full flex-col justify-between px-2.5 py-2 text-muted text-xs";

export interface Dragged {
  card: Card;
  column: ColumnName;
}

export const CardFace = memo(function CardFace({ card }: { card: Card }): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <>
      <span className="flex gap-1.5">
        <TaskStatusIcon status={card.status} className="mt-px" />
        <span title={card.title} className="line-clamp-2 font-medium text-fg text-sm leading-[18px]">
          <KeyedTitle recordKey={card.key} title={card.title} />
        </span>
      </span>
      <span className="mt-auto mb-1.5 flex h-5 items-center gap-1 overflow-hidden">
        {card.priority === "high" && <PriorityBadge priority={card.priority} />}
        <Flags card={card} />
      </span>
      <span className="flex h-5 items-center gap-2.5">
        <span className="flex min-w-0 flex-1">
          {card.assignee ? <ActorName actor={card.assignee} /> : t("assign.unassigned")}
        </span>
        <CriteriaCount card={card} />
        <Hours hours={card.storyPoints} />
      </span>
    </>
  );
});

export const BoardCard = memo(function BoardCard({ card, column, isAway }: Dragged & { isAway: boolean }): ReactNode {
  const { uuid } = card;
  // Two columns may hold a moving card for a moment.
  const { node, setNodeRef, listeners, attributes } = useDraggable({ id: `${column}/${uuid}`, data: { card, column } });
  useLayoutEffect(() => (node.current ? land(node.current, uuid, column) : undefined), [node, uuid, column]);
  return (
    <TaskLink
      uuid={uuid}
      ref={setNodeRef}
      draggable={false}
      aria-describedby={attributes["aria-describedby"]}
      {...listeners}
      className={cn(
        CARD_CLASS,
        "touch-manipulation select-none [-webkit-touch-callout:none] hover:border-line-strong aria-[current]:border-accent",
        isAway && "border-line-strong border-dashed bg-transparent shadow-none *:invisible",
      )}
    >
      <CardFace card={card} />
      <PresenceOutline uuid={uuid} />
    </TaskLink>
  );
});
