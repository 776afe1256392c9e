// npm run bench:night [-- --only schedule,growth] [--tasks N --width N --seconds N --files N]
import { parseArgs } from "node:util";
import { type Figure, median, tableOf } from "./figures.ts";
import { type Morning, type Night, runNight, WORKERS } from "./night-run.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { only: text, tasks: text, width: text, seconds: text, files: text } });
const { only = "schedule,growth", ...custom } = values;

const USUAL: Night = { tasks: 60, width: 6, seconds: 15, files: 200 };

function atMost(what: string, value: number, limit: number, unit = ""): Figure {
  return { what, target: `at most ${limit}${unit}`, shown: `${Number(value.toFixed(2))}${unit}`, met: value <= limit };
}

/** No schedule can beat the longest chain, or every worker busy all the time. */
function idealSeconds({ tasks, width, seconds }: Night): number {
  return Math.ceil(tasks / Math.min(width, WORKERS)) * seconds;
}

function ofSchedule(night: Night, morning: Morning): Figure[] {
  const label = `${night.tasks} tasks in layers of ${night.width}`;
  const { wallSeconds, handovers } = morning;
  const wall = atMost(`${label}: wall time against the ideal`, wallSeconds / idealSeconds(night), 1.3, " ×");
  return [
    { ...wall, shown: `${wall.shown} (${wallSeconds.toFixed(0)} s, ideally ${idealSeconds(night)} s)` },
    ...(handovers.length > 0
      ? [atMost(`${label}: verification to the dependent's client, median`, median(handovers), 1.5, " s")]
      : []),
    atMost(`${label}: check runs for each task`, morning.checkRuns / night.tasks, 2),
    atMost(`${label}: runs of setup`, morning.setupRuns, 3 * WORKERS),
  ];
}

function ofCost({ tasks, files }: Night, { cpuSeconds, worktrees, diskMegabytes, setupRuns }: Morning): Figure {
  const shown = `${(cpuSeconds / tasks).toFixed(2)} s; ${worktrees} worktrees, ${diskMegabytes} MB; ${setupRuns} setups`;
  return {
    what: `${tasks} tasks, ${files.toLocaleString("en")} files: processor time for each task; disk`,
    target: "",
    shown,
  };
}

async function schedule(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const night of [USUAL, { ...USUAL, width: 10 }]) {
    const morning = await runNight(night, {});
    figures.push(...ofSchedule(night, morning));
    if (night !== USUAL) continue;
    figures.push(atMost("A worker's tools and fixed prompt", morning.fixedBytes, 5999, " bytes"));
    figures.push(atMost("Calls to finish a task", morning.callsToFinish, 1));
  }
  return figures;
}

/** With no time for the client, so that only Chorus's own cost is left. */
async function growth(): Promise<Figure[]> {
  const small = { ...USUAL, width: 10, seconds: 0 };
  const [many, large] = [
    { ...small, tasks: 600 },
    { ...small, files: 20_000 },
  ];
  const [ofSmall, ofMany, ofLarge] = [await runNight(small, {}), await runNight(many, {}), await runNight(large, {})];
  return [
    ofCost(small, ofSmall),
    ofCost(many, ofMany),
    ofCost(large, ofLarge),
    atMost("Time for each task, with ten times the tasks", ofMany.cpuSeconds / 10 / ofSmall.cpuSeconds, 1.5, " ×"),
    atMost("Time for each task, with a hundred times the files", ofLarge.cpuSeconds / ofSmall.cpuSeconds, 100, " ×"),
    atMost("Worktrees at 600 tasks", ofMany.worktrees, 4 * WORKERS),
  ];
}

const figures: Figure[] = [];
if (Object.keys(custom).length > 0) {
  const night = {
    ...USUAL,
    ...Object.fromEntries(Object.entries(custom).map(([name, value]) => [name, Number(value)])),
  };
  const morning = await runNight(night, {});
  figures.push(...ofSchedule(night, morning), ofCost(night, morning));
} else {
  if (only.includes("schedule")) figures.push(...(await schedule()));
  if (only.includes("growth")) figures.push(...(await growth()));
}
console.log(tableOf(new Map([["Embedded", figures]])));
process.exitCode = figures.some(({ met }) => met === false) ? 1 : 0;
