import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./button.tsx";
import { cn } from "./style.ts";

interface MenuProps {
  /** By default a "…" button, which `label` names. */
  trigger?: ReactElement;
  label?: string;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, label, align = "end", children }: MenuProps): ReactNode {
  const { t } = useTranslation();
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        {trigger ?? <IconButton icon={Ellipsis} label={label ?? t("more")} tooltip={null} />}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="z-50 max-h-(--radix-dropdown-menu-content-available-height) min-w-44 max-w-72 data-[state=open]:animate-appear overflow-y-auto rounded-lg border bg-raised p-1 shadow-float outline-none"
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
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
  return <Radix.Label className="px-2 pt-1.5 pb-1 text-muted text-xs">{children}</Radix.Label>;
}

export function MenuSeparator(): ReactNode {
  return <Radix.Separator className="-mx-1 my-1 h-px bg-line" />;
}
