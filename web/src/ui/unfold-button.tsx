import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "./style.ts";

interface UnfoldButtonProps {
  isOpen: boolean;
  onChange(isOpen: boolean): void;
  children: ReactNode;
}

/** Fills the head of a list's row, and shows or hides the rest of that row. */
export function UnfoldButton({ isOpen, onChange, children }: UnfoldButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-expanded={isOpen}
      onClick={() => onChange(!isOpen)}
      className="flex min-w-0 flex-1 items-center gap-2.5 rounded-lg py-2.5 pr-1 pl-3 text-left -outline-offset-2"
    >
      <ChevronRight className={cn("text-muted transition-transform", isOpen && "rotate-90")} />
      {children}
    </button>
  );
}
