import { Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { TONES, type Tone } from "./badge.tsx";
import { errorText } from "./error-text.ts";
import { cn } from "./style.ts";

interface NoticeProps extends ComponentProps<"div"> {
  tone?: Tone;
  icon?: LucideIcon;
}

export function Notice({ tone = "gray", icon, className, children, ...props }: NoticeProps): ReactNode {
  const Icon = icon ?? (tone === "red" || tone === "amber" ? TriangleAlert : Info);
  return (
    <div className={cn("flex gap-2 rounded-md px-3 py-2", TONES[tone], className)} {...props}>
      <Icon className="mt-0.5" />
      <div className="min-w-0 flex-1">{children}</div>
    </div>
  );
}

/** Why something that the person asked for failed. Without an error it shows nothing. */
export function Failure({ error, className }: { error: Error | null; className?: string }): ReactNode {
  return (
    error && (
      <Notice tone="red" role="alert" className={className}>
        <span className="whitespace-pre-line">{errorText(error)}</span>
      </Notice>
    )
  );
}
