import { memo, type ReactNode } from "react";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { PriorityBadge, TaskStatusIcon } from "../shared/badges.tsx";
import { RecordKey } from "../shared/record-key.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Time } from "../ui/time.tsx";
import { CardList } from "./card-list.tsx";
import { CriteriaCount, Flags, Hours } from "./card-parts.tsx";
import { TaskLink } from "./task-link.tsx";
import type { Card, Scope } from "./types.ts";

const ROW_HEIGHT = 40;

export function TaskList({ scope }: { scope: Scope }): ReactNode {
  return (
    // An opaque ground and rows that clip spare the browser most of its painting as the list scrolls.
    <CardList filter={scope} rowHeight={ROW_HEIGHT} className="@container bg-surface" rowClassName="contain-paint">
      {(card) => <TaskRow card={card} />}
    </CardList>
  );
}

const TaskRow = memo(function TaskRow({ card }: { card: Card }): ReactNode {
  return (
    <TaskLink
      uuid={card.uuid}
      className="relative flex h-full items-center gap-2.5 border-b px-4 text-muted text-xs -outline-offset-2 hover:bg-canvas aria-[current]:bg-accent-soft md:px-6"
    >
      <TaskStatusIcon status={card.status} />
      <RecordKey value={card.key} className="@xl:min-w-16" />
      <span title={card.title} className="min-w-0 truncate font-medium text-fg text-sm">
        {card.title}
      </span>
      <span className="flex min-w-0 flex-1 basis-0 items-center gap-1.5 not-empty:min-w-[25%] overflow-hidden">
        <Flags card={card} />
      </span>
      <span className="@max-xl:hidden flex w-20 shrink-0">
        <PriorityBadge priority={card.priority} />
      </span>
      <span className="@max-3xl:hidden flex w-12 shrink-0">
        <CriteriaCount card={card} />
      </span>
      <span className="@max-3xl:hidden w-10 shrink-0 text-right">
        <Hours hours={card.storyPoints} />
      </span>
      <span className="@max-xl:hidden flex w-32 @4xl:w-44 shrink-0 pl-3">
        {card.assignee && <ActorName actor={card.assignee} />}
      </span>
      <Time value={card.updatedAt} className="@max-4xl:hidden w-26 shrink-0 text-right" />
      <PresenceOutline uuid={card.uuid} inset />
    </TaskLink>
  );
});
