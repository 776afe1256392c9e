import i18next, { t } from "i18next";

export const CLOCK: Intl.DateTimeFormatOptions = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const DATE: Intl.DateTimeFormatOptions = { month: "short", day: "numeric" };

/** Local time, with the date unless it is today. */
export function formatMoment(time: string | number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(i18next.language, isToday ? CLOCK : { ...DATE, ...CLOCK });
}

export function formatDuration(exact: number): string {
  const [seconds, minutes] = [Math.ceil(exact), Math.round(exact / 60)];
  if (seconds < 60) return t("morning:duration.seconds", { seconds });
  if (minutes < 60) return t("morning:duration.minutes", { minutes });
  return t("morning:duration.hours", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}
