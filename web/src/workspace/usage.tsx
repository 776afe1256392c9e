import i18next from "i18next";
import { type ReactNode, useEffect, useState } from "react";
import type { Usage } from "../../../src/contract/host-protocol.ts";
import { cn } from "../ui/style.ts";
import { useWords } from "./words.ts";

export function compact(count: number): string {
  return count.toLocaleString(i18next.language, { notation: "compact", maximumFractionDigits: 1 });
}

function useCountingOn(seconds: number, isRunning: boolean): number {
  const [counted, setCounted] = useState(0);
  useEffect(() => {
    if (!isRunning) return;
    const since = Date.now();
    const timer = setInterval(() => setCounted(seconds + (Date.now() - since) / 1000), 1000);
    return () => clearInterval(timer);
  }, [seconds, isRunning]);
  return isRunning ? Math.max(seconds, counted) : seconds;
}

interface SpentProps {
  /** Left out where no model ran. */
  usage?: Usage;
  seconds: number;
  turns?: number;
  /** The time then counts on by itself. */
  isRunning?: boolean;
  className?: string;
}

/** Tokens as a budget counts them, and time. */
export function Spent({ usage, seconds: total, turns, isRunning = false, className }: SpentProps): ReactNode {
  const t = useWords();
  const whole = Math.round(useCountingOn(total, isRunning));
  const time = { hours: Math.floor(whole / 3600), minutes: Math.floor(whole / 60) % 60, seconds: whole % 60 };
  const parts = [
    turns !== undefined && t("usage.turns", { count: turns }),
    usage && t("usage.tokens", { tokens: compact(usage.inputTokens + usage.outputTokens) }),
    t(`usage.${time.hours ? "hours" : time.minutes ? "minutes" : "seconds"}`, time),
  ];
  return (
    <span title={usage && t("usage.parts", { ...usage })} className={cn("text-muted text-xs tabular-nums", className)}>
      {parts.filter(Boolean).join(" · ")}
    </span>
  );
}
