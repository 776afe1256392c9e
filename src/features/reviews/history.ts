import { sql } from "kysely";
import { z } from "zod";
import { describeCall } from "../../contract/replies.ts";
import { textFrom } from "../../contract/text.ts";
import { ChorusError, findOne } from "../../core/errors.ts";
import { positiveInteger, textOffset } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { actorOf } from "../accounts/actors.ts";
import { verdictsOn } from "../comments/verdicts.ts";
import { changesIn, editsColumn } from "../edits/since-approval.ts";
import { findTarget } from "../targets.ts";
import { taskUuid } from "../tasks/reading.ts";
import { standingFailures } from "../tasks/standing-failures.ts";

export const getTaskHistory = operation({
  route: "GET /tasks/:taskUuid/history",
  description:
    "A task's attempts and review rounds, oldest first. An ended round holds a copy of the criteria, and each its checks and verdicts. Also what changed since its approval, and the earlier FAILs that still stand.",
  permission: "task:read",
  effect: "read",
  input: z.object({ taskUuid }),
  async run(context, { taskUuid: uuid }) {
    const { db } = context;
    const stored = db.selectFrom("tasks").select(["uuid", "status", "round", editsColumn.as("edits")]);
    const task = await findOne(stored.where("uuid", "=", uuid), "Task");
    const attempts = await db
      .selectFrom("attempts")
      .leftJoin("sessions", "sessions.uuid", "attempts.sessionUuid")
      .select([
        "number",
        "sessionUuid",
        "sessions.name as sessionName",
        "leaseSeconds",
        "outcome",
        "startedAt",
        "endedAt",
      ])
      .select((eb) => actorOf(eb.ref("attempts.agentUuid")).as("agent"))
      .where("taskUuid", "=", uuid)
      .orderBy("number")
      .execute();
    const rounds = await db
      .selectFrom("review_rounds")
      .select(["number", "attempt", "summary", "commit", "prUrl", sql<boolean>`diff is not null`.as("hasDiff")])
      .select(["build", "checks", "checksPassed", "guarded", "waitsBecause", "verifiedAt", "mergedCommit"])
      .select((eb) => actorOf(eb.ref("verifiedBy")).as("verifiedBy"))
      .select(["criteria", "outcome", "failed", "reason", "submittedAt", "endedAt"])
      .select((eb) => [actorOf(eb.ref("submittedBy")).as("submittedBy"), actorOf(eb.ref("endedBy")).as("endedBy")])
      .where("taskUuid", "=", uuid)
      .orderBy("number")
      .execute();
    const verdicts = await verdictsOn(context, uuid);
    const failures = await standingFailures(context, task, verdicts);
    return {
      changes: changesIn(task.edits, context.caller),
      carriedFailures: failures.filter(({ carried }) => carried === "same_change"),
      attempts,
      rounds: rounds.map((round) => ({
        ...round,
        criteria: round.outcome ? round.criteria : null,
        verdicts: verdicts.filter((verdict) => verdict.round === round.number),
      })),
    };
  },
});

export const getRoundDiff = operation({
  tool: "chorus_get_diff",
  route: "GET /tasks/:taskUuid/rounds/:round/diff",
  description: "Read the diff that a task was submitted with, or null. A long one comes in parts.",
  permission: "task:read",
  effect: "read",
  input: z.object({
    taskUuid,
    round: positiveInteger.optional().describe("Default: the latest."),
    offset: textOffset,
  }),
  async run(context, { taskUuid: uuid, round, offset }) {
    await findTarget(context, "task", uuid);
    const row = await context.db
      .selectFrom("review_rounds")
      .select(["taskUuid", "number as round", "commit", "diff"])
      .where((eb) => eb.and({ taskUuid: uuid, number: round }))
      .orderBy("number", "desc")
      .limit(1)
      .executeTakeFirst();
    if (!row)
      throw new ChorusError(
        "NOT_FOUND",
        { id: "not_found", entity: "Round" },
        "Review round not found. A task's `round` says how many it has had.",
      );
    return { ...row, offset, diff: row.diff && textFrom(row.diff, offset ?? 0) };
  },
  // A round's diff never changes, so the parts of one round fit together.
  byPart: {
    field: "diff",
    readOn: ({ taskUuid, round, offset = 0 }, cut) =>
      describeCall("chorus_get_diff", { taskUuid, round, offset: offset + cut.offset }),
  },
});
