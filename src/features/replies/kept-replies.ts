import { z } from "zod";
import { type Continuation, callToContinue, parsePlace, restAt } from "../../contract/kept-replies.ts";
import { READ_MORE_TOOL } from "../../contract/replies.ts";
import { ChorusError, FOR_PROGRAMS } from "../../core/errors.ts";
import { textUpTo } from "../../core/fields.ts";
import { operation } from "../../core/operation.ts";
import { now, secondsFromNow } from "../../db/sql.ts";
import type { Db } from "../../db/tables.ts";

const KEPT_SECONDS = 24 * 60 * 60;

const NO_SUCH_PLACE =
  "Reply not found. Copy `from` exactly as `omitted` gave it. If that reply is a day old or from an earlier turn, read the record again with a reading tool, and do not repeat a write.";

/** The id is a digest of the JSON, so an agent that gets the same reply again has it kept once. */
export async function keepReply(db: Db, actorUuid: string, id: string, json: string): Promise<void> {
  await db
    .insertInto("kept_replies")
    .values({ actorUuid, id, json })
    .onConflict((existing) => existing.columns(["actorUuid", "id"]).doUpdateSet({ createdAt: now }))
    .execute();
}

/** In every company. The unread parts go first, since they name calls into the replies. */
export async function forgetOldReplies(db: Db): Promise<void> {
  for (const table of ["unread_parts", "kept_replies"] as const)
    await db.deleteFrom(table).where("createdAt", "<", secondsFromNow(-KEPT_SECONDS)).execute();
}

export const readMore = operation({
  tool: READ_MORE_TOOL,
  route: "GET /replies/:from",
  description: "Read what `omitted` names. from may also be a whole call from there, if you lack its tool.",
  permission: null,
  effect: "read",
  input: z.object({ from: textUpTo(1000).trim() }),
  async run({ db, caller }, { from }): Promise<Continuation> {
    const place = parsePlace(from);
    const kept =
      place &&
      (await db
        .selectFrom("kept_replies")
        .select("json")
        .where((eb) => eb.and({ actorUuid: caller.uuid, id: place.replyId }))
        .executeTakeFirst());
    const rest = kept && restAt(JSON.parse(kept.json), place);
    if (rest === undefined) throw new ChorusError("NOT_FOUND", FOR_PROGRAMS, NO_SUCH_PLACE);
    return { from, rest };
  },
  byPart: { field: "rest", readOn: callToContinue },
});
