import { Slot } from "radix-ui";
import { type ReactElement, type ReactNode, useId, useRef, useState } from "react";
import { onFirstTouch } from "./on-first-touch.ts";

const HOVER_MS = 300;
const library = onFirstTouch(() => import("./tooltip-bubble.tsx"));

/** Without `content` it shows nothing, and its child keeps its identity and focus. */
export function Tooltip({ content, children }: { content: ReactNode; children: ReactElement }): ReactNode {
  const id = useId();
  const [target, setTarget] = useState<Element>();
  const timer = useRef<number>(undefined);
  const Bubble = library.useLoaded()?.Bubble;
  const isShown = Boolean(content && target && Bubble);

  function open(element: Element, delay: number): void {
    clearTimeout(timer.current);
    if (!content) return;
    // Nobody needs to hear that a hint could not be loaded.
    library.load().catch(() => {});
    timer.current = window.setTimeout(setTarget, delay, element);
  }

  function close(): void {
    clearTimeout(timer.current);
    setTarget(undefined);
  }

  return (
    <>
      <Slot.Root
        aria-describedby={isShown ? id : undefined}
        onPointerEnter={({ pointerType, currentTarget }) => pointerType !== "touch" && open(currentTarget, HOVER_MS)}
        onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && open(currentTarget, 0)}
        onPointerLeave={close}
        onPointerDown={close}
        onClick={close}
        onBlur={close}
      >
        {children}
      </Slot.Root>
      {content && target && Bubble && (
        <Bubble id={id} target={target} onClose={close}>
          {content}
        </Bubble>
      )}
    </>
  );
}
