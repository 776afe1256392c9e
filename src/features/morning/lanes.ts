import { groupBy } from "../../contract/collections.ts";
import { type JobKindName, runsModel } from "../../contract/delivery.ts";
import type { Activity } from "../../contract/morning.ts";
import type { PastJob } from "../dispatch/history/past-jobs.ts";

/** A host does not number its workers, so who did what is worked out here from when its jobs ran. */

/** In seconds since 1970. */
export interface Interval {
  start: number;
  end: number;
}

export interface Stretch extends Interval {
  activity: Activity;
  title?: string;
}

/** In order of time, and none overlaps another. */
export type Lane = Stretch[];

const ACTIVITY_OF: Record<JobKindName, Activity> = {
  conversation: "planning",
  build: "building",
  check: "checking",
  review: "reviewing",
  merge: "merging",
  ship: "merging",
};

function activityOf({ kind, status, reason }: PastJob): Activity {
  const isLost = status === "interrupted" && (reason === "crashed" || reason === "host_lost" || reason === "failed");
  return isLost ? "lost" : ACTIVITY_OF[kind];
}

function clipped<Some extends Interval>(intervals: Some[], to: Interval): Some[] {
  return intervals
    .map((interval) => ({
      ...interval,
      start: Math.max(interval.start, to.start),
      end: Math.min(interval.end, to.end),
    }))
    .filter(({ start, end }) => start <= end && start < to.end && end > to.start);
}

function stretchesIn(jobs: PastJob[], period: Interval): Stretch[] {
  const stretches = jobs.map((job) => {
    const { start, end, title } = job;
    return { start, end: end ?? period.end, title, activity: activityOf(job) };
  });
  return clipped(stretches, period);
}

/** Each job goes to the first lane that is free, so there are as many lanes as jobs ever ran at once. */
function pack(stretches: Stretch[]): Lane[] {
  const lanes: Lane[] = [];
  for (const stretch of stretches) {
    const free = lanes.find((lane) => (lane.at(-1)?.end ?? 0) <= stretch.start);
    if (free) free.push(stretch);
    else lanes.push([stretch]);
  }
  return lanes;
}

/** A job may be handed out in the very moment in which another reports the limit. */
const RACE_SECONDS = 1;

/** When usage limits held a host. If it started a model sooner than it was told, a restart had lifted the hold. */
function holdsOf(jobs: PastJob[]): Interval[] {
  const limits = jobs.flatMap(({ end, heldUntil }) => (end && heldUntil ? { start: end, end: heldUntil } : []));
  const holds: Interval[] = [];
  for (const limit of limits.sort((a, b) => a.start - b.start)) {
    const next = jobs.find(({ start }) => start > limit.start + RACE_SECONDS);
    const end = Math.min(limit.end, next?.start ?? limit.end);
    const last = holds.at(-1);
    if (last && limit.start <= last.end) last.end = Math.max(last.end, end);
    else holds.push({ start: limit.start, end });
  }
  return holds;
}

/** A worker is held only once it has finished the job that it had. */
function withHolds(lane: Lane, holds: Interval[], period: Interval): Lane {
  const filled: Lane = [];
  let freeSince = period.start;
  for (const stretch of [...lane, undefined]) {
    const gap = { start: freeSince, end: stretch?.start ?? period.end };
    for (const hold of clipped(holds, gap)) if (hold.start < hold.end) filled.push({ ...hold, activity: "held" });
    if (stretch) filled.push(stretch);
    freeSince = stretch?.end ?? period.end;
  }
  return filled;
}

/** The lanes of one agent, from its jobs in the order in which they started. Checks and merges take no worker. */
export function lanesOf(jobs: PastJob[], period: Interval): { workers: Lane[]; chores: Stretch[] } {
  const withModel = jobs.filter(({ kind }) => runsModel(kind));
  const hosts = groupBy(withModel, ({ client, model, machine, directory }) =>
    JSON.stringify([client, model, machine, directory]),
  );
  const workers = [...hosts.values()].flatMap((own) => {
    const [lanes, holds] = [pack(stretchesIn(own, period)), holdsOf(own)];
    // A host that was held all through the period has run no job in it.
    return (lanes.length > 0 ? lanes : [[]]).map((lane) => withHolds(lane, holds, period));
  });
  const chores = jobs.filter(({ kind }) => !runsModel(kind));
  return { workers: workers.filter((lane) => lane.length > 0), chores: stretchesIn(chores, period) };
}
