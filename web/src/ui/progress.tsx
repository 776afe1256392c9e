import type { ReactNode } from "react";
import { cn } from "./style.ts";

interface ProgressProps {
  value: number;
  /** The part of `max` that will never be reached. */
  closed?: number;
  max: number;
  label: string;
  className?: string;
}

export function Progress({ value, closed = 0, max, label, className }: ProgressProps): ReactNode {
  const percentOf = (part: number): number => (max > 0 ? Math.floor((100 * part) / max) : 0);
  const percent = percentOf(value);
  return (
    <span
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className={cn("flex h-1.5 justify-between overflow-hidden rounded-full bg-line", className)}
    >
      <span
        style={{ width: `${percent}%` }}
        className={cn(
          "block h-full rounded-full transition-[width]",
          value + closed === max ? "bg-green" : "bg-primary",
        )}
      />
      {closed > 0 && (
        <span
          style={{ width: `${percentOf(closed)}%` }}
          className="bg-[repeating-linear-gradient(135deg,var(--color-muted)_0_1px,transparent_1px_4px)]"
        />
      )}
    </span>
  );
}
