import type { OnProgress } from "../db/backup/format.ts";

// What a long command says as it works. All of it stays off standard output, which may be its result.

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
