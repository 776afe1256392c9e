import type { ReactNode } from "react";
import { initialOf } from "../ui/avatar.tsx";
import { cn, hueOf } from "../ui/style.ts";

export function ProjectMark({ name, className }: { name: string; className?: string }): ReactNode {
  return (
    <span
      aria-hidden
      style={hueOf(name)}
      data-initial={initialOf(name)}
      className={cn(
        "tinted inline-flex size-5 shrink-0 items-center justify-center rounded font-semibold text-[11px] before:content-[attr(data-initial)]",
        className,
      )}
    />
  );
}
