import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { Slot } from "radix-ui";
import { type KeyboardEvent, type ReactElement, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./button.tsx";
import type * as Parts from "./dropdown.tsx";
import { onFirstTouch } from "./on-first-touch.ts";
import { cn } from "./style.ts";
import { toast } from "./toast.tsx";

const library = onFirstTouch(() => import("./dropdown.tsx"));

interface MenuProps {
  /** By default a "…" button, which `label` names. */
  trigger?: ReactElement;
  label?: string;
  align?: "start" | "end";
  children: ReactNode;
}

/** Only a button until it is first opened. */
export function Menu({ trigger, label, align = "end", children }: MenuProps): ReactNode {
  const { t } = useTranslation();
  const [openedBy, setOpenedBy] = useState<"key" | "pointer">();
  const Dropdown = library.useLoaded()?.Dropdown;
  const button = trigger ?? <IconButton icon={Ellipsis} label={label ?? t("more")} tooltip={null} />;

  function open(by: "key" | "pointer"): void {
    setOpenedBy(by);
    library.load().catch(() => {
      setOpenedBy(undefined);
      toast.error(t("unreachable"));
    });
  }

  function openOnArrow(event: KeyboardEvent): void {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    open("key");
  }

  return openedBy && Dropdown ? (
    <Dropdown trigger={button} align={align} isOpenedByKey={openedBy === "key"}>
      {children}
    </Dropdown>
  ) : (
    <Slot.Root
      aria-haspopup="menu"
      aria-expanded={false}
      onClick={({ detail: clicks }) => open(clicks === 0 ? "key" : "pointer")}
      onKeyDown={openOnArrow}
    >
      {button}
    </Slot.Root>
  );
}

/** For what is inside a menu, and so is only rendered once the code has arrived. */
function useRadix(): typeof Parts {
  return library.useLoaded() as typeof Parts;
}

interface MenuItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  checked?: boolean;
  disabledReason?: string | false | null;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({
  icon: Icon,
  danger,
  checked,
  disabledReason,
  onSelect,
  children,
}: MenuItemProps): ReactNode {
  const Radix = useRadix();
  return (
    <Radix.Item
      disabled={Boolean(disabledReason)}
      aria-current={checked || undefined}
      onSelect={() => onSelect()}
      className={cn(
        "flex cursor-pointer select-none items-start gap-2 rounded-md px-2 py-1.5 outline-none data-disabled:cursor-not-allowed data-highlighted:bg-subtle data-disabled:text-muted",
        danger && "text-red",
      )}
    >
      {Icon && <Icon className={cn("mt-0.5", !danger && "text-muted")} />}
      <span className="flex min-w-0 flex-1 flex-col">
        {children}
        {disabledReason && <span className="text-xs">{disabledReason}</span>}
      </span>
      {checked && <Check className="mt-0.5" />}
    </Radix.Item>
  );
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  const Radix = useRadix();
  return <Radix.Label className="px-2 pt-1.5 pb-1 text-muted text-xs">{children}</Radix.Label>;
}

export function MenuSeparator(): ReactNode {
  const Radix = useRadix();
  return <Radix.Separator className="-mx-1 my-1 h-px bg-line" />;
}
