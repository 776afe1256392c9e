import { type Logger, pino } from "pino";
import type { OnProgress } from "../db/backup/format.ts";

// What `chorus backup` and `chorus restore` say. All of it stays off standard output, which may be the backup.

export const STANDARD_STREAM = "-";

/** Warnings as plain lines. */
export const log: Logger = pino({ level: "warn" }, { write: (line) => say(JSON.parse(line).msg) });

export function say(line: string): void {
  console.error(line);
}

export function count(rows: number): string {
  return rows.toLocaleString("en");
}

/** A terminal's line is rewritten as the work goes on; a log gets a line every few seconds. */
export function progress(label: string): OnProgress {
  const { stderr } = process;
  const [intervalMs, ending] = stderr.isTTY ? [100, "\r"] : [5000, "\n"];
  let shownAt = performance.now();
  return (done, all) => {
    if (done < all && performance.now() - shownAt < intervalMs) return;
    shownAt = performance.now();
    const percent = Math.floor((100 * done) / all);
    stderr.write(`${label}: ${percent}% of ${count(all)} rows${done < all ? ending : "\n"}`);
  };
}
