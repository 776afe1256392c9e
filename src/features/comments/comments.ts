import type { Expression, Insertable, RawBuilder } from "kysely";
import { z } from "zod";
import { uuidOf } from "../../core/fields.ts";
import { openingOf } from "../../core/mention-syntax.ts";
import { type Context, operation } from "../../core/operation.ts";
import { paged, pageOf } from "../../core/paging.ts";
import type { Permission } from "../../core/permissions.ts";
import { indexComment } from "../../core/search-index.ts";
import { countOf, sub } from "../../db/sql.ts";
import type { Tables } from "../../db/tables.ts";
import { TARGET_TYPES, type TargetType } from "../../db/vocabulary.ts";
import { actorOf } from "../accounts/actors.ts";
import { findTarget, type Target } from "../targets.ts";
import { recordMentions } from "./mentions.ts";

export const commentTarget = { targetType: z.enum(TARGET_TYPES), targetUuid: uuidOf("Target") };

export const READ_ON_TARGET = { for: ({ targetType }: { targetType: TargetType }): Permission => `${targetType}:read` };

export type NewComment = Pick<
  Insertable<Tables["comments"]>,
  "content" | "kind" | "attempt" | "verdict" | "round" | "byReviewer"
>;

export interface PostedComment {
  uuid: string;
  createdAt: string;
  updatedAt: string;
}

/** Stores a comment, logs it with `logged` as the activity's value, and tells those who follow or are mentioned. */
export async function postComment(
  context: Context,
  target: Target,
  comment: NewComment,
  logged: Record<string, unknown> = {},
): Promise<PostedComment> {
  const { db, caller, journal } = context;
  const posted = await db
    .insertInto("comments")
    .values({ ...comment, targetType: target.type, targetUuid: target.uuid, authorUuid: caller.uuid })
    .returning(["uuid", "createdAt", "updatedAt"])
    .executeTakeFirstOrThrow();
  await indexComment(context, target, comment.content);

  journal.log(target, "comment_added", { commentUuid: posted.uuid, verdict: comment.verdict ?? undefined, ...logged });
  journal.notify(...(await recordMentions(context, target, comment.content)), {
    kind: "comment_added",
    subject: target,
    to: [target.createdBy, target.assigneeUuid],
    detail: openingOf(comment.content),
  });
  return posted;
}

export function commentCountOf(targetUuid: Expression<string>): RawBuilder<number> {
  return countOf(sub.selectFrom("comments").where("comments.targetUuid", "=", targetUuid));
}

export const listComments = operation({
  tool: "chorus_get_comments",
  route: "GET /comments",
  description: "Read the comments and work reports on an idea, proposal, task or document, newest first.",
  permission: READ_ON_TARGET,
  effect: "read",
  input: z.object({ ...commentTarget, ...paged }),
  list: "comments",
  async run(context, { targetType, targetUuid, ...paging }) {
    await findTarget(context, targetType, targetUuid);
    const comments = context.db
      .selectFrom("comments")
      .innerJoin("actors as author", "author.uuid", "comments.authorUuid")
      .select(["comments.uuid", "targetType", "targetUuid", "content", "kind", "attempt", "verdict", "round"])
      .select((eb) => [
        actorOf(eb.ref("authorUuid")).as("author"),
        actorOf(eb.ref("author.ownerUuid")).as("authorOwner"),
      ])
      .select(["comments.createdAt", "comments.updatedAt"])
      .where("targetUuid", "=", targetUuid)
      .orderBy("comments.seq", "desc");
    return pageOf(comments, paging);
  },
});
