import { sql } from "kysely";
import type { EndedTurn, Interruption } from "../../contract/host-protocol.ts";
import type { PauseReason } from "../../contract/vocabulary.ts";
import { found } from "../../core/errors.ts";
import { ring } from "../../core/hosting.ts";
import type { Context } from "../../core/operation.ts";
import { sameCause, WAKE_COLUMNS } from "../../core/wakes.ts";
import { prepared, type Slots } from "../../db/prepared.ts";
import { later } from "../../db/sending.ts";
import { insertRecords, json, now, sub } from "../../db/sql.ts";
import type { RowOf } from "../../db/tables.ts";
import { agentChanged } from "../accounts/agents.ts";
import { endAttempt, openAttemptOf } from "../tasks/attempts.ts";
import { changeTask, secondsAfterNow } from "../tasks/change.ts";
import { MAX_RERUNS, paused } from "./pauses.ts";
import { existingEntities, isIdeaInHand } from "./waiting.ts";

/** The end of a turn's life. Locks are taken in this order: host, turn, tasks, conversation, wakes. */

export interface LockedTurn extends RowOf<"turns"> {
  agentUuid: string;
  /** The database's clock. */
  now: string;
}

/** Tells every open page that the calling agent's state changed, and its owner's to look closer. */
export function announce(context: Context): void {
  const { uuid, ownerUuid } = context.caller;
  agentChanged(context, uuid);
  context.journal.agentUpdated(uuid, ownerUuid);
}

const lock = prepared((db, { uuid, callerUuid }: Slots<{ uuid: string; callerUuid: string }>) =>
  db
    .selectFrom("turns")
    .innerJoin("conversations", "conversations.uuid", "turns.conversationUuid")
    .innerJoin("actors", "actors.uuid", "conversations.agentUuid")
    .selectAll("turns")
    .select(["agentUuid", now.as("now")])
    .where("turns.uuid", "=", uuid)
    .where((eb) => eb("actors.uuid", "=", callerUuid).or("actors.ownerUuid", "=", callerUuid))
    .forNoKeyUpdate("turns"),
);

/** Finds a turn of the calling agent, or of one that the calling person owns. */
export async function lockTurn({ db, caller }: Context, uuid: string): Promise<LockedTurn> {
  return found(await lock.first(db, { uuid, callerUuid: caller.uuid }), "Turn");
}

/** The turn stays running, and so keeps the next one from starting, until its host says that the process has gone. */
export async function askToStop({ db }: Context, turn: LockedTurn, reason: Interruption): Promise<void> {
  turn.reason = reason;
  await later(db, db.updateTable("turns").set({ reason, stopAskedAt: now }).where("uuid", "=", turn.uuid));
  await ring(db, { agentUuid: turn.agentUuid, turnUuid: turn.uuid });
}

/** The attempts that belong to turns. */
export const turnAttempts = sub
  .selectFrom("turn_attempts")
  .innerJoin("attempts", (join) =>
    join
      .onRef("attempts.taskUuid", "=", "turn_attempts.taskUuid")
      .onRef("attempts.number", "=", "turn_attempts.attempt"),
  );

/**
 * Ends the turn's open attempts, which fences off whatever is left of its process. As after a reopening, each task
 * then waits one lease for the agent. Returns whether there were any.
 */
async function handOverTasks(context: Context, turn: LockedTurn): Promise<boolean> {
  const open = turnAttempts.where("turnUuid", "=", turn.uuid).where("outcome", "is", null);
  const held = await context.db
    .selectFrom(open.select(["attempts.taskUuid", "attempt"]).as("held"))
    .selectAll()
    .orderBy("taskUuid")
    .execute();
  for (const { taskUuid, attempt } of held) {
    await changeTask(context, taskUuid, (task) => {
      if (openAttemptOf(task)?.number !== attempt) return;
      endAttempt(context, task, "handed_over");
      task.reservedUntil = secondsAfterNow(task, task.policy.leaseSeconds);
    });
  }
  return held.length > 0;
}

/** Puts a turn's wakes back in the queue, but for those whose entity has been deleted. */
export async function restoreWakes(
  context: Context,
  { agentUuid, entityUuid: topicUuid }: Pick<RowOf<"conversations">, "agentUuid" | "entityUuid">,
  wakes: LockedTurn["wakes"],
): Promise<void> {
  const { db } = context;
  const existing = await existingEntities(
    context,
    wakes.map(({ entityUuid }) => entityUuid),
  );
  const rows = wakes
    .filter(({ entityUuid }) => existing.includes(entityUuid))
    .map(({ actor, title, ...wake }) => ({ ...wake, agentUuid, topicUuid, actorUuid: actor.uuid, fromOutside: false }));
  if (rows.length === 0) return;
  const restored = insertRecords(db, "wakes", [...WAKE_COLUMNS, "topicUuid", "createdAt"], sql.val(json(rows)));
  await later(
    db,
    restored.onConflict((waiting) => sameCause(waiting).doNothing()),
  );
}

/** An interruption by a person paused the conversation when it was asked for. */
function pauseAfter(reason: Interruption | null, reruns: number): PauseReason | undefined {
  if (reason === "time_limit" || reason === "token_budget" || reason === "failed") return reason;
  return reruns > MAX_RERUNS ? "reruns_exhausted" : undefined;
}

/** Ends a running turn as its agent: with no reason, because its work is done. */
export async function finishTurn(
  context: Context,
  turn: LockedTurn,
  reason: Interruption | null,
  error: string | null = null,
): Promise<EndedTurn> {
  const { db, journal } = context;
  const leftTasks = reason !== null && (await handOverTasks(context, turn));
  const conversation = await db
    .selectFrom("conversations")
    .select(["agentUuid", "entityType", "entityUuid", "reruns", "mandate"])
    .select((eb) =>
      eb.parens(isIdeaInHand(eb.ref("conversations.entityUuid"), eb.ref("conversations.agentUuid"))).as("inHand"),
    )
    .where("uuid", "=", turn.conversationUuid)
    .forNoKeyUpdate()
    .executeTakeFirstOrThrow();

  const wasLost = reason === "host_lost" || reason === "crashed";
  const reruns = reason === null ? 0 : conversation.reruns + Number(wasLost);
  const pause = pauseAfter(reason, reruns);
  const status = reason === null ? "ended" : "interrupted";
  const runsAgain = (wasLost || reason === "shutdown" || reason === "task_closed") && !pause;
  // Nothing is known of a lost turn after it was last heard, so that time is not counted.
  const endedAt = reason === "host_lost" ? turn.heardAt : now;
  await later(
    db,
    db.updateTable("turns").set({ status, reason, error, runsAgain, endedAt }).where("uuid", "=", turn.uuid),
  );
  await later(
    db,
    db
      .updateTable("conversations")
      .set({ runningTurnUuid: null, cutShort: reason, reruns, updatedAt: now, ...(pause && paused(pause, error)) })
      .where("uuid", "=", turn.conversationUuid),
  );

  // What a person interrupted comes back only if they resume it: they may want something else instead.
  if (reason !== null && reason !== "person") {
    await restoreWakes(context, conversation, turn.wakes);
    // The turn may have dealt with its wakes and gone on to other tasks.
    const subject = { type: conversation.entityType, uuid: conversation.entityUuid };
    const hasMoreToBuild = reason === "task_closed" && conversation.mandate && conversation.inHand;
    if (leftTasks || hasMoreToBuild)
      journal.wake({ action: "resumed", subject, to: [turn.agentUuid], unprompted: true });
  }
  announce(context);
  await ring(db, { agentUuid: turn.agentUuid });
  return { status, reason, runsAgain };
}
