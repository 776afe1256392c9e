import { sql } from "kysely";
import { z } from "zod";
import { MODEL_KINDS } from "../../../contract/delivery.ts";
import { isMandate } from "../../../contract/host-protocol.ts";
import { conflict, forbidden } from "../../../core/errors.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { sub } from "../../../db/sql.ts";
import { approvedTasksOf } from "../../ideas/building.ts";
import { changeTask } from "../../tasks/change.ts";
import { giveBack } from "../../tasks/claiming.ts";
import { isHeld } from "../../tasks/machine.ts";
import { alertAgent } from "../hosts/doorbell.ts";
import { tasksHeldIn } from "../jobs/fence.ts";
import type { ConversationRow as Row } from "../jobs/job-kind.ts";
import { isBudgetSpent, renewBudget } from "../limits/budgets.ts";
import { attend, causeOfPause, liftBudget, paused, UNPAUSED } from "../limits/pauses.ts";
import { giveUpOrder } from "../orders/ordered-tasks.ts";
import { conversationInput, findConversation, ownConversations } from "./conversations.ts";
import { afterSteering, lockConversation } from "./owner-controls.ts";
import { needsConsent, wakesOf } from "./waiting-wakes.ts";
import { restoreWakes, storeWakes } from "./wakes.ts";

/** How an owner ends a pause: by letting the work go on, or by giving it up. */

const WITH_OTHERS = "Also your other conversations that the same cause has paused.";

function requirePaused(conversation: Row): Row {
  if (conversation.pauseReason) return conversation;
  throw conflict({ id: "not_paused" }, "This conversation is not paused. To give it more to do, send an instruction.");
}

/** The caller's conversations that are paused by the same cause as this one, which is among them. */
function pausedAlike({ db, caller }: Context, uuid: string, withOthers: boolean) {
  const cause = sub.selectFrom("conversations").select(causeOfPause.as("cause")).where("uuid", "=", uuid);
  return ownConversations(db, caller.uuid)
    .selectAll("conversations")
    .where("pauseReason", "is not", null)
    .where((eb) => (withOthers ? eb(causeOfPause, "=", cause) : eb("conversations.uuid", "=", uuid)))
    .orderBy("conversations.uuid");
}

async function steerEach(
  context: Context,
  uuid: string,
  withOthers: boolean,
  steer: (conversation: Row) => Promise<void>,
): Promise<void> {
  const conversations = await pausedAlike(context, uuid, withOthers).forNoKeyUpdate("conversations").execute();
  requirePaused(await lockConversation(context, uuid));
  for (const conversation of conversations) await steer(conversation);
  for (const agentUuid of new Set(conversations.map((one) => one.agentUuid)))
    await alertAgent(context, { uuid: agentUuid, ownerUuid: context.caller.uuid });
}

/** The conversation's last turn, but for the checks, merges and shipping that have gone on past its pause. */
function lastTurnOf({ db }: Context, { uuid }: Row) {
  const last = sub
    .selectFrom("turns")
    .select("uuid")
    .where("conversationUuid", "=", uuid)
    .where((eb) => eb("kind", "in", MODEL_KINDS).or("reason", "is not", null))
    .orderBy("number", "desc")
    .limit(1);
  return db.selectFrom("turns").select(["kind", "reason", "wakes"]).where("uuid", "=", last);
}

/** A turn that the owner has already answered for, by an instruction or by resuming it, is not brought back twice. */
function lastTurnIfCutShort(context: Context, conversation: Row) {
  const { attendedAt } = conversation;
  return (
    lastTurnOf(context, conversation)
      .where("reason", "is not", null)
      // Any other job runs again because its subject still needs it.
      .where("kind", "=", "conversation")
      .where(sql<boolean>`(reason <> 'person' or "stopAskedAt" >= coalesce(${attendedAt}, "stopAskedAt"))`)
      .executeTakeFirst()
  );
}

/**
 * Lifts the pause on an idea and on the tasks of it that the owner gave up, and brings back what they interrupted, but
 * for an earlier mandate, which the new one replaces.
 */
export async function resumeUnderNewMandate(context: Context, agentUuid: string, entityUuid: string): Promise<void> {
  const { db, caller } = context;
  const givenUp = ownConversations(db, caller.uuid)
    .select("conversations.uuid")
    .where("pauseReason", "=", "person")
    .where(
      "entityUuid",
      "in",
      approvedTasksOf(sql.val(entityUuid)).select("tasks.uuid").where("tasks.status", "=", "open"),
    );
  await later(db, db.updateTable("conversations").set(UNPAUSED).where("uuid", "in", givenUp));
  const conversation = await db
    .selectFrom("conversations")
    .selectAll()
    .where((eb) => eb.and({ agentUuid, entityUuid }))
    .forNoKeyUpdate()
    .executeTakeFirst();
  if (!conversation) return;
  const cutShort = await lastTurnIfCutShort(context, conversation);
  if (cutShort?.reason === "person") {
    const others = cutShort.wakes.filter(({ action }) => !isMandate(action));
    await restoreWakes(context, conversation, others);
  }
  await attend(context, agentUuid, entityUuid);
}

/** A budget is the word of the person whose agent holds the idea, or who gave the build order. */
async function allowAsMuchAgain(context: Context, subjectUuid: string): Promise<void> {
  const ofIdea = sub
    .selectFrom("ideas")
    .innerJoin("actors", "actors.uuid", "ideas.assigneeUuid")
    .select("actors.ownerUuid")
    .where("ideas.uuid", "=", subjectUuid);
  const ofOrder = sub.selectFrom("build_orders").select("orderedBy").where("uuid", "=", subjectUuid);
  const { payer } = await context.db
    .selectNoFrom(sub.fn.coalesce(ofIdea, ofOrder).as("payer"))
    .executeTakeFirstOrThrow();
  if (payer && payer !== context.caller.uuid)
    throw forbidden(
      { id: "idea_budget_spent" },
      "The budget is spent. Ask the person who selected the tasks, or whose agent holds the idea, to allow more.",
    );
  await renewBudget(context, subjectUuid);
}

async function resume(context: Context, conversation: Row): Promise<void> {
  const cutShort = await lastTurnIfCutShort(context, conversation);
  if (cutShort?.reason === "person") await restoreWakes(context, conversation, cutShort.wakes);
  // A turn that was cut short has work to finish, even if the causes of its wakes have gone.
  if (cutShort) await storeWakes(context, [{ ...conversation, action: "resumed" }]);
  await attend(context, conversation.agentUuid, conversation.entityUuid);
}

export const resumeConversation = operation({
  route: "POST /conversations/:conversationUuid/resume",
  description: "Let your agent's paused conversation go on where it was stopped.",
  permission: "people",
  effect: "write",
  input: conversationInput.extend({ withOthers: z.boolean().default(true).describe(WITH_OTHERS) }),
  async run(context, { conversationUuid: uuid, withOthers }) {
    const conversation = requirePaused(await findConversation(context, uuid));
    const budget = context.db.selectNoFrom(isBudgetSpent(sql.val(conversation.agentUuid)).as("isSpent"));
    if ((await budget.executeTakeFirstOrThrow()).isSpent)
      throw conflict(
        { id: "daily_budget_spent" },
        "The agent has spent its daily budget. Raise the budget, or wait until midnight UTC.",
      );

    const spentBudget = conversation.pauseReason === "idea_budget" && conversation.pauseCause;
    if (spentBudget) await allowAsMuchAgain(context, spentBudget);
    await steerEach(context, uuid, withOthers, (one) => resume(context, one));
    if (spentBudget) await liftBudget(context, spentBudget);
    return afterSteering(context, conversation);
  },
});

/** Or they would look as if somebody worked on them. */
async function freeTasks(context: Context, conversation: Row): Promise<void> {
  const held = tasksHeldIn(conversation).select("tasks.uuid").where("needsHuman", "is", null);
  for (const { uuid } of await context.db.selectFrom(held.as("held")).select("uuid").orderBy("uuid").execute()) {
    await changeTask(context, uuid, async (task) => {
      if (isHeld(task.status) && task.assigneeUuid === conversation.agentUuid) await giveBack(context, task);
    });
  }
}

async function dismiss(context: Context, conversation: Row): Promise<void> {
  const { db } = context;
  const { uuid } = conversation;
  const wakes = db.deleteFrom("wakes").where(wakesOf(conversation)).where(needsConsent, "=", false);
  const dropped = await wakes.returning("uuid").execute();
  await attend(context, conversation.agentUuid, conversation.entityUuid);
  const lastTurn = await lastTurnOf(context, conversation).executeTakeFirst();
  // A job has no wakes to drop, and would start again at once.
  const isJob = lastTurn
    ? lastTurn.kind !== "conversation"
    : dropped.length === 0 && conversation.pauseReason !== "person";
  const givenUp = { mandate: null, ...(isJob && paused({ reason: "person" })) };
  await later(db, db.updateTable("conversations").set(givenUp).where("uuid", "=", uuid));
}

export const dismissPause = operation({
  route: "POST /conversations/:conversationUuid/dismiss-pause",
  description:
    "Give up what your agent's paused conversation was doing, and the wakes that wait. Its tasks go back to the queue. A new wake starts it again.",
  permission: "people",
  effect: "destroy",
  input: conversationInput.extend({ withOthers: z.boolean().default(false).describe(WITH_OTHERS) }),
  async run(context, { conversationUuid: uuid, withOthers }) {
    const conversation = requirePaused(await findConversation(context, uuid));
    // Tasks are locked before conversations.
    for (const one of await pausedAlike(context, uuid, withOthers).execute()) await freeTasks(context, one);
    if (conversation.pauseReason === "idea_budget" && conversation.pauseCause)
      await giveUpOrder(context, conversation.pauseCause);
    await steerEach(context, uuid, withOthers, (one) => dismiss(context, one));
    return afterSteering(context, conversation);
  },
});
