import {
  type Active,
  type Announcements,
  type CollisionDetection,
  type KeyboardCoordinateGetter,
  KeyboardSensor,
  MouseSensor,
  type Over,
  pointerWithin,
  rectIntersection,
  TouchSensor,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { t } from "i18next";
import type { Dragged } from "./card.tsx";
import { COLUMNS, type ColumnName } from "./columns.ts";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function draggedBy(active: Active): Partial<Dragged> {
  return active.data.current ?? {};
}

export function columnAt(over: Over | null): ColumnName | undefined {
  return COLUMNS.find((column) => column === over?.id);
}

/** An arrow key moves the card by a whole column. */
const toNextColumn: KeyboardCoordinateGetter = (event, { context: { over, droppableRects }, currentCoordinates }) => {
  const column = columnAt(over);
  const step = STEPS[event.code];
  if (!column || !step) return undefined;
  event.preventDefault();
  const next = droppableRects.get(COLUMNS[COLUMNS.indexOf(column) + step] ?? column);
  return next && { x: next.left + 8, y: currentCoordinates.y };
};

const MOUSE = { activationConstraint: { distance: 5 } };
/** A finger that moves at once scrolls. */
const TOUCH = { activationConstraint: { delay: 250, tolerance: 8 } };
const KEYBOARD = {
  coordinateGetter: toNextColumn,
  keyboardCodes: { start: ["Space"], cancel: ["Escape", "Tab"], end: ["Space", "Enter"] },
  scrollBehavior: "instant" as const,
};

export function useBoardSensors(): ReturnType<typeof useSensors> {
  return useSensors(useSensor(MouseSensor, MOUSE), useSensor(TouchSensor, TOUCH), useSensor(KeyboardSensor, KEYBOARD));
}

export const findColumn: CollisionDetection = (drag) =>
  drag.pointerCoordinates ? pointerWithin(drag) : rectIntersection(drag);

function announce(key: "over" | "dropped", over: Over | null): string | undefined {
  const column = columnAt(over);
  return column && t(`tasks:board.${key}`, { column: t(`tasks:columns.${column}`) });
}

export const announcements: Announcements = {
  onDragStart: ({ active }) => t("tasks:board.pickedUp", { title: draggedBy(active).card?.title ?? "" }),
  onDragOver: ({ over }) => announce("over", over),
  onDragEnd: ({ over }) => announce("dropped", over) ?? t("tasks:board.cancelled"),
  onDragCancel: () => t("tasks:board.cancelled"),
};
