import { z } from "zod";
import { conflict } from "../../core/errors.ts";
import { unlisted } from "../../core/fields.ts";
import type { Context } from "../../core/operation.ts";

export const commentsSeen = unlisted(
  z.int32().min(0).optional().describe("How many comments it had when you read them; refused if it has more by now."),
);

/** Stops a decision that a comment such as "do not verify yet" has overtaken. Comments are only ever added. */
export async function requireCommentsSeen(
  { db }: Context,
  targetUuid: string,
  seen: z.output<typeof commentsSeen>,
): Promise<void> {
  if (seen === undefined) return;
  const comments = db.selectFrom("comments").select("uuid").where("targetUuid", "=", targetUuid);
  if (await comments.offset(seen).limit(1).executeTakeFirst())
    throw conflict({ id: "commented_meanwhile" }, "It has a comment that you have not read. Read it, then decide.");
}
