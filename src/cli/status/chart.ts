import { ACTIVITIES, type Activity, type Span, TIMELINE_SLICES, type Timeline } from "../../contract/morning.ts";
import { formatTime } from "../../contract/time.ts";
import { fit, formatDuration, paint, type Screen, type Style } from "./text.ts";

type Mark = Activity | "idle";

/** Letters, so that the chart can be read without colours too. */
const MARKS: Record<Mark, { letter: string; style: Style; name: string }> = {
  planning: { letter: "t", style: "white", name: "talking, planning" },
  building: { letter: "B", style: "blue", name: "building" },
  checking: { letter: "c", style: "cyan", name: "checking" },
  reviewing: { letter: "r", style: "magenta", name: "reviewing" },
  merging: { letter: "m", style: "green", name: "merging" },
  held: { letter: "~", style: "yellow", name: "held by a limit" },
  lost: { letter: "X", style: "red", name: "crashed or failed" },
  idle: { letter: ".", style: "dim", name: "idle" },
};

const LEGEND_WIDTH = 34;

function letterOf(screen: Screen, mark: Mark): string {
  return paint(screen, MARKS[mark].style, MARKS[mark].letter);
}

/** What took most of a column. */
function markAt(spans: Span[], column: number, columns: number): Mark {
  const [from, to] = [(column * TIMELINE_SLICES) / columns, ((column + 1) * TIMELINE_SLICES) / columns];
  const shares = new Map<Mark, number>([["idle", 0]]);
  for (const { activity, start, end } of spans)
    shares.set(activity, (shares.get(activity) ?? 0) + Math.max(0, Math.min(end, to) - Math.max(start, from)));
  return [...shares].reduce((most, next) => (next[1] > most[1] ? next : most))[0];
}

function legend(screen: Screen, { seconds }: Timeline): string[] {
  const entries = [...ACTIVITIES, "idle" as const]
    .filter((mark) => seconds[mark] > 0)
    .map((mark) => {
      const time = formatDuration(seconds[mark]);
      return `  ${letterOf(screen, mark)} ${fit(MARKS[mark].name, LEGEND_WIDTH - 5 - time.length)}${time} `;
    });
  const perLine = Math.floor(screen.width / LEGEND_WIDTH);
  const lines: string[] = [];
  while (entries.length > 0) lines.push(entries.splice(0, perLine).join("").trimEnd());
  return lines;
}

export function chartLines(screen: Screen, timeline: Timeline): string[] {
  const nameWidth = Math.min(14, Math.floor(screen.width / 5));
  const columns = screen.width - nameWidth - 3;
  function draw(spans: Span[], idle: string): string {
    const marks = Array.from({ length: columns }, (_, column) => markAt(spans, column, columns));
    return marks.map((mark) => (mark === "idle" ? idle : letterOf(screen, mark))).join("");
  }
  const lanes = timeline.rows.flatMap(({ agent, agents, lanes, chores }) => {
    // Checks and merges take no worker, so between them nobody is idle.
    const lines = [...lanes.map((spans) => draw(spans, letterOf(screen, "idle"))), draw(chores, " ").trimEnd()];
    const name = agent?.name ?? `${agents} others`;
    return lines.filter(Boolean).map((line, index) => `  ${fit(index > 0 ? "" : name, nameWidth)} ${line}`);
  });
  // Without the year.
  const [from, to] = [formatTime(timeline.from).slice(5), formatTime(timeline.to).slice(5)];
  const axis = " ".repeat(nameWidth + 3) + from + to.padStart(columns - from.length);
  return [paint(screen, "dim", axis), ...lanes, "", ...legend(screen, timeline)];
}
