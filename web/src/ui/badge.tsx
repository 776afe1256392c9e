import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "./style.ts";

export const TONES = {
  gray: "bg-subtle text-muted",
  accent: "bg-accent-soft text-accent",
  blue: "bg-blue-soft text-blue",
  amber: "bg-amber-soft text-amber",
  violet: "bg-violet-soft text-violet",
  green: "bg-green-soft text-green",
  red: "bg-red-soft text-red",
};

export type Tone = keyof typeof TONES;

interface BadgeProps extends ComponentProps<"span"> {
  tone?: Tone;
  icon?: LucideIcon;
}

export function Badge({ tone = "gray", icon: Icon, className, children, ...props }: BadgeProps): ReactNode {
  return (
    <span
      className={cn(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium text-xs",
        TONES[tone],
        className,
      )}
      {...props}
    >
      {Icon && <Icon className="size-3" />}
      {children}
    </span>
  );
}
