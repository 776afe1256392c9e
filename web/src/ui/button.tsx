import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { Kbd } from "./keyboard.tsx";
import { cn } from "./style.ts";
import { toast } from "./toast.tsx";
import { Tooltip } from "./tooltip.tsx";

const VARIANTS = {
  primary: "bg-primary text-white shadow-card hover:brightness-95",
  secondary: "border border-line-strong bg-raised text-fg shadow-card hover:bg-subtle",
  ghost: "text-muted hover:bg-subtle hover:text-fg aria-expanded:bg-subtle",
  danger: "bg-destructive text-white shadow-card hover:brightness-95",
};

const SIZES = { sm: "h-7 gap-1.5 px-2 text-xs", md: "h-8 gap-1.5 px-3 text-sm" };

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

/** For a link that looks like a button. */
export function buttonClass({ variant = "secondary", size = "md" }: Look = {}): string {
  return cn(
    "inline-flex shrink-0 select-none items-center justify-center whitespace-nowrap rounded-md font-medium",
    "aria-disabled:cursor-not-allowed aria-disabled:opacity-55",
    VARIANTS[variant],
    SIZES[size],
  );
}

export interface ButtonProps extends Look, Omit<ComponentProps<"button">, "disabled"> {
  icon?: LucideIcon;
  /** Disables the button, which stays focusable and says this on hover, focus and tap. */
  disabledReason?: string | false | null;
  pending?: boolean;
  tooltip?: ReactNode;
  /** Shows a shortcut. `KeyedButton` also binds it. */
  keys?: string;
}

export function Button({
  variant,
  size,
  icon: Icon,
  disabledReason,
  pending,
  tooltip,
  keys,
  className,
  children,
  onClick,
  ...props
}: ButtonProps): ReactNode {
  const isDisabled = Boolean(disabledReason || pending);

  function refuse(event: MouseEvent): void {
    event.preventDefault();
    if (disabledReason) toast.message(disabledReason, { id: "disabled" });
  }

  return (
    <Tooltip content={disabledReason || tooltip}>
      <button
        type="button"
        aria-disabled={isDisabled || undefined}
        aria-description={disabledReason || undefined}
        onClick={isDisabled ? refuse : onClick}
        className={cn(buttonClass({ variant, size }), className)}
        {...props}
      >
        {pending ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
        {children}
        {keys && <Kbd keys={keys} className="-mr-1 text-current" />}
      </button>
    </Tooltip>
  );
}

export function IconButton({
  label,
  className,
  ...props
}: ButtonProps & { label: string; icon: LucideIcon }): ReactNode {
  return (
    <Button
      variant="ghost"
      size="sm"
      aria-label={label}
      tooltip={label}
      className={cn("w-7 px-0", className)}
      {...props}
    />
  );
}
