import type { ReactNode } from "react";
import { Scroller } from "../ui/page.tsx";
import { cn } from "../ui/style.ts";

interface CommandOutputProps {
  label: string;
  text: string;
  className?: string;
}

/** Plain text, since an agent's code wrote it. A long one opens at its end, where a command says what went wrong. */
export function CommandOutput({ label, text, className }: CommandOutputProps): ReactNode {
  return (
    <Scroller role="group" aria-label={label} className={cn("flex flex-col-reverse rounded-md bg-subtle", className)}>
      <pre className="whitespace-pre-wrap p-2 font-mono text-xs">{text}</pre>
    </Scroller>
  );
}
