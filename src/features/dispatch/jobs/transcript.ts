import { sql } from "kysely";
import { z } from "zod";
import type { OutputFrame } from "../../../contract/frames.ts";
import { MAX_OUTPUT_TEXT, type Output } from "../../../contract/host-protocol.ts";
import { maskAndClip, maskSecrets } from "../../../contract/masking/mask.ts";
import { found } from "../../../core/errors.ts";
import { positiveInteger, uuidOf } from "../../../core/fields.ts";
import { type Context, operation } from "../../../core/operation.ts";
import { mapRows, paged, pageOf } from "../../../core/paging.ts";
import { later, signal } from "../../../db/sending.ts";
import { insertAll, sub } from "../../../db/sql.ts";
import { PRESENCE_CHANNEL } from "../../streams/presence.ts";
import { conversationInput, findConversation, ownConversations } from "../conversations/conversations.ts";
import { turnSeconds, turnUsage } from "../limits/usage.ts";
import type { LockedTurn } from "./job-kind.ts";

/** A turn keeps its newest entries, and a conversation the output of its newest turns. */
const ENTRIES_KEPT = 2000;
const TURNS_KEPT = 50;
const TOOL_NAME_LENGTH = 200;

/** Adds to a turn's output, and counts it in `turn`, which the caller stores. */
export async function appendOutput({ db }: Context, turn: LockedTurn, output: Output[]): Promise<void> {
  if (output.length === 0) return;
  const rows = output.map(({ type, tool, text }) => ({
    turnUuid: turn.uuid,
    position: ++turn.outputCount,
    type,
    tool: tool === undefined ? null : maskAndClip(tool, TOOL_NAME_LENGTH),
    text: maskAndClip(text, MAX_OUTPUT_TEXT),
  }));
  await insertAll(db, "turn_output", rows);
  if (turn.outputCount <= ENTRIES_KEPT) return;
  const entries = db.deleteFrom("turn_output").where("turnUuid", "=", turn.uuid);
  await later(db, entries.where("position", "<=", turn.outputCount - ENTRIES_KEPT));
}

/** Like presence, this goes straight to the open streams and never into the event table. */
export function announceOutput({ db, caller }: Context, turn: LockedTurn): Promise<void> {
  const frame: OutputFrame = {
    type: "output",
    ownerUuid: caller.ownerUuid,
    agentUuid: caller.uuid,
    conversationUuid: turn.conversationUuid,
    turnUuid: turn.uuid,
    position: turn.outputCount,
  };
  return signal(db, PRESENCE_CHANNEL, JSON.stringify({ companyUuid: caller.companyUuid, ...frame }));
}

export async function forgetOldOutput({ db }: Context, conversationUuid: string, newest: number): Promise<void> {
  if (newest <= TURNS_KEPT) return;
  const old = sub
    .selectFrom("turns")
    .select("uuid")
    .where((eb) => eb.and({ conversationUuid, number: newest - TURNS_KEPT }));
  await later(db, db.deleteFrom("turn_output").where("turnUuid", "in", old));
}

export const listTurns = operation({
  route: "GET /conversations/:conversationUuid/turns",
  description: "The turns of your agent's conversation, newest first, each with its wakes, cost and time.",
  permission: "people",
  effect: "read",
  input: conversationInput.extend(paged),
  list: "turns",
  async run(context, { conversationUuid, ...paging }) {
    await findConversation(context, conversationUuid);
    const turns = context.db
      .selectFrom("turns")
      .select([
        "uuid",
        "number",
        "kind",
        "status",
        "reason",
        "error",
        "wakes",
        "prompt",
        "client",
        "model",
        "machine",
        "directory",
      ])
      .select([turnUsage.as("usage"), turnSeconds.as("seconds"), "startedAt", "endedAt", "outputCount"])
      .select(["heldUntil", sql<boolean>`"runsAgain" and reason = 'time_limit'`.as("continued")])
      .where("conversationUuid", "=", conversationUuid)
      .orderBy("number", "desc");
    return mapRows(await pageOf(turns, paging), (turn) => ({
      ...turn,
      prompt: maskSecrets(turn.prompt),
      wakes: turn.wakes.map((wake) => ({ ...wake, message: wake.message && maskSecrets(wake.message) })),
    }));
  },
});

export const getTurnOutput = operation({
  route: "GET /turns/:turnUuid/output",
  description: "What your agent said and did in a turn, oldest first: the newest entries, or those after a position.",
  permission: "people",
  effect: "read",
  input: z.object({
    turnUuid: uuidOf("Turn"),
    after: z.int32().min(0).optional(),
    before: positiveInteger.optional(),
    limit: positiveInteger.max(500).default(100).describe("Default 100, at most 500."),
  }),
  async run(context, { turnUuid, after, before, limit }) {
    const output = context.db.selectFrom("turn_output").where("turnUuid", "=", turnUuid);
    const turn = await ownConversations(context.db, context.caller.uuid)
      .innerJoin("turns", "turns.conversationUuid", "conversations.uuid")
      .select(["outputCount", output.select((eb) => eb.fn.min<number | null>("position").as("first")).as("first")])
      .where("turns.uuid", "=", turnUuid)
      .executeTakeFirst();
    const { first, outputCount: last } = found(turn, "Turn");
    const entries = await output
      .select(["position", "type", "tool", "text", "at"])
      .where("position", ">", after ?? 0)
      .where("position", "<=", Math.min(last, before === undefined ? last : before - 1))
      .orderBy("position", after === undefined ? "desc" : "asc")
      .limit(limit)
      .execute();
    return { entries: after === undefined ? entries.reverse() : entries, first: first ?? last + 1, last };
  },
});
