import { sql } from "kysely";
import { z } from "zod";
import { MAX_REPORT_DAYS, type MorningReport } from "../../contract/morning.ts";
import { permissionToRead, RESOURCES } from "../../contract/permissions.ts";
import { withClippedTitle } from "../../contract/text.ts";
import { isPerson, requirePermission } from "../../core/caller.ts";
import { FOR_PROGRAMS, forbidden } from "../../core/errors.ts";
import { type Context, operation } from "../../core/operation.ts";
import { readCost, readPastJobs } from "../dispatch/history/past-jobs.ts";
import type { Period } from "../dispatch/history/period.ts";
import { readMerged } from "./merged.ts";
import { timelineOf } from "./timeline.ts";
import { topOf } from "./top.ts";
import { readWaiting } from "./waiting.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

const time = z.iso.datetime({ offset: true, error: "must be an ISO 8601 time, such as 2030-01-31T12:00:00Z" });

/**
 * An agent reads as its owner. That is safe because the report holds nothing from inside a conversation, and because
 * the agent must be able to read every kind of record that it names. A job's key is for one task, and gets none.
 */
function asReader(context: Context): Context {
  const { caller } = context;
  if (isPerson(caller)) return context;
  if (caller.job) throw forbidden(FOR_PROGRAMS, "A job's key cannot read the morning report. Use the agent's own key.");
  if (!caller.ownerUuid)
    throw forbidden(FOR_PROGRAMS, "This agent has no owner, so it has no report to read. Use another's key.");
  for (const resource of RESOURCES) requirePermission(caller, permissionToRead(resource));
  return { ...context, caller: { ...caller, type: "user", uuid: caller.ownerUuid, ownerUuid: null } };
}

/**
 * A row is stamped with the time at which its transaction began, and shows only once that commits. So a report ends
 * where the oldest open transaction began: what that stores then falls into the next report, and not between the two.
 * One that has been open for longer than any call takes, such as a backup's, is not waited for.
 */
const allCommittedUntil = sql<string>`date_trunc('milliseconds', (select least(now(), min(xact_start)) from pg_stat_activity
  where datname = current_database() and backend_type = 'client backend' and xact_start > now() - interval '10 seconds'))`;

async function periodOf({ db, caller }: Context, asked: string | undefined): Promise<Period> {
  const { seenAt, until } = await db
    .selectFrom("users")
    .innerJoin("actors", "actors.uuid", "users.uuid")
    .select([sql<string>`coalesce("reportSeenAt", actors."createdAt")`.as("seenAt"), allCommittedUntil.as("until")])
    .where("users.uuid", "=", caller.uuid)
    .executeTakeFirstOrThrow();
  const end = Date.parse(until);
  const start = Math.min(end, Math.max(Date.parse(asked ?? seenAt), end - MAX_REPORT_DAYS * DAY_MS));
  return { since: new Date(start).toISOString(), until };
}

export const getMorningReport = operation({
  route: "GET /morning-report",
  description:
    "What was merged since you last marked the report as read, what it cost and where the time went, and what now waits to ship or is stuck. An agent that may read everything gets its owner's report.",
  permission: "task:read",
  effect: "read",
  input: z.object({
    since: time.optional().describe(`Another start. A report reaches back ${MAX_REPORT_DAYS} days at most.`),
  }),
  async run(callersContext, { since }): Promise<MorningReport> {
    const context = asReader(callersContext);
    const period = await periodOf(context, since);
    const merged = await readMerged(context, period);
    const waiting = await readWaiting(context);
    const jobs = await readPastJobs(context, period);
    const { byIdea, byAgent, ...cost } = await readCost(context, period);
    const hasNews =
      merged.tasks > 0 ||
      jobs.some(({ endedInPeriod }) => endedInPeriod) ||
      waiting.holdups.rows.some((holdup) => "since" in holdup && Date.parse(holdup.since) > Date.parse(period.since));
    return {
      ...period,
      hasNews,
      merged,
      ...waiting,
      cost: { ...cost, byIdea: topOf(byIdea.map(withClippedTitle)), byAgent: topOf(byAgent) },
      timeline: timelineOf(jobs, period),
    };
  },
});

export const markMorningReportSeen = operation({
  route: "POST /morning-report/seen",
  description: "Say that you have read the report. The next one begins where it ended. This never moves back.",
  permission: "people",
  effect: "write",
  input: z.object({ until: time.optional().describe("The until of the report that you read. By default, now.") }),
  run({ db, caller }, { until }) {
    const seconds = until ? Math.max(0, Date.parse(until)) / 1000 : null;
    return db
      .updateTable("users")
      .set({ reportSeenAt: sql`greatest("reportSeenAt", least(to_timestamp(${seconds}), now()))` })
      .where("uuid", "=", caller.uuid)
      .returning("reportSeenAt as since")
      .executeTakeFirstOrThrow();
  },
});
