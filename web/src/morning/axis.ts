import { CLOCK, DATE } from "./format.ts";

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const STEPS = [1, 5, 10, 15, 30, ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE)]
  .concat([1, 2, 3, 6, 12].map((count) => count * HOUR))
  .concat([1, 2, 4].map((count) => count * DAY));
const LONGEST_STEP = 7 * DAY;
/** A phone has room to label every other one. */
const MAX_TICKS = 9;

export interface Tick {
  /** From 0 to 1. */
  at: number;
  label: string;
}

/** Round local times between two moments, which are in milliseconds. */
export function ticksBetween(from: number, to: number, language: string): Tick[] {
  const step = STEPS.find((seconds) => seconds * 1000 * MAX_TICKS >= to - from) ?? LONGEST_STEP;
  const parts: Intl.DateTimeFormatOptions =
    step >= DAY
      ? DATE
      : { ...CLOCK, second: step < MINUTE ? "2-digit" : undefined, weekday: step >= 6 * HOUR ? "short" : undefined };
  const format = new Intl.DateTimeFormat(language, parts);
  const ticks: Tick[] = [];
  // Counting on the local clock keeps the times round across a change to or from summer time.
  for (let seconds = Math.floor(secondsIntoDay(from) / step) * step; ; seconds += step) {
    const time = new Date(from).setHours(0, 0, seconds, 0);
    if (time > to) return ticks;
    if (time >= from) ticks.push({ at: (time - from) / (to - from), label: format.format(time) });
  }
}

function secondsIntoDay(time: number): number {
  const date = new Date(time);
  return date.getHours() * HOUR + date.getMinutes() * MINUTE + date.getSeconds();
}
