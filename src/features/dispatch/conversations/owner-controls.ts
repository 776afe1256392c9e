import { sql } from "kysely";
import { z } from "zod";
import { LIMITS } from "../../../contract/api.ts";
import { TARGET_TYPES } from "../../../contract/vocabulary.ts";
import { findOne } from "../../../core/errors.ts";
import { listOf, nonBlank, textUpTo, uuidOf } from "../../../core/fields.ts";
import { type Context, type Operation, operation } from "../../../core/operation.ts";
import { later } from "../../../db/sending.ts";
import { anyOf, now } from "../../../db/sql.ts";
import type { RowOf } from "../../../db/tables.ts";
import { requireOwnAgent } from "../../accounts/agents.ts";
import { postComment } from "../../comments/comments.ts";
import { findTarget } from "../../targets.ts";
import { alertAgent, ring } from "../hosts/doorbell.ts";
import { askToStop, lockTurn } from "../jobs/turns.ts";
import { attend, paused } from "../limits/pauses.ts";
import { type Conversation, conversationInput, findConversation, readConversation } from "./conversations.ts";
import { wakesOf } from "./waiting-wakes.ts";
import { storeWakes, topicOf } from "./wakes.ts";

/** What an owner does to a conversation. */

type Row = RowOf<"conversations">;

const INSTRUCTION_LENGTH = 20_000;

export async function afterSteering(
  context: Context,
  { uuid, agentUuid }: Pick<Row, "uuid" | "agentUuid">,
): Promise<Conversation> {
  await alertAgent(context, { uuid: agentUuid, ownerUuid: context.caller.uuid });
  // Other agents' workers may share the work that goes on now.
  await ring(context.db, { companyUuid: context.caller.companyUuid });
  return readConversation(context, uuid);
}

export async function lockConversation(context: Context, uuid: string): Promise<Row> {
  await context.db.selectFrom("conversations").select("uuid").where("uuid", "=", uuid).forNoKeyUpdate().execute();
  return findConversation(context, uuid);
}

/** A worker has no wakes, and reads an instruction among its task's comments when it is next started. */
function workerOn({ db }: Context, agentUuid: string, entityUuid: string) {
  return db
    .selectFrom("conversations")
    .innerJoin("tasks", "tasks.uuid", "conversations.entityUuid")
    .select(["conversations.uuid", "agentUuid"])
    .where((eb) => eb.and({ agentUuid, entityUuid, assigneeUuid: agentUuid }))
    .where("branchName", "is not", null)
    .where("status", "in", ["assigned", "in_progress"])
    .executeTakeFirst();
}

export const instructAgent = operation({
  route: "POST /agents/:agentUuid/instructions",
  description:
    "Tell your agent what to do about an idea, proposal, task or document. It lifts a pause, and waits for a running turn and for what waitsFor names.",
  permission: "people",
  effect: "write",
  input: z.object({
    agentUuid: uuidOf("Agent"),
    entityType: z.enum(TARGET_TYPES),
    entityUuid: uuidOf("Target"),
    text: nonBlank(textUpTo(INSTRUCTION_LENGTH)),
  }),
  async run(context, { text: message, ...about }) {
    const { agentUuid, entityType, entityUuid } = about;
    await requireOwnAgent(context, agentUuid);
    const target = await findTarget(context, entityType, entityUuid);
    const worker = entityType === "task" && (await workerOn(context, agentUuid, entityUuid));
    if (worker) {
      await postComment(context, target, { content: message });
      await attend(context, agentUuid, entityUuid);
      return afterSteering(context, worker);
    }
    const topic = topicOf(sql`${entityUuid}::uuid`, sql.val(agentUuid));
    await attend(context, agentUuid, topic);
    await storeWakes(context, [{ ...about, action: "instruction", message }]);
    const conversation = await context.db
      .selectFrom("conversations")
      .select(["uuid", "agentUuid"])
      .where((eb) => eb.and({ agentUuid, entityUuid: topic }))
      .executeTakeFirstOrThrow();
    return afterSteering(context, conversation);
  },
});

export const interruptConversation = operation({
  route: "POST /conversations/:conversationUuid/interrupt",
  description:
    "Stop your agent's running turn, and start no other in this conversation until you instruct or resume it.",
  permission: "people",
  effect: "write",
  input: conversationInput,
  async run(context, { conversationUuid: uuid }) {
    const { db } = context;
    const seen = await findConversation(context, uuid);
    // The turn's lock comes before the conversation's. One that started in between is still found.
    if (seen.runningTurnUuid) await lockTurn(context, seen.runningTurnUuid);
    const conversation = await lockConversation(context, uuid);
    if (conversation.runningTurnUuid)
      await askToStop(context, await lockTurn(context, conversation.runningTurnUuid), "person");
    // Another pause stays, or its item would leave the Inbox undecided.
    if (!conversation.pauseReason || conversation.pauseReason === "token_budget") {
      const stopped = db.updateTable("conversations").set({ ...paused({ reason: "person" }), updatedAt: now });
      await later(db, stopped.where("uuid", "=", uuid));
    }
    return afterSteering(context, conversation);
  },
});

function decideWakes(allow: boolean, route: Operation["route"], description: string) {
  return operation({
    route,
    description,
    permission: "people",
    effect: allow ? "write" : "destroy",
    input: conversationInput.extend({
      wakeUuids: listOf(uuidOf("Wake"), LIMITS.tasks).describe("From `waiting`. At least one must still wait."),
    }),
    async run(context, { conversationUuid, wakeUuids }) {
      const { db } = context;
      const conversation = await findConversation(context, conversationUuid);
      const chosen = sql<boolean>`${wakesOf(conversation)} and wakes.uuid = ${anyOf(wakeUuids)}`;
      const decision = allow
        ? db.updateTable("wakes").set({ fromOutside: false }).where(chosen).returning("uuid")
        : db.deleteFrom("wakes").where(chosen).returning("uuid");
      await findOne(decision, "Wake");
      return afterSteering(context, conversation);
    },
  });
}

export const allowWakes = decideWakes(
  true,
  "POST /conversations/:conversationUuid/allow-wakes",
  "Let these wakes from other people, or their agents, run your agent.",
);

export const dismissWakes = decideWakes(
  false,
  "POST /conversations/:conversationUuid/dismiss-wakes",
  "Drop these waiting wakes of your agent.",
);
