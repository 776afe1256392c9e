import { type ReactNode, useEffect, useState } from "react";
import type { UsageTotals } from "../../../src/contract/host-protocol.ts";
import { Cost } from "../shared/cost.tsx";
import { cn } from "../ui/style.ts";
import { useWords } from "./words.ts";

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
  usage?: UsageTotals;
  seconds: number;
  turns?: number;
  /** The time then counts on by itself. */
  isRunning?: boolean;
  className?: string;
}

/** Turns, cost and time. */
export function Spent({ usage, seconds: total, turns, isRunning = false, className }: SpentProps): ReactNode {
  const t = useWords();
  const whole = Math.round(useCountingOn(total, isRunning));
  const time = { hours: Math.floor(whole / 3600), minutes: Math.floor(whole / 60) % 60, seconds: whole % 60 };
  return (
    <span className={cn("text-muted text-xs tabular-nums", className)}>
      {turns !== undefined && `${t("usage.turns", { count: turns })} · `}
      {usage && <Cost usage={usage} />}
      {usage && " · "}
      {t(`usage.${time.hours ? "hours" : time.minutes ? "minutes" : "seconds"}`, time)}
    </span>
  );
}
