import type { ReactNode } from "react";
import { cn } from "./style.ts";

interface ProgressProps {
  value: number;
  max: number;
  label: string;
  className?: string;
}

export function Progress({ value, max, label, className }: ProgressProps): ReactNode {
  const percent = max > 0 ? Math.floor((100 * value) / max) : 0;
  return (
    <span
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className={cn("block h-1.5 overflow-hidden rounded-full bg-line", className)}
    >
      <span
        style={{ width: `${percent}%` }}
        className={cn("block h-full rounded-full transition-[width]", percent === 100 ? "bg-green" : "bg-primary")}
      />
    </span>
  );
}
