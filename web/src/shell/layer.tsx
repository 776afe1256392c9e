import { Dialog } from "radix-ui";
import { type KeyboardEvent, type ReactNode, Suspense } from "react";
import { isComposing } from "../ui/keyboard.tsx";
import { useReturnFocus } from "../ui/return-focus.ts";
import { cn } from "../ui/style.ts";

interface LayerProps {
  title: string;
  /** Places it. */
  className: string;
  overlayClass?: string;
  /** Stands in while the content's code loads. */
  fallback: ReactNode;
  onKeyDown?(event: KeyboardEvent): void;
  onClose(): void;
  children: ReactNode;
}

/** A bare dialog over any page, open while it is mounted. Escape or a click beside it closes it. */
export function Layer({
  title,
  className,
  overlayClass,
  fallback,
  onKeyDown,
  onClose,
  children,
}: LayerProps): ReactNode {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className={cn("fixed inset-0 z-50 animate-appear", overlayClass)} />
        <Dialog.Content
          data-modal
          data-fits-width
          aria-describedby={undefined}
          onKeyDown={onKeyDown}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          onCloseAutoFocus={useReturnFocus()}
          className={cn(
            "fixed z-50 flex animate-appear flex-col overflow-hidden rounded-xl border bg-raised shadow-float outline-none",
            className,
          )}
        >
          <Dialog.Title className="sr-only">{title}</Dialog.Title>
          <Suspense fallback={fallback}>{children}</Suspense>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
