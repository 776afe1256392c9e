import { DropdownMenu as Radix } from "radix-ui";
import { type FocusEvent, type ReactElement, type ReactNode, useRef } from "react";

export const { Item, Label, Separator } = Radix;

interface DropdownProps {
  trigger: ReactElement;
  align: "start" | "end";
  isOpenedByKey: boolean;
  children: ReactNode;
}

/** What a `Menu` becomes when it is first opened. */
export function Dropdown({ trigger, align, isOpenedByKey, children }: DropdownProps): ReactNode {
  const startsOnItem = useRef(isOpenedByKey);

  // Radix does this itself later on, but has not heard the key that mounted it.
  function focusFirstItem({ currentTarget }: FocusEvent): void {
    if (!startsOnItem.current) return;
    startsOnItem.current = false;
    currentTarget.querySelector<HTMLElement>("[role=menuitem]:not([data-disabled])")?.focus({ preventScroll: true });
  }

  return (
    <Radix.Root defaultOpen modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onFocus={focusFirstItem}
          className="z-50 max-h-(--radix-dropdown-menu-content-available-height) min-w-44 max-w-72 data-[state=open]:animate-appear overflow-y-auto rounded-lg border bg-raised p-1 shadow-float outline-none"
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
