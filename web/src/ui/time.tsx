import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatTime } from "../../../src/contract/time.ts";
import { cn } from "./style.ts";
import { useAnnounced } from "./use-announced.ts";

const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;

export function formatDay(time: string | number): string {
  return formatTime(time).slice(0, 10);
}

/** "03:00" within a day either way, and otherwise with its date. */
export function formatClock(time: string): string {
  const isNear = Math.abs(Date.parse(time) - Date.now()) < DAY_MINUTES * MINUTE_MS;
  return formatTime(time).slice(isNear ? -"HH:mm".length : 0);
}

/** Making a format costs far more than using one, and every row of a list shows a time. */
const relativeFormats: Record<string, Intl.RelativeTimeFormat> = {};

function relativeFormat(language: string): Intl.RelativeTimeFormat {
  relativeFormats[language] ??= new Intl.RelativeTimeFormat(language, { style: "narrow" });
  return relativeFormats[language];
}

const clock = new EventTarget();
setInterval(() => clock.dispatchEvent(new Event("tick")), MINUTE_MS / 4);

/** Whether a time has yet to come. For what ends by the clock, of which no event tells. */
export function useIsAhead(time: string | null | undefined): boolean {
  return useAnnounced(clock, "tick", () => Date.parse(time ?? "") > Date.now());
}

/** Relative within a day either way, and otherwise the local date and time. */
export function Time({ value, className }: { value: string; className?: string }): ReactNode {
  const { t, i18n } = useTranslation();
  const minutes = useAnnounced(clock, "tick", () => Math.trunc((Date.parse(value) - Date.now()) / MINUTE_MS));

  function words(): string {
    if (minutes === 0) return t("justNow");
    if (Math.abs(minutes) >= DAY_MINUTES) return formatTime(value);
    const relative = relativeFormat(i18n.language);
    return Math.abs(minutes) < 60
      ? relative.format(minutes, "minute")
      : relative.format(Math.trunc(minutes / 60), "hour");
  }

  return (
    <time dateTime={value} title={formatTime(value)} className={cn("whitespace-nowrap", className)}>
      {words()}
    </time>
  );
}
