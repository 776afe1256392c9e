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

/** The class of the card that follows the pointer. */
export const LIFTED_CARD = "lifted-card";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function draggedBy(active: Active): Partial<Dragged> {
  return active.data.current ?? {};
}

export function columnAt(over: Over | null): ColumnName | undefined {
  return COLUMNS.find((column) => column === over?.id);
}

/** How far inside a column a card comes to rest when an arrow key moves it. */
const INSET = 8;

/** An arrow key moves the card by a whole column, also through one that is covered. */
const toNextColumn: KeyboardCoordinateGetter = (event, { context: { droppableRects }, currentCoordinates }) => {
  const step = STEPS[event.code];
  if (!step) return undefined;
  event.preventDefault();
  const rects = COLUMNS.map((column) => droppableRects.get(column));
  const next = rects[rects.findLastIndex((rect) => rect && rect.left <= currentCoordinates.x) + step];
  return next && { x: next.left + INSET, y: currentCoordinates.y };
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

/** Whether the person sees the column at this point, and not a panel, the sidebar or a message in front of it. */
function showsAt(column: HTMLElement | null | undefined, x: number, y: number): boolean {
  const front = document.elementsFromPoint(x, y).find((element) => !element.closest(`.${LIFTED_CARD}`));
  return Boolean(front && column?.contains(front));
}

/** A card that the keys move has no pointer, so the column's heading must show. */
export const findColumn: CollisionDetection = (drag) => {
  const { pointerCoordinates: pointer, droppableContainers, droppableRects } = drag;
  const [nearest] = pointer ? pointerWithin(drag) : rectIntersection(drag);
  const rect = nearest && droppableRects.get(nearest.id);
  if (!rect) return [];
  const { x, y } = pointer ?? { x: rect.left + 2 * INSET, y: rect.top + 2 * INSET };
  return showsAt(droppableContainers.find(({ id }) => id === nearest.id)?.node.current, x, y) ? [nearest] : [];
};

function announce(key: "over" | "dropped", over: Over | null): string | undefined {
  const column = columnAt(over);
  return column && t(`tasks:board.${key}`, { column: t(`tasks:columns.${column}`) });
}

export const announcements: Announcements = {
  onDragStart: ({ active }) => t("tasks:board.pickedUp", { title: draggedBy(active).card?.title ?? "" }),
  onDragOver: ({ over }) => announce("over", over) ?? t("tasks:board.overNothing"),
  onDragEnd: ({ over }) => announce("dropped", over) ?? t("tasks:board.cancelled"),
  onDragCancel: () => t("tasks:board.cancelled"),
};
