import { groupBy } from "../../contract/collections.ts";
import {
  ACTIVITIES,
  type Activity,
  type Span,
  TIMELINE_SLICES,
  type Timeline,
  type TimelineRow,
} from "../../contract/morning.ts";
import { clip } from "../../contract/text.ts";
import type { Actor } from "../../contract/vocabulary.ts";
import type { PastJob } from "../dispatch/history/past-jobs.ts";
import type { Period } from "../dispatch/history/period.ts";
import { type Interval, type Lane, lanesOf, type Stretch } from "./lanes.ts";

/** However many agents and jobs there are, the picture has at most so many rows and lanes. */
const MAX_ROWS = 16;
const MAX_LANES = 40;
const TITLED_SLICES = 2;
const TITLE_LENGTH = 80;

interface Crew {
  agent: Actor | null;
  agents: number;
  workers: Lane[];
  chores: Stretch[];
}

function lengthOf(stretches: Interval[]): number {
  return stretches.reduce((sum, { start, end }) => sum + end - start, 0);
}

const stretchesOf = ({ workers, chores }: Crew): Stretch[] => [...workers.flat(), ...chores];

/** A slice shows the activity that took most of it. Idleness never wins, or a short job would not show at all. */
function draw(stretches: Stretch[], extent: Interval, isOneWorker: boolean): Span[] {
  const sliceAt = (time: number): number => ((time - extent.start) / (extent.end - extent.start)) * TIMELINE_SLICES;
  const slices = Array.from({ length: TIMELINE_SLICES }, () => new Map<Stretch | Activity, number>());
  for (const stretch of stretches) {
    const [from, to] = [sliceAt(stretch.start), sliceAt(stretch.end)];
    // Only one worker's jobs never overlap, and so can be told apart.
    const key = isOneWorker ? stretch : stretch.activity;
    for (let index = Math.floor(from); index < to; index++) {
      const slice = slices[index];
      slice?.set(key, (slice.get(key) ?? 0) + Math.min(to, index + 1) - Math.max(from, index));
    }
  }

  const runs: (Interval & { shows: Stretch | Activity })[] = [];
  for (const [index, slice] of slices.entries()) {
    const [[shows] = []] = [...slice].sort((a, b) => b[1] - a[1]);
    const last = runs.at(-1);
    if (last && last.shows === shows && last.end === index) last.end++;
    else if (shows) runs.push({ shows, start: index, end: index + 1 });
  }
  return runs.map(({ shows, start, end }) => {
    if (typeof shows === "string") return { activity: shows, start, end };
    const title = shows.title && end - start >= TITLED_SLICES ? clip(shows.title, TITLE_LENGTH) : undefined;
    return { activity: shows.activity, start, end, title };
  });
}

/** Deals the lanes out to at most `room`, as cards are dealt. */
function share(lanes: Lane[], room: number): Lane[][] {
  return [...groupBy(lanes.entries(), ([index]) => index % room).values()].map((hand) => hand.map(([, lane]) => lane));
}

/** The most lanes that a row may have, if all rows together are to fit. */
function roomInRow(crews: Crew[]): number {
  const needs = crews.map(({ workers }) => workers.length);
  let room = MAX_LANES;
  while (needs.reduce((sum, need) => sum + Math.min(need, room), 0) > MAX_LANES) room--;
  return room;
}

function rowOf({ agent, agents, workers, chores }: Crew, room: number, extent: Interval): TimelineRow {
  const lanes = share(workers, room).map((shared) => draw(shared.flat(), extent, shared.length === 1));
  return { agent, agents, workers: workers.length, lanes, chores: draw(chores, extent, false) };
}

function busiestFirst(crews: Crew[]): Crew[] {
  const sorted = crews.toSorted((a, b) => lengthOf(stretchesOf(b)) - lengthOf(stretchesOf(a)));
  if (sorted.length <= MAX_ROWS) return sorted;
  const rest = sorted.splice(MAX_ROWS - 1);
  const [workers, chores] = [rest.flatMap((crew) => crew.workers), rest.flatMap((crew) => crew.chores)];
  return [...sorted, { agent: null, agents: rest.length, workers, chores }];
}

function totalsOf(crews: Crew[], extent: Interval): Timeline["seconds"] {
  const byActivity = groupBy(crews.flatMap(stretchesOf), ({ activity }) => activity);
  const workers = crews.flatMap((crew) => crew.workers);
  const totals: [string, number][] = [
    ...ACTIVITIES.map((activity): [string, number] => [activity, lengthOf(byActivity.get(activity) ?? [])]),
    ["idle", Math.max(0, workers.length * lengthOf([extent]) - lengthOf(workers.flat()))],
  ];
  const rounded = totals.map(([name, seconds]) => [name, Math.round(seconds * 1000) / 1000]);
  return Object.fromEntries(rounded);
}

/** Only the part of a job that lies within the period is drawn and counted. */
export function timelineOf(jobs: PastJob[], { since, until }: Period): Timeline | null {
  const period = { start: Date.parse(since) / 1000, end: Date.parse(until) / 1000 };
  const everyone = [...groupBy(jobs, ({ agentUuid }) => agentUuid)].map(
    ([uuid, own]): Crew => ({
      agent: { type: "agent", uuid, name: own[0]?.agentName ?? "" },
      agents: 1,
      ...lanesOf(own, period),
    }),
  );
  const crews = busiestFirst(everyone.filter((crew) => stretchesOf(crew).length > 0));
  const extent = crews
    .flatMap(stretchesOf)
    .reduce<Interval>((all, { start, end }) => ({ start: Math.min(all.start, start), end: Math.max(all.end, end) }), {
      start: period.end,
      end: period.start,
    });
  if (extent.start >= extent.end) return null;
  const room = roomInRow(crews);
  return {
    from: new Date(Math.round(extent.start * 1000)).toISOString(),
    to: new Date(Math.round(extent.end * 1000)).toISOString(),
    seconds: totalsOf(crews, extent),
    rows: crews.map((crew) => rowOf(crew, room, extent)),
  };
}
