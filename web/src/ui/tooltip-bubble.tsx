import { Portal, Tooltip as Radix } from "radix-ui";
import { type ReactNode, useEffect } from "react";

interface BubbleProps {
  id: string;
  target: Element;
  onClose(): void;
  children: ReactNode;
}

/** An open tooltip. Radix places it by a stand-in for the target, since wrapping the target would mount it anew. */
export function Bubble({ id, target, onClose, children }: BubbleProps): ReactNode {
  const { top, left, width, height } = target.getBoundingClientRect();

  useEffect(() => {
    const closeIfMoved = (event: Event) => (event.target as Node).contains(target) && onClose();
    addEventListener("scroll", closeIfMoved, { capture: true });
    return () => removeEventListener("scroll", closeIfMoved, { capture: true });
  }, [target, onClose]);

  return (
    <Portal.Root>
      <Radix.Provider disableHoverableContent>
        <Radix.Root open onOpenChange={onClose}>
          <Radix.Trigger asChild>
            <span className="pointer-events-none fixed" style={{ top, left, width, height }} />
          </Radix.Trigger>
          <Radix.Content
            id={id}
            sideOffset={6}
            collisionPadding={8}
            className="z-60 max-w-72 animate-appear rounded-md border bg-raised px-2 py-1 text-xs shadow-float"
          >
            {children}
          </Radix.Content>
        </Radix.Root>
      </Radix.Provider>
    </Portal.Root>
  );
}
