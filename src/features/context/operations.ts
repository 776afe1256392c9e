import { sql } from "kysely";
import { z } from "zod";
import { requestId } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { preparedFor, type Slots } from "../../db/prepared.ts";
import { literals } from "../../db/sql.ts";
import { sessionOfCall } from "../sessions/lookup.ts";
import { requireAgent } from "../sessions/sessions.ts";
import { changeTask } from "../tasks/change.ts";
import { confirmStillHeld } from "../tasks/claiming.ts";
import { claim, requireActive } from "../tasks/holder.ts";
import { logStatusChange, setStatus } from "../tasks/moves.ts";
import {
  isByProposal,
  requireScope,
  type TaskQuery,
  type TaskScope,
  taskScope,
  tasksIn,
  tasksOfScope,
  taskUuid,
  unblocked,
} from "../tasks/reading.ts";
import { leaseField, sessionUuid } from "../tasks/worker-fields.ts";
import { assembleContext, type TaskContext } from "./assemble.ts";
import { MAX_CONTEXT_BYTES, readMaterial } from "./material.ts";

const maxBytes = z.int().min(2000).max(MAX_CONTEXT_BYTES).default(8000).describe("2000 to 30000; default 8000.");

export const getTaskContext = operation({
  tool: "chorus_get_task_context",
  route: "GET /tasks/:taskUuid/context",
  description: "Read all that working on or reviewing a task takes: criteria, feedback, upstream reports, documents.",
  permission: "task:read",
  alwaysListed: true,
  effect: "read",
  input: z.object({ taskUuid, maxBytes }),
  run: async (context, input) => assembleContext(await readMaterial(context, input.taskUuid), input.maxBytes),
});

/** Picks and locks in one statement. A task that another caller has locked is skipped, never waited for. */
const lockNext = preparedFor(
  (db, slots: Slots<Required<TaskScope> & { agentUuid: string; ownerUuid: string | null }>, byProposal: boolean) =>
    unblocked(tasksOfScope(db, slots, byProposal))
      .select("uuid")
      .where("status", "in", literals(["open", "assigned", "in_progress"]))
      .where("leaseEndsAt", "is", null)
      .where("needsHuman", "is", null)
      // What its owner has started is in a person's hands, and is left alone.
      .where((eb) =>
        eb.or([
          eb("status", "=", "open"),
          eb("assigneeUuid", "=", slots.agentUuid),
          eb("status", "=", "assigned").and("assigneeUuid", "=", slots.ownerUuid),
        ]),
      )
      .orderBy(sql`status = 'open'`)
      .orderBy(sql`status = 'open' and ${slots.agentUuid} = any("releasedBy")`)
      .orderBy("priorityRank", "desc")
      .orderBy("dependentCount", "desc")
      .orderBy("seq")
      .limit(sql.lit(1))
      .forNoKeyUpdate()
      .skipLocked(),
);

interface NoTask {
  task: null;
  reason: "all_done" | "waiting_for_review" | "waiting_for_workers" | "needs_human";
  counts: Record<"finished" | "needsHuman" | "toVerify" | "blocked" | "inProgress", number>;
}

async function whyNoTask(tasks: TaskQuery): Promise<NoTask> {
  const rows = await tasks
    .select([
      sql<keyof NoTask["counts"]>`case
        when status in ('done', 'closed') then 'finished'
        when "needsHuman" is not null then 'needsHuman'
        when status = 'to_verify' then 'toVerify'
        when "blockerCount" > 0 and status <> 'in_progress' then 'blocked'
        else 'inProgress' end`.as("state"),
      sql<number>`count(*)`.as("count"),
    ])
    .groupBy("state")
    .execute();
  const counts = { finished: 0, needsHuman: 0, toVerify: 0, blocked: 0, inProgress: 0 };
  for (const { state, count } of rows) counts[state] = count;

  if (counts.toVerify > 0) return { task: null, reason: "waiting_for_review", counts };
  if (counts.inProgress === 0 && counts.needsHuman > 0) return { task: null, reason: "needs_human", counts };
  return { task: null, reason: counts.inProgress + counts.blocked > 0 ? "waiting_for_workers" : "all_done", counts };
}

export const claimNextTask = operation({
  tool: "chorus_claim_next_task",
  route: "POST /projects/:projectUuid/tasks/claim-next",
  description:
    "Claim and start the best ready task, and get its context. End with chorus_finish_task. With none ready, task is null and reason says why.",
  permission: "task:write",
  effect: "write",
  input: z.object({ ...taskScope, sessionUuid, leaseSeconds: leaseField, maxBytes, requestId }),
  async run(context, input): Promise<TaskContext | NoTask> {
    requireAgent(context);
    const session = await sessionOfCall(context, input.sessionUuid);
    requireActive(session);
    const { uuid: agentUuid, ownerUuid } = context.caller;
    const values = { proposalUuids: [], ...input, agentUuid, ownerUuid };
    const uuid = (await lockNext(isByProposal(input)).first(context.db, values))?.uuid;
    if (!uuid) return whyNoTask((await tasksIn(context, input)).tasks);
    await requireScope(context, input, true);

    await changeTask(context, uuid, async (task) => {
      await claim(context, task, session, input.leaseSeconds);
      if (await setStatus(context, task, "in_progress", { session })) logStatusChange(context, task, "assigned");
    });
    return assembleContext(await readMaterial(context, uuid), input.maxBytes);
  },
  async confirmReplay(context, { task }) {
    if (task) await confirmStillHeld(context, task.uuid, task.attempt?.number);
  },
});
