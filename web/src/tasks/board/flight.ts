import type { ColumnName } from "./columns.ts";

/** A card that changes column is another element, in another scrolling list. A copy of it flies between the two. */

const FLIGHT = { duration: 380, easing: "cubic-bezier(0.3, 0, 0.2, 1)" };

/** The columns are read apart, so a card may leave one before it reaches the next. */
const REMEMBERED_MS = 2000;

interface Place {
  column: ColumnName;
  corner(): { left: number; top: number };
  hasFocus(): boolean;
}

const places = new Map<string, Place>();

function remember(uuid: string, place: Place): void {
  places.set(uuid, place);
  setTimeout(() => places.get(uuid) === place && places.delete(uuid), REMEMBERED_MS);
}

function fly(element: HTMLElement, from: Place): void {
  const start = from.corner();
  const { left, top, width, height } = element.getBoundingClientRect();
  const copy = element.cloneNode(true) as HTMLElement;
  copy.inert = true;
  copy.ariaHidden = "true";
  copy.dataset.flying = "";
  copy.style.cssText = `position: fixed; z-index: 20; left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
  document.body.append(copy);
  element.animate({ opacity: [0, 0] }, FLIGHT);
  copy.animate({ translate: [`${start.left - left}px ${start.top - top}px`, "0 0"] }, FLIGHT).onfinish = () =>
    copy.remove();
}

/** Call it when a card appears, and what it returns before the card goes. The focus follows the card. */
export function land(element: HTMLElement, uuid: string, column: ColumnName): () => void {
  const from = places.get(uuid);
  if (from && from.column !== column) {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) fly(element, from);
    if (from.hasFocus()) element.focus({ preventScroll: true });
  }
  const here: Place = {
    column,
    corner: () => element.getBoundingClientRect(),
    hasFocus: () => document.activeElement === element,
  };
  places.set(uuid, here);
  return () => {
    if (places.get(uuid) !== here) return;
    const corner = here.corner();
    const hadFocus = here.hasFocus();
    remember(uuid, {
      column,
      corner: () => corner,
      hasFocus: () => hadFocus && document.activeElement === document.body,
    });
  };
}

/** A dropped card settles from where it was let go. */
export function noteDrop(uuid: string, corner: { left: number; top: number }): void {
  const place = places.get(uuid);
  if (!place) return;
  const { corner: resting } = place;
  place.corner = () => corner;
  setTimeout(() => Object.assign(place, { corner: resting }), REMEMBERED_MS);
}
