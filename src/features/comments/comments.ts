import { randomUUID } from "node:crypto";
import { type Expression, type Insertable, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { z } from "zod";
import type { ReportFacts, Target } from "../../contract/events.ts";
import type { Permission } from "../../contract/permissions.ts";
import { describeCall } from "../../contract/replies.ts";
import { TARGET_TYPES, type TargetType } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { uuidOf } from "../../core/fields.ts";
import { parseMentions } from "../../core/mention-syntax.ts";
import { type Context, operation } from "../../core/operation.ts";
import { paged, pageOf } from "../../core/paging.ts";
import { rowsThatFit } from "../../core/reply-room.ts";
import { indexComments } from "../../core/search-index.ts";
import { countOf, insertAll, sub } from "../../db/sql.ts";
import type { Tables } from "../../db/tables.ts";
import { actorOf } from "../accounts/actors.ts";
import { findTarget } from "../targets.ts";
import { findMentions, warnOfIdleMentions } from "./mentions.ts";

export const commentTarget = { targetType: z.enum(TARGET_TYPES), targetUuid: uuidOf("Target") };

export const READ_ON_TARGET = { for: ({ targetType }: { targetType: TargetType }): Permission => `${targetType}:read` };

type NewComment = Pick<
  Insertable<Tables["comments"]>,
  "content" | "kind" | "attempt" | "verdict" | "round" | "byReviewer"
>;

export interface PostedComment {
  uuid: string;
}

/** Each agent's latest comment on a target, if it holds the markup of a mention of this person. */
function commentsNaming(personUuid: string, targetUuid: string): RawBuilder<{ authorUuid: string; content: string }[]> {
  const latest = sub
    .selectFrom("comments as earlier")
    .innerJoin("agents", "agents.uuid", "earlier.authorUuid")
    .distinctOn("earlier.authorUuid")
    .select(["earlier.authorUuid", "earlier.content"])
    .where("earlier.targetUuid", "=", targetUuid)
    .orderBy("earlier.authorUuid")
    .orderBy("earlier.seq", "desc");
  // The answer to a worker's question has a wake of its own.
  const awaitedAsQuestion = sub
    .selectFrom("tasks")
    .where("tasks.uuid", "=", targetUuid)
    .where("needsHuman", "=", "question")
    .where(sql<boolean>`question -> 'askedBy' ->> 'uuid' = latest."authorUuid"::text`);
  const asking = sub
    .selectFrom(latest.as("latest"))
    .select(["latest.authorUuid", "latest.content"])
    .where("latest.content", "ilike", `%@[%](user:${personUuid})%`)
    .where(sql<boolean>`not exists ${awaitedAsQuestion}`);
  return jsonArrayFrom(asking);
}

/**
 * Returns the agents that the comment answers: those whose latest comment here mentions its author.
 * Only a person's can answer, so an agent's waits for no reply.
 */
async function storeComment(context: Context, row: Insertable<Tables["comments"]>): Promise<string[]> {
  const { db, caller } = context;
  if (!isPerson(caller)) return insertAll(db, "comments", [row]).then(() => []);
  const stored = db
    .insertInto("comments")
    .values(row)
    .returning(commentsNaming(caller.uuid, row.targetUuid).as("naming"));
  const { naming } = await stored.executeTakeFirstOrThrow();
  return naming
    .filter(({ content }) => parseMentions(context, content).some(({ uuid }) => uuid === caller.uuid))
    .map(({ authorUuid }) => authorUuid);
}

export async function postComment(
  context: Context,
  target: Target,
  comment: NewComment,
  report?: ReportFacts,
): Promise<PostedComment> {
  const { caller, emit } = context;
  const posted = { uuid: randomUUID() };
  const row = {
    ...posted,
    ...comment,
    kind: comment.kind ?? "comment",
    byReviewer: comment.byReviewer ?? false,
    targetType: target.type,
    targetUuid: target.uuid,
    authorUuid: caller.uuid,
    byReviewJob: caller.job?.kind === "review",
  };
  const awaiting = await storeComment(context, row);
  await indexComments(context, [row]);

  const mentions = await findMentions(context, comment.content);
  if (mentions.length === 0) warnOfIdleMentions(context, comment.content);
  const answers = awaiting.filter((uuid) => !mentions.some(({ mentioned }) => mentioned.uuid === uuid));
  const about = { subject: target, commentUuid: posted.uuid };
  emit({
    type: "comment.added",
    ...about,
    content: comment.content,
    verdict: comment.verdict ?? undefined,
    answers,
    report,
  });
  for (const mention of mentions) emit({ type: "mention.added", ...about, ...mention });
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
  input: z.object({
    ...commentTarget,
    ...paged,
    skip: z.int32().min(0).optional().describe("Rows of this page to skip."),
  }),
  list: "comments",
  async run(context, { targetType, targetUuid, skip = 0, page, pageSize }) {
    const { projectUuid } = await findTarget(context, targetType, targetUuid);
    const comments = context.db
      .selectFrom("comments")
      .innerJoin("actors as author", "author.uuid", "comments.authorUuid")
      .select(["comments.uuid", "targetType", "targetUuid", "content", "kind", "attempt", "verdict", "round"])
      .select((eb) => [
        actorOf(eb.ref("authorUuid")).as("author"),
        actorOf(eb.ref("author.ownerUuid")).as("authorOwner"),
      ])
      .select("importedAuthor")
      .select(["comments.createdAt", "comments.updatedAt", sql<string>`${projectUuid}::uuid`.as("projectUuid")])
      .where("targetUuid", "=", targetUuid)
      .orderBy("comments.seq", "desc");
    const [offset, wanted] = [(page - 1) * pageSize + skip, Math.max(0, pageSize - skip)];
    const sizes = comments
      .clearSelect()
      .select(sql<number>`octet_length(content)`.as("bytes"))
      .limit(wanted)
      .offset(offset);
    const listed = context.replyBytes === Infinity ? [] : await sizes.execute();
    const shown = Math.max(1, rowsThatFit(context, listed));
    const left = listed.length - shown;
    const call = describeCall("chorus_get_comments", { targetType, targetUuid, page, pageSize, skip: skip + shown });
    return {
      ...(await pageOf(comments, { page, pageSize: left > 0 ? shown : wanted }, offset)),
      pageSize,
      ...(left > 0 && { omitted: [{ what: `${left} more comments of this page`, call }] }),
    };
  },
  brief: (page) => ({
    ...page,
    rows: page.rows.map(({ projectUuid: _, importedAuthor, ...comment }) => ({
      ...comment,
      importedAuthor: importedAuthor ?? undefined,
    })),
  }),
});
