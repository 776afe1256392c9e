import { flushSync } from "react-dom";

/** Bubbles from an element that is about to be shown, for whatever hides it or a part of it. */
export const REVEAL = "chorus:reveal";

/** Unfolds an element, scrolls to it, and has the keyboard go on from there. */
export function reveal(element: HTMLElement): void {
  // React cannot be flushed from within an effect.
  queueMicrotask(() => {
    flushSync(() => element.dispatchEvent(new Event(REVEAL, { bubbles: true })));
    if (element.tabIndex < 0) element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView({ block: "start" });
  });
}
