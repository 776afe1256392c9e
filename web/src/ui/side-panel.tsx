import { useSearch } from "@tanstack/react-router";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { IconButton } from "./button.tsx";
import { isComposing, isTextField } from "./keyboard.tsx";
import { Scroller } from "./page.tsx";
import { useReturnFocus } from "./return-focus.ts";
import { cn } from "./style.ts";

interface SidePanelProps {
  title: string;
  /** Before the title: a status icon or badge. */
  leading?: ReactNode;
  /** The record's key. It stands before the title, and on a phone above it. */
  label?: ReactNode;
  actions?: ReactNode;
  footer?: ReactNode;
  /** The record whose presence outlines the panel. */
  presenceUuid?: string;
  /** Makes room for a second panel, where the screen is wide enough. */
  shifted?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** Open while it is mounted. The page beside it stays usable; on a phone it fills the screen. */
export function SidePanel({
  title,
  leading,
  label,
  actions,
  footer,
  presenceUuid,
  shifted,
  onClose,
  children,
}: SidePanelProps): ReactNode {
  const { t } = useTranslation();
  const panel = useRef<HTMLDivElement>(null);

  // An address can name the workspace too. A panel that opened behind it would take its focus and its Escape.
  const isCovered = useSearch({ strict: false, select: ({ workspace }) => Boolean(workspace) });
  const [isOpen, setOpen] = useState(!isCovered);
  if (!isOpen && !isCovered) setOpen(true);

  function focusPanel(event: Event): void {
    event.preventDefault();
    panel.current?.focus();
  }

  /** In a field, Escape only leaves the field. */
  function handleEscape(event: KeyboardEvent): void {
    if (isComposing(event)) event.preventDefault();
    else if (isTextField(event.target)) focusPanel(event);
  }

  return (
    <Radix.Root open={isOpen} modal={false} onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Content
          ref={panel}
          aria-describedby={undefined}
          onOpenAutoFocus={focusPanel}
          onCloseAutoFocus={useReturnFocus()}
          onInteractOutside={(event) => event.preventDefault()}
          onEscapeKeyDown={handleEscape}
          className={cn(
            "fixed inset-y-0 right-0 z-30 flex w-full animate-slide-in flex-col bg-surface shadow-float outline-none transition-[right] md:w-150 md:border-l",
            shifted && "xl:right-150",
          )}
        >
          <div className="flex min-h-12 shrink-0 items-center gap-2 border-b py-2 pr-3 pl-4 md:pl-5">
            {leading}
            <div className="flex min-w-0 flex-1 items-start gap-x-2 max-sm:flex-col sm:items-center">
              {label}
              <Radix.Title className="line-clamp-3 min-w-0 max-w-full font-semibold text-base">{title}</Radix.Title>
            </div>
            {actions}
            <IconButton icon={X} label={t("close")} tooltip={null} onClick={onClose} />
          </div>
          <Scroller data-fits-width className="min-h-0 flex-1 p-4 md:p-5">
            {children}
          </Scroller>
          {footer && (
            <div className="flex shrink-0 flex-wrap items-center justify-end gap-2 border-t px-4 py-3">{footer}</div>
          )}
          {presenceUuid && <PresenceOutline uuid={presenceUuid} inset />}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
