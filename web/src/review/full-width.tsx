import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type KeyboardEvent, type ReactNode, use, useLayoutEffect } from "react";
import { DecisionFrame, ReviewFooter } from "../shared/review-panes.tsx";
import { IconButton } from "../ui/button.tsx";
import { isTextField } from "../ui/keyboard.tsx";
import { Scroller } from "../ui/page.tsx";
import { Unread } from "../ui/unread.ts";
import { useWords } from "./words.ts";

/** Covers the app. In the Inbox it takes the decision's buttons along, whose keys go on working. */
export function FullWidth({
  label,
  onClose,
  children,
}: {
  label: string;
  onClose(): void;
  children: ReactNode;
}): ReactNode {
  const t = useWords();
  const frame = use(DecisionFrame);
  const unread = use(Unread);
  const setCovered = frame?.setCovered;
  useLayoutEffect(() => {
    setCovered?.(true);
    return () => setCovered?.(false);
  }, [setCovered]);

  /** Here they scroll, and do not turn to another item of the Inbox. */
  function keepArrows(event: KeyboardEvent): void {
    if (event.key === "ArrowUp" || event.key === "ArrowDown") event.stopPropagation();
  }

  // The viewer moves the focus itself, to the file that was being read.
  const leaveFocus = (event: Event): void => event.preventDefault();
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Content
          aria-describedby={undefined}
          data-modal={frame ? undefined : ""}
          onOpenAutoFocus={leaveFocus}
          onCloseAutoFocus={leaveFocus}
          onInteractOutside={leaveFocus}
          onEscapeKeyDown={(event) => isTextField(event.target) && event.preventDefault()}
          onKeyDown={keepArrows}
          className="fixed inset-0 z-50 flex flex-col bg-surface outline-none"
        >
          <div className="flex h-11 shrink-0 items-center gap-3 border-b px-4">
            <Radix.Title className="min-w-0 flex-1 truncate font-semibold text-base">
              {frame?.title ?? label}
            </Radix.Title>
            <IconButton icon={X} label={t("ui:close")} tooltip={null} onClick={onClose} />
          </div>
          {unread?.notice}
          <Scroller data-fits-width data-sticks className="min-h-0 flex-1 px-4 pb-4">
            {children}
          </Scroller>
          {frame && <ReviewFooter>{frame.footer}</ReviewFooter>}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
